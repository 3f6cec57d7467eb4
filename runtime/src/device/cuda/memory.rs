//! Device memory, and the page-locked memory through which the host sees it. Every call that is
//! given host memory is done with it when it returns, unless it only starts a copy.

use std::ptr::{self, null_mut};

use super::context::Context;
use super::libraries::{Address, call, driver};
use super::{Queue, lock};
use crate::Result;
use crate::datatype::Exposed;
use crate::device::memory::{self, Access};

/// A write of up to this many bytes goes through a copy, so that it need not wait for the device.
const SHORT_WRITE: usize = 1 << 17;
const ROOM_FOR_COPIES: usize = 1 << 20;
/// How many idle page-locked buffers are kept. A call maps at most two ranges at once.
const KEPT: usize = 4;

type Range<'a> = memory::Range<'a, Handle>;

/// Some of a card's memory.
pub(crate) struct Handle {
    pub(in crate::device) address: Address,
    /// `None` for a module's variable, which is not freed.
    pub(super) owner: Option<&'static Context>,
    /// Whether another process can open it, as MPI does within a host. A pool's memory is not so.
    pub(super) is_shareable: bool,
}

impl Range<'_> {
    fn address(self) -> Address {
        self.buffer.address + self.offset as Address
    }
}

/// Page-locked memory of the host.
pub(in crate::device) struct Pinned {
    pub start: *mut u8,
    len: usize,
    context: &'static Context,
}

// SAFETY: the memory belongs to no thread.
unsafe impl Send for Pinned {}
// SAFETY: only its owner reaches the memory, with its own rules.
unsafe impl Sync for Pinned {}

/// The sources of short writes that may be under way.
#[derive(Default)]
pub(super) struct Copies {
    room: Option<Pinned>,
    used: usize,
}

impl Queue {
    pub fn allocate(&self, len: usize) -> Result<Handle> {
        let (current, mut address) = (self.context.enter()?, 0);
        // SAFETY: the context is current.
        unsafe { call!(current, cuMemAlloc_v2(&mut address, len))? };
        Ok(Handle { address, owner: Some(self.context), is_shareable: true })
    }

    /// # Safety
    ///
    /// `to` must be writable for the length of the range.
    pub unsafe fn read(&self, range: Range, to: *mut u8) -> Result<()> {
        // SAFETY: the caller's promise, which lasts until the stream has been waited for.
        let started = unsafe { self.start_read(range, to) };
        started.and(self.finish())
    }

    /// # Safety
    ///
    /// As for `read`, until the command has run.
    pub unsafe fn start_read(&self, range: Range, to: *mut u8) -> Result<()> {
        let current = self.context.enter()?;
        // SAFETY: the caller's promise.
        self.submit(&current, || unsafe {
            call!(current, cuMemcpyDtoHAsync_v2(to, range.address(), range.len, self.stream))
        })
    }

    /// # Safety
    ///
    /// As for `write`, until the command has run.
    pub unsafe fn start_write(&self, range: Range, from: *const u8) -> Result<()> {
        let current = self.context.enter()?;
        // SAFETY: the caller's promise.
        self.submit(&current, || unsafe {
            call!(current, cuMemcpyHtoDAsync_v2(range.address(), from, range.len, self.stream))
        })
    }

    /// # Safety
    ///
    /// `from` must be readable for the length of the range.
    pub unsafe fn write(&self, range: Range, from: *const u8) -> Result<()> {
        // SAFETY: each source below is left alone until the stream has been waited for.
        let (write, len) = (|from| unsafe { self.start_write(range, from) }, range.len);
        if len > SHORT_WRITE {
            return write(from).and(self.finish());
        }
        let Copies { room, used } = &mut *lock(&self.copies);
        if *used + len > ROOM_FOR_COPIES {
            self.finish()?;
            *used = 0;
        }
        let room = match room {
            Some(room) => room,
            None => room.insert(self.pin(ROOM_FOR_COPIES)?),
        };
        let copy = room.start.wrapping_add(*used);
        *used += len.next_multiple_of(size_of::<u128>());
        // SAFETY: no other write uses these bytes.
        unsafe { copy.copy_from_nonoverlapping(from, len) };
        write(copy)
    }

