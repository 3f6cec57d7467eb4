//! Vectors and slices as what an op borrows and indexes.

use std::ptr;

use super::{DeviceSlice, DeviceSliceMut, DeviceVec};
use crate::datatype::Layout;
use crate::error::error;
use crate::ops::source::{Hole, Parameter, Source};
use crate::ops::tables::{Lend, Table, ToTable, lend};
use crate::{Datatype, Global};

impl<T: Datatype> DeviceSlice<'_, T> {
    /// Whether its address is known, and a multiple of `bytes`.
    pub(crate) fn is_aligned_to(self, bytes: usize) -> bool {
        self.range()
            .is_none_or(|it| it.buffer.address().is_some_and(|at| (at + it.offset) % bytes == 0))
    }

    /// Makes it a parameter of this `kind`.
    pub(crate) fn pointer(
        self,
        kind: fn(&'static Layout, usize) -> Parameter,
        writes: bool,
        source: &mut Source,
    ) -> Hole {
        source.buffer::<T>(
            kind,
            self.buffer.map_or(ptr::null(), ptr::from_ref).cast(),
            self.start,
            writes,
        )
    }
}

impl<T: Datatype> Table for DeviceSlice<'_, T> {
    type Element = T;

    fn on_host(&self) -> &[T] {
        &[]
    }

    fn count(&self) -> usize {
        self.len
    }

    fn describe(&self, source: &mut Source) -> [Hole; 2] {
        if source.device != self.device.id() {
            source.refuse(error!(
                InvalidInput,
                "an op reads a vector of another `Device` ({}) than the one that it runs on\n\
                 help: open a device once and share it, or move the elements with `algo::copy`",
                self.device
            ));
        }
        [self.pointer(Parameter::Table, false, source), source.value(&self.len)]
    }
}

lend! {
    'a,
    DeviceVec<T> => DeviceSlice<'a, T>, |it| it.view();
    DeviceSliceMut<'_, T> => DeviceSlice<'a, T>, |it| it.view();
}

impl<T: Datatype> Lend<'_> for DeviceSlice<'_, T> {
    type Table = Self;

    fn lend(&self) -> Self {
        *self
    }
}

impl<'a, T: Datatype> ToTable for &DeviceSlice<'a, T> {
    type Table = DeviceSlice<'a, T>;

    fn to_table(self) -> Self::Table {
        *self
    }
}
