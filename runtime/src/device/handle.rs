//! An open device.

use std::fmt;
use std::sync::Arc;

use super::backend::{self, Candidate, Queue};
use super::info::{DeviceInfo, Limits};
use super::kernel::Cache;
use super::memory::Pool;
use super::select::{self, Absence};
use crate::error::{ErrorKind, Result, ensure};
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
        let ((info, limits), (scratch, cache)) = (candidate.description(), Default::default());
        Self(Arc::new(Shared { queue, info: info.clone(), limits, scratch, cache }))
    }

    /// What this device is, and what it can do.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Waits until all launches so far have run. Reading a vector does this by itself.
    pub fn finish(&self) -> Result<()> {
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

    /// What its clones have in common, and no other open device.
    pub(crate) fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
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
