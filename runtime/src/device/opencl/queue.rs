//! The queue on which a device's commands run in order.

use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::devices::{Candidate, Features};
use super::memory::Copies;
use super::{Event, Handle, Kind, Raw, Span, call, cl, create, property, quirks};
use crate::device::stream::timing;
use crate::error::{Result, ensure};

/// The most bytes that pending commands may keep alive before the host waits for them.
const MOST_PENDING: usize = 32 << 20;
/// The bytes that a driver is taken to need for one pending command.
pub(super) const COMMAND: usize = 4 << 10;

/// An in-order queue, with its device and context.
#[derive(Debug)]
pub(in crate::device) struct Queue {
    pub(super) device: opencl3::device::Device,
    pub(super) features: Features,
    pub(super) handle: Arc<Handle>,
    pub(super) context: Arc<Handle>,
    /// Whether it tells times itself, as one does that is made for a traced program.
    is_profiled: bool,
    /// Otherwise runs the commands that are timed, since some drivers take longer for each on such a queue.
    profiled: OnceLock<Result<Handle>>,
    pub(super) copies: Mutex<Copies>,
    /// The bytes of the commands and new buffers since the last wait.
    pending: AtomicUsize,
}

fn usual_properties() -> u64 {
    if crate::trace::is_on() { cl::CL_QUEUE_PROFILING_ENABLE } else { 0 }
}

impl Candidate {
    pub fn open(&self) -> Result<Queue> {
        let context = create!(clCreateContext(null(), 1, &self.id.id(), None, null_mut()))?;
        let context = Handle(context, Kind::Context);
        let queue = create!(clCreateCommandQueue(context.0, self.id.id(), usual_properties()))?;
        Ok(Queue::new(self.id, &self.features, Handle(queue, Kind::Queue), context.into()))
    }
}

impl Queue {
    /// # Safety
    ///
    /// `queue` must be a live command queue.
    pub(super) unsafe fn adopt(queue: Raw) -> Result<(Self, Candidate)> {
        let get =
            |name| move |size, to| call!(clGetCommandQueueInfo(queue, name, size, to, null_mut()));
        let properties: u64 = property(get(cl::CL_QUEUE_PROPERTIES))?;
        ensure!(
            properties & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
            InvalidInput,
            "an out-of-order queue cannot be adopted, since launches rely on their order"
        );
        let device = Candidate::of(property(get(cl::CL_QUEUE_DEVICE))?)?;
        let context: Raw = property(get(cl::CL_QUEUE_CONTEXT))?;
        let context = call!(clRetainContext(context)).map(|()| Handle(context, Kind::Context))?;
        let handle = call!(clRetainCommandQueue(queue)).map(|()| Handle(queue, Kind::Queue))?;
        Ok((Self::new(device.id, &device.features, handle, context.into()), device))
    }

    fn new(
        device: opencl3::device::Device,
        features: &Features,
        handle: Handle,
        context: Arc<Handle>,
    ) -> Self {
        let (handle, (profiled, copies, pending)) = (Arc::new(handle), Default::default());
        let name = cl::CL_QUEUE_PROPERTIES;
        let properties =
            property(|size, to| call!(clGetCommandQueueInfo(handle.0, name, size, to, null_mut())));
        let is_profiled = properties.is_ok_and(|it: u64| it & cl::CL_QUEUE_PROFILING_ENABLE != 0);
        Self {
            device,
            features: features.clone(),
            handle,
            context,
            is_profiled,
            profiled,
            copies,
            pending,
        }
    }

    pub fn sibling(&self) -> Result<Self> {
        Ok(Self::new(
            self.device,
            &self.features,
            self.another(usual_properties())?,
            self.context.clone(),
        ))
    }

    fn another(&self, properties: u64) -> Result<Handle> {
        let raw = create!(clCreateCommandQueue(self.context.0, self.device.id(), properties))?;
        Ok(Handle(raw, Kind::Queue))
    }

    #[inline]
    pub fn context(&self) -> usize {
        self.context.0.addr()
    }

    pub fn mark(&self) -> Result<Event> {
        Event::after(&self.handle)
    }

    pub fn follow(&self, event: &Event) -> Result<()> {
        event.hold_back(&self.handle)
    }

    /// Gives `command` the queue to use and a place for its event, and times it if that is wanted.
    #[inline]
    pub(super) fn submit<R>(&self, command: impl FnOnce(Raw, *mut Raw) -> Result<R>) -> Result<R> {
        if !timing::is_wanted(self.context()) {
            return command(self.handle.0, null_mut());
        }
        let mut raw = null_mut();
        if self.is_profiled {
            let result = command(self.handle.0, &mut raw)?;
            return timing::add(self.context(), Span(Event::own(raw))).map(|()| result);
        }
        let profiled = self.profiled.get_or_init(|| self.another(cl::CL_QUEUE_PROFILING_ENABLE));
        let profiled = profiled.as_ref().map_err(Clone::clone)?;
        self.mark()?.hold_back(profiled)?;
        let (result, event) = (command(profiled.0, &mut raw)?, Event::own(raw));
        let joined = call!(clFlush(profiled.0)).and_then(|()| self.follow(&event));
        joined.or_else(|_| event.wait())?;
        timing::add(self.context(), Span(event)).map(|()| result)
    }

    pub fn finish(&self) -> Result<()> {
        self.pending.store(0, Relaxed);
        quirks::finish(self.features.driver, &self.handle)
    }

    /// Makes a `call` that waits for its command, and so for all earlier ones.
    pub(super) fn blocking<R>(&self, call: impl FnOnce() -> Result<R>) -> Result<R> {
        self.pending.store(0, Relaxed);
        let result = call()?;
        quirks::after_blocking(self.features.driver, &self.handle).map(|()| result)
    }

    /// Precedes a call that takes `bytes`. A buffer is freed only once the commands that use it have
    /// run, so a host that never waited could take any amount.
    #[inline]
    pub(super) fn will_take(&self, bytes: usize) -> Result<()> {
        let pending = self.pending.fetch_add(bytes, Relaxed).saturating_add(bytes);
        if pending > MOST_PENDING { self.finish() } else { Ok(()) }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // The process may end next, which drivers do not survive while they work.
        // Writes may also still be reading their copies.
        let _ = self.finish();
    }
}
