//! The primitives as plain loops, which the rank's threads share.

use std::mem;
use std::ops::Range;
use std::sync::Mutex;

use super::threads::{self, Parts};
use super::tree::{LEAF, Tree, has_floats};
use crate::Datatype;
use crate::algo::input::At;
use crate::ops::fault::Fault;
use crate::ops::order::total_order;
use crate::ops::source::Source;
use crate::ops::{Comparable, Function};

/// No part has fewer elements.
pub const GRAIN: usize = 4 * LEAF;
/// Below this, a scan or a sort gains nothing from threads.
const LONG: usize = 1 << 16;

pub use threads::count as walkers;

/// Hands `walk` ranges that cover `0..len`.
///
/// # Safety
///
/// What it writes for one index, it must not touch for another.
pub unsafe fn map(
    len: usize,
    grain: usize,
    walk: impl Fn(Range<usize>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let parts = Parts::new(len, grain);
    // SAFETY: the caller's promise.
    unsafe { threads::each(0..parts.count(), |part| walk(parts.range(part))) }.map(drop)
}

/// The totals of some consecutive parts.
pub fn fold<T: Datatype>(
    len: usize,
    rounds: bool,
    load: impl At<T>,
    combine: impl Function<(T, T), Output = T>,
) -> Result<Vec<T>, Fault> {
    let parts = Parts::new(len, GRAIN);
    // SAFETY: these ops write nothing.
    unsafe {
        threads::each(0..parts.count(), |it| fold_part(parts.range(it), rounds, load, combine))
    }
}

fn fold_part<T: Datatype>(
    range: Range<usize>,
    rounds: bool,
    load: impl At<T>,
    combine: impl Function<(T, T), Output = T>,
) -> Result<T, Fault> {
    let in_a_row = |range: Range<usize>| {
        let mut total = load.evaluate((range.start,))?;
        for i in range.start + 1..range.end {
            total = combine.evaluate((total, load.evaluate((i,))?))?;
        }
        Ok(total)
    };
    if !rounds || range.len() <= LEAF {
        return in_a_row(range);
    }
    let middle = range.start + range.len().div_ceil(2).next_multiple_of(LEAF);
    let left = fold_part(range.start..middle, rounds, load, combine)?;
    combine.evaluate((left, fold_part(middle..range.end, rounds, load, combine)?))
}

/// Returns the last total. There must be an element.
///
/// # Safety
///
/// Given the right totals, what `emit` writes for one index, no op may touch for another.
pub unsafe fn scan<T: Datatype>(
    len: usize,
    first: Option<T>,
    load: impl At<T>,
    combine: impl Function<(T, T), Output = T>,
    emit: impl Function<(usize, T, T)>,
) -> Result<T, Fault> {
    let rounds = const { has_floats(T::LAYOUT) };
    // The threads read each element twice, and must get the same value.
    if len < LONG || !is_pure(load) || !is_pure(combine) || !rounds && walkers() == 1 {
        return scan_part(0..len, first, load, combine, emit);
    }
    let (parts, mut tree) = (Parts::new(len, GRAIN), Tree::new(combine));
    // A scan is slower than a fold, so some parts at the front are finished meanwhile.
    let lead = if rounds { 1 } else { (parts.count() / (2 * walkers() + 1)).max(1) };
    let total = |part| match part < lead {
        true => scan_part(0..parts.range(part).end, first, load, combine, emit),
        false => fold_part(parts.range(part), rounds, load, combine),
    };
    // SAFETY: the caller's promise.
    let totals = unsafe { threads::each_at_once(lead - 1..parts.count() - 1, total) }?;
    let befores: Vec<T> = totals.into_iter().map(|it| tree.push(it)).collect::<Result<_, _>>()?;
    let rest = |part| scan_part(parts.range(part), Some(befores[part - lead]), load, combine, emit);
    // SAFETY: as above.
    let lasts = unsafe { threads::each_at_once(lead..parts.count(), rest) }?;
    Ok(lasts[lasts.len() - 1])
}

fn is_pure<A>(op: impl Function<A>) -> bool {
    let mut source = Source::default();
    op.describe(&mut source);
    !source.is_impure
}

/// Parts the elements around medians until each thread has some to sort.
pub fn sort<T: Comparable>(elements: &mut [T]) {
    let mut parts = vec![Mutex::new(elements)];
    // SAFETY: each part is behind a lock.
    let on_each = |parts: &[Mutex<&mut [T]>], work: &dyn Fn(&mut [T])| unsafe {
        let _ = threads::each_at_once(0..parts.len(), |at| {
            work(&mut parts[at].lock().expect("comparing does not panic"));
            Ok(())
        });
    };
    let len = parts[0].get_mut().map_or(0, |it| it.len());
    if len < LONG || walkers() == 1 {
        return parts[0].get_mut().map_or((), |it| it.sort_unstable_by(total_order));
    }
    while parts.len() < walkers() && len / parts.len() > GRAIN {
        on_each(&parts, &|part| _ = part.select_nth_unstable_by(part.len() / 2, total_order));
        let wholes = parts.into_iter().flat_map(Mutex::into_inner);
        let halves = wholes.flat_map(|it| <[_; 2]>::from(it.split_at_mut(it.len() / 2)));
        parts = halves.map(Mutex::new).collect();
    }
    on_each(&parts, &|part| part.sort_unstable_by(total_order));
}

fn scan_part<T: Datatype>(
    Range { start, end: len }: Range<usize>,
    first: Option<T>,
    load: impl At<T>,
    combine: impl Function<(T, T), Output = T>,
    emit: impl Function<(usize, T, T)>,
) -> Result<T, Fault> {
    let mut before = first.map_or_else(|| load.evaluate((start,)), Ok)?;
    if first.is_none() {
        emit.evaluate((start, before, before))?;
    }
    let start = start + usize::from(first.is_none());
    if !const { has_floats(T::LAYOUT) } {
        return (start..len).try_fold(before, |before, i| {
            let after = combine.evaluate((before, load.evaluate((i,))?))?;
            emit.evaluate((i, before, after)).map(|_| after)
        });
    }
    let (mut tree, mut own) = (Tree::new(combine), before);
    for leaf in (start..len).step_by(LEAF) {
        let earlier = tree.push(own)?;
        let mut step = |i, own| {
            let after = combine.evaluate((earlier, own))?;
            emit.evaluate((i, mem::replace(&mut before, after), after)).map(|_| own)
        };
        own = step(leaf, load.evaluate((leaf,))?)?;
        for i in leaf + 1..len.min(leaf + LEAF) {
            own = step(i, combine.evaluate((own, load.evaluate((i,))?))?)?;
        }
    }
    Ok(before)
}
