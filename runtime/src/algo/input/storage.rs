//! The types that hold elements, and the place that each is in.

use super::Host;
use super::cells::{Elements, Stored};
use crate::datatype::Sealed;
use crate::{Datatype, Device, DeviceSlice, DeviceSliceMut, DeviceVec, Global};

/// What holds elements in `Place`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` holds no elements for an algorithm that runs on the `{Place}`",
    note = "all arguments must be on the host, or all on a device; `algo::copy` moves data between them"
)]
pub trait Storage<Place>: Sealed {
    type Stored: Datatype;

    fn elements(&self) -> Elements<'_, Self::Stored>;
}

macro_rules! on_host {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: Datatype, $($generics)*> Storage<Host> for $type {
            type Stored = T;

            fn elements(&self) -> Elements<'_, T> {
                Stored { host: self, device: None }
            }
        }
    )*};
}

on_host!([] [T], [] Vec<T>, [] Box<[T]>, [const N: usize] [T; N]);

macro_rules! on_device {
    ($($type:ty),*) => {$(
        impl<T: Datatype> Storage<Device> for $type {
            type Stored = T;

            fn elements(&self) -> Elements<'_, T> {
                Stored::on_device(self.view())
            }
        }
    )*};
}

on_device!(DeviceVec<T>, DeviceSlice<'_, T>, DeviceSliceMut<'_, T>);

macro_rules! references {
    ($($type:ty),*) => {$(
        impl<P, S: Storage<P> + ?Sized> Storage<P> for $type {
            type Stored = S::Stored;

            fn elements(&self) -> Elements<'_, S::Stored> {
                S::elements(self)
            }
        }
    )*};
}

references!(&S, &mut S);
