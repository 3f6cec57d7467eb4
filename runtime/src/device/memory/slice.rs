//! Borrowed parts of a device vector, and the methods that vectors and slices share.

use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Bound, RangeBounds};

use super::{Access, Range};
use crate::datatype::{Exposed, Sealed};
use crate::device::Resource;
use crate::device::{Aliased, Device, DeviceVec, Global, GlobalMut};
use crate::error::{Result, ensure};
use crate::{Buffer, BufferMut, Datatype};

/// Elements of a [`DeviceVec`], to read. A slice may start anywhere.
#[derive(Clone, Copy)]
pub struct DeviceSlice<'a, T> {
    pub(crate) device: &'a Device,
    /// `None` for a vector without room.
    pub(crate) buffer: Option<&'a Resource>,
    pub(crate) start: usize,
    pub(super) len: usize,
    /// Whether another part of the buffer may be written meanwhile.
    pub(super) is_split: bool,
    element: PhantomData<&'a [T]>,
}

/// Elements of a [`DeviceVec`], to read and write.
pub struct DeviceSliceMut<'a, T>(pub(super) DeviceSlice<'a, T>, PhantomData<&'a mut [T]>);

impl<'a, T: Datatype> DeviceSlice<'a, T> {
    #[inline]
    pub(in crate::device) fn whole(
        device: &'a Device,
        buffer: Option<&'a Resource>,
        len: usize,
    ) -> Self {
        Self { device, buffer, start: 0, len, is_split: false, element: PhantomData }
    }

    /// For elements that the caller has borrowed mutably.
    pub(in crate::device) fn assume_exclusive(self) -> DeviceSliceMut<'a, T> {
        DeviceSliceMut(self, PhantomData)
    }

    /// Its bytes, if there are any.
    #[inline]
    pub(in crate::device) fn range(self) -> Option<Range<'a>> {
        let (offset, len) = (self.start * size_of::<T>(), self.len * size_of::<T>());
        self.buffer.filter(|_| len > 0).map(|buffer| Range { buffer, offset, len })
    }

    #[track_caller]
    pub(crate) fn part(self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => Some(start),
            Bound::Excluded(&before) => before.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.checked_add(1),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => Some(self.len),
        };
        let (start, end) = start.zip(end).expect("the range ends past `usize::MAX`");
        assert!(
            start <= end && end <= self.len,
            "{start}..{end} is out of range for length {}",
            self.len
        );
        Self { start: self.start + start, len: end - start, ..self }
    }

    fn element(self, index: usize) -> Result<Self> {
        ensure!(index < self.len, Length, "index {index} is out of range for length {}", self.len);
        Ok(self.part(index..=index))
    }
}

impl<'a, T> DeviceSliceMut<'a, T> {
    pub(crate) fn into_shared(self) -> DeviceSlice<'a, T> {
        self.0
    }
}

macro_rules! shared_methods {
    ($($type:ty),*) => {$(
        impl<T: Datatype> $type {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.view().len
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The device that holds the elements, as the stream on which its own methods run.
            pub fn device(&self) -> &Device {
                self.view().device
            }

            /// Waits for earlier launches, and copies one element to the host.
            pub fn get(&self, index: usize) -> Result<T> {
                Ok(self.view().element(index)?.download()?[0])
            }

            /// Like `get`, for the first element, if there is one.
            pub fn first(&self) -> Result<Option<T>> {
                (!self.is_empty()).then(|| self.get(0)).transpose()
            }

            /// Like `get`, for the last element, if there is one.
            pub fn last(&self) -> Result<Option<T>> {
                self.len().checked_sub(1).map(|last| self.get(last)).transpose()
            }

            /// Waits for earlier launches, and copies the elements to the host.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                self.view().download()
            }

            /// Some of the elements.
            ///
            /// # Panics
            ///
            /// If the range is out of bounds.
            #[track_caller]
            pub fn slice(&self, range: impl RangeBounds<usize>) -> DeviceSlice<'_, T> {
                self.view().part(range)
            }

            /// The elements on another [`stream`](Device::stream) of their device. An algorithm runs
            /// on the stream of its first argument.
            pub fn on<'a>(&'a self, stream: &'a Device) -> Result<DeviceSlice<'a, T>> {
                stream.check_owns(self.device()).map_err(|it| it.context("the vector"))?;
                Ok(DeviceSlice { device: stream, ..self.view() })
            }

            /// The elements before `middle`, and the rest.
            ///
            /// # Panics
            ///
            /// If `middle` is above the length.
            #[track_caller]
            pub fn split_at(&self, middle: usize) -> (DeviceSlice<'_, T>, DeviceSlice<'_, T>) {
                (self.slice(..middle), self.slice(middle..))
            }
        }

        impl<T> Sealed for $type {}

        impl<T: Datatype> Buffer for $type {
            type Element = T;

            fn element_count(&self) -> usize {
                self.len()
            }

            fn with_slice<R>(&self, read: impl FnOnce(&[T]) -> Result<R>) -> Result<R> {
                // SAFETY: the elements are valid, and our borrow keeps writers away.
                self.view().lend(Access::Read, |elements| read(unsafe { &*elements }))
            }

            fn expose(&self) -> Option<Result<Exposed>> {
                let (device, range) = (self.device(), self.view().range()?);
                // The library may write, and is done before the borrow ends.
                match device.turn([(range.buffer, true)]) {
                    Ok(_turn) => device.queue().expose(range),
                    Err(error) => Some(Err(error)),
                }
            }
        }

        impl<T: Datatype> fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "[{}; {}] on {}", T::LAYOUT.name(), self.len(), self.device())
            }
        }
    )*};
}

