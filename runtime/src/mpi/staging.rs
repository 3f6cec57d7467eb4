//! Reused memory for packed messages.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::slice;

use super::uninit::allocate;
use crate::Result;
use crate::host::pages;

/// How many idle buffers are kept.
const KEPT: usize = 8;
/// A buffer above this many bytes is freed after use.
const LARGEST_KEPT: usize = 1 << 28;

/// Idle buffers, shortest first. They are words so that MPI can do arithmetic in them.
#[derive(Default)]
pub(super) struct Pool(RefCell<Vec<Vec<u64>>>);

/// Initialised bytes with no particular content, which return to their pool.
pub(super) struct Staging {
    words: Vec<u64>,
    len: usize,
    pool: &'static Pool,
}

impl Pool {
    #[inline]
    pub fn take(&'static self, len: usize) -> Result<Staging> {
        let (mut idle, needed) = (self.0.borrow_mut(), len.div_ceil(8).max(1));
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
}

#[cold]
fn zeroed(words: usize) -> Result<Vec<u64>> {
    // A peer chooses some sizes, so a refusal must not abort. `vec!` then gets untouched pages.
    allocate::<u64>(words)?;
    let mut zeros = vec![0_u64; words];
    pages::prefer_huge(zeros.as_mut_ptr().cast(), size_of_val(&*zeros));
    Ok(zeros)
}

impl Staging {
    /// An address that stays valid when `self` is moved or borrowed.
    #[inline]
    pub fn start(&mut self) -> *mut u8 {
        self.words.as_mut_ptr().cast()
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
    #[inline]
    fn drop(&mut self) {
        let mut idle = self.pool.0.borrow_mut();
        if idle.len() < KEPT && size_of_val(&*self.words) <= LARGEST_KEPT {
            let index = idle.partition_point(|words| words.len() < self.words.len());
            idle.insert(index, std::mem::take(&mut self.words));
        }
    }
}
