//! The queue on which a device's commands run in order.

use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::devices::{Candidate, Features};
use super::memory::Copies;
use super::{Handle, Kind, Raw, call, cl, create, property, quirks};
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
    pub(super) context: Handle,
    pub(super) copies: Mutex<Copies>,
    /// The bytes of the commands and new buffers since the last wait.
    pending: AtomicUsize,
}

impl Candidate {
    pub fn open(&self) -> Result<Queue> {
        let context = create!(clCreateContext(null(), 1, &self.id.id(), None, null_mut()))?;
        let context = Handle(context, Kind::Context);
        let queue = create!(clCreateCommandQueue(context.0, self.id.id(), 0))?;
        Ok(Queue::new(self, Handle(queue, Kind::Queue), context))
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
        Ok((Self::new(&device, handle, context), device))
    }

    fn new(Candidate { id, features, .. }: &Candidate, handle: Handle, context: Handle) -> Self {
        let (handle, (copies, pending)) = (Arc::new(handle), Default::default());
        Self { device: *id, features: features.clone(), handle, context, copies, pending }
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
