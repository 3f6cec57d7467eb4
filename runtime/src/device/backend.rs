//! The switch between back ends: all that the other modules here know of them.

#![allow(unreachable_patterns, irrefutable_let_patterns, reason = "there may be only one")]

use std::time::Duration;

#[cfg(feature = "cuda")]
use super::cuda;
use super::info::{Backend, DeviceInfo, Limits};
use super::kernel::{Argument, CheckedGrid, KernelLimits};
use super::memory::{Access, Range};
#[cfg(feature = "opencl")]
use super::opencl;
use crate::datatype::Exposed;
use crate::error::{Result, error};
use crate::{Device, Error};

/// Evaluates one expression for whichever back end the values belong to.
macro_rules! either {
    ($($name:ident: $type:ident = $value:expr),+ => $body:expr) => {
        match ($($value,)+) {
            #[cfg(feature = "opencl")]
            ($($type::OpenCl($name),)+) => $body,
            #[cfg(feature = "cuda")]
            ($($type::Cuda($name),)+) => $body,
            _ => unreachable!("a device works only on what it has made"),
        }
    };
}

/// Declares an enum of the two back ends' types of one name.
macro_rules! enums {
    ($($(#[$attribute:meta])* $visibility:vis $name:ident $(<$lifetime:lifetime>)?;)*) => {$(
        $(#[$attribute])*
        $visibility enum $name $(<$lifetime>)? {
            #[cfg(feature = "opencl")]
            OpenCl(opencl::$name $(<$lifetime>)?),
            #[cfg(feature = "cuda")]
            Cuda(cuda::$name $(<$lifetime>)?),
        }

        #[cfg(feature = "opencl")]
        impl $(<$lifetime>)? From<opencl::$name $(<$lifetime>)?> for $name $(<$lifetime>)? {
            fn from(own: opencl::$name $(<$lifetime>)?) -> Self {
                Self::OpenCl(own)
            }
        }

        #[cfg(feature = "cuda")]
        impl $(<$lifetime>)? From<cuda::$name $(<$lifetime>)?> for $name $(<$lifetime>)? {
            fn from(own: cuda::$name $(<$lifetime>)?) -> Self {
                Self::Cuda(own)
            }
        }
    )*};
}

enums! {
    /// A device that could be opened.
    pub(super) Candidate;
    /// Where a device's commands run in order.
    #[allow(clippy::large_enum_variant, reason = "a device has one, which never moves")]
    pub(super) Queue;
    /// A buffer, or another of a driver's objects.
    #[derive(Debug)]
    pub(crate) Handle;
    /// A range that the host can address, until this is dropped.
    pub(super) Mapping<'a>;
    /// Page-locked memory of the host.
    pub(super) Pinned;
    /// A point in a queue.
    #[derive(Debug)]
    pub(super) Event;
    /// A command that is being timed.
    pub(super) Span;
    /// What a compiler made of a source.
    pub(super) Binary;
    /// One kernel of a binary.
    pub(super) EntryPoint;
}

/// How many back ends are built in.
pub(super) const COUNT: usize = cfg!(feature = "opencl") as usize + cfg!(feature = "cuda") as usize;

/// The devices of each, or why it has none.
pub(super) fn candidates() -> [(Backend, Result<Vec<Candidate>>); COUNT] {
    fn all(own: Vec<impl Into<Candidate>>) -> Vec<Candidate> {
        own.into_iter().map(Into::into).collect()
    }
    [
        #[cfg(feature = "opencl")]
        (Backend::OpenCl, opencl::candidates().map(all)),
        #[cfg(feature = "cuda")]
        (Backend::Cuda, cuda::candidates().map(all)),
    ]
}

impl Candidate {
    pub fn description(&self) -> (&DeviceInfo, Limits) {
        either!(it: Self = self => (&it.info, it.limits))
    }

    pub fn open(&self) -> Result<Queue> {
        either!(it: Self = self => it.open().map(Into::into))
    }
}

impl Device {
    /// Its queue, for what only OpenCL has.
    #[cfg(feature = "opencl")]
    #[inline]
    pub(super) fn opencl(&self) -> Result<&opencl::Queue> {
        let Queue::OpenCl(queue) = self.queue() else {
            let how = "choose one by its index in `cargo hetero doctor`, or by `cpu`, \
                in `Device::select` or HETERO_DEVICE";
            return Err(self.is_not(Backend::OpenCl, how));
        };
        Ok(queue)
    }

    #[cfg(feature = "cuda")]
    #[inline]
    pub(super) fn cuda(&self) -> Result<&cuda::Queue> {
        let Queue::Cuda(queue) = self.queue() else {
            let how = "choose one with `Device::select(\"cuda\")`, or with HETERO_DEVICE=cuda";
            return Err(self.is_not(Backend::Cuda, how));
        };
        Ok(queue)
    }

    #[cold]
    fn is_not(&self, needed: Backend, how: &str) -> Error {
        let own = self.info().backend;
        error!(Unavailable, "this needs a device of {needed}, but {self} is {own}'s\nhelp: {how}")
    }
}

impl Queue {
    pub fn finish(&self) -> Result<()> {
        either!(queue: Self = self => queue.finish())
    }

    /// Another queue in the same context.
    pub fn sibling(&self) -> Result<Self> {
        either!(queue: Self = self => queue.sibling().map(Into::into))
    }

    /// What identifies that context.
    pub fn context(&self) -> usize {
        either!(queue: Self = self => queue.context())
    }

    /// Passes once all commands so far have run.
    pub fn mark(&self) -> Result<Event> {
        either!(queue: Self = self => queue.mark().map(Into::into))
    }

    /// Keeps later commands back until the event has passed.
    pub fn follow(&self, event: &Event) -> Result<()> {
        either!(queue: Self = self, event: Event = event => queue.follow(event))
    }

    pub fn pin(&self, len: usize) -> Result<Pinned> {
        either!(queue: Self = self => queue.pin(len).map(Into::into))
            .map_err(|it| it.context(format_args!("{len} bytes of page-locked memory")))
    }

    /// Frees what it keeps for later transfers.
    pub fn release_staging(&self) {
        #[cfg(feature = "cuda")]
        if let Self::Cuda(queue) = self {
            queue.release_staging();
        }
    }

    pub fn allocate(&self, len: usize) -> Result<Handle> {
        either!(queue: Self = self => queue.allocate(len).map(Into::into))
    }

    /// # Safety
    ///
    /// `to` must be writable for the length of the range.
    pub unsafe fn read(&self, range: Range, to: *mut u8) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            either!(queue: Self = self, it: Handle = &**range.buffer => queue.read(range.of(it), to))
        }
    }

    /// # Safety
    ///
    /// `from` must be readable for the length of the range.
    pub unsafe fn write(&self, range: Range, from: *const u8) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            either!(queue: Self = self, it: Handle = &**range.buffer => queue.write(range.of(it), from))
        }
    }

    /// # Safety
    ///
    /// As for `read`, until the command has run.
    pub unsafe fn start_read(&self, range: Range, to: *mut u8) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            either!(queue: Self = self, it: Handle = &**range.buffer => queue.start_read(range.of(it), to))
        }
    }

    /// # Safety
    ///
    /// As for `write`, until the command has run.
    pub unsafe fn start_write(&self, range: Range, from: *const u8) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            either!(queue: Self = self, it: Handle = &**range.buffer => queue.start_write(range.of(it), from))
        }
    }

    /// The ranges must not overlap.
    pub fn copy(&self, from: Range, to: Range) -> Result<()> {
        either!(queue: Self = self, source: Handle = &**from.buffer, target: Handle = &**to.buffer => {
            queue.copy(from.of(source), to.of(target))
        })
    }

    pub fn map<'a>(&'a self, range: Range<'a>, access: Access) -> Result<Mapping<'a>> {
        either!(queue: Self = self, it: Handle = &**range.buffer => {
            queue.map(range.of(it), access).map(Into::into)
        })
    }

    /// Shows the range to a library that takes CUDA's addresses, unless this is another back end.
    #[cfg_attr(not(feature = "cuda"), allow(unused_variables))]
    pub fn expose(&self, range: Range) -> Option<Result<Exposed>> {
        #[cfg(feature = "cuda")]
        if let (Self::Cuda(queue), Handle::Cuda(buffer)) = (self, &**range.buffer) {
            return queue.expose(range.of(buffer)).transpose();
        }
        None
    }

    /// Builds a program that was generated from ops.
    pub fn build_generated(&self, source: &str) -> Result<Binary> {
        either!(queue: Self = self => queue.build_generated(source).map(Into::into))
    }
}

