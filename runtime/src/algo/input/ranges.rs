//! Ranges of integers as inputs.

use std::ops::{Range, RangeInclusive};

use super::{At, Domain, Input, Sequence};
use crate::algo::engine::intrinsics::from_index;
use crate::datatype::Sealed;
use crate::error::{Result, error};
use crate::op;
use crate::ops::Integer;

fn counting<T: Integer>(start: T, len: i128) -> Result<Sequence<impl At<T>>> {
    let len =
        isize::try_from(len.max(0)).map_err(|_| error!(Length, "a range of {len} is too long"))?;
    let from_index = from_index::<T>();
    let at = op!(|i: usize| start + from_index.call(i));
    Ok(Sequence { domain: Domain { len: len as usize, device: None }, at })
}

impl<T> Sealed for Range<T> {}

impl<P, T: Integer> Input<P> for Range<T> {
    type Item = T;
    type Arguments = (T,);

    fn open(self) -> Result<Sequence<impl At<T>>> {
        counting(self.start, self.end.widen() - self.start.widen())
    }
}

impl<T> Sealed for RangeInclusive<T> {}

impl<P, T: Integer> Input<P> for RangeInclusive<T> {
    type Item = T;
    type Arguments = (T,);

    fn open(self) -> Result<Sequence<impl At<T>>> {
        // One that has been iterated to its end still has its bounds.
        let len = if self.is_empty() { 0 } else { self.end().widen() - self.start().widen() + 1 };
        counting(*self.start(), len)
    }
}
