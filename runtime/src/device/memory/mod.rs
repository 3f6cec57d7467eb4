//! Memory on a device: vectors, their slices, and what algorithms borrow.

mod pinned;
mod scratch;
mod slice;
mod table;
mod transfer;
mod vec;

use super::Device;
use super::stream::Resource;
use crate::error::{Result, ensure};
pub use pinned::PinnedVec;
pub(super) use scratch::Pool;
pub(crate) use scratch::Scratch;
pub use slice::{DeviceSlice, DeviceSliceMut};
pub use vec::DeviceVec;

/// Some bytes of a buffer, and never none.
pub(super) struct Range<'a, B = Resource> {
    pub buffer: &'a B,
    pub offset: usize,
    pub len: usize,
}

impl<B> Clone for Range<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for Range<'_, B> {}

impl Range<'_> {
    /// The same bytes, with the buffer as its back end knows it.
    pub fn of<B>(self, buffer: &B) -> Range<'_, B> {
        Range { buffer, offset: self.offset, len: self.len }
    }
}

/// What the host does with a range that it is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Update,
    Overwrite,
}

impl Device {
    /// The bytes of a `header` and `len` `T`s, if one allocation can hold them.
    pub(super) fn size_of<T>(&self, header: usize, len: usize) -> Result<usize> {
        let bytes = header as u128 + len as u128 * size_of::<T>() as u128;
        let limit = self.info().max_allocation;
        ensure!(
            bytes <= limit as u128,
            Length,
            "{bytes} bytes were asked for, but {self} allocates at most {limit} at once"
        );
        Ok(bytes as usize)
    }

    /// An uninitialised buffer and its size: `needed` bytes, and as many of the `wanted` as fit.
    fn allocate(&self, needed: usize, wanted: usize) -> Result<(usize, Resource)> {
        let mut extra = wanted.min(self.info().max_allocation).saturating_sub(needed);
        loop {
            match self.making_room(|| self.queue().allocate(needed + extra)) {
                Err(_) if extra > 0 => extra /= 2,
                Err(error) => return Err(error.context(format_args!("{needed} bytes on {self}"))),
                Ok(buffer) => return Ok((needed + extra, Resource::new(self, buffer))),
            }
        }
    }

    /// The ranges must not overlap.
    pub(super) fn copy(&self, from: Range, to: Range) -> Result<()> {
        let _turn = self.turn([(from.buffer, false), (to.buffer, true)])?;
        let _traced = self.traced_copy("copy", from.len);
        self.queue().copy(from, to)
    }

    /// # Safety
    ///
    /// `from` must be readable for the length of the range.
    unsafe fn write(&self, range: Range, from: *const u8) -> Result<()> {
        let _turn = self.turn([(range.buffer, true)])?;
        let _traced = self.traced_copy("upload", range.len);
        // SAFETY: the caller's promise.
        unsafe { self.queue().write(range, from) }
    }

    /// If `create` fails, tries again without the memory that idle scratch and pending work hold.
    pub(super) fn making_room<T>(&self, create: impl Fn() -> Result<T>) -> Result<T> {
        create().or_else(|_| {
            self.release_scratch();
            self.finish()?;
            create()
        })
    }
}