impl Mapping<'_> {
    pub fn start(&self) -> *mut u8 {
        either!(mapping: Self = self => mapping.start)
    }

    /// Ends the mapping. What the host wrote may be lost if this fails.
    pub fn unmap(self) -> Result<()> {
        either!(mapping: Self = self => mapping.unmap())
    }
}

impl Pinned {
    pub fn start(&self) -> *mut u8 {
        either!(memory: Self = self => memory.start)
    }
}

impl Event {
    pub fn has_passed(&self) -> bool {
        either!(event: Self = self => event.has_passed())
    }

    pub fn wait(&self) -> Result<()> {
        either!(event: Self = self => event.wait())
    }
}

impl Span {
    pub fn has_run(&self) -> bool {
        either!(span: Self = self => span.has_run())
    }

    /// The host's time at which it started, from when it was `queued` there, and from an `earlier`
    /// command of its queue with the time of its end.
    pub fn start(&self, queued: u64, earlier: Option<(&Self, u64)>) -> Result<u64> {
        let (earlier, ended) = earlier.unwrap_or((self, queued));
        either!(span: Self = self, earlier: Self = earlier => span.start(queued, earlier, ended))
    }

    /// Waits for the command.
    pub fn duration(&self) -> Result<Duration> {
        either!(span: Self = self => span.duration())
    }
}

