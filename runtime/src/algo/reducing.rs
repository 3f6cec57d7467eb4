//! Combining all elements into one value.

use hetero_macros::located;

use super::engine::intrinsics::{numbered, precedes};
use super::input::lazy::map;
use super::input::{At, Domain, Input, Sequence};
use crate::datatype::Shape;
use crate::ops::{Comparable, Function, Number, Reduction, Sum};
use crate::{Datatype, Result, op};

/// Combines `start` and all elements, in order.
#[located]
pub fn reduce<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    start: T,
    op: impl Function<(T, T), Output = T>,
) -> Result<T> {
    let Sequence { domain, at } = input.open()?;
    Ok(domain.fold(Some(start), at, op)?.unwrap_or(start))
}

/// Adds the products of two inputs' elements to `start`.
#[located]
pub fn inner_product<P, T: Number>(
    left: impl Input<P, Item = T>,
    right: impl Input<P, Item = T>,
    start: T,
) -> Result<T>
where
    Sum: Reduction<T>,
{
    reduce(map((left, right), op!(|a: T, b: T| a * b)), start, Sum)
}

/// How many elements equal `value`.
#[located]
pub fn count<P, T: Comparable>(input: impl Input<P, Item = T>, value: T) -> Result<usize> {
    let Sequence { domain, at } = input.open()?;
    domain.count(op!(|i: usize| at.call(i) == value))
}

/// For how many elements `test` holds.
#[located]
pub fn count_if<P, I: Input<P>>(
    input: I,
    test: impl Function<I::Arguments, Output = bool>,
) -> Result<usize> {
    let Sequence { domain, at } = map(input, test).open()?;
    domain.count(at)
}

impl Domain {
    pub(super) fn count(&self, holds: impl At<bool>) -> Result<usize> {
        // Narrow counts fill twice the lanes of a vector.
        let (holds, most) = (numbered(holds), u32::MAX as usize);
        (0..self.len).step_by(most).try_fold(0, |count, start| {
            let block = self.with_len(most.min(self.len - start));
            let own = block.fold(None, op!(|i: usize| holds.call(start + i) as u32), Sum)?;
            Ok(count + own.unwrap_or(0) as usize)
        })
    }
}

/// The index and value of the first least element, or else of the first that holds a NaN.
#[located]
pub fn min_element<P, T: Comparable>(input: impl Input<P, Item = T>) -> Result<Option<(usize, T)>> {
    min_element_by(input, nan_first(number_precedes()))
}

/// The index and value of the first greatest element, or else of the first that holds a NaN.
#[located]
pub fn max_element<P, T: Comparable>(input: impl Input<P, Item = T>) -> Result<Option<(usize, T)>> {
    let less = number_precedes();
    min_element_by(input, nan_first(op!(|a: T, b: T| less.call(b, a))))
}

/// The natural order without NaNs. The cheaper `<=` settles most pairs of scalars, but would look
/// past parts that are zeros of two signs.
fn number_precedes<T: Comparable>() -> impl Function<(T, T), Output = bool> {
    let less = precedes();
    op!(|a: T, b: T| (Parts::<T>::ARE_SEVERAL || a <= b) && less.call(a, b))
}

struct Parts<T>(T);

impl<T: Datatype> Parts<T> {
    const ARE_SEVERAL: bool = matches!(T::LAYOUT.shape, Shape::Array { .. } | Shape::Struct(_));
}

#[allow(clippy::eq_op, reason = "this finds a NaN in any part of a value")]
fn nan_first<T: Comparable>(
    before: impl Function<(T, T), Output = bool>,
) -> impl Function<(T, T), Output = bool> {
    op!(|a: T, b: T| (a != a || before.call(a, b)) && b == b)
}

/// The index and value of the first element than which none is `less`.
#[located]
pub fn min_element_by<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    less: impl Function<(T, T), Output = bool>,
) -> Result<Option<(usize, T)>> {
    let Sequence { domain, at } = input.open()?;
    let lesser = op!(|a: (usize, T), b: (usize, T)| if less.call(b.1, a.1) { b } else { a });
    domain.select(op!(|i: usize| (i, at.call(i))), lesser)
}

/// The index and value of the first element that is `less` than none.
#[located]
pub fn max_element_by<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    less: impl Function<(T, T), Output = bool>,
) -> Result<Option<(usize, T)>> {
    min_element_by(input, op!(|a: T, b: T| less.call(b, a)))
}
