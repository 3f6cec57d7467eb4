//! Elements in memory, as ops that read and write them by index.

use std::cell::Cell;
use std::ops::Range;

use super::{At, Domain, Sequence};
use crate::algo::engine::intrinsics::numbered;
use crate::algo::output::Sink;
use crate::datatype::Sealed;
use crate::device::Scratch;
use crate::ops::Function;
use crate::ops::fault::Fault;
use crate::ops::source::{Hole, Parameter, Source};
use crate::{Datatype, Device, DeviceSlice, Result};

/// Elements in either place. The host's part of those on a device is empty.
pub struct Stored<'a, T, OnHost> {
    pub(in crate::algo) host: &'a [OnHost],
    pub(in crate::algo) device: Option<DeviceSlice<'a, T>>,
}

/// Elements to read: `call(index)`.
pub type Elements<'a, T> = Stored<'a, T, T>;

/// Elements to read and write.
pub type Cells<'a, T> = Stored<'a, T, Cell<T>>;

impl<T: Copy, H> Clone for Stored<'_, T, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Copy, H> Copy for Stored<'_, T, H> {}

impl<T, H> Sealed for Stored<'_, T, H> {}

impl<T, H> std::fmt::Debug for Stored<'_, T, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stored").finish_non_exhaustive()
    }
}

impl<'a, T: Datatype, H> Stored<'a, T, H> {
    pub(in crate::algo) fn on_device(slice: DeviceSlice<'a, T>) -> Self {
        Self { host: &[], device: Some(slice) }
    }

    fn place(&self) -> (usize, Option<&'a Device>) {
        self.device.map_or((self.host.len(), None), |slice| (slice.len(), Some(slice.device)))
    }

    pub(in crate::algo) fn part(self, range: Range<usize>) -> Self {
        match self.device {
            Some(slice) => Self::on_device(slice.part(range)),
            None => Self { host: &self.host[range], device: None },
        }
    }

    pub(in crate::algo) fn open(self) -> Sequence<Self> {
        let (len, device) = self.place();
        Sequence { domain: Domain { len, device: device.cloned() }, at: self }
    }

    pub(in crate::algo) fn pointer(&self, writes: bool, source: &mut Source) -> Hole {
        // The host describes ops only to learn about them.
        let Some(slice) = self.device else { return Hole::Empty };
        source.is_misaligned |= !slice.is_aligned_to(16);
        slice.pointer(Parameter::Buffer, writes, source)
    }

    fn describe_read(&self, source: &mut Source) -> Hole {
        let holes = [Hole::Type(T::LAYOUT), self.pointer(false, source)];
        source.function("_0 NAME(CONTEXT, u64 i) { return PLACE(_0, ELEMENT(_1, i)); }", &holes)
    }
}

impl<'a, T: Datatype> Cells<'a, T> {
    pub(in crate::algo) fn on_host(slice: &'a mut [T]) -> Self {
        Self { host: Cell::from_mut(slice).as_slice_of_cells(), device: None }
    }

    pub(in crate::algo) fn get(self, index: usize) -> Result<T> {
        self.device.map_or_else(|| Ok(self.host[index].get()), |slice| slice.get(index))
    }
}

impl<'a, T: Datatype> Sink<'a, T> for Cells<'a, T> {
    fn place(&self) -> (usize, Option<&'a Device>) {
        Stored::place(self)
    }

    fn cells(self) -> Option<Self> {
        Some(self)
    }
}

impl Domain {
    /// Lends `work` a cell for each index. The values mean nothing, but the host needs one to start with.
    pub(in crate::algo) fn with_spare<T: Datatype, R>(
        &self,
        like: impl At<T>,
        work: impl FnOnce(Cells<T>) -> Result<R>,
    ) -> Result<R> {
        match &self.device {
            Some(device) => work(Stored::on_device(Scratch::new(device, self.len)?.view())),
            None if self.len == 0 => work(Cells::on_host(&mut [])),
            None => work(Cells::on_host(&mut vec![like.evaluate((0,))?; self.len])),
        }
    }

    /// Lends `work` cells that hold what `load` gives.
    pub(in crate::algo) fn with_copy<T: Datatype, R>(
        &self,
        load: impl At<T>,
        work: impl FnOnce(Cells<T>) -> Result<R>,
    ) -> Result<R> {
        self.with_spare(numbered(load), |copy| self.map(load, copy).and_then(|()| work(copy)))
    }
}

impl<T: Datatype> Function<(usize,)> for Elements<'_, T> {
    type Output = T;

    #[inline(always)]
    fn evaluate(&self, (index,): (usize,)) -> Result<T, Fault> {
        Ok(self.host[index])
    }

    fn describe(&self, source: &mut Source) -> Hole {
        self.describe_read(source)
    }
}

impl<T: Datatype> Function<(usize,)> for Cells<'_, T> {
    type Output = T;

    #[inline(always)]
    fn evaluate(&self, (index,): (usize,)) -> Result<T, Fault> {
        Ok(self.host[index].get())
    }

    fn describe(&self, source: &mut Source) -> Hole {
        self.describe_read(source)
    }
}

impl<T: Datatype> Function<(usize, T)> for Cells<'_, T> {
    type Output = ();

    #[inline(always)]
    fn evaluate(&self, (index, value): (usize, T)) -> Result<(), Fault> {
        self.host[index].set(value);
        Ok(())
    }

    fn describe(&self, source: &mut Source) -> Hole {
        // After a fault, the value is only the zeros that the op returned early.
        const TEXT: &str = "_0 NAME(CONTEXT, u64 i, _1 value) {
            if (!fault->cause) PLACE(_1, ELEMENT(_2, i)) = value;
            return ZERO(_0);
        }";
        let holes = [Hole::Type(<()>::LAYOUT), Hole::Type(T::LAYOUT), self.pointer(true, source)];
        source.function(TEXT, &holes)
    }
}

impl<T: Datatype> Function<(bool, usize, T)> for Cells<'_, T> {
    type Output = ();

    #[inline(always)]
    fn evaluate(&self, (condition, index, value): (bool, usize, T)) -> Result<(), Fault> {
        if let Some(cell) = self.host.get(index).filter(|_| condition) {
            cell.set(value);
        }
        Ok(())
    }

    fn describe(&self, source: &mut Source) -> Hole {
        const TEXT: &str = "_0 NAME(CONTEXT, b8 condition, u64 i, _1 value) {
            STORE_IF(_1, condition & (i < _3), _2 + i, value);
            return ZERO(_0);
        }";
        let len = source.value(&self.len());
        let holes =
            [Hole::Type(<()>::LAYOUT), Hole::Type(T::LAYOUT), self.pointer(true, source), len];
        source.function(TEXT, &holes)
    }
}