impl Binary {
    /// `None` if the compiler saw no such kernel.
    pub fn entry(&self, name: &str) -> Result<Option<EntryPoint>> {
        either!(binary: Self = self => Ok(binary.entry(name)?.map(Into::into)))
    }
}

impl EntryPoint {
    pub fn limits(&self, queue: &Queue) -> Result<KernelLimits> {
        either!(entry: Self = self, queue: Queue = queue => entry.limits(queue))
    }

    /// # Safety
    ///
    /// The arguments must be what the kernel takes, and it must be sound with them.
    #[inline]
    pub unsafe fn launch<'a>(
        &mut self,
        device: &Device,
        limits: &KernelLimits,
        grid: &CheckedGrid,
        arguments: impl Iterator<Item = Argument<'a>>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { either!(entry: Self = self => entry.launch(device, limits, grid, arguments)) }
    }
}

impl Handle {
    /// OpenCL does not tell it.
    pub(super) fn address(&self) -> Option<usize> {
        #[cfg(feature = "cuda")]
        if let Self::Cuda(own) = self {
            return Some(own.address as usize);
        }
        None
    }

    /// For an object that is known to be OpenCL's.
    #[cfg(feature = "opencl")]
    #[inline]
    pub(super) fn opencl(&self) -> &opencl::Handle {
        let Self::OpenCl(own) = self else { unreachable!("its device has been checked") };
        own
    }

    #[cfg(feature = "cuda")]
    #[inline]
    pub(super) fn cuda(&self) -> &cuda::Handle {
        let Self::Cuda(own) = self else { unreachable!("its device has been checked") };
        own
    }
}
