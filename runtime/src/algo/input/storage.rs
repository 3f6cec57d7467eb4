//! The types that hold elements, and the place that each is in.

use std::cell::Cell;

use super::Host;
use super::cells::{Cells, Elements, Stored};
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

/// Elements that an algorithm can write in `Place`: a slice, array or `Vec` on the [`Host`], and a
/// [`DeviceVec`] or a mutable slice of one on a [`Device`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output for an algorithm that runs on the `{Place}`",
    note = "all arguments must be on the host, or all on a device; `algo::copy` moves data between them"
)]
pub trait Output<Place>: Sealed {
    /// The type of the elements.
    type Item: Datatype;

    #[doc(hidden)]
    fn target(&mut self) -> Target<'_, Self::Item>;
}

#[derive(Debug)]
pub enum Target<'a, T: Datatype> {
    Host(&'a mut [T]),
    Device(DeviceSliceMut<'a, T>),
}

impl<'a, T: Datatype> Target<'a, T> {
    pub(in crate::algo) fn len(&self) -> usize {
        match self {
            Self::Host(slice) => slice.len(),
            Self::Device(slice) => slice.len(),
        }
    }

    pub(in crate::algo) fn cells(self) -> Cells<'a, T> {
        match self {
            Self::Host(slice) => {
                Stored { host: Cell::from_mut(slice).as_slice_of_cells(), device: None }
            }
            Self::Device(slice) => Stored::on_device(slice.into_shared()),
        }
    }
}

macro_rules! on_host {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: Datatype, $($generics)*> Storage<Host> for $type {
            type Stored = T;

            fn elements(&self) -> Elements<'_, T> {
                Stored { host: self, device: None }
            }
        }

        impl<T: Datatype, $($generics)*> Output<Host> for $type {
            type Item = T;

            fn target(&mut self) -> Target<'_, T> {
                Target::Host(self)
            }
        }
    )*};
}

on_host!([] [T], [] Vec<T>, [] Box<[T]>, [const N: usize] [T; N]);

macro_rules! on_device {
    (read: $($shared:ty),*; write: $($exclusive:ty),*) => {
        $(impl<T: Datatype> Storage<Device> for $shared {
            type Stored = T;

            fn elements(&self) -> Elements<'_, T> {
                Stored::on_device(self.view())
            }
        })*

        $(impl<T: Datatype> Output<Device> for $exclusive {
            type Item = T;

            fn target(&mut self) -> Target<'_, T> {
                Target::Device(self.slice_mut(..))
            }
        })*
    };
}

on_device! {
    read: DeviceVec<T>, DeviceSlice<'_, T>, DeviceSliceMut<'_, T>;
    write: DeviceVec<T>, DeviceSliceMut<'_, T>
}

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

impl<P, O: Output<P> + ?Sized> Output<P> for &mut O {
    type Item = O::Item;

    fn target(&mut self) -> Target<'_, O::Item> {
        O::target(self)
    }
}