shared_methods!(DeviceVec<T>, DeviceSlice<'_, T>, DeviceSliceMut<'_, T>);

macro_rules! exclusive_methods {
    ($($type:ty),*) => {$(
        impl<T: Datatype> $type {
            /// Overwrites one element, which takes a transfer of its own.
            pub fn set(&mut self, index: usize, value: T) -> Result<()> {
                self.view().element(index)?.assume_exclusive().upload(&[value])
            }

            /// Overwrites the elements with as many from the host.
            pub fn copy_from_slice(&mut self, values: &[T]) -> Result<()> {
                self.slice_mut(..).upload(values)
            }

            /// Exchanges two elements.
            pub fn swap(&mut self, one: usize, other: usize) -> Result<()> {
                let (value, _) = (self.get(one)?, self.view().element(other)?);
                self.slice_mut(..).shift(other, one, 1)?;
                self.set(other, value)
            }

            /// Some of the elements, to write.
            ///
            /// # Panics
            ///
            /// If the range is out of bounds.
            #[track_caller]
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> DeviceSliceMut<'_, T> {
                self.slice(range).assume_exclusive()
            }

            /// The elements before `middle`, and the rest, both to write.
            ///
            /// # Panics
            ///
            /// If `middle` is above the length.
            #[track_caller]
            pub fn split_at_mut(&mut self, middle: usize) -> (DeviceSliceMut<'_, T>, DeviceSliceMut<'_, T>) {
                let all = DeviceSlice { is_split: true, ..Self::view(self) };
                (all.part(..middle).assume_exclusive(), all.part(middle..).assume_exclusive())
            }

            /// Like `on`, to write.
            pub fn on_mut<'a>(&'a mut self, stream: &'a Device) -> Result<DeviceSliceMut<'a, T>> {
                Self::on(self, stream).map(DeviceSlice::assume_exclusive)
            }

            /// Two views of the same elements, to pass one buffer to a kernel twice.
            pub fn aliased(&mut self) -> [Aliased<'_, T>; 2] {
                [Aliased(Self::view(self)); 2]
            }
        }

        impl<T: Datatype> GlobalMut for $type {}

        impl<T: Datatype> BufferMut for $type {
            fn with_slice_mut<R>(&mut self, write: impl FnOnce(&mut [T]) -> Result<R>) -> Result<R> {
                // SAFETY: the elements are valid, and our borrow is the only one.
                Self::view(self).lend(Access::Update, |elements| write(unsafe { &mut *elements }))
            }

            unsafe fn overwrite(
                &mut self,
                len: usize,
                write: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<()>,
            ) -> Result<()> {
                // SAFETY: our borrow is the only one.
                self.slice(..len).lend(Access::Overwrite, |room| write(unsafe { &mut *(room as *mut _) }))
            }
        }
    )*};
}

exclusive_methods!(DeviceVec<T>, DeviceSliceMut<'_, T>);

impl<T: Datatype> Global for DeviceSlice<'_, T> {
    type Element = T;

    #[inline]
    fn view(&self) -> DeviceSlice<'_, T> {
        *self
    }
}

impl<T: Datatype> Global for DeviceSliceMut<'_, T> {
    type Element = T;

    #[inline]
    fn view(&self) -> DeviceSlice<'_, T> {
        self.0
    }
}
