//! Memory for elements that have yet to arrive.

use std::mem::{self, MaybeUninit};
use std::ptr;

use crate::error::{ErrorKind, Result, error};

/// An empty vector with room for `len` elements.
pub(super) fn allocate<T>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let bytes = len as u128 * size_of::<T>() as u128;
    values.try_reserve_exact(len).map_err(|_| error!(System, "no memory for {bytes} bytes"))?;
    Ok(values)
}

/// # Safety
///
/// Only valid elements may be written to the result.
#[inline]
pub(super) unsafe fn as_uninit<T>(values: &mut [T]) -> &mut [MaybeUninit<T>] {
    // SAFETY: the layouts are the same, and the caller keeps the elements valid.
    unsafe { &mut *(ptr::from_mut(values) as *mut [MaybeUninit<T>]) }
}

/// A vector of `len` elements.
///
/// # Safety
///
/// If `fill` succeeds, it must have initialised them all.
#[inline]
pub(super) unsafe fn filled<T>(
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
