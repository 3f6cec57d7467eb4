//! Buffers. Every call that is given host memory is done with it when it returns, unless it only
//! starts a copy.

use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::queue::{COMMAND, Queue};
use super::{Handle, Kind, call, cl, create, enqueue, quirks};
use crate::device::lock;
use crate::device::memory::{self, Access};
use crate::error::Result;
use crate::host::pages;

/// A write of up to this many bytes goes through a copy, so that it need not wait for the device.
const SHORT_WRITE: usize = 1 << 17;
const ROOM_FOR_COPIES: usize = 1 << 20;
const ALIGNMENT_OF_COPIES: usize = 64;

pub(super) type Range<'a> = memory::Range<'a, Handle>;

/// The sources of writes that may be under way, in the spare capacity of a vector that never moves.
#[derive(Debug, Default)]
pub(super) struct Copies {
    room: Vec<u8>,
    used: usize,
}

impl Queue {
    pub fn allocate(&self, len: usize) -> Result<Handle> {
        self.will_take(len)?;
        let flags = cl::CL_MEM_READ_WRITE | quirks::buffer_flags(&self.features);
        let raw = create!(clCreateBuffer(self.context.0, flags, len, null_mut()))?;
        let buffer = Handle(raw, Kind::Memory);
        let all = Range { buffer: &buffer, offset: 0, len };
        if len >= pages::LARGE && self.features.is_cpu {
            pages::prefer_huge(self.map(all, Access::Overwrite)?.start, len);
        } else if len >= pages::LARGE {
            // A driver need not find the memory, or fail to, until the buffer is first used.
            // SAFETY: the range is as long as the byte.
            unsafe { self.write(Range { len: 1, ..all }, &0)? };
        }
        Ok(buffer)
    }

    /// # Safety
    ///
    /// `to` must be writable for the length of the range.
    pub unsafe fn read(&self, Range { buffer, offset, len }: Range, to: *mut u8) -> Result<()> {
        self.blocking(|| {
            enqueue!(self, clEnqueueReadBuffer(buffer.0, cl::CL_TRUE, offset, len, to.cast()))
        })
    }

    /// # Safety
    ///
    /// `from` must be readable for the length of the range.
    pub unsafe fn write(&self, range: Range, from: *const u8) -> Result<()> {
        let Range { buffer, offset, len } = range;
        if len > SHORT_WRITE {
            return self.blocking(|| {
                enqueue!(
                    self,
                    clEnqueueWriteBuffer(buffer.0, cl::CL_TRUE, offset, len, from.cast())
                )
            });
        }
        let mut copies = lock(&self.copies);
        if copies.used + len > ROOM_FOR_COPIES {
            self.finish()?;
            copies.used = 0;
        }
        copies.room.reserve_exact(ROOM_FOR_COPIES);
        let copy = copies.room.as_mut_ptr().wrapping_add(copies.used);
        copies.used += len.next_multiple_of(ALIGNMENT_OF_COPIES);
        // SAFETY: no other write uses these bytes, and the queue waits before it frees them.
        unsafe {
            copy.copy_from_nonoverlapping(from, len);
            self.start_write(range, copy)
        }
    }

    /// # Safety
    ///
    /// As for `read`, until the command has run.
    pub unsafe fn start_read(
        &self,
        Range { buffer, offset, len }: Range,
        to: *mut u8,
    ) -> Result<()> {
        enqueue!(self, clEnqueueReadBuffer(buffer.0, cl::CL_FALSE, offset, len, to.cast()))
    }

    /// # Safety
    ///
    /// As for `write`, until the command has run.
    pub unsafe fn start_write(
        &self,
        Range { buffer, offset, len }: Range,
        from: *const u8,
    ) -> Result<()> {
        enqueue!(self, clEnqueueWriteBuffer(buffer.0, cl::CL_FALSE, offset, len, from.cast()))
    }

    /// Drivers lock the pages of such a buffer, and know them by their addresses.
    pub fn pin(&self, len: usize) -> Result<Pinned> {
        let flags = cl::CL_MEM_READ_WRITE | cl::CL_MEM_ALLOC_HOST_PTR;
        let buffer =
            Handle(create!(clCreateBuffer(self.context.0, flags, len, null_mut()))?, Kind::Memory);
        let all = Range { buffer: &buffer, offset: 0, len };
        let start = ManuallyDrop::new(self.map(all, Access::Update)?).start;
        Ok(Pinned { start, buffer, queue: self.handle.clone() })
    }

    /// The ranges must not overlap.
    pub fn copy(&self, Range { buffer, offset, len }: Range, to: Range) -> Result<()> {
        self.will_take(COMMAND)?;
        enqueue!(self, clEnqueueCopyBuffer(buffer.0, to.buffer.0, offset, to.offset, len))
    }

    pub fn map<'a>(&'a self, range: Range<'a>, access: Access) -> Result<Mapping<'a>> {
        let Range { buffer, offset, len } = range;
        let flags = match access {
            Access::Read => cl::CL_MAP_READ,
            Access::Update => cl::CL_MAP_READ | cl::CL_MAP_WRITE,
            Access::Overwrite => cl::CL_MAP_WRITE_INVALIDATE_REGION,
        };
        let map = |queue, event| {
            create!(clEnqueueMapBuffer(
                queue,
                buffer.0,
                cl::CL_TRUE,
                flags,
                offset,
                len,
                0,
                null(),
                event
            ))
        };
        let start = self.blocking(|| self.submit(map))?;
        Ok(Mapping { queue: self, buffer, start: start.cast() })
    }
}

/// A range that the host can address, until this is dropped.
pub(in crate::device) struct Mapping<'a> {
    queue: &'a Queue,
    buffer: &'a Handle,
    pub start: *mut u8,
}

impl Mapping<'_> {
    /// Ends the mapping. What the host wrote may be lost if this fails.
    pub fn unmap(self) -> Result<()> {
        ManuallyDrop::new(self).enqueue_unmap()
    }

    fn enqueue_unmap(&self) -> Result<()> {
        enqueue!(self.queue, clEnqueueUnmapMemObject(self.buffer.0, self.start.cast()))
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        // Nothing was written, or another error is already on its way.
        let _ = self.enqueue_unmap();
    }
}

/// Page-locked memory of the host.
pub(in crate::device) struct Pinned {
    pub start: *mut u8,
    buffer: Handle,
    queue: Arc<Handle>,
}

// SAFETY: the memory belongs to no thread.
unsafe impl Send for Pinned {}
// SAFETY: only its owner reaches the memory, with its own rules.
unsafe impl Sync for Pinned {}

impl Drop for Pinned {
    fn drop(&mut self) {
        let (queue, buffer, start) = (self.queue.0, self.buffer.0, self.start.cast());
        let _ = call!(clEnqueueUnmapMemObject(queue, buffer, start, 0, null(), null_mut()));
    }
}
