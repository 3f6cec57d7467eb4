//! The device's own time for the commands that a thread queues.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use crate::device::backend::Span;
use crate::{Device, Result};

/// A timer waits for its commands once it holds this many.
const MOST_SPANS: usize = 1024;

/// How many timers there are on all threads, which is cheaper to read than a thread's own.
static RUNNING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Outermost first.
    static TIMERS: RefCell<Vec<Timer>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
struct Timer {
    /// The driver's context, whose commands count.
    context: usize,
    total: Duration,
    pending: Vec<Arc<Span>>,
}

impl Timer {
    fn add_up(&mut self) -> Result<Duration> {
        for span in self.pending.drain(..) {
            self.total += span.duration()?;
        }
        Ok(self.total)
    }
}

/// Ends the innermost timer, also in a panic.
pub(super) struct Running;

impl Running {
    pub fn on(device: &Device) -> Self {
        let timer = Timer { context: device.queue().context(), ..Timer::default() };
        // This fails only while the thread ends, and then no command is wanted.
        let _ = TIMERS.try_with(|timers| timers.borrow_mut().push(timer));
        RUNNING.fetch_add(1, Relaxed);
        Self
    }

    pub fn take_spans(&mut self) -> Vec<Arc<Span>> {
        let take = |timers: &RefCell<Vec<Timer>>| {
            timers.borrow_mut().last_mut().map(|it| std::mem::take(&mut it.pending))
        };
        TIMERS.try_with(take).ok().flatten().unwrap_or_default()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Relaxed);
        let _ = TIMERS.try_with(|timers| timers.borrow_mut().pop());
    }
}

impl Device {
    /// Runs `work`, waits for the kernels and transfers that it has queued on any stream of this
    /// device, and adds up the time that the device took for each.
    ///
    /// Compiling, the host's work, earlier commands and those of other threads do not count.
    ///
    /// ```
    /// # use hetero::{Device, DeviceVec, algo};
    /// let device = Device::new()?;
    /// let mut values = DeviceVec::from_elem(&device, 0, 1 << 20)?;
    /// let time = device.time(|| algo::fill(&mut values, 7))?;
    /// assert!(!time.is_zero());
    /// # Ok::<(), hetero::Error>(())
    /// ```
    pub fn time<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<Duration> {
        let _running = Running::on(self);
        work()?;
        TIMERS.with_borrow_mut(|timers| timers.last_mut().expect("it is still running").add_up())
    }
}

/// Whether this thread's next command in that context is to be timed.
#[inline]
pub fn is_wanted(context: usize) -> bool {
    let has_timer =
        |timers: &RefCell<Vec<Timer>>| timers.borrow().iter().any(|it| it.context == context);
    RUNNING.load(Relaxed) > 0 && TIMERS.try_with(has_timer) == Ok(true)
}

/// Adds a command that was wanted.
pub fn add(context: usize, span: impl Into<Span>) -> Result<()> {
    let span = Arc::new(span.into());
    TIMERS.with_borrow_mut(|timers| {
        for timer in timers.iter_mut().filter(|it| it.context == context) {
            if timer.pending.len() == MOST_SPANS {
                timer.add_up()?;
            }
            timer.pending.push(span.clone());
        }
        Ok(())
    })
}
