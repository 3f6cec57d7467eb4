//! Memory that algorithms borrow for a call, and that the device keeps for the next.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::device::Resource;
use crate::{Datatype, Device, DeviceSlice, DeviceSliceMut, Result};

/// Idle buffers with their sizes. Since the queue is in order, one is free as soon as it is back.
#[derive(Default)]
pub(in crate::device) struct Pool(Mutex<Vec<(usize, Resource)>>);

impl Pool {
    pub fn lock(&self) -> MutexGuard<'_, Vec<(usize, Resource)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Uninitialised room for some `T`s.
pub(crate) struct Scratch<'a, T> {
    device: &'a Device,
    buffer: Option<(usize, Resource)>,
    len: usize,
    element: PhantomData<T>,
}

impl<'a, T: Datatype> Scratch<'a, T> {
    /// Takes the smallest idle buffer that fits. If none does, a new one replaces them all.
    pub fn new(device: &'a Device, len: usize) -> Result<Self> {
        let size = device.size_of::<T>(0, len)?;
        let mut idle = device.scratch().lock();
        let fitting = (0..idle.len()).filter(|&at| idle[at].0 >= size).min_by_key(|&at| idle[at].0);
        let buffer = match fitting {
            _ if size == 0 => None,
            Some(at) => Some(idle.swap_remove(at)),
            None => {
                idle.clear();
                drop(idle);
                // The slack lets it serve a vector that grows a little between calls.
                Some(device.allocate(size, size + size / 8)?)
            }
        };
        Ok(Self { device, buffer, len, element: PhantomData })
    }

    pub fn view(&self) -> DeviceSlice<'_, T> {
        DeviceSlice::whole(self.device, self.buffer.as_ref().map(|(_, buffer)| buffer), self.len)
    }

    pub fn view_mut(&mut self) -> DeviceSliceMut<'_, T> {
        self.view().assume_exclusive()
    }
}

impl<'a> Scratch<'a, u8> {
    /// A copy of values that may have padding.
    pub fn from_bytes(device: &'a Device, bytes: &[MaybeUninit<u8>]) -> Result<Self> {
        let scratch = Self::new(device, bytes.len())?;
        if let Some(range) = scratch.view().range() {
            // SAFETY: the range is as long as the bytes.
            unsafe { device.write(range, bytes.as_ptr().cast())? };
        }
        Ok(scratch)
    }
}

impl<T> Drop for Scratch<'_, T> {
    fn drop(&mut self) {
        self.device.scratch().lock().extend(self.buffer.take());
    }
}
