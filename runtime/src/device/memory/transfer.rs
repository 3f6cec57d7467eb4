//! Moving elements between the host and a device, and within a device.

use std::ptr::slice_from_raw_parts_mut;

use super::{Access, DeviceSlice, DeviceSliceMut, Scratch};
use crate::datatype::pack;
use crate::error::{Result, ensure};
use crate::{Backend, Buffer, Datatype};

/// A fill uploads about this many bytes, and has the device double them.
const FILL_SEED: usize = 1 << 16;
/// The most bytes that a call takes at a time, where it needs a temporary copy.
const PIECE: usize = 1 << 24;

/// The `T`s of a piece.
pub(super) fn piece_len<T>() -> usize {
    PIECE.div_ceil(size_of::<T>().max(1))
}

impl<T: Datatype> DeviceSlice<'_, T> {
    pub(super) fn download(self) -> Result<Vec<T>> {
        let mut values = Vec::with_capacity(self.len);
        // SAFETY: there is room for the elements, and they are valid before they count.
        unsafe { self.read(values.as_mut_ptr()).map(|()| values.set_len(self.len))? };
        Ok(values)
    }

    /// `to` keeps its values if those on the device are invalid.
    pub(crate) fn download_into(self, to: &mut [T]) -> Result<()> {
        assert_eq!(to.len(), self.len);
        if T::LAYOUT.any_bits {
            // SAFETY: `to` has room for the elements, and whatever arrives is valid.
            return unsafe { self.read(to.as_mut_ptr()) };
        }
        self.with_slice(|values| {
            to.copy_from_slice(values);
            Ok(())
        })
    }

    /// Shows the elements to the host: in place, if the device shares the host's memory. They are
    /// aligned, and valid unless they are to be overwritten.
    pub(super) fn lend<R>(
        self,
        access: Access,
        work: impl FnOnce(*mut [T]) -> Result<R>,
    ) -> Result<R> {
        // In OpenCL, no kernel may write to a buffer while any part of it is mapped.
        let can_map = !self.is_split || self.device.info().backend == Backend::Cuda;
        let _turn = self.device.turn(self.range().map(|it| (it.buffer, access != Access::Read)))?;
        let range = self.range().filter(|_| can_map);
        let mapping = range.map(|range| {
            let _traced = self.device.traced_copy(
                "show to the host",
                if access == Access::Overwrite { 0 } else { range.len },
            );
            self.device.queue().map(range, access)
        });
        let (mapping, written) = (
            mapping.transpose()?,
            if access == Access::Read { 0 } else { self.len * size_of::<T>() },
        );
        if let Some(mapping) = mapping.filter(|it| it.start().cast::<T>().is_aligned()) {
            if access != Access::Overwrite {
                // SAFETY: the mapping spans the elements.
                unsafe { self.validate(mapping.start())? };
            }
            let result = work(slice_from_raw_parts_mut(mapping.start().cast(), self.len))?;
            let _traced = self.device.traced_copy("take from the host", written);
            return mapping.unmap().map(|()| result);
        }
        let mut copy = match access {
            Access::Overwrite => Vec::with_capacity(self.len),
            _ => self.download()?,
        };
        let result = work(slice_from_raw_parts_mut(copy.as_mut_ptr(), self.len))?;
        if let Some(range) = self.range().filter(|_| access != Access::Read) {
            // SAFETY: the copy has room for the elements.
            unsafe { self.device.write(range, copy.as_ptr().cast())? };
        }
        Ok(result)
    }

    /// # Safety
    ///
    /// `to` must have room for the elements, and may be left with invalid ones on an error.
    unsafe fn read(self, to: *mut T) -> Result<()> {
        let _turn = self.device.turn(self.range().map(|it| (it.buffer, false)))?;
        let _traced = self.device.traced_copy("download", self.len * size_of::<T>());
        // SAFETY: the caller's promise.
        unsafe {
            self.range().map(|range| self.device.queue().read(range, to.cast())).transpose()?;
            self.validate(to.cast())
        }
    }

    /// # Safety
    ///
    /// `start` must hold the bytes of the elements.
    unsafe fn validate(self, start: *const u8) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { pack::validate::<T, false>(start, self.len) }
            .map_err(|error| error.context("on the device"))
    }
}

impl<T: Datatype> DeviceSliceMut<'_, T> {
    pub(crate) fn upload(&mut self, values: &[T]) -> Result<()> {
        let (given, len) = (values.len(), self.0.len);
        ensure!(given == len, Length, "{given} elements cannot be copied to {len}");
        let Some(range) = self.0.range() else { return Ok(()) };
        // SAFETY: `values` is as long as the range.
        unsafe { self.0.device.write(range, values.as_ptr().cast()) }
    }

    /// Overwrites the elements from `start` on with others of the same device.
    pub(super) fn copy_to(&mut self, start: usize, from: DeviceSlice<T>) -> Result<()> {
        let to = self.0.part(start..start + from.len);
        from.range().zip(to.range()).map_or(Ok(()), |(from, to)| self.0.device.copy(from, to))
    }

    /// Moves `count` elements to a place that may overlap theirs.
    pub(super) fn shift(&mut self, from: usize, to: usize, count: usize) -> Result<()> {
        let mut spare = Scratch::new(self.0.device, count.min(piece_len::<T>()))?;
        for done in (0..count).step_by(piece_len::<T>()) {
            let len = piece_len::<T>().min(count - done);
            let at = if to > from { count - done - len } else { done };
            spare.view_mut().copy_to(0, self.0.part(from + at..).part(..len))?;
            self.copy_to(to + at, spare.view().part(..len))?;
        }
        Ok(())
    }

    /// Works for elements of any size, which drivers' own fills do not.
    pub(super) fn fill(&mut self, value: T) -> Result<()> {
        let (len, size) = (self.0.len, size_of::<T>());
        let mut done = if size == 0 { len } else { len.min(FILL_SEED.div_ceil(size)) };
        self.slice_mut(..done).upload(&vec![value; done])?;
        while done < len {
            let step = done.min(len - done);
            self.copy_to(done, self.0.part(..step))?;
            done += step;
        }
        Ok(())
    }
}
