//! What algorithms read. Each input becomes an op from an index to an element.

pub(super) mod cells;
pub(super) mod lazy;
mod ranges;
mod storage;

use crate::datatype::Sealed;
use crate::error::{Result, ensure};
use crate::ops::Function;
use crate::{Datatype, Device, DeviceSlice, op};
use cells::Elements;
use storage::Storage;

/// The place of slices, arrays and `Vec`s. The other place is a [`Device`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Host;

/// Elements that an algorithm can read in `Place`, which is [`Host`] or [`Device`].
///
/// | Input | Elements |
/// |---|---|
/// | `&vector`, a slice or a device slice | Those stored |
/// | `a..b`, `a..=b` | The integers, in any place |
/// | A [`Region`](crate::Region) | Its coordinates, in any place |
/// | `(x, y)`, up to 12 | Tuples of their elements, which an op takes as separate parameters |
/// | [`map`](super::map), [`gather`](super::gather), [`reversed`](super::reversed), [`within`](super::within), [`constant`](super::constant) | Computed as they are read, in the algorithm's own kernel |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input for an algorithm that runs on the `{Place}`",
    note = "pass `&vector`; all arguments must be on the host, or all on a device, and `algo::copy` moves data between them",
    note = "a tuple may have up to 12 inputs"
)]
pub trait Input<Place>: Clone + Sealed {
    /// The type of the elements.
    type Item: Datatype;
    /// The parameters of an op that takes an element: `(Item,)`, or for a tuple of inputs `Item`.
    type Arguments: Spread<Self::Item>;

    #[doc(hidden)]
    fn open(self) -> Result<Sequence<impl At<Self::Item>>>;

    /// The elements, if they lie in memory.
    #[doc(hidden)]
    fn stored(&self, _: CrateOnly) -> Option<Elements<'_, Self::Item>> {
        None
    }
}

/// Keeps other crates from a method whose result checks no index.
#[derive(Debug)]
pub struct CrateOnly;

/// The parameters as which an op takes an `Item`.
pub trait Spread<Item>: Sized {
    /// Makes `op` take a whole element.
    fn spread<F: Function<Self>>(op: F) -> impl Function<(Item,), Output = F::Output>;
}

impl<T> Spread<T> for (T,) {
    fn spread<F: Function<Self>>(op: F) -> impl Function<(T,), Output = F::Output> {
        op
    }
}

/// An op from an index to a `T`.
pub trait At<T>: Function<(usize,), Output = T> {}

impl<T, F: Function<(usize,), Output = T>> At<T> for F {}

/// An opened input. On a device nothing checks the index, so `at` must be called only below `len`.
#[derive(Debug)]
pub struct Sequence<F> {
    pub(super) domain: Domain,
    pub(super) at: F,
}

/// How many elements there are, and on which device, if they are bound to one.
#[derive(Clone, Debug)]
pub struct Domain {
    pub len: usize,
    pub device: Option<Device>,
}

impl Domain {
    pub fn with_len(&self, len: usize) -> Self {
        Self { len, device: self.device.clone() }
    }

    /// This domain, on the device that it shares with `other`.
    pub fn beside(self, other: &Self) -> Result<Self> {
        if let (Some(device), Some(owner)) = (&self.device, &other.device) {
            device
                .check_owns(owner)
                .map_err(|error| error.context("an argument of an algorithm"))?;
        }
        Ok(Self { len: self.len, device: self.device.or_else(|| other.device.clone()) })
    }

    /// Like `beside`, for arguments of one length. `other` is the `role` of its call.
    pub fn matching(self, other: &Self, role: &str) -> Result<Self> {
        self.check_len(other.len, role)?;
        self.beside(other)
    }

    pub fn check_len(&self, len: usize, role: &str) -> Result<()> {
        ensure!(
            len == self.len,
            Length,
            "the input has {} elements, but {role} has {len}",
            self.len
        );
        Ok(())
    }
}

impl<P, S: Storage<P> + ?Sized> Input<P> for &S {
    type Item = S::Stored;
    type Arguments = (S::Stored,);

    fn open(self) -> Result<Sequence<impl At<S::Stored>>> {
        Ok(self.elements().open())
    }

    fn stored(&self, _: CrateOnly) -> Option<Elements<'_, S::Stored>> {
        Some(self.elements())
    }
}

impl<T: Datatype> Input<Device> for DeviceSlice<'_, T> {
    type Item = T;
    type Arguments = (T,);

    fn open(self) -> Result<Sequence<impl At<T>>> {
        Ok(Elements::on_device(self).open())
    }

    fn stored(&self, _: CrateOnly) -> Option<Elements<'_, T>> {
        Some(self.elements())
    }
}

macro_rules! zip {
    ($first:ident: $First:ident, $($name:ident: $Type:ident),+) => {
        impl<$First, $($Type),+> Sealed for ($First, $($Type),+) {}

        impl<P, $First: Input<P>, $($Type: Input<P>),+> Input<P> for ($First, $($Type),+) {
            type Item = ($First::Item, $($Type::Item),+);
            type Arguments = Self::Item;

            fn open(self) -> Result<Sequence<impl At<Self::Item>>> {
                let ($first, $($name),+) = self;
                let Sequence { mut domain, at: $first } = $first.open()?;
                $(
                    let Sequence { domain: other, at: $name } = $name.open()?;
                    domain = domain.matching(&other, "another input")?;
                )+
                Ok(Sequence { domain, at: op!(|index: usize| ($first.call(index), $($name.call(index)),+)) })
            }
        }

        impl<$First: Datatype, $($Type: Datatype),+> Spread<Self> for ($First, $($Type),+) {
            fn spread<Op: Function<Self>>(op: Op) -> impl Function<(Self,), Output = Op::Output> {
                op!(|($first, $($name),+): Self| op.call($first, $($name),+))
            }
        }
    };
}

for_each_zip!(zip);
