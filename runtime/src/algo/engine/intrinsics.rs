//! The few steps of algorithms that `op!` cannot express, each written for both places.

use crate::__private::op::{Fault, Source, op};
use crate::algo::input::cells::Cells;
use crate::ops::fault::Cause;
use crate::ops::order::total_order;
use crate::ops::source::Hole;
use crate::ops::{Comparable, Function, Integer, Number};
use crate::{Datatype, datatype::Layout};

/// In `text`, `_0` is the type of `layout`.
fn intrinsic<A, R: Datatype>(
    text: &'static str,
    layout: &'static Layout,
    may_fault: bool,
    on_host: impl Fn(A) -> Result<R, Fault> + Copy,
) -> impl Function<A, Output = R> {
    let on_device = move |source: &mut Source| {
        source.may_fault |= may_fault;
        source.function(text, &[Hole::Type(layout)])
    };
    // SAFETY: each text that is passed here has its closure's signature, and touches no memory.
    unsafe { op(on_host, on_device) }
}

/// Says that the cell at an index will soon be written.
pub fn prefetch<T: Datatype>(cells: Cells<T>) -> impl Function<(usize,), Output = ()> {
    let on_device = move |source: &mut Source| {
        let holes = [Hole::Type(<()>::LAYOUT), cells.pointer(source)];
        source.function("_0 NAME(CONTEXT, u64 i) { PREFETCH(_1 + i); return ZERO(_0); }", &holes)
    };
    // SAFETY: the text has the closure's signature, and a hint touches no memory.
    unsafe { op(|_| Ok(()), on_device) }
}

/// `index as T`.
pub fn from_index<T: Number>() -> impl Function<(usize,), Output = T> {
    let text = "_0 NAME(CONTEXT, u64 index) { return (_0)index; }";
    intrinsic(text, T::LAYOUT, false, |(index,)| Ok(T::from_index(index)))
}

/// The index, or a fault unless it is below the length.
pub fn checked_index<T: Integer>() -> impl Function<(T, usize), Output = usize> {
    let text =
        "u64 NAME(CONTEXT, _0 index, u64 len) { check_index(fault, index, len); return index; }";
    intrinsic(text, T::LAYOUT, true, |(index, len): (T, usize)| {
        let (index, len) = (index.widen() as u64, len as u64);
        if index < len {
            Ok(index as usize)
        } else {
            Err(Fault { cause: Cause::Index, index, len })
        }
    })
}

/// Blames the comparator unless its argument is true.
pub fn consistent() -> impl Function<(bool,), Output = ()> {
    let text =
        "_0 NAME(CONTEXT, b8 holds) { if (!holds) fail(fault, INCONSISTENT); return ZERO(_0); }";
    intrinsic(text, <()>::LAYOUT, true, |(holds,)| {
        if holds { Ok(()) } else { Err(Cause::Inconsistent.into()) }
    })
}

/// Whether the first comes before the second in the natural order.
pub fn precedes<T: Comparable>() -> impl Function<(T, T), Output = bool> {
    let text = "b8 NAME(CONTEXT, _0 a, _0 b) { return OF(total_order, _0)(a, b) < 0; }";
    intrinsic(text, T::LAYOUT, false, |(a, b): (T, T)| Ok(total_order(&a, &b).is_lt()))
}

/// Bits that are in the natural order of a scalar. Only devices sort by them.
pub fn radix_key<T: Datatype>() -> impl Function<(T,), Output = u64> {
    let text = "u64 NAME(CONTEXT, _0 key) { return OF(radix_key, _0)(key); }";
    intrinsic(text, T::LAYOUT, false, |_| unreachable!("the host sorts by comparing"))
}
