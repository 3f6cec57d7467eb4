//! Writes from the host. A short one goes through a copy, so that it need not wait for the device.

use std::ptr::{null, null_mut};
use std::sync::PoisonError;

use super::constants as cl;
use super::memory::Range;
use super::platform::Queue;
use super::{Raw, call};
use crate::error::Result;

const SHORT: usize = 1 << 17;
const ROOM: usize = 1 << 20;
const ALIGNMENT: usize = 64;

/// The sources of writes that may be under way, in the spare capacity of a vector that never moves.
#[derive(Debug, Default)]
pub struct Copies {
    room: Vec<u8>,
    used: usize,
}

impl Queue {
    /// # Safety
    ///
    /// `from` must be readable for the length of the range, until this returns.
    pub unsafe fn write(&self, range: Range, from: *const u8) -> Result<()> {
        if range.len > SHORT {
            return self.enqueue_write(range, from.cast_mut().cast(), cl::CL_TRUE);
        }
        let mut copies = self.copies.lock().unwrap_or_else(PoisonError::into_inner);
        if copies.used + range.len > ROOM {
            self.finish()?;
            copies.used = 0;
        }
        copies.room.reserve_exact(ROOM);
        let copy = copies.room.as_mut_ptr().wrapping_add(copies.used);
        copies.used += range.len.next_multiple_of(ALIGNMENT);
        // SAFETY: no other write uses these bytes, and the queue waits before it frees them.
        unsafe { copy.copy_from_nonoverlapping(from, range.len) };
        self.enqueue_write(range, copy.cast(), cl::CL_FALSE)
    }

    fn enqueue_write(
        &self,
        Range { buffer, offset, len }: Range,
        from: Raw,
        wait: u32,
    ) -> Result<()> {
        let (queue, to) = (self.handle.0, buffer.0);
        call!(clEnqueueWriteBuffer(queue, to, wait, offset, len, from, 0, null(), null_mut()))
    }
}