    /// The ranges must not overlap.
    pub fn copy(&self, from: Range, to: Range) -> Result<()> {
        let (current, len) = (self.context.enter()?, from.len);
        // SAFETY: both ranges are in this context, which is waited for before either is freed.
        self.submit(&current, || unsafe {
            call!(current, cuMemcpyDtoDAsync_v2(to.address(), from.address(), len, self.stream))
        })
    }

    pub fn map<'a>(&'a self, range: Range<'a>, access: Access) -> Result<Mapping<'a>> {
        let mut idle = lock(&self.idle);
        let room = match idle.iter().position(|it| it.len >= range.len) {
            Some(fitting) => idle.remove(fitting),
            None => {
                // The longest has been outgrown. Slack saves doing this for every new length.
                idle.pop();
                self.pin((range.len + range.len / 8).max(SHORT_WRITE))?
            }
        };
        drop(idle);
        let mapping = Mapping { queue: self, range, access, start: room.start, room: Some(room) };
        if access != Access::Overwrite {
            // SAFETY: the room is at least as long as the range.
            unsafe { self.read(range, mapping.start)? };
        }
        Ok(mapping)
    }

    /// Other libraries know nothing of the stream, so this waits for it.
    pub fn expose(&self, range: Range) -> Result<Option<Exposed>> {
        unsafe fn download(from: *const u8, to: *mut u8, len: usize) -> Result<()> {
            let driver = &driver()?.0;
            // SAFETY: the caller's promise. The context is current while its memory is exposed.
            unsafe { call!(driver, cuMemcpyDtoH_v2(to, from as Address, len)) }
        }
        if !range.buffer.is_shareable {
            return Ok(None);
        }
        self.finish()?;
        let start = ptr::with_exposed_provenance_mut(range.address() as usize);
        Ok(Some(Exposed { start, download, _guard: Box::new(self.context.enter()?) }))
    }

    pub fn release_staging(&self) {
        lock(&self.idle).clear();
    }

    pub fn pin(&self, len: usize) -> Result<Pinned> {
        let (current, mut start) = (self.context.enter()?, null_mut());
        // SAFETY: the context is current.
        unsafe { call!(current, cuMemAllocHost_v2(&mut start, len))? };
        Ok(Pinned { start, len, context: self.context })
    }
}

/// A copy of a range, which the host can address until this is dropped.
pub(in crate::device) struct Mapping<'a> {
    queue: &'a Queue,
    range: Range<'a>,
    access: Access,
    /// `None` only while it is dropped.
    room: Option<Pinned>,
    pub start: *mut u8,
}

impl Mapping<'_> {
    /// Takes what the host has written to the device.
    pub fn unmap(self) -> Result<()> {
        match self.access {
            Access::Read => Ok(()),
            // SAFETY: the room is at least as long as the range.
            _ => unsafe { self.queue.write(self.range, self.start) },
        }
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        let mut idle = lock(&self.queue.idle);
        idle.extend(self.room.take());
        idle.sort_by_key(|it| it.len);
        if idle.len() > KEPT {
            idle.remove(0);
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(Ok(current)) = self.owner.map(Context::enter) {
            // SAFETY: no command uses the memory after the wait, which the driver does not promise.
            let _ = unsafe {
                current.wait(None).and_then(|()| call!(current, cuMemFree_v2(self.address)))
            };
        }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        if let Ok(current) = self.context.enter() {
            // SAFETY: the stream has been waited for since a copy last used it.
            let _ = unsafe { call!(current, cuMemFreeHost(self.start)) };
        }
    }
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#x}", self.address)
    }
}
