//! Elements in memory, as ops that read and write them by index.

use std::cell::Cell;
use std::ptr;

use super::{Domain, Sequence};
use crate::datatype::Sealed;
use crate::device::Scratch;
use crate::ops::Function;
use crate::ops::fault::Fault;
use crate::ops::source::{Hole, Source};
use crate::{Datatype, DeviceSlice, Result};

/// Elements in either place. The host's part of those on a device is empty.
pub struct Stored<'a, T, OnHost> {
    pub(in crate::algo) host: &'a [OnHost],
    pub(in crate::algo) device: Option<DeviceSlice<'a, T>>,
}

/// Elements to read: `call(index)`.
pub type Elements<'a, T> = Stored<'a, T, T>;

/// Elements to read, to write with `call(index, value)`, and to write with
/// `call(condition, index, value)` only if the condition holds and the index is in range.
pub(in crate::algo) type Cells<'a, T> = Stored<'a, T, Cell<T>>;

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

    pub(in crate::algo) fn len(&self) -> usize {
        self.device.map_or(self.host.len(), |slice| slice.len())
    }

    pub(in crate::algo) fn domain(&self) -> Domain {
        Domain { len: self.len(), device: self.device.map(|slice| slice.device.clone()) }
    }

    /// The elements from `start` on.
    pub(in crate::algo) fn skip(self, start: usize) -> Self {
        match self.device {
            Some(slice) => Self::on_device(slice.part(start..)),
            None => Self { host: &self.host[start..], device: None },
        }
    }

    pub(in crate::algo) fn open(self) -> Sequence<Self> {
        Sequence { domain: self.domain(), at: self }
    }

    pub(in crate::algo) fn pointer(&self, source: &mut Source) -> Hole {
        let slice = self.device.expect("all arguments are in one place");
        source.buffer::<T>(slice.buffer.map_or(ptr::null(), ptr::from_ref).cast(), slice.start)
    }

    fn describe_read(&self, source: &mut Source) -> Hole {
        let holes = [Hole::Type(T::LAYOUT), self.pointer(source)];
        source.function("_0 NAME(CONTEXT, u64 i) { return PLACE(_0, _1[i]); }", &holes)
    }
}

impl<T: Datatype> Cells<'_, T> {
    /// Lends `work` as many cells in the same place, whose values mean nothing.
    pub(in crate::algo) fn with_spare<R>(
        self,
        work: impl FnOnce(Cells<T>) -> Result<R>,
    ) -> Result<R> {
        match self.device {
            Some(slice) => work(Stored::on_device(Scratch::new(slice.device, slice.len())?.view())),
            None => work(Stored { host: &Vec::from(self.host), device: None }),
        }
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
            if (!fault->cause) PLACE(_1, _2[i]) = value;
            return ZERO(_0);
        }";
        let holes = [Hole::Type(<()>::LAYOUT), Hole::Type(T::LAYOUT), self.pointer(source)];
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
        let holes = [Hole::Type(<()>::LAYOUT), Hole::Type(T::LAYOUT), self.pointer(source), len];
        source.function(TEXT, &holes)
    }
}
