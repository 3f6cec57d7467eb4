//! An open device.

use std::fmt;
use std::sync::Arc;

use super::backend::{self, Candidate, Queue};
use super::info::{DeviceInfo, Limits};
use super::kernel::Cache;
use super::memory::Pool;
use super::select::{self, Absence};
use super::stream::{Log, Order};
use crate::error::{ErrorKind, Result, ensure};
use crate::host::{placement, settings};
use crate::trace::{self, Kind, Site};

/// A device, with a queue on which launches and transfers run in order.
///
/// Clones share the queue and the memory, and a [`stream`](Self::stream) shares the memory. Two
/// separately opened `Device`s share nothing, even on the same hardware.
#[derive(Clone)]
pub struct Device(Arc<Stream>);

struct Stream {
    queue: Queue,
    scratch: Pool,
    log: Log,
    shared: Arc<Shared>,
}

impl Drop for Stream {
    fn drop(&mut self) {
        if trace::is_on() && self.queue.finish().is_ok() {
            self.log.settle();
        }
    }
}

/// What a device's streams have in common.
struct Shared {
    info: DeviceInfo,
    limits: Limits,
    cache: Cache,
    order: Order,
}

impl Device {
    /// Opens the device that `HETERO_DEVICE` names, as in [`select`](Self::select), or else a GPU
    /// if there is one, and a discrete one first. The ranks of a host take turns among equal devices.
    /// CUDA's are taken only if OpenCL has no GPU.
    pub fn new() -> Result<Self> {
        match settings::text("HETERO_DEVICE") {
            Some(wanted) => Self::select(&wanted).map_err(|error| error.context("HETERO_DEVICE")),
            None => Self::select(""),
        }
    }

    /// Opens a device by its index in [`list`](Self::list), by `cpu`, `gpu` or `cuda`, or by part of
    /// its name or its platform's.
    pub fn select(wanted: &str) -> Result<Self> {
        trace::start(None)?;
        let (mut candidates, absences) = Self::discover()?;
        let infos = Vec::from_iter(candidates.iter().map(|it| it.description().0.clone()));
        let local_rank = placement::local_rank().unwrap_or(0);
        let chosen = candidates.swap_remove(select::choose(&infos, &absences, wanted, local_rank)?);
        Ok(Self::on(chosen.open()?, &chosen))
    }

    /// All devices of all drivers, OpenCL's first. It is an error if no back end has a library.
    pub fn list() -> Result<Vec<DeviceInfo>> {
        let (candidates, absences) = Self::discover()?;
        if absences.len() == backend::COUNT {
            return Err(select::no_device(&absences));
        }
        Ok(candidates.iter().map(|it| it.description().0.clone()).collect())
    }

    /// All devices, and the back ends that this machine lacks.
    fn discover() -> Result<(Vec<Candidate>, Vec<Absence>)> {
        let (mut candidates, mut absences) = (Vec::new(), Vec::new());
        for (backend, found) in backend::candidates() {
            match found {
                Ok(found) => candidates.extend(found),
                Err(error) if error.kind() == ErrorKind::InvalidInput => return Err(error),
                Err(error) => absences.push((backend, error)),
            }
        }
        Ok((candidates, absences))
    }

    pub(super) fn on(queue: Queue, candidate: &Candidate) -> Self {
        let ((info, limits), (scratch, cache, order)) =
            (candidate.description(), Default::default());
        let shared = Arc::new(Shared { info: info.clone(), limits, cache, order });
        Self(Arc::new(Stream { queue, scratch, log: Log::default(), shared }))
    }

    /// Another queue on the same memory, whose commands may run at the same time as this one's.
    ///
    /// A vector can be used on any stream of its device. Its uses keep the order of the program's
    /// calls, with no wait on the host.
    pub fn stream(&self) -> Result<Self> {
        self.keep_order()?;
        let (queue, shared) = (self.queue().sibling()?, self.0.shared.clone());
        Ok(Self(Arc::new(Stream { queue, scratch: Pool::default(), log: Log::default(), shared })))
    }

    /// What this device is, and what it can do.
    #[inline]
    pub fn info(&self) -> &DeviceInfo {
        &self.0.shared.info
    }

    /// Waits until all launches so far on this stream have run. Reading a vector does this by itself.
    #[track_caller]
    pub fn finish(&self) -> Result<()> {
        let location = std::panic::Location::caller();
        let _traced = self.traced(|| Site::new(Kind::Copy, "finish", Some(location)), 0);
        self.queue().finish()
    }

    /// Frees the scratch memory that algorithms and transfers keep for their next call.
    pub fn release_scratch(&self) {
        self.scratch().lock().clear();
        self.queue().release_staging();
    }

    pub(super) fn scratch(&self) -> &Pool {
        &self.0.scratch
    }

    pub(super) fn log(&self) -> &Log {
        &self.0.log
    }

    pub(super) fn cache(&self) -> &Cache {
        &self.0.shared.cache
    }

    #[inline]
    pub(super) fn queue(&self) -> &Queue {
        &self.0.queue
    }

    #[inline]
    pub(crate) fn limits(&self) -> &Limits {
        &self.0.shared.limits
    }

    #[inline]
    pub(super) fn order(&self) -> &Order {
        &self.0.shared.order
    }

    /// What its streams have in common, and no other open device.
    #[inline]
    pub(crate) fn id(&self) -> usize {
        Arc::as_ptr(&self.0.shared).addr()
    }

    /// What its clones have in common, and no other open stream.
    pub(super) fn stream_id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Checks that something that lives on `owner` can be used here.
    #[inline]
    pub(crate) fn check_owns(&self, owner: &Self) -> Result<()> {
        ensure!(
            self.id() == owner.id(),
            InvalidInput,
            "it belongs to another `Device` ({owner}) than this one ({self})\n\
             help: open a device once and share it, or move the elements with `algo::copy`"
        );
        Ok(())
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.info().name)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(self.info()).finish()
    }
}
