//! Inputs that are computed as they are read.

use std::marker::PhantomData;

use super::{At, Domain, Host, Input, Sequence, Spread};
use crate::algo::engine::intrinsics::checked_index;
use crate::datatype::Sealed;
use crate::ops::{Function, Integer};
use crate::{Datatype, Device, Result, op};

/// An input that has been opened. An error waits here until an algorithm reads it.
pub(in crate::algo) struct Lazy<F, Arguments>(Result<(Domain, F)>, PhantomData<Arguments>);

impl<F, A> Lazy<F, A> {
    pub fn new(open: impl FnOnce() -> Result<(Domain, F)>) -> Self {
        Self(open(), PhantomData)
    }
}

impl<F: Clone, A> Clone for Lazy<F, A> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<F, A> Sealed for Lazy<F, A> {}

impl<P, F: Function<(usize,)>, A: Spread<F::Output>> Input<P> for Lazy<F, A> {
    type Item = F::Output;
    type Arguments = A;

    fn open(self) -> Result<Sequence<impl At<F::Output>>> {
        self.0.map(|(domain, at)| Sequence { domain, at })
    }
}

/// What `op` makes of each element.
pub fn map<P, I: Input<P>, F: Function<I::Arguments>>(
    input: I,
    op: F,
) -> impl Input<P, Item = F::Output, Arguments = (F::Output,)> {
    Lazy::new(|| {
        let (Sequence { domain, at }, op) = (input.open()?, I::Arguments::spread(op));
        Ok((domain, op!(|i: usize| op.call(at.call(i)))))
    })
}

/// `len` copies of `value`, in any place.
pub fn constant<P, T: Datatype>(value: T, len: usize) -> impl Input<P, Item = T, Arguments = (T,)> {
    Lazy::new(|| Ok((Domain { len, device: None }, op!(|_: usize| value))))
}

/// The element of `source` at each of the `indices`. One that is out of range is an error.
pub fn gather<P, I: Input<P>>(
    indices: impl Input<P, Item: Integer>,
    source: I,
) -> impl Input<P, Item = I::Item, Arguments = I::Arguments> {
    Lazy::new(|| {
        let Sequence { domain, at: index } = indices.open()?;
        let Sequence { domain: sources, at } = source.open()?;
        let (len, checked) = (sources.len, checked_index());
        Ok((domain.beside(&sources)?, op!(|i: usize| at.call(checked.call(index.call(i), len)))))
    })
}

/// The elements from last to first.
pub fn reversed<P, I: Input<P>>(
    input: I,
) -> impl Input<P, Item = I::Item, Arguments = I::Arguments> {
    Lazy::new(|| {
        let Sequence { domain, at } = input.open()?;
        let len = domain.len;
        Ok((domain, op!(|i: usize| at.call(len - 1 - i))))
    })
}

/// [`Host`] or [`Device`].
pub trait Place {
    fn device(&self) -> Option<Device>;
}

impl Place for Host {
    fn device(&self) -> Option<Device> {
        None
    }
}

impl Place for Device {
    fn device(&self) -> Option<Device> {
        Some(self.clone())
    }
}

/// Puts an input in a place, `&Host` or `&device`, for a call in which no vector decides it.
///
/// ```
/// # use hetero::{Device, algo, ops::Sum};
/// assert_eq!(algo::reduce(algo::on(&Device::new()?, 1..101), 0, Sum)?, 5050);
/// # Ok::<(), hetero::Error>(())
/// ```
pub fn on<P: Place, I: Input<P>>(
    place: &P,
    input: I,
) -> impl Input<P, Item = I::Item, Arguments = I::Arguments> + use<P, I> {
    Lazy::new(|| {
        let Sequence { domain, at } = input.open()?;
        Ok((domain.beside(&Domain { len: 0, device: place.device() })?, at))
    })
}
