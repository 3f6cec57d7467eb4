//! A stream's commands in the trace. The device's times are filled in once each has run.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::timing::Running;
use crate::Device;
use crate::device::backend::Span;
use crate::device::lock;
use crate::trace::{self, Kind, Open, Site, Within};

/// The commands of a stream that lack their times.
pub(in crate::device) struct Log {
    track: u16,
    commands: Mutex<Commands>,
}

#[derive(Default)]
struct Commands {
    pending: VecDeque<(Arc<Span>, Open)>,
    /// The last that has run, and its end.
    last: Option<(Arc<Span>, u64)>,
}

impl Default for Log {
    fn default() -> Self {
        static STREAMS: AtomicU16 = AtomicU16::new(0);
        Self { track: STREAMS.fetch_add(1, Relaxed), commands: Mutex::default() }
    }
}

impl Log {
    /// Waits for nothing.
    pub fn settle(&self) {
        let Commands { pending, last } = &mut *lock(&self.commands);
        while let Some((span, open)) = pending.pop_front_if(|(span, _)| span.has_run()) {
            let earlier = last.as_ref().map(|(span, end)| (&**span, *end));
            let (Ok(start), Ok(time)) = (span.start(open.start, earlier), span.duration()) else {
                continue;
            };
            // The two clocks drift, but it ran after it was queued and before now.
            let (time, floor) =
                (time.as_nanos() as u64, open.start.max(earlier.map_or(0, |(_, end)| end)));
            let start = start.min(trace::now().saturating_sub(time)).max(floor);
            trace::close(Open { start, ..open }, start + time);
            *last = Some((span, start + time));
        }
    }
}

/// The host's part of a command, while this lives.
pub(crate) struct Traced<'a> {
    log: &'a Log,
    /// Of the device's part.
    site: Site,
    bytes: usize,
    queued: u64,
    timer: Running,
    _within: Within,
}

impl Device {
    /// Precedes a command that is a [`Kind::Kernel`] or a [`Kind::Copy`] of so many `bytes`.
    #[inline(always)]
    pub(crate) fn traced(&self, site: impl FnOnce() -> Site, bytes: usize) -> Option<Traced<'_>> {
        if trace::is_on() { self.begin_traced(site(), bytes) } else { None }
    }

    #[inline(always)]
    pub(in crate::device) fn traced_copy(
        &self,
        name: &'static str,
        bytes: usize,
    ) -> Option<Traced<'_>> {
        self.traced(|| Site::new(Kind::Copy, name, None), bytes)
    }

    #[cold]
    fn begin_traced(&self, site: Site, bytes: usize) -> Option<Traced<'_>> {
        let _within = Within::begin(Site { kind: Kind::Command, ..site })?;
        let site = Site { kind: site.kind, ..trace::current()? };
        Some(Traced {
            log: self.log(),
            site,
            bytes,
            queued: trace::now(),
            timer: Running::on(self),
            _within,
        })
    }
}

impl Drop for Traced<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        for span in self.timer.take_spans() {
            let open = trace::open(
                self.site,
                self.log.track,
                self.queued,
                std::mem::take(&mut self.bytes) as u64,
            );
            lock(&self.log.commands).pending.extend(open.map(|open| (span, open)));
        }
        self.log.settle();
    }
}
