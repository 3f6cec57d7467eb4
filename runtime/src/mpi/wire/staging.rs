//! Memory for packed bytes, which is reused, and for elements that have yet to arrive.

use std::cell::RefCell;
use std::mem::{self, MaybeUninit};
use std::ops::{Deref, DerefMut};
use std::slice;

use crate::error::{ErrorKind, Result, error};
use crate::host::pages;

/// The bytes of a small buffer. All have this many, so any will do.
pub const SMALL: usize = 8192;
/// How many idle buffers are kept, of the small ones and of the others.
pub const SMALL_KEPT: usize = 256;
const LARGE_KEPT: usize = 8;
/// A buffer above this many bytes is freed after use.
const LARGEST_KEPT: usize = 1 << 28;

/// Idle buffers. They are words so that MPI can do arithmetic in them.
#[derive(Default)]
pub struct Pool {
    small: RefCell<Vec<Box<[u64]>>>,
    /// Shortest first.
    large: RefCell<Vec<Box<[u64]>>>,
}

/// Initialised bytes with no particular content, which return to their pool.
pub struct Staging {
    words: Box<[u64]>,
    len: usize,
    pool: &'static Pool,
}

impl Pool {
    #[inline(always)]
    pub fn small(&'static self, len: usize) -> Staging {
        assert!(len <= SMALL);
        let words = self.small.borrow_mut().pop().unwrap_or_else(new_small);
        Staging { words, len, pool: self }
    }

    #[inline]
    pub fn take(&'static self, len: usize) -> Result<Staging> {
        if len <= SMALL {
            return Ok(self.small(len));
        }
        let (mut idle, needed) = (self.large.borrow_mut(), len.div_ceil(8));
        let words = match idle.iter().position(|words| words.len() >= needed) {
            Some(index) => idle.remove(index),
            None => {
                // The longest one has been outgrown. Slack saves doing this for every new length.
                idle.pop();
                zeroed(needed + needed / 8)?
            }
        };
        Ok(Staging { words, len, pool: self })
    }

    #[inline(never)]
    fn keep_if_large(&self, words: Box<[u64]>) {
        let mut idle = self.large.borrow_mut();
        if (SMALL + 1..=LARGEST_KEPT).contains(&size_of_val(&*words)) && idle.len() < LARGE_KEPT {
            let index = idle.partition_point(|it| it.len() < words.len());
            idle.insert(index, words);
        }
    }

    /// Adds small buffers, so that the rounds of a persistent request find some.
    pub fn stock(&self, count: usize) {
        let mut idle = self.small.borrow_mut();
        let len = SMALL_KEPT.min(idle.len() + count);
        idle.reserve_exact(SMALL_KEPT - len + count);
        idle.resize_with(len, new_small);
    }
}

#[cold]
fn new_small() -> Box<[u64]> {
    vec![0; SMALL / 8].into()
}

#[cold]
fn zeroed(words: usize) -> Result<Box<[u64]>> {
    // A peer chooses some sizes, so a refusal must not abort. `vec!` then gets untouched pages.
    allocate::<u64>(words)?;
    let mut zeros = vec![0_u64; words];
    pages::prefer_huge(zeros.as_mut_ptr().cast(), size_of_val(&*zeros));
    Ok(zeros.into())
}

impl Staging {
    /// An address that stays valid when `self` is moved or borrowed.
    #[inline]
    pub fn start(&mut self) -> *mut u8 {
        self.words.as_mut_ptr().cast()
    }

    /// Changes the length within the memory that is there.
    #[inline]
    pub fn set_len(&mut self, len: usize) {
        assert!(len <= size_of_val(&*self.words));
        self.len = len;
    }
}

impl Deref for Staging {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the words are initialised, and span at least `len` bytes.
        unsafe { slice::from_raw_parts(self.words.as_ptr().cast(), self.len) }
    }
}

impl DerefMut for Staging {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `deref`, and any bytes make a word.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl Drop for Staging {
    #[inline(always)]
    fn drop(&mut self) {
        let (words, mut small) = (mem::take(&mut self.words), self.pool.small.borrow_mut());
        match size_of_val(&*words) == SMALL && small.len() < SMALL_KEPT {
            true => small.push(words),
            false => self.pool.keep_if_large(words),
        }
    }
}

/// An empty vector with room for `len` elements.
fn allocate<T>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let bytes = len as u128 * size_of::<T>() as u128;
    values.try_reserve_exact(len).map_err(|_| error!(System, "no memory for {bytes} bytes"))?;
    Ok(values)
}

/// A vector of `len` elements.
///
/// # Safety
///
/// If `fill` succeeds, it must have initialised them all.
#[inline]
pub unsafe fn filled<T>(
    len: usize,
    fill: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<()>,
) -> Result<Vec<T>> {
    let mut values = allocate(len)?;
    if let Err(error) = fill(&mut values.spare_capacity_mut()[..len]) {
        if error.kind() == ErrorKind::System {
            // A collective that fails can leave receives posted.
            mem::forget(values);
        }
        return Err(error);
    }
    // SAFETY: the caller's promise.
    unsafe { values.set_len(len) };
    Ok(values)
}
