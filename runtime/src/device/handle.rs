//! An open device.

use std::fmt;
use std::sync::Arc;

use super::backend::{self, Candidate, Queue};
use super::info::{DeviceInfo, Limits};
use super::kernel::Cache;
use super::memory::Pool;
use super::select;
use crate::error::{Result, ensure};
use crate::host::{placement, settings};

/// A device, with a queue on which launches and transfers run in order.
///
/// Clones share the queue and the memory. Two separately opened `Device`s share nothing, even on
/// the same hardware.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    queue: Queue,
    info: DeviceInfo,
    limits: Limits,
    scratch: Pool,
    cache: Cache,
}

impl Device {
    /// Opens the device that `HETERO_DEVICE` names, as in [`select`](Self::select), or else a GPU
    /// if there is one, and a discrete one first. The ranks of a host take turns among equal devices.
    pub fn new() -> Result<Self> {
        match settings::text("HETERO_DEVICE") {
            Some(wanted) => Self::select(&wanted).map_err(|error| error.context("HETERO_DEVICE")),
            None => Self::select(""),
        }
    }

    /// Opens a device by its index in [`list`](Self::list), by `cpu` or `gpu`, or by part of its
    /// name or its platform's.
    pub fn select(wanted: &str) -> Result<Self> {
        let mut candidates = backend::candidates()?;
        let infos = Vec::from_iter(candidates.iter().map(|it| it.info.clone()));
        let index = select::choose(&infos, wanted, placement::local_rank().unwrap_or(0))?;
        let chosen = candidates.swap_remove(index);
        Ok(Self::on(Queue::open(&chosen)?, chosen))
    }

    /// All devices of all drivers.
    pub fn list() -> Result<Vec<DeviceInfo>> {
        Ok(backend::candidates()?.into_iter().map(|it| it.info).collect())
    }

    pub(super) fn on(queue: Queue, Candidate { info, limits, .. }: Candidate) -> Self {
        let (scratch, cache) = Default::default();
        Self(Arc::new(Shared { queue, info, limits, scratch, cache }))
    }

    /// What this device is, and what it can do.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Waits until all launches so far have run. Reading a vector does this by itself.
    pub fn finish(&self) -> Result<()> {
        self.queue().finish()
    }

    /// Frees the scratch memory that algorithms keep for their next call.
    pub fn release_scratch(&self) {
        self.scratch().lock().clear();
    }

    pub(super) fn scratch(&self) -> &Pool {
        &self.0.scratch
    }

    pub(super) fn cache(&self) -> &Cache {
        &self.0.cache
    }

    #[inline]
    pub(super) fn queue(&self) -> &Queue {
        &self.0.queue
    }

    #[inline]
    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Checks that something that lives on `owner` can be used here.
    #[inline]
    pub(crate) fn check_owns(&self, owner: &Self) -> Result<()> {
        ensure!(
            Arc::ptr_eq(&self.0, &owner.0),
            InvalidInput,
            "it belongs to another `Device` ({owner}) than this one ({self})\n\
             help: open a device once, and share or clone it"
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
