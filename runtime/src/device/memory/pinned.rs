//! Host memory that a device copies to and from while the host goes on.

use std::marker::PhantomData;
use std::{fmt, mem, slice};

use super::Range;
use crate::datatype::pack;
use crate::device::backend::{Event, Pinned};
use crate::error::{Result, ensure};
use crate::{Datatype, Device, DeviceSlice, Global, GlobalMut};

/// An array in page-locked memory of the host, whose copies run on its device's stream.
///
/// A copy returns at once, and the elements can be reached only by calls that wait for it.
///
/// ```
/// # use hetero::{Device, DeviceVec, PinnedVec, algo, op};
/// let device = Device::new()?;
/// let mut staged = PinnedVec::from_slice(&device.stream()?, &[1, 2, 3])?;
/// let mut values = DeviceVec::from_elem(&device, 0, 3)?;
/// staged.upload(&mut values)?;
/// algo::for_each(&mut values, op!(|x: i32| 2 * x))?;
/// staged.download(&values)?;
/// assert_eq!(staged.as_slice()?, [2, 4, 6]);
/// # Ok::<(), hetero::Error>(())
/// ```
pub struct PinnedVec<T> {
    /// `None` if the elements take no room.
    memory: Option<Pinned>,
    len: usize,
    last_copy: Option<Event>,
    /// Set from the start of a copy until it has its event.
    is_unmarked: bool,
    device: Device,
    element: PhantomData<T>,
}

impl<T: Datatype> PinnedVec<T> {
    /// `len` copies of `value`.
    pub fn from_elem(device: &Device, value: T, len: usize) -> Result<Self> {
        Self::from_fn(device, len, |_| value)
    }

    /// A copy of `values`.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        Self::from_fn(device, values.len(), |index| values[index])
    }

    fn from_fn(device: &Device, len: usize, value: impl Fn(usize) -> T) -> Result<Self> {
        // Drivers promise no alignment.
        let bytes = device.size_of::<T>(align_of::<T>(), len)?;
        let pin = || device.making_room(|| device.queue().pin(bytes));
        let memory = (len > 0 && size_of::<T>() > 0).then(pin).transpose()?;
        let (device, element) = (device.clone(), PhantomData);
        let vector = Self { memory, len, last_copy: None, is_unmarked: false, device, element };
        let start = vector.start();
        for index in 0..if vector.memory.is_some() { len } else { 0 } {
            // SAFETY: the memory has room for the elements.
            unsafe { start.add(index).write(value(index)) };
        }
        Ok(vector)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether all copies have ended, so that no call would wait.
    pub fn is_ready(&self) -> bool {
        !self.is_unmarked && self.last_copy.as_ref().is_none_or(Event::has_passed)
    }

    /// Waits for its copies, and gives the elements.
    pub fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: the elements are valid, and only a mutable borrow can start another copy.
        self.settled().map(|start| unsafe { slice::from_raw_parts(start, self.len) })
    }

    /// Waits for its copies, and gives the elements to change.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: the elements are valid, and our borrow is the only one.
        self.settled().map(|start| unsafe { slice::from_raw_parts_mut(start, self.len) })
    }

    /// Starts to copy the elements to a vector or a slice of the same length.
    pub fn upload(&mut self, to: &mut (impl GlobalMut<Element = T> + ?Sized)) -> Result<()> {
        // SAFETY: `copy` keeps the memory as it is until the copy has ended.
        self.copy(to.view(), true, |device, range, start| unsafe {
            device.queue().start_write(range, start)
        })
    }

    /// Starts to copy the elements from a vector or a slice of the same length.
    pub fn download(&mut self, from: &(impl Global<Element = T> + ?Sized)) -> Result<()> {
        // SAFETY: `copy` keeps the host from the memory until the copy has ended.
        self.copy(from.view(), false, |device, range, start| unsafe {
            device.queue().start_read(range, start)
        })
    }

    fn copy(
        &mut self,
        other: DeviceSlice<T>,
        writes: bool,
        start: impl FnOnce(&Device, Range, *mut u8) -> Result<()>,
    ) -> Result<()> {
        let (device, own, theirs) = (&self.device, self.len, other.len());
        device.check_owns(other.device).map_err(|it| it.context("the vector to copy"))?;
        ensure!(
            own == theirs,
            Length,
            "the page-locked vector has {own} elements, but the device's has {theirs}"
        );
        let Some(range) = other.range() else { return Ok(()) };
        let _turn = device.turn([(range.buffer, writes)])?;
        let _traced = device.traced_copy(if writes { "upload" } else { "download" }, range.len);
        self.is_unmarked = true;
        start(device, range, self.start().cast())?;
        (self.last_copy, self.is_unmarked) = (Some(device.queue().mark()?), false);
        Ok(())
    }

    /// The elements, once no copy uses them and they are known to be valid.
    fn settled(&self) -> Result<*mut T> {
        self.wait()?;
        // SAFETY: the memory holds the bytes of the elements.
        unsafe { pack::validate::<T, false>(self.start().cast(), self.len) }
            .map_err(|error| error.context("downloaded from the device"))?;
        Ok(self.start())
    }
}

impl<T> PinnedVec<T> {
    fn start(&self) -> *mut T {
        let Some(memory) = &self.memory else { return std::ptr::dangling_mut() };
        memory.start().map_addr(|it| it.next_multiple_of(align_of::<T>())).cast()
    }

    fn wait(&self) -> Result<()> {
        let _traced = self.device.traced_copy("wait for a copy", 0);
        match self.is_unmarked {
            true => self.device.finish(),
            false => self.last_copy.as_ref().map_or(Ok(()), Event::wait),
        }
    }
}

impl<T> Drop for PinnedVec<T> {
    fn drop(&mut self) {
        if self.wait().is_err() {
            // A copy may still be under way.
            mem::forget(self.memory.take());
        }
    }
}

impl<T: Datatype> fmt::Debug for PinnedVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] page-locked for {}", T::LAYOUT.name(), self.len, self.device)
    }
}
