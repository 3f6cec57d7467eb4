//! Running totals, over a whole input or over each run of equal keys.

use hetero_macros::located;

use super::compacting::{check_room, starts_of_runs};
use super::input::{At, Input, Sequence};
use super::output::{Open, Output, Sink};
use crate::ops::{Comparable, Function};
use crate::{Datatype, Result, op};

/// Writes each element combined with all before it.
#[located]
pub fn inclusive_scan<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let (Sequence { domain, at }, output) = (input.open()?, output.sink()?);
    let emit = op!(|i: usize, _: T, after: T| output.call(i, after));
    domain.matching(&output.domain(), "the output")?.scan(None, at, op, emit)
}

/// Writes, for each element, `start` combined with all before it.
#[located]
pub fn exclusive_scan<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    start: T,
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let (Sequence { domain, at }, output) = (input.open()?, output.sink()?);
    let emit = op!(|i: usize, before: T, _: T| output.call(i, before));
    domain.matching(&output.domain(), "the output")?.scan(Some(start), at, op, emit)
}

/// Like [`inclusive_scan`], with one vector as input and output.
#[located]
pub fn inclusive_scan_in_place<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let data = data.sink()?;
    data.domain().scan(None, data, op, op!(|i: usize, _: T, after: T| data.call(i, after)))
}

/// Like [`exclusive_scan`], with one vector as input and output.
#[located]
pub fn exclusive_scan_in_place<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    start: T,
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let data = data.sink()?;
    data.domain().scan(Some(start), data, op, op!(|i: usize, before: T, _: T| data.call(i, before)))
}

/// How many runs have started, and the total of the last one.
pub(super) type Runs<T> = (usize, T);

pub(super) fn runs<T: Datatype>(starts: impl At<bool>, values: impl At<T>) -> impl At<Runs<T>> {
    op!(|i: usize| (starts.call(i) as usize, values.call(i)))
}

pub(super) fn within_runs<T: Datatype>(
    op: impl Function<(T, T), Output = T>,
) -> impl Function<(Runs<T>, Runs<T>), Output = Runs<T>> {
    op!(|a: Runs<T>, b: Runs<T>| (a.0 + b.0, if b.0 > 0 { b.1 } else { op.call(a.1, b.1) }))
}

/// Does [`inclusive_scan`] on the values of each run of equal keys.
#[located]
pub fn inclusive_scan_by_key<P, T: Datatype>(
    keys: impl Input<P, Item: Comparable>,
    values: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let (keys, values, output) = (keys.open()?, values.open()?, output.sink()?);
    let domain = values.domain.matching(&keys.domain, "the input of keys")?;
    let load = runs(starts_of_runs(keys.at), values.at);
    let emit = op!(|i: usize, _: Runs<T>, after: Runs<T>| output.call(i, after.1));
    domain.matching(&output.domain(), "the output")?.scan(None, load, within_runs(op), emit)
}

/// Does [`exclusive_scan`] on the values of each run of equal keys.
#[located]
pub fn exclusive_scan_by_key<P, T: Datatype>(
    keys: impl Input<P, Item: Comparable>,
    values: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    start: T,
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let (keys, values, output) = (keys.open()?, values.open()?, output.sink()?);
    let domain = values.domain.matching(&keys.domain, "the input of keys")?;
    let plain = runs(starts_of_runs(keys.at), values.at);
    let load = op!(|i: usize| match plain.call(i) {
        (0, value) => (0, value),
        (_, value) => (1, op.call(start, value)),
    });
    let emit = op!(|i: usize, before: Runs<T>, after: Runs<T>| {
        output.call(i, if after.0 > before.0 { start } else { before.1 })
    });
    domain.matching(&output.domain(), "the output")?.scan(
        Some((0, start)),
        load,
        within_runs(op),
        emit,
    )
}

/// Writes the first key and the combined values of each run of equal keys, and counts the runs.
///
/// The outputs must be at least that long, and the rest of them is left alone.
#[located]
pub fn reduce_by_key<P, K: Comparable, T: Datatype>(
    keys: impl Input<P, Item = K>,
    values: impl Input<P, Item = T>,
    keys_output: &mut (impl Output<P, Item = K> + ?Sized),
    values_output: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<(T, T), Output = T>,
) -> Result<usize> {
    let (Sequence { domain, at: key }, values) = (keys.open()?, values.open()?);
    let (keys_output, values_output) = (keys_output.sink()?, values_output.sink()?);
    let domain = domain.matching(&values.domain, "the input of values")?;
    let domain = domain.beside(&keys_output.domain())?.beside(&values_output.domain())?;
    let (len, starts) = (domain.len, starts_of_runs(key));
    let emit = op!(|i: usize, before: Runs<T>, after: Runs<T>| {
        // A run's start ends the one before. `&` and `|` leave no branch to mispredict.
        let is_start = (i == 0) | (after.0 > before.0);
        keys_output.call(is_start, after.0 - 1, key.call(i));
        values_output.call(is_start & (i > 0), after.0 - 2, before.1);
        if i + 1 == len {
            values_output.call(true, after.0 - 1, after.1);
        }
    });
    let total = domain.scan_to_total(None, runs(starts, values.at), within_runs(op), emit)?;
    check_room(total.map_or(0, |(runs, _)| runs), keys_output.len().min(values_output.len()))
}
