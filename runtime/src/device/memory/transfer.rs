//! Moving elements between the host and a device, and within a device.

use std::mem::MaybeUninit;
use std::slice;

use crate::Datatype;
use crate::datatype::pack;
use crate::device::opencl::memory::{Access, Mapping};
use crate::device::{DeviceSlice, DeviceSliceMut};
use crate::error::{Result, ensure};

/// A fill uploads about this many bytes, and has the device double them.
const FILL_SEED: usize = 1 << 16;

/// # Safety
///
/// `start` must hold `len` elements that a device has written.
unsafe fn validate<T: Datatype>(start: *const u8, len: usize) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { pack::validate::<T, false>(start, len) }
        .map_err(|error| error.context("on the device"))
}

impl<'a, T: Datatype> DeviceSlice<'a, T> {
    pub(in crate::device) fn download(self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::with_capacity(self.len);
        let to = values.as_mut_ptr().cast();
        // SAFETY: there is room for the elements, and they are valid before they count.
        unsafe {
            self.range().map(|range| self.device.queue().read(range, to)).transpose()?;
            validate::<T>(to, self.len)?;
            values.set_len(self.len);
        }
        Ok(values)
    }

    /// `to` keeps its values if those on the device are invalid.
    pub(crate) fn download_into(self, to: &mut [T]) -> Result<()> {
        assert_eq!(to.len(), self.len);
        match self.range() {
            // SAFETY: `to` is as long as the range, and whatever arrives is valid.
            Some(range) if T::LAYOUT.any_bits => unsafe {
                self.device.queue().read(range, to.as_mut_ptr().cast())
            },
            _ => self.map(|values| {
                to.copy_from_slice(values);
                Ok(())
            }),
        }
    }

    /// Shows the elements to the host: in place, if the device shares the host's memory.
    pub(in crate::device) fn map<R>(self, read: impl FnOnce(&[T]) -> Result<R>) -> Result<R> {
        let Some(mapping) = self.mapping(Access::Read)? else { return read(&self.download()?) };
        // SAFETY: the elements are valid and aligned, and our borrow keeps writers away.
        let result = read(unsafe { slice::from_raw_parts(mapping.start.cast(), self.len) })?;
        mapping.unmap().map(|()| result)
    }

    /// `None` if there are no bytes, or the driver does not align them enough for `T`.
    fn mapping(self, access: Access) -> Result<Option<Mapping<'a>>> {
        let mapping =
            self.range().map(|range| self.device.queue().map(range, access)).transpose()?;
        let Some(mapping) = mapping.filter(|it| it.start.cast::<T>().is_aligned()) else {
            return Ok(None);
        };
        if access != Access::Overwrite {
            // SAFETY: the mapping spans the elements.
            unsafe { validate::<T>(mapping.start, self.len)? };
        }
        Ok(Some(mapping))
    }
}

impl<T: Datatype> DeviceSliceMut<'_, T> {
    pub(crate) fn upload(&mut self, values: &[T]) -> Result<()> {
        self.check_len(values.len())?;
        let Some(range) = self.0.range() else { return Ok(()) };
        // SAFETY: `values` is as long as the range.
        unsafe { self.0.device.queue().write(range, values.as_ptr().cast()) }
    }

    pub(in crate::device) fn map_mut<R>(
        &mut self,
        write: impl FnOnce(&mut [T]) -> Result<R>,
    ) -> Result<R> {
        if let Some(mapping) = self.0.mapping(Access::Update)? {
            // SAFETY: the elements are valid and aligned, and our borrow is the only one.
            let values = unsafe { slice::from_raw_parts_mut(mapping.start.cast(), self.0.len) };
            let result = write(values)?;
            return mapping.unmap().map(|()| result);
        }
        let mut values = self.0.download()?;
        let result = write(&mut values)?;
        self.upload(&values).map(|()| result)
    }

    /// Whatever `write` leaves is sound on a device, since reads validate it.
    pub(in crate::device) fn map_to_overwrite(
        &mut self,
        write: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<()>,
    ) -> Result<()> {
        if let Some(mapping) = self.0.mapping(Access::Overwrite)? {
            // SAFETY: the room is aligned, and our borrow is the only one.
            write(unsafe { slice::from_raw_parts_mut(mapping.start.cast(), self.0.len) })?;
            return mapping.unmap();
        }
        let mut values = Box::new_uninit_slice(self.0.len);
        write(&mut values)?;
        let Some(range) = self.0.range() else { return Ok(()) };
        // SAFETY: `values` is as long as the range.
        unsafe { self.0.device.queue().write(range, values.as_ptr().cast()) }
    }

    pub(crate) fn copy_from_device(&mut self, from: DeviceSlice<T>) -> Result<()> {
        self.check_len(from.len)?;
        self.0.device.check_owns(from.device)?;
        let Some((from, to)) = from.range().zip(self.0.range()) else { return Ok(()) };
        self.0.device.queue().copy(from, to)
    }

    /// Works for elements of any size, which `clEnqueueFillBuffer` does not.
    pub(in crate::device) fn fill(&mut self, value: T) -> Result<()> {
        let (len, size) = (self.0.len, size_of::<T>());
        let mut done = if size == 0 { len } else { len.min(FILL_SEED.div_ceil(size)) };
        self.slice_mut(..done).upload(&vec![value; done])?;
        while done < len {
            let step = done.min(len - done);
            let (filled, mut rest) = self.split_at_mut(done);
            rest.slice_mut(..step).copy_from_device(filled.slice(..step))?;
            done += step;
        }
        Ok(())
    }

    fn check_len(&self, len: usize) -> Result<()> {
        ensure!(len == self.0.len, Length, "{len} elements cannot be copied to {}", self.0.len);
        Ok(())
    }
}
