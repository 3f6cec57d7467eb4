//! The primitives as plain loops.

use std::mem;
use std::ops::Range;

use super::tree::{LEAF, Tree, has_floats};
use crate::Datatype;
use crate::algo::input::At;
use crate::ops::Function;
use crate::ops::fault::Fault;

/// Ops are always inlined. Through this, a debug build keeps one at a time on its stack.
#[inline]
pub fn evaluate<A, F: Function<A>>(op: &F, arguments: A) -> Result<F::Output, Fault> {
    op.evaluate(arguments)
}

/// The total of a range that is not empty, one element after another.
#[inline]
pub fn fold<T: Datatype>(
    range: Range<usize>,
    load: &impl At<T>,
    combine: &impl Function<(T, T), Output = T>,
) -> Result<T, Fault> {
    let mut total = evaluate(load, (range.start,))?;
    for i in range.start + 1..range.end {
        total = evaluate(combine, (total, evaluate(load, (i,))?))?;
    }
    Ok(total)
}

/// Returns the last total. There must be an element.
pub fn scan<T: Datatype>(
    len: usize,
    first: Option<T>,
    load: &impl At<T>,
    combine: &impl Function<(T, T), Output = T>,
    emit: &impl Function<(usize, T, T)>,
) -> Result<T, Fault> {
    let start = usize::from(first.is_none());
    let mut before = first.map_or_else(|| evaluate(load, (0,)), Ok)?;
    if first.is_none() {
        evaluate(emit, (0, before, before))?;
    }
    if !const { has_floats(T::LAYOUT) } {
        return (start..len).try_fold(before, |before, i| {
            let after = evaluate(combine, (before, evaluate(load, (i,))?))?;
            evaluate(emit, (i, before, after)).map(|_| after)
        });
    }
    let (mut tree, mut own) = (Tree::new(*combine), before);
    for leaf in (start..len).step_by(LEAF) {
        let earlier = tree.push(own)?;
        let mut step = |i, own| {
            let after = evaluate(combine, (earlier, own))?;
            evaluate(emit, (i, mem::replace(&mut before, after), after)).map(|_| own)
        };
        own = step(leaf, evaluate(load, (leaf,))?)?;
        for i in leaf + 1..len.min(leaf + LEAF) {
            own = step(i, evaluate(combine, (own, evaluate(load, (i,))?))?)?;
        }
    }
    Ok(before)
}
