//! Finding elements, and questions that one element can settle.

use hetero_macros::located;

use super::engine::intrinsics::{numbered, precedes};
use super::input::lazy::map;
use super::input::{At, Domain, Input, Sequence};
use super::output::{Open, Output, Sink};
use crate::ops::{Comparable, Function, Min};
use crate::{Datatype, Result, op};

/// A search reads this many elements, then more and more, so that an early match ends it early.
const FIRST_BLOCK: usize = 1 << 16;

impl Domain {
    pub(super) fn position(&self, holds: impl At<bool>) -> Result<Option<usize>> {
        let (holds, mut start) = (numbered(holds), 0);
        while start < self.len {
            let block =
                self.with_len(FIRST_BLOCK.max(start.saturating_mul(3)).min(self.len - start));
            let load = op!(|i: usize| if holds.call(start + i) { start + i } else { usize::MAX });
            match block.fold(None, load, Min)? {
                Some(usize::MAX) => start += block.len,
                found => return Ok(found),
            }
        }
        Ok(None)
    }
}

/// The index of the first element that equals `value`.
#[located]
pub fn find<P, T: Comparable>(input: impl Input<P, Item = T>, value: T) -> Result<Option<usize>> {
    let Sequence { domain, at } = input.open()?;
    domain.position(op!(|i: usize| at.call(i) == value))
}

/// The index of the first element for which `test` holds. Later ones may be tested too.
#[located]
pub fn find_if<P, I: Input<P>>(
    input: I,
    test: impl Function<I::Arguments, Output = bool>,
) -> Result<Option<usize>> {
    let Sequence { domain, at } = map(input, test).open()?;
    domain.position(at)
}

/// Whether `test` holds for some element.
#[located]
pub fn any<P, I: Input<P>>(
    input: I,
    test: impl Function<I::Arguments, Output = bool>,
) -> Result<bool> {
    Ok(find_if(input, test)?.is_some())
}

/// Whether `test` holds for each element.
#[located]
pub fn all<P, I: Input<P>>(
    input: I,
    test: impl Function<I::Arguments, Output = bool>,
) -> Result<bool> {
    Ok(find(map(input, test), false)?.is_none())
}

/// The first index at which two inputs differ.
#[located]
pub fn mismatch<P, T: Comparable>(
    left: impl Input<P, Item = T>,
    right: impl Input<P, Item = T>,
) -> Result<Option<usize>> {
    find_if((left, right), op!(|a: T, b: T| a != b))
}

/// Whether two inputs have the same length and equal elements.
#[located]
pub fn equal<P, T: Comparable>(
    left: impl Input<P, Item = T>,
    right: impl Input<P, Item = T>,
) -> Result<bool> {
    let same_len = left.clone().open()?.domain.len == right.clone().open()?.domain.len;
    Ok(same_len && mismatch(left, right)?.is_none())
}

/// Whether the elements are in their natural order.
#[located]
pub fn is_sorted<P, T: Comparable>(input: impl Input<P, Item = T>) -> Result<bool> {
    is_sorted_by(input, precedes())
}

/// Whether no element is `less` than the one before it.
#[located]
pub fn is_sorted_by<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    less: impl Function<(T, T), Output = bool>,
) -> Result<bool> {
    let Sequence { domain, at } = input.open()?;
    let pairs = domain.with_len(domain.len.saturating_sub(1));
    Ok(pairs.position(op!(|i: usize| less.call(at.call(i + 1), at.call(i))))?.is_none())
}

/// For each needle, the first index of `at` whose element does not come `before` it.
pub(super) fn bisect<T: Datatype, N: Datatype>(
    at: impl At<T>,
    len: usize,
    before: impl Function<(T, N), Output = bool>,
) -> impl Function<(N,), Output = usize> {
    op!(|needle: N| {
        let (mut low, mut rest) = (0, len);
        while rest > 0 {
            let half = rest / 2;
            low += if before.call(at.call(low + half), needle) { rest - half } else { 0 };
            rest = half;
        }
        low
    })
}

/// By bisection, the number of elements at the front for which `test` holds.
#[located]
pub fn partition_point<P, I: Input<P>>(
    input: I,
    test: impl Function<I::Arguments, Output = bool>,
) -> Result<usize> {
    let Sequence { domain, at } = map(input, test).open()?;
    let search = bisect(at, domain.len, op!(|holds: bool, _: usize| holds));
    Ok(domain.with_len(1).fold(None, search, Min)?.unwrap_or(0))
}

/// Writes, for each needle, the number of sorted elements that are less.
#[located]
pub fn lower_bound<P, T: Comparable>(
    sorted: impl Input<P, Item = T>,
    needles: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = usize> + ?Sized),
) -> Result<()> {
    partition_points(sorted, needles, output, precedes())
}

/// Writes, for each needle, the number of sorted elements that are not greater.
#[located]
pub fn upper_bound<P, T: Comparable>(
    sorted: impl Input<P, Item = T>,
    needles: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = usize> + ?Sized),
) -> Result<()> {
    let less = precedes();
    partition_points(
        sorted,
        needles,
        output,
        op!(|element: T, needle: T| !less.call(needle, element)),
    )
}

/// Writes, for each needle, the number of elements at the front for which
/// `before(element, needle)` holds.
#[located]
pub fn partition_points<P, T: Datatype, N: Datatype>(
    sorted: impl Input<P, Item = T>,
    needles: impl Input<P, Item = N>,
    output: &mut (impl Output<P, Item = usize> + ?Sized),
    before: impl Function<(T, N), Output = bool>,
) -> Result<()> {
    let sorted = sorted.open()?;
    search_each(&sorted.domain, needles, output, bisect(sorted.at, sorted.domain.len, before))
}

/// Writes, for each needle, whether it is among the sorted elements.
#[located]
pub fn binary_search<P, T: Comparable>(
    sorted: impl Input<P, Item = T>,
    needles: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = bool> + ?Sized),
) -> Result<()> {
    let Sequence { domain, at } = sorted.open()?;
    let (len, less) = (domain.len, precedes());
    let lower_bound = bisect(at, len, less);
    let is_there = op!(|needle: T| {
        let i = lower_bound.call(needle);
        i < len && !less.call(needle, at.call(i))
    });
    search_each(&domain, needles, output, is_there)
}

fn search_each<P, N: Datatype, R: Datatype>(
    sorted: &Domain,
    needles: impl Input<P, Item = N>,
    output: &mut (impl Output<P, Item = R> + ?Sized),
    search: impl Function<(N,), Output = R>,
) -> Result<()> {
    let (Sequence { domain, at }, output) = (needles.open()?, output.sink()?);
    let domain = domain.beside(sorted)?.matching(&output.domain(), "the output")?;
    domain.map(op!(|i: usize| search.call(at.call(i))), output)
}
