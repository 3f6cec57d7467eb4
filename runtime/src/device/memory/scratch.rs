//! Memory that algorithms borrow for a call, and that the device keeps for the next.

use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::device::opencl::Handle;
use crate::device::{Device, DeviceSlice};
use crate::{Datatype, Result};

/// Idle buffers with their sizes. Since the queue is in order, one is free as soon as it is back.
#[derive(Default)]
pub(in crate::device) struct Pool(Mutex<Vec<(usize, Handle)>>);

impl Pool {
    fn lock(&self) -> MutexGuard<'_, Vec<(usize, Handle)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn clear(&self) {
        self.lock().clear();
    }
}

/// Uninitialised room for some `T`s.
pub(crate) struct Scratch<'a, T> {
    device: &'a Device,
    buffer: Option<(usize, Handle)>,
    len: usize,
    element: PhantomData<T>,
}

impl<'a, T: Datatype> Scratch<'a, T> {
    /// Takes the smallest idle buffer that fits. If none does, a new one replaces them all.
    pub fn new(device: &'a Device, len: usize) -> Result<Self> {
        let size = device.check_allocation(0, len, size_of::<T>())?;
        let mut idle = device.scratch().lock();
        let fitting = (0..idle.len()).filter(|&at| idle[at].0 >= size).min_by_key(|&at| idle[at].0);
        let buffer = match fitting {
            _ if size == 0 => None,
            Some(at) => Some(idle.swap_remove(at)),
            None => {
                idle.clear();
                device.allocate(size, 1)?.map(|buffer| (size, buffer))
            }
        };
        Ok(Self { device, buffer, len, element: PhantomData })
    }

    pub fn view(&self) -> DeviceSlice<'_, T> {
        let buffer = self.buffer.as_ref().map(|(_, buffer)| buffer);
        DeviceSlice { device: self.device, buffer, start: 0, len: self.len, element: PhantomData }
    }
}

impl<T> Drop for Scratch<'_, T> {
    fn drop(&mut self) {
        self.device.scratch().lock().extend(self.buffer.take());
    }
}

#[cfg(test)]
impl Device {
    /// The address and the size of each idle buffer.
    pub(crate) fn idle_scratch(&self) -> std::collections::BTreeMap<usize, usize> {
        self.scratch().lock().iter().map(|(size, buffer)| (buffer.raw().addr(), *size)).collect()
    }
}
