//! What an op indexes: arrays and vector types, which are values, and the tables that it borrows.

#![allow(missing_docs, reason = "only generated code names these")]

use super::fault::{Cause, Fault};
use super::source::{Hole, Source};
use super::typing::Slot;
use crate::Datatype;
use crate::datatype::Sealed;

/// A value with elements. In C it is an array, or a struct whose field `0` is one.
#[diagnostic::on_unimplemented(
    message = "an op cannot index a `{Self}`",
    note = "a device runs no `Index` or `Deref` of your own: index the array inside"
)]
pub trait Indexed: Sealed {
    type Element;
    const LEN: usize;

    fn elements(&self) -> &[Self::Element];
}

impl<T, const N: usize> Indexed for [T; N] {
    type Element = T;
    const LEN: usize = N;

    #[inline(always)]
    fn elements(&self) -> &[T] {
        self
    }
}

/// The length of a value.
pub fn len<A: Indexed>(_: Slot<A>) -> usize {
    A::LEN
}

/// The same, in C.
pub fn len_of<A: Indexed>(_: Slot<A>) -> Hole {
    Hole::Number(A::LEN)
}

/// Checks an index into a value.
#[inline(always)]
pub fn index<A: Indexed>(_: Slot<A>, _: Slot<A::Element>, index: usize) -> Result<usize, Fault> {
    if index < A::LEN { Ok(index) } else { Err(Fault::index(index as u64, A::LEN)) }
}

/// Whether that can fail, given the index if it is a constant.
pub fn index_may_fail<A: Indexed>(_: Slot<A>, index: Option<usize>) -> bool {
    index.is_none_or(|it| it >= A::LEN)
}

/// A reference to something from outside of an op that it indexes, or asks the length of.
#[diagnostic::on_unimplemented(
    message = "an op cannot index `{Self}`",
    note = "it can index an array, a slice, a `Vec`, a `DeviceVec` or a slice of one, whose elements are datatypes"
)]
pub trait ToTable {
    /// What the op keeps: a copy of an array, and a borrow of all else.
    type Table: Table;

    fn to_table(self) -> Self::Table;
}

/// Elements that an op can read, if they are in its place.
pub trait Table: Copy + Sealed {
    type Element: Datatype;

    /// None, if they are on a device.
    fn on_host(&self) -> &[Self::Element];

    #[inline(always)]
    fn count(&self) -> usize {
        self.on_host().len()
    }

    /// What C indexes, and its length.
    fn describe(&self, source: &mut Source) -> [Hole; 2];
}

#[inline(always)]
pub fn look_up<T: Table>(
    table: &T,
    _: Slot<T::Element>,
    index: usize,
) -> Result<&T::Element, Fault> {
    match table.on_host().get(index) {
        Some(element) => Ok(element),
        None if index < table.count() => Err(Cause::OnDevice.into()),
        None => Err(Fault::index(index as u64, table.count())),
    }
}

/// Whether that can fail on a device, given the index if it is a constant.
pub fn look_up_may_fail([_, len]: [Hole; 2], index: Option<usize>) -> bool {
    !matches!((len, index), (Hole::Number(len), Some(index)) if index < len)
}

/// A copy of an array or a vector type.
#[derive(Clone, Copy, Debug)]
pub struct Whole<A>(pub(crate) A);

impl<A> Sealed for Whole<A> {}

fn describe_whole<A: Indexed + Datatype>(whole: &A, source: &mut Source) -> [Hole; 2] {
    let Hole::Parameter(index) = source.value(whole) else {
        unreachable!("a value is a parameter")
    };
    [Hole::Elements(index, A::LAYOUT), Hole::Number(A::LEN)]
}

impl<A: Indexed<Element: Datatype> + Datatype> Table for Whole<A> {
    type Element = A::Element;

    #[inline(always)]
    fn on_host(&self) -> &[A::Element] {
        self.0.elements()
    }

    fn describe(&self, source: &mut Source) -> [Hole; 2] {
        describe_whole(&self.0, source)
    }
}

impl<A: Indexed<Element: Datatype> + Datatype> Table for &A {
    type Element = A::Element;

    #[inline(always)]
    fn on_host(&self) -> &[A::Element] {
        self.elements()
    }

    fn describe(&self, source: &mut Source) -> [Hole; 2] {
        describe_whole(*self, source)
    }
}

impl<T: Datatype> Table for &[T] {
    type Element = T;

    #[inline(always)]
    fn on_host(&self) -> &[T] {
        self
    }

    fn describe(&self, source: &mut Source) -> [Hole; 2] {
        source.refuse(crate::error::error!(
            InvalidInput,
            "an op that runs on a device reads a slice of the host's\n\
             help: put the elements in a `DeviceVec`"
        ));
        [Hole::Number(0); 2]
    }
}

/// What an op borrows when it names a reference to it.
#[diagnostic::on_unimplemented(
    message = "an op cannot index `{Self}`",
    note = "it can index an array, a slice, a `Vec`, a `DeviceVec` or a slice of one, whose elements are datatypes"
)]
pub trait Lend<'a> {
    type Table: Table;

    fn lend(&'a self) -> Self::Table;
}

/// Lets ops copy a value that is [`Indexed`], and borrow one that is behind a reference.
macro_rules! lend_whole {
    ([$($generics:tt)*] $type:ty) => {
        impl<'a, $($generics)*> $crate::ops::tables::Lend<'a> for $type {
            type Table = &'a Self;

            fn lend(&'a self) -> &'a Self {
                self
            }
        }

        impl<$($generics)*> $crate::ops::tables::ToTable for &$type {
            type Table = $crate::ops::tables::Whole<$type>;

            fn to_table(self) -> Self::Table {
                $crate::ops::tables::Whole(*self)
            }
        }
    };
}

lend_whole!([T: Datatype, const N: usize] [T; N]);

/// Lets ops borrow a `$type`, which has a `T` in it, as a `$table`.
macro_rules! lend {
    ($lifetime:lifetime, $($type:ty => $table:ty, |$this:ident| $view:expr;)*) => {$(
        impl<$lifetime, T: Datatype> $crate::ops::tables::Lend<$lifetime> for $type {
            type Table = $table;

            fn lend(&$lifetime self) -> $table {
                $crate::ops::tables::ToTable::to_table(self)
            }
        }

        impl<$lifetime, T: Datatype> $crate::ops::tables::ToTable for &$lifetime $type {
            type Table = $table;

            fn to_table(self) -> $table {
                let $this = self;
                $view
            }
        }
    )*};
}

pub(crate) use {lend, lend_whole};

lend! {
    'a,
    [T] => &'a [T], |it| it;
    Vec<T> => &'a [T], |it| it;
    Box<[T]> => &'a [T], |it| it;
}

impl<'a, L: Lend<'a> + ?Sized> Lend<'_> for &'a L {
    type Table = L::Table;

    fn lend(&self) -> L::Table {
        L::lend(*self)
    }
}

impl<'a, L: Lend<'a> + ?Sized> Lend<'a> for &mut L {
    type Table = L::Table;

    fn lend(&'a self) -> L::Table {
        L::lend(self)
    }
}

/// The op lasts as long as what the reference is to.
impl<'a, L: Lend<'a> + ?Sized> ToTable for &&'a L {
    type Table = L::Table;

    fn to_table(self) -> L::Table {
        L::lend(*self)
    }
}

impl<'a, L: Lend<'a> + ?Sized> ToTable for &'a &mut L {
    type Table = L::Table;

    fn to_table(self) -> L::Table {
        L::lend(self)
    }
}
