//! A growable array in a device's memory.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::transfer::piece_len;
use crate::Datatype;
use crate::device::Resource;
use crate::device::{Device, DeviceSlice, DeviceSliceMut, Global};
use crate::error::{Result, ensure, error};

/// A growable array in a device's memory, with the methods of `Vec`.
///
/// Each method that takes or gives an element makes a transfer, so loops should work on whole
/// vectors. A method that fails leaves the length as it was.
pub struct DeviceVec<T> {
    pub(in crate::device) buffer: Option<Resource>,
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
        let mut vector = Self::new(device);
        vector.reserve(capacity).map(|()| vector)
    }

    /// A copy of `values`, which may change or go as soon as this returns.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        let mut vector = Self::new(device);
        vector.extend_from_slice(values).map(|()| vector)
    }

    /// A vector of what `values` yields.
    pub fn from_iter(device: &Device, values: impl IntoIterator<Item = T>) -> Result<Self> {
        let mut vector = Self::new(device);
        vector.extend(values).map(|()| vector)
    }

    /// A vector of `len` copies of `value`.
    pub fn from_elem(device: &Device, value: T, len: usize) -> Result<Self> {
        let mut vector = Self::new(device);
        vector.resize(len, value).map(|()| vector)
    }

    /// A copy, made within the device.
    pub fn try_clone(&self) -> Result<Self> {
        Self::from_device(self)
    }

    /// A copy of a vector or a slice, made within its device.
    pub fn from_device(values: &impl Global<Element = T>) -> Result<Self> {
        let mut copy = Self::new(values.view().device);
        copy.extend_from_device(values).map(|()| copy)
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
        if size_of::<T>() == 0 {
            self.capacity = self.capacity.max(needed);
        } else if needed > self.capacity {
            let (device, size) = (&self.device, size_of::<T>());
            let (bytes, buffer) =
                device.allocate(device.size_of::<T>(0, needed)?, 2 * self.capacity * size)?;
            DeviceSlice::whole(device, Some(&buffer), len)
                .assume_exclusive()
                .copy_to(0, self.view())?;
            (self.buffer, self.capacity) = (Some(buffer), bytes / size);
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
        let grown = DeviceSlice::whole(&self.device, self.buffer.as_ref(), self.len + count);
        write(&mut grown.part(self.len..).assume_exclusive())?;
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

    /// Adds what `values` yields at the end, in transfers of many elements.
    pub fn extend(&mut self, values: impl IntoIterator<Item = T>) -> Result<()> {
        let (len, mut values) = (self.len, values.into_iter());
        self.reserve(values.size_hint().0)?;
        loop {
            let piece = Vec::from_iter(values.by_ref().take(piece_len::<T>()));
            self.extend_from_slice(&piece).inspect_err(|_| self.truncate(len))?;
            if piece.len() < piece_len::<T>() {
                return Ok(());
            }
        }
    }

    /// Adds `values` at the end.
    pub fn extend_from_slice(&mut self, values: &[T]) -> Result<()> {
        self.append_with(values.len(), |room| room.upload(values))
    }

    /// Adds the elements of a vector or a slice of the same device at the end.
    pub fn extend_from_device(&mut self, values: &impl Global<Element = T>) -> Result<()> {
        let values = values.view();
        self.device.check_owns(values.device).map_err(|it| it.context("the vector to copy"))?;
        self.append_with(values.len, |room| room.copy_to(0, values))
    }

    /// Adds a copy of some of its own elements at the end.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds.
    #[track_caller]
    pub fn extend_from_within(&mut self, range: impl RangeBounds<usize>) -> Result<()> {
        let DeviceSlice { start, len, .. } = self.slice(range);
        self.append_with(len, |room| {
            let all = DeviceSlice::whole(room.0.device, room.0.buffer, start + len);
            room.copy_to(0, all.part(start..))
        })
    }

    /// Moves all elements of another vector of the same device to the end.
    pub fn append(&mut self, other: &mut Self) -> Result<()> {
        self.extend_from_device(other).map(|()| other.clear())
    }

    /// Takes off the elements from `index` on.
    pub fn split_off(&mut self, index: usize) -> Result<Self> {
        self.check_place(index)?;
        Self::from_device(&self.slice(index..)).inspect(|_| self.truncate(index))
    }

    /// Takes out some elements, and moves down those after them.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds.
    #[track_caller]
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> Result<Self> {
        let taken = self.slice(range);
        let (start, end, len, taken) =
            (taken.start, taken.start + taken.len, self.len, Self::from_device(&taken)?);
        self.slice_mut(..).shift(end, start, len - end)?;
        self.len -= taken.len;
        Ok(taken)
    }

    /// Takes out the element at `index`, and puts the last in its place.
    pub fn swap_remove(&mut self, index: usize) -> Result<T> {
        let (value, last) = (self.get(index)?, self.len.saturating_sub(1));
        self.slice_mut(..).shift(last, index, 1)?;
        self.len = last;
        Ok(value)
    }

    /// Gives back the room that no element takes.
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        if self.capacity > self.len {
            *self = self.try_clone()?;
        }
        Ok(())
    }

    fn check_place(&self, index: usize) -> Result<()> {
        ensure!(index <= self.len, Length, "index {index} is out of range for length {}", self.len);
        Ok(())
    }

    /// Puts `value` at `index`, and moves up the elements from there on.
    pub fn insert(&mut self, index: usize, value: T) -> Result<()> {
        self.check_place(index)?;
        let len = self.len;
        self.push(value)?;
        let shifted = self.slice_mut(..).shift(index, index + 1, len - index);
        shifted.and_then(|()| self.set(index, value)).inspect_err(|_| self.truncate(len))
    }

    /// Takes out the element at `index`, and moves down those after it.
    pub fn remove(&mut self, index: usize) -> Result<T> {
        let (value, last) = (self.get(index)?, self.len.saturating_sub(1));
        self.slice_mut(..).shift(index + 1, index, last - index)?;
        self.len = last;
        Ok(value)
    }
}

impl<T: Datatype> crate::Resizable for DeviceVec<T> {
    fn assign(&mut self, values: Vec<T>) -> Result<()> {
        self.reserve(values.len().saturating_sub(self.len))?;
        self.clear();
        self.extend_from_slice(&values)
    }
}

impl<T: Datatype> Global for DeviceVec<T> {
    type Element = T;

    #[inline]
    fn view(&self) -> DeviceSlice<'_, T> {
        DeviceSlice::whole(&self.device, self.buffer.as_ref(), self.len)
    }
}
