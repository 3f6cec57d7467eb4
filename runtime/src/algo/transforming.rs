//! Computing each element on its own.

use hetero_macros::located;

use super::engine::intrinsics::from_index;
use super::input::lazy::map;
use super::input::{Input, Sequence};
use super::output::{Open, Output, Sink};
use crate::ops::{Comparable, Function, Number};
use crate::{Datatype, Result, op};

/// Writes what `op` makes of each element.
#[located]
pub fn transform<P, I: Input<P>, T: Datatype>(
    input: I,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<I::Arguments, Output = T>,
) -> Result<()> {
    let (Sequence { domain, at }, output) = (map(input, op).open()?, output.sink()?);
    domain.matching(&output.domain(), "the output")?.overwrite(at, output)
}

/// Sets each element to what `op` makes of its index.
#[located]
pub fn tabulate<P, T: Datatype>(
    output: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<(usize,), Output = T>,
) -> Result<()> {
    let output = output.sink()?;
    output.domain().overwrite(op, output)
}

/// Sets each element to `value`.
#[located]
pub fn fill<P, T: Datatype>(
    output: &mut (impl Output<P, Item = T> + ?Sized),
    value: T,
) -> Result<()> {
    tabulate(output, op!(|_: usize| value))
}

/// Sets each element to `start + index * step`.
#[located]
pub fn sequence<P, T: Number>(
    output: &mut (impl Output<P, Item = T> + ?Sized),
    start: T,
    step: T,
) -> Result<()> {
    let from_index = from_index::<T>();
    tabulate(output, op!(|i: usize| start + from_index.call(i) * step))
}

/// Replaces each element with what `op` makes of it.
#[located]
pub fn for_each<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<(T,), Output = T>,
) -> Result<()> {
    let data = data.sink()?;
    data.domain().map(op!(|i: usize| op.call(data.call(i))), data)
}

/// Replaces each element with what `op` makes of it and the input's element, as in `y += x`.
#[located]
pub fn for_each_with<P, T: Datatype, U: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    input: impl Input<P, Item = U>,
    op: impl Function<(T, U), Output = T>,
) -> Result<()> {
    let (Sequence { domain, at }, data) = (input.open()?, data.sink()?);
    let load = op!(|i: usize| op.call(data.call(i), at.call(i)));
    domain.matching(&data.domain(), "the output")?.map(load, data)
}

/// Replaces each element that equals `old` with `new`.
#[located]
pub fn replace<P, T: Comparable>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    old: T,
    new: T,
) -> Result<()> {
    replace_if(data, op!(|element: T| element == old), new)
}

/// Replaces each element for which `test` holds with `new`.
#[located]
pub fn replace_if<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    test: impl Function<(T,), Output = bool>,
    new: T,
) -> Result<()> {
    for_each(data, op!(|element: T| if test.call(element) { new } else { element }))
}

/// Writes the first element, and then `op(element, previous)` for each of the others.
#[located]
pub fn adjacent_difference<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let (Sequence { domain, at }, output) = (input.open()?, output.sink()?);
    let load =
        op!(|i: usize| if i == 0 { at.call(i) } else { op.call(at.call(i), at.call(i - 1)) });
    domain.matching(&output.domain(), "the output")?.map(load, output)
}
