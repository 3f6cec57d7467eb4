//! Points in a stream, and the time between two of them.

use std::ffi::c_uint;
use std::ptr::null_mut;
use std::time::Duration;

use super::Queue;
use super::context::{Context, Current};
use super::libraries::{Raw, call};
use crate::Result;
use crate::device::stream::timing;

/// `CUevent_flags`.
const WITH_TIME: c_uint = 0;
const WITHOUT_TIME: c_uint = 2;

/// Passes once the commands before it have run.
pub(in crate::device) struct Event(Raw, &'static Context);

// SAFETY: an event belongs to no thread.
unsafe impl Send for Event {}
// SAFETY: the driver's calls are thread-safe.
unsafe impl Sync for Event {}

/// The events before and after a command.
pub(in crate::device) struct Span([Event; 2]);

impl Queue {
    pub fn mark(&self) -> Result<Event> {
        let current = self.context.enter()?;
        let event = self.event(&current, WITHOUT_TIME)?;
        self.record(&current, &event).map(|()| event)
    }

    pub fn follow(&self, event: &Event) -> Result<()> {
        let current = self.context.enter()?;
        // SAFETY: both are alive, and the event may be destroyed while the stream waits.
        unsafe { call!(current, cuStreamWaitEvent(self.stream, event.0, 0)) }
    }

    /// Has `command` queue a kernel or a copy, which is timed if that is wanted.
    #[inline]
    pub(super) fn submit(
        &self,
        current: &Current,
        command: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if !timing::is_wanted(self.context()) {
            return command();
        }
        let (start, end) = (self.event(current, WITH_TIME)?, self.event(current, WITH_TIME)?);
        self.record(current, &start)?;
        command()?;
        self.record(current, &end)?;
        timing::add(self.context(), Span([start, end]))
    }

    fn event(&self, current: &Current, flags: c_uint) -> Result<Event> {
        let mut raw = null_mut();
        // SAFETY: the context is current.
        unsafe { call!(current, cuEventCreate(&mut raw, flags))? };
        Ok(Event(raw, self.context))
    }

    fn record(&self, current: &Current, event: &Event) -> Result<()> {
        // SAFETY: both are of the current context.
        unsafe { call!(current, cuEventRecord(event.0, self.stream)) }
    }
}

impl Event {
    pub fn has_passed(&self) -> bool {
        // SAFETY: the event is alive.
        self.1.enter().is_ok_and(|it| unsafe { (it.driver().cuEventQuery)(self.0) } == 0)
    }

    pub fn wait(&self) -> Result<()> {
        let current = self.1.enter()?;
        // SAFETY: the event is alive.
        unsafe { call!(current, cuEventSynchronize(self.0)) }
    }

    /// Zero if the other is not earlier.
    fn since(&self, earlier: &Self) -> Result<Duration> {
        let (current, mut milliseconds) = (self.1.enter()?, 0.0);
        // SAFETY: both events are alive.
        unsafe { call!(current, cuEventElapsedTime(&mut milliseconds, earlier.0, self.0))? };
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default())
    }
}

impl Span {
    pub fn has_run(&self) -> bool {
        self.0[1].has_passed()
    }

    /// The driver tells only the time between two events.
    pub fn start(&self, _: u64, earlier: &Self, ended: u64) -> Result<u64> {
        Ok(ended + self.0[0].since(&earlier.0[1])?.as_nanos() as u64)
    }

    /// Waits for the command.
    pub fn duration(&self) -> Result<Duration> {
        let [start, end] = &self.0;
        end.wait().and_then(|()| end.since(start))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Ok(current) = self.1.enter() {
            // SAFETY: the driver keeps an event until it has passed.
            let _ = unsafe { call!(current, cuEventDestroy_v2(self.0)) };
        }
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
