//! Keeping some of the elements, in their order.

use hetero_macros::located;

use super::input::lazy::map;
use super::input::{At, Domain, Input, Sequence, Spread};
use super::output::{Open, Output, Sink};
use crate::error::ensure;
use crate::ops::{Comparable, Function};
use crate::{Datatype, Result, op};

/// Writes the elements for which `test` holds, and counts them.
///
/// The output must be at least that long, and the rest of it is left alone.
#[located]
pub fn copy_if<P, I: Input<P>>(
    input: I,
    output: &mut (impl Output<P, Item = I::Item> + ?Sized),
    test: impl Function<I::Arguments, Output = bool>,
) -> Result<usize> {
    copy_where(input.clone(), map(input, test), output)
}

/// Like [`copy_if`], for the elements whose flag is true.
#[located]
pub fn copy_where<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    flags: impl Input<P, Item = bool>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
) -> Result<usize> {
    let (input, flags, output) = (input.open()?, flags.open()?, output.sink()?);
    let domain = input.domain.matching(&flags.domain, "the input of flags")?;
    compact(&domain.beside(&output.domain())?, input.at, flags.at, output)
}

/// Moves the elements that do not equal `value` to the front, and counts them.
#[located]
pub fn remove<P, T: Comparable>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    value: T,
) -> Result<usize> {
    remove_if(data, op!(|element: T| element == value))
}

/// Moves the elements for which `test` fails to the front, and counts them.
///
/// The rest is left alone, for `truncate` to drop.
#[located]
pub fn remove_if<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    test: impl Function<(T,), Output = bool>,
) -> Result<usize> {
    let data = data.sink()?;
    retain(data, op!(|i: usize| !test.call(data.call(i))))
}

/// Moves the first of each run of equal elements to the front, and counts them.
#[located]
pub fn unique<P, T: Comparable>(data: &mut (impl Output<P, Item = T> + ?Sized)) -> Result<usize> {
    let data = data.sink()?;
    retain(data, starts_of_runs(data))
}

/// Like [`unique`], where `same(previous, element)` says whether a run goes on.
#[located]
pub fn unique_by<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    same: impl Function<(T, T), Output = bool>,
) -> Result<usize> {
    let data = data.sink()?;
    retain(data, op!(|i: usize| i == 0 || !same.call(data.call(i - 1), data.call(i))))
}

/// Does [`unique`] on the keys, and moves each value with its key.
#[located]
pub fn unique_by_key<P, K: Comparable, T: Datatype>(
    keys: &mut (impl Output<P, Item = K> + ?Sized),
    values: &mut (impl Output<P, Item = T> + ?Sized),
) -> Result<usize> {
    let (keys, values) = (keys.sink()?, values.sink()?);
    keys.domain().matching(&values.domain(), "the vector of values")?;
    retain(values, starts_of_runs(keys))?;
    retain(keys, starts_of_runs(keys))
}

/// Moves the elements for which `test` holds before the others, and counts them. It is stable.
#[located]
pub fn partition<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    test: impl Function<(T,), Output = bool>,
) -> Result<usize> {
    let data = data.sink()?;
    let (domain, len) = (data.domain(), data.len());
    domain.with_spare(data, |spare| {
        // The others go backwards from the end, since it is not yet known where they start.
        let emit = op!(|i: usize, before: usize, passes: bool, element: T| {
            spare.call(true, if passes { before } else { len - 1 - (i - before) }, element)
        });
        let count = domain.enumerate(op!(|i: usize| test.call(data.call(i))), data, emit)?;
        let load = op!(|i: usize| spare.call(if i < count { i } else { len - 1 - (i - count) }));
        domain.map(load, data).map(|()| count)
    })
}

/// Writes the elements for which `test` holds to one output and the others to the other, and
/// counts each. The outputs must be at least that long, and the rest of them is left alone.
#[located]
pub fn partition_copy<P, I: Input<P>>(
    input: I,
    passed: &mut (impl Output<P, Item = I::Item> + ?Sized),
    failed: &mut (impl Output<P, Item = I::Item> + ?Sized),
    test: impl Function<I::Arguments, Output = bool>,
) -> Result<(usize, usize)> {
    let (Sequence { domain, at }, test) = (input.open()?, I::Arguments::spread(test));
    let (passed, failed) = (passed.sink()?, failed.sink()?);
    let domain = domain.beside(&passed.domain())?.beside(&failed.domain())?;
    let emit = op!(|i: usize, before: usize, passes: bool, element: I::Item| {
        passed.call(passes, before, element);
        failed.call(!passes, i - before, element);
    });
    let count = domain.enumerate(op!(|i: usize| test.call(at.call(i))), at, emit)?;
    Ok((check_room(count, passed.len())?, check_room(domain.len - count, failed.len())?))
}

pub(super) fn starts_of_runs<T: Comparable>(at: impl At<T>) -> impl At<bool> {
    op!(|i: usize| i == 0 || at.call(i - 1) != at.call(i))
}

pub(super) fn check_room(count: usize, room: usize) -> Result<usize> {
    ensure!(count <= room, Length, "the result has {count} elements, but the output holds {room}");
    Ok(count)
}

pub(super) fn compact<'a, T: Datatype>(
    domain: &Domain,
    at: impl At<T>,
    keep: impl At<bool>,
    output: impl Sink<'a, T>,
) -> Result<usize> {
    let emit =
        op!(|_: usize, to: usize, is_kept: bool, element: T| output.call(is_kept, to, element));
    check_room(domain.enumerate(keep, at, emit)?, output.len())
}

fn retain<'a, T: Datatype>(data: impl Sink<'a, T>, keep: impl At<bool>) -> Result<usize> {
    let domain = data.domain();
    domain.with_spare(data, |spare| {
        let count = compact(&domain, data, keep, spare)?;
        domain.with_len(count).map(spare, data).map(|()| count)
    })
}
