//! A growable array in a device's memory.

use std::marker::PhantomData;

use crate::Datatype;
use crate::device::opencl::Handle;
use crate::device::{Device, DeviceSlice, DeviceSliceMut, Global};
use crate::error::{Result, ensure, error};

/// A growable array in a device's memory, with the methods of `Vec`.
///
/// Each method that takes or gives an element makes a transfer, so loops should work on whole
/// vectors. A method that fails leaves the length as it was.
pub struct DeviceVec<T> {
    pub(in crate::device) buffer: Option<Handle>,
    pub(in crate::device) len: usize,
    pub(in crate::device) capacity: usize,
    pub(in crate::device) device: Device,
    pub(in crate::device) element: PhantomData<T>,
}

impl<T: Datatype> DeviceVec<T> {
    /// An empty vector, which takes no memory. A kernel gets a null pointer for it.
    pub fn new(device: &Device) -> Self {
        Self { buffer: None, len: 0, capacity: 0, device: device.clone(), element: PhantomData }
    }

    /// An empty vector with room for `capacity` elements.
    pub fn with_capacity(device: &Device, capacity: usize) -> Result<Self> {
        Ok(Self {
            buffer: device.allocate(capacity, size_of::<T>())?,
            capacity,
            ..Self::new(device)
        })
    }

    /// A copy of `values`, which may change or go as soon as this returns.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        let mut vector = Self::new(device);
        vector.extend_from_slice(values).map(|()| vector)
    }

    /// A vector of what `values` yields.
    pub fn from_iter(device: &Device, values: impl IntoIterator<Item = T>) -> Result<Self> {
        Self::from_slice(device, &Vec::from_iter(values))
    }

    /// A vector of `len` copies of `value`.
    pub fn from_elem(device: &Device, value: T, len: usize) -> Result<Self> {
        let mut vector = Self::new(device);
        vector.resize(len, value).map(|()| vector)
    }

    /// A copy, made within the device.
    pub fn try_clone(&self) -> Result<Self> {
        Self::copy_of(self.view(), self.len)
    }

    fn copy_of(values: DeviceSlice<T>, capacity: usize) -> Result<Self> {
        let mut copy = Self::with_capacity(values.device, capacity)?;
        copy.append_with(values.len, |room| room.copy_from_device(values)).map(|()| copy)
    }

    /// How many elements fit without a new allocation.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Makes room for `additional` more elements. The capacity doubles, if the device allows.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let len = self.len;
        let needed = len.checked_add(additional);
        let needed = needed
            .ok_or_else(|| error!(Length, "{len} and {additional} more elements are too many"))?;
        if needed > self.capacity {
            let most = self.device.limits().allocation as usize / size_of::<T>().max(1);
            *self =
                Self::copy_of(self.view(), needed.max(self.capacity.saturating_mul(2).min(most)))?;
        }
        Ok(())
    }

    /// Adds `count` elements, all of which `write` must set.
    pub(crate) fn append_with(
        &mut self,
        count: usize,
        write: impl FnOnce(&mut DeviceSliceMut<T>) -> Result<()>,
    ) -> Result<()> {
        self.reserve(count)?;
        write(&mut DeviceSliceMut(
            DeviceSlice { start: self.len, len: count, ..self.view() },
            PhantomData,
        ))?;
        self.len += count;
        Ok(())
    }

    /// Sets the length. New elements are `value`.
    pub fn resize(&mut self, len: usize, value: T) -> Result<()> {
        self.truncate(len);
        self.append_with(len - self.len, |room| room.fill(value))
    }

    /// Keeps at most `len` elements, and all of the capacity.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Keeps no elements, and all of the capacity.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Adds one element at the end.
    pub fn push(&mut self, value: T) -> Result<()> {
        self.extend_from_slice(&[value])
    }

    /// Takes off the last element, if there is one.
    pub fn pop(&mut self) -> Result<Option<T>> {
        self.len.checked_sub(1).map(|last| self.remove(last)).transpose()
    }

    /// Adds what `values` yields at the end, in one transfer.
    pub fn extend(&mut self, values: impl IntoIterator<Item = T>) -> Result<()> {
        self.extend_from_slice(&Vec::from_iter(values))
    }

    /// Adds `values` at the end.
    pub fn extend_from_slice(&mut self, values: &[T]) -> Result<()> {
        self.append_with(values.len(), |room| room.upload(values))
    }

    /// Puts `value` at `index`, and moves up the elements from there on.
    pub fn insert(&mut self, index: usize, value: T) -> Result<()> {
        ensure!(index <= self.len, Length, "index {index} is out of range for length {}", self.len);
        let tail = Self::copy_of(self.slice(index..), self.len - index)?;
        self.push(value)?;
        self.slice_mut(index + 1..).copy_from_device(tail.view())?;
        self.set(index, value)
    }

    /// Takes out the element at `index`, and moves down those after it.
    pub fn remove(&mut self, index: usize) -> Result<T> {
        let (value, last) = (self.get(index)?, self.len.saturating_sub(1));
        let tail = Self::copy_of(self.slice(index + 1..), last - index)?;
        self.slice_mut(index..last).copy_from_device(tail.view())?;
        self.len = last;
        Ok(value)
    }
}

impl<T: Datatype> Global for DeviceVec<T> {
    type Element = T;

    #[inline]
    fn view(&self) -> DeviceSlice<'_, T> {
        let (device, buffer) = (&self.device, self.buffer.as_ref());
        DeviceSlice { device, buffer, start: 0, len: self.len, element: PhantomData }
    }
}
