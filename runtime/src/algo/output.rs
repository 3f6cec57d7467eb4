//! What algorithms write. Each output becomes ops that read and store an element by its index.

use std::marker::PhantomData;

use super::input::cells::{Cells, Stored};
use super::input::{At, Domain, Host};
use crate::datatype::Sealed;
use crate::error::ensure;
use crate::ops::Function;
use crate::ops::fault::Fault;
use crate::ops::source::{Hole, Source};
use crate::{Datatype, Device, DeviceSliceMut, DeviceVec, Result, op};

/// Elements that an algorithm can write in `Place`, which is [`Host`] or [`Device`].
///
/// | Output | Takes |
/// |---|---|
/// | A vector, an array, or a mutable slice of either kind | Its elements |
/// | `(&mut x, &mut y)`, up to 12 | Tuples, whose parts go to one output each |
/// | [`discard`] | Anything, in any place |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output for an algorithm that runs on the `{Place}`",
    note = "all arguments must be on the host, or all on a device; `algo::copy` moves data between them"
)]
pub trait Output<Place>: Sealed {
    /// The type of the elements.
    type Item: Datatype;

    #[doc(hidden)]
    fn open(&mut self) -> Result<Opened<impl Sink<'_, Self::Item>>>;

    /// The elements, if they lie side by side.
    #[doc(hidden)]
    fn target(&mut self) -> Option<Target<'_, Self::Item>> {
        None
    }
}

/// Keeps a sink, which checks no index, from other crates.
#[derive(Debug)]
pub struct Opened<S>(S);

pub(super) trait Open<P>: Output<P> {
    fn sink(&mut self) -> Result<impl Sink<'_, Self::Item>> {
        self.open().map(|opened| opened.0)
    }
}

impl<P, O: Output<P> + ?Sized> Open<P> for O {}

#[derive(Debug)]
pub enum Target<'a, T: Datatype> {
    Host(&'a mut [T]),
    Device(DeviceSliceMut<'a, T>),
}

/// An output that has been opened. It reads with `call(index)`, writes with `call(index, value)`,
/// and with `call(condition, index, value)` only if the condition holds and the index is in range.
pub trait Sink<'a, T: Datatype>:
    At<T> + Function<(usize, T), Output = ()> + Function<(bool, usize, T), Output = ()>
{
    /// The length, and the device if it is bound to one.
    fn place(&self) -> (usize, Option<&'a Device>);

    fn cells(self) -> Option<Cells<'a, T>> {
        None
    }

    fn len(&self) -> usize {
        self.place().0
    }

    fn domain(&self) -> Domain {
        Domain { len: self.len(), device: self.place().1.cloned() }
    }

    /// Lends `work` the elements side by side: as they are, or else in a copy that it may change.
    fn in_memory<R>(self, work: impl FnOnce(Cells<T>) -> Result<R>) -> Result<R> {
        match (self.cells(), self.domain()) {
            (Some(cells), _) => work(cells),
            (None, domain) => domain.with_copy(self, |copy| {
                work(copy).and_then(|result| domain.map(copy, self).map(|()| result))
            }),
        }
    }
}

macro_rules! stored {
    ($place:ident, |$this:ident| $target:expr, $cells:expr; $([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: Datatype, $($generics)*> Output<$place> for $type {
            type Item = T;

            fn open(&mut self) -> Result<Opened<impl Sink<'_, T>>> {
                let $this = self;
                Ok(Opened::<Cells<T>>($cells($target)))
            }

            fn target(&mut self) -> Option<Target<'_, T>> {
                let $this = self;
                Some(Target::$place($target))
            }
        }
    )*};
}

fn on_device<T: Datatype>(slice: DeviceSliceMut<'_, T>) -> Cells<'_, T> {
    Stored::on_device(slice.into_shared())
}

stored!(Host, |it| &mut it[..], Cells::on_host; [] [T], [] Vec<T>, [] Box<[T]>, [const N: usize] [T; N]);
stored!(Device, |it| it.slice_mut(..), on_device; [] DeviceVec<T>, [] DeviceSliceMut<'_, T>);

impl<P, O: Output<P> + ?Sized> Output<P> for &mut O {
    type Item = O::Item;

    fn open(&mut self) -> Result<Opened<impl Sink<'_, O::Item>>> {
        O::open(self)
    }

    fn target(&mut self) -> Option<Target<'_, O::Item>> {
        O::target(self)
    }
}

