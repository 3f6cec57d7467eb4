//! An open device.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::memory::scratch::Pool;
use super::opencl::Handle;
use super::opencl::memory::{Access, Range};
use super::opencl::platform::{self, Limits, Queue};
use super::select;
use crate::error::{Result, ensure};
use crate::host::{pages, placement, settings};

/// An OpenCL device, with a queue on which launches and transfers run in order.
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
    attachment: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// What a device is, and what it can do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name that its driver gives it.
    pub name: String,
    /// The name of its driver.
    pub platform: String,
    /// Its OpenCL version, as its driver words it.
    pub version: String,
    /// What kind of processor it is.
    pub kind: DeviceKind,
    /// The bytes of global memory.
    pub memory: u64,
    /// Whether it has `double`.
    pub double: bool,
    /// Whether its pipes are the driver's own. `HETERO_PIPES=emulated` makes this false.
    pub native_pipes: bool,
}

/// What kind of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's processor.
    Cpu,
    /// A graphics processor.
    Gpu,
    /// Another accelerator.
    Other,
}

impl Device {
    /// Opens the device that `HETERO_DEVICE` names, as in [`select`](Self::select), or else a GPU
    /// if there is one. The ranks of a host take turns among equal devices.
    pub fn new() -> Result<Self> {
        match settings::text("HETERO_DEVICE") {
            Some(wanted) => Self::select(&wanted).map_err(|error| error.context("HETERO_DEVICE")),
            None => Self::select(""),
        }
    }

    /// Opens a device by its index in [`list`](Self::list), by `cpu` or `gpu`, or by part of its
    /// name or its platform's.
    pub fn select(wanted: &str) -> Result<Self> {
        let ids = platform::devices()?;
        let infos = ids.iter().map(|&id| Ok(describe(id)?.0)).collect::<Result<Vec<_>>>()?;
        let index = select::choose(&infos, wanted, placement::local_rank().unwrap_or(0))?;
        Self::on(Queue::open(ids[index])?)
    }

    /// All devices of all OpenCL drivers.
    pub fn list() -> Result<Vec<DeviceInfo>> {
        platform::devices()?.into_iter().map(|id| Ok(describe(id)?.0)).collect()
    }

    pub(super) fn on(queue: Queue) -> Result<Self> {
        let (info, limits) = describe(queue.device)?;
        Ok(Self(Arc::new(Shared {
            queue,
            info,
            limits,
            scratch: Pool::default(),
            attachment: OnceLock::new(),
        })))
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
        self.scratch().clear();
    }

    pub(super) fn scratch(&self) -> &Pool {
        &self.0.scratch
    }

    /// The one value that a module above this one keeps with the device.
    pub(crate) fn attachment<T: Any + Send + Sync + Default>(&self) -> &T {
        let attachment = self.0.attachment.get_or_init(|| Box::new(T::default()));
        attachment.downcast_ref().expect("only one type is attached")
    }

    #[inline]
    pub(crate) fn queue(&self) -> &Queue {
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

    /// Checks that one allocation can hold `header` bytes and `len` items of `size`.
    pub(super) fn check_allocation(&self, header: usize, len: usize, size: usize) -> Result<usize> {
        let (bytes, limit) =
            (header as u128 + len as u128 * size as u128, self.limits().allocation);
        ensure!(
            bytes <= u128::from(limit).min(isize::MAX as u128),
            Length,
            "{bytes} bytes were asked for, but {self} allocates at most {limit} at once"
        );
        Ok(bytes as usize)
    }

    /// Uninitialised room for `len` items of `size`, or `None` if they need none.
    pub(super) fn allocate(&self, len: usize, size: usize) -> Result<Option<Handle>> {
        let bytes = self.check_allocation(0, len, size)?;
        if bytes == 0 {
            return Ok(None);
        }
        let buffer = self.queue().create_buffer(bytes)?;
        if self.info().kind == DeviceKind::Cpu && bytes >= pages::LARGE {
            let mapping =
                self.queue().map(Range { buffer: &buffer, offset: 0, len: bytes }, Access::Read)?;
            pages::prefer_huge(mapping.start, bytes);
        }
        Ok(Some(buffer))
    }
}

fn describe(id: platform::DeviceId) -> Result<(DeviceInfo, Limits)> {
    let (mut info, limits) = id.describe()?;
    info.native_pipes &=
        settings::choice("HETERO_PIPES", &[("auto", true), ("emulated", false)])? != Some(false);
    Ok((info, limits))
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
