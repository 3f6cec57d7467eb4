//! The few steps of algorithms that `op!` cannot express, each written for both places.

use crate::__private::op::{Fault, Source, op};
use crate::algo::input::At;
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
        let holes = [Hole::Type(<()>::LAYOUT), cells.pointer(false, source)];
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

/// `number as usize`.
pub fn to_index<T: Number>() -> impl Function<(T,), Output = usize> {
    let text = "u64 NAME(CONTEXT, _0 number) { return CAST(_0, u64, number); }";
    intrinsic(text, T::LAYOUT, false, |(number,): (T,)| Ok(number.to_index()))
}

/// `if`, for a condition that a processor cannot predict.
pub fn pick() -> impl Function<(bool, usize, usize), Output = usize> {
    let text = "_0 NAME(CONTEXT, b8 condition, _0 yes, _0 no) { return condition ? yes : no; }";
    intrinsic(text, usize::LAYOUT, false, |(condition, yes, no)| {
        Ok(std::hint::select_unpredictable(condition, yes, no))
    })
}

/// The last `N` of three coordinates.
pub fn last<const N: usize>() -> impl Function<(usize, usize, usize), Output = [usize; N]> {
    let text = "_0 NAME(CONTEXT, u64 z, u64 y, u64 x) {
        _0 last;
        uint len = sizeof last / sizeof(u64);
        for (uint k = 0; k < len; k++) last.at[k] = k + 1 == len ? x : k + 2 == len ? y : z;
        return last;
    }";
    intrinsic(text, <[usize; N]>::LAYOUT, false, |(z, y, x)| {
        Ok(std::array::from_fn(|k| [z, y, x][k + 3 - N]))
    })
}

/// Makes an op take the index of an element first, which its faults then name.
pub fn blaming<A: Datatype, F: Function<(A,)>>(
    inner: F,
) -> impl Function<(usize, A), Output = F::Output> {
    const TEXT: &str = "_0 NAME(CONTEXT, u64 element, _1 argument) {
        bool was_fine = !fault->cause;
        _0 result = _2(PASS, argument);
        fault->element = was_fine && fault->cause && !fault->element ? element + 1 : fault->element;
        return result;
    }";
    let on_device = move |source: &mut Source| {
        let holes = [Hole::Type(F::Output::LAYOUT), Hole::Type(A::LAYOUT), inner.describe(source)];
        source.function(TEXT, &holes)
    };
    let on_host = crate::__private::op::on_host(
        #[inline(always)]
        move |(element, argument)| {
            inner.evaluate((argument,)).map_err(|fault| fault.in_element(element))
        },
    );
    // SAFETY: the text has the closure's signature, and only calls the op.
    unsafe { op(on_host, on_device) }
}

/// Makes the faults of `load` name its index.
pub fn numbered<T: Datatype>(load: impl At<T>) -> impl At<T> {
    let load = blaming(load);
    crate::op!(|i: usize| load.call(i, i))
}

/// The index, or a fault unless it is below the length.
pub fn checked_index<T: Integer>() -> impl Function<(T, usize), Output = usize> {
    let text =
        "u64 NAME(CONTEXT, _0 index, u64 len) { check_index(fault, index, len); return index; }";
    intrinsic(text, T::LAYOUT, true, |(index, len): (T, usize)| {
        let index = index.widen() as u64;
        if index < len as u64 { Ok(index as usize) } else { Err(Fault::index(index, len)) }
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
