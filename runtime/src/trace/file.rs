//! A rank's part of a trace. It is mapped, so all that is written outlasts any end of the process.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed, Ordering::Release};
use std::{process, ptr, slice};

use super::format::{Header, Slot};

/// The file grows by this many slots.
const STEP: usize = 1 << 14;

pub struct Part {
    file: File,
    /// `None` once the part has been given up.
    path: Option<PathBuf>,
    /// Only those within the file may be touched. Another process may read them meanwhile.
    slots: &'static [[AtomicU64; 6]],
    in_file: usize,
    pub header: Header,
}

impl Part {
    /// It will have at most `room` slots, and a name of its own until it [takes](Self::take_name) its rank's.
    pub fn create(folder: &Path, header: Header, room: usize) -> io::Result<Self> {
        // The ranks race to make it, and all that counts is whether the file can be made.
        let _ = fs::create_dir(folder);
        let name = format!("{}.{}-{}", header.rank, header.epoch, process::id());
        let (path, room) = (std::path::absolute(folder.join(name))?, room.next_multiple_of(STEP));
        let file = File::options().read(true).append(true).create_new(true).open(&path)?;
        // Some of clusters' file systems have no locks.
        let _ = file.try_lock();
        let (bytes, access) = (room * size_of::<Slot>(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the mapping is new, and is never undone.
        let slots = match unsafe {
            libc::mmap(ptr::null_mut(), bytes, access, libc::MAP_SHARED, file.as_raw_fd(), 0)
        } {
            libc::MAP_FAILED => return Err(io::Error::last_os_error()),
            // SAFETY: it has that many slots, and any bits are atomics.
            start => unsafe { slice::from_raw_parts(start.cast(), room) },
        };
        let mut part =
            Self { file, path: Some(path), slots, in_file: 0, header: Header { len: 2, ..header } };
        part.grow()?;
        part.write_header();
        Ok(part)
    }

    /// Takes the blocks now, since a full disk would otherwise end the process at a later store.
    #[cold]
    fn grow(&mut self) -> io::Result<()> {
        let fresh =
            self.slots.get(self.in_file..self.in_file + STEP).ok_or(io::ErrorKind::FileTooLarge)?;
        self.file.write_all(&vec![0; size_of_val(fresh)])?;
        // SAFETY: this advice changes no contents. It saves a fault for each page.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(
                fresh.as_ptr().cast_mut().cast(),
                size_of_val(fresh),
                libc::MADV_POPULATE_WRITE,
            );
        }
        self.in_file += STEP;
        Ok(())
    }

    /// Returns the number of the first, if there is room for all.
    #[inline]
    pub fn append(&mut self, slots: &[Slot]) -> Option<u32> {
        let first = self.header.len as usize;
        if first + slots.len() > self.in_file {
            self.grow().ok()?;
        }
        (first..).zip(slots).for_each(|(at, slot)| self.set(at as u32, *slot));
        self.header.len += slots.len() as u64;
        self.slots[1][0].store(self.header.len.to_le(), Release);
        Some(first as u32)
    }

    #[inline]
    pub fn get(&self, at: u32) -> Slot {
        self.slots[at as usize].each_ref().map(|word| u64::from_le(word.load(Relaxed)))
    }

    #[inline]
    pub fn set(&self, at: u32, slot: Slot) {
        self.slots[at as usize]
            .iter()
            .zip(slot)
            .for_each(|(word, value)| word.store(value.to_le(), Relaxed));
    }

    pub fn write_header(&self) {
        (0..).zip(self.header.slots()).for_each(|(at, slot)| self.set(at, slot));
    }

    /// Replaces the part of an earlier process of this rank. If that still runs, as the parent of
    /// this one may, this part is given up.
    pub fn take_name(&mut self) -> io::Result<()> {
        let Some(old) = self.path.take() else { return Ok(()) };
        let new = old.with_file_name(self.header.rank.to_string());
        let is_locked = |it: File| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock));
        if old != new && File::open(&new).is_ok_and(is_locked) {
            eprintln!(
                "hetero: this process is not traced, since another writes `{}`",
                new.display()
            );
            return fs::remove_file(old);
        }
        fs::rename(old, self.path.insert(new))
    }
}