/// A sink that is made of ops.
#[derive(Clone, Copy)]
struct Joined<'a, Read, Write, WriteIf> {
    place: (usize, Option<&'a Device>),
    read: Read,
    write: Write,
    write_if: WriteIf,
}

impl<R, W, I> Sealed for Joined<'_, R, W, I> {}

macro_rules! delegate {
    ($($field:ident: $op:ident [$($generics:tt)*] $arguments:ty),*) => {$(
        impl<R: Copy, W: Copy, I: Copy, $($generics)*> Function<$arguments> for Joined<'_, R, W, I>
        where
            $op: Function<$arguments>,
        {
            type Output = $op::Output;

            #[inline(always)]
            fn evaluate(&self, arguments: $arguments) -> Result<$op::Output, Fault> {
                self.$field.evaluate(arguments)
            }

            fn describe(&self, source: &mut Source) -> Hole {
                self.$field.describe(source)
            }
        }
    )*};
}

delegate!(read: R [] (usize,), write: W [T] (usize, T), write_if: I [T] (bool, usize, T));

impl<'a, T: Datatype, R: At<T>, W, I> Sink<'a, T> for Joined<'a, R, W, I>
where
    W: Function<(usize, T), Output = ()>,
    I: Function<(bool, usize, T), Output = ()>,
{
    fn place(&self) -> (usize, Option<&'a Device>) {
        self.place
    }
}

macro_rules! zip {
    ($first:ident: $First:ident, $($name:ident: $Type:ident),+) => {
        impl<P, $First: Output<P>, $($Type: Output<P>),+> Output<P> for ($First, $($Type),+) {
            type Item = ($First::Item, $($Type::Item),+);

            #[allow(non_snake_case, reason = "each part of a value is named like its type")]
            fn open(&mut self) -> Result<Opened<impl Sink<'_, Self::Item>>> {
                let ($first, $($name),+) = self;
                let ($first, $($name),+) = ($first.sink()?, $($name.sink()?),+);
                let ((len, mut device), mut domain) = ($first.place(), $first.domain());
                $(
                    ensure!(len == $name.len(), Length, "one output has {len} elements, but another has {}", $name.len());
                    (device, domain) = (device.or($name.place().1), domain.beside(&$name.domain())?);
                )+
                let read = op!(|index: usize| ($first.call(index), $($name.call(index)),+));
                let write = op!(|index: usize, ($First, $($Type),+): Self::Item| {
                    $first.call(index, $First);
                    $($name.call(index, $Type);)+
                });
                let write_if = op!(|condition: bool, index: usize, ($First, $($Type),+): Self::Item| {
                    $first.call(condition, index, $First);
                    $($name.call(condition, index, $Type);)+
                });
                Ok(Opened(Joined { place: (domain.len, device), read, write, write_if }))
            }
        }
    };
}

for_each_zip!(zip);

struct Discard<T>(usize, PhantomData<T>);

impl<T> Sealed for Discard<T> {}

impl<P, T: Datatype> Output<P> for Discard<T> {
    type Item = T;

    fn open(&mut self) -> Result<Opened<impl Sink<'_, T>>> {
        let read = op!(|_: usize| -> T { panic!("a discarded output has no elements to read") });
        let (write, write_if) = (op!(|_: usize, _: T| ()), op!(|_: bool, _: usize, _: T| ()));
        Ok(Opened(Joined { place: (self.0, None), read, write, write_if }))
    }
}

/// An output for `len` elements that nothing needs, in any place.
///
/// ```
/// # use hetero::{algo, ops::Sum};
/// let mut sums = [0; 2];
/// algo::reduce_by_key(&[7, 7, 9], &[1, 2, 4], &mut algo::discard(2), &mut sums, Sum)?;
/// assert_eq!(sums, [3, 4]);
/// # Ok::<(), hetero::Error>(())
/// ```
pub fn discard<P, T: Datatype>(len: usize) -> impl Output<P, Item = T> {
    Discard(len, PhantomData)
}
