//! Merging two sorted inputs, and treating them as sets.

use hetero_macros::located;

use super::compacting::compact;
use super::engine::intrinsics::{consistent, pick, precedes};
use super::engine::on_device;
use super::input::{At, Domain, Input};
use super::output::{Open, Output, Sink};
use crate::error::error;
use crate::ops::{Comparable, Function};
use crate::{Datatype, Result, op};

/// Adds the forms in the natural order and by key to an algorithm with a comparator.
macro_rules! forms {
    ($(#[$doc:meta])* $plain:ident, $by:ident, $by_key:ident -> $result:ty = $function:ident $(, $keep:expr)?) => {
        $(#[$doc])*
        #[located]
        pub fn $plain<P, T: Comparable>(
            left: impl Input<P, Item = T>,
            right: impl Input<P, Item = T>,
            output: &mut (impl Output<P, Item = T> + ?Sized),
        ) -> Result<$result> {
            $by(left, right, output, precedes())
        }

        #[doc = concat!("Like [`", stringify!($plain), "`], for inputs that are sorted by `less`.")]
        #[located]
        pub fn $by<P, T: Datatype>(
            left: impl Input<P, Item = T>,
            right: impl Input<P, Item = T>,
            output: &mut (impl Output<P, Item = T> + ?Sized),
            less: impl Function<(T, T), Output = bool>,
        ) -> Result<$result> {
            $function(both(left, right)?, output.sink()?, less $(, $keep)?)
        }

        #[doc = concat!("Like [`", stringify!($plain), "`], for pairs such as `(&keys, &values)`, by their keys alone.")]
        #[located]
        pub fn $by_key<P, K: Comparable, V: Datatype>(
            left: impl Input<P, Item = (K, V)>,
            right: impl Input<P, Item = (K, V)>,
            output: &mut (impl Output<P, Item = (K, V)> + ?Sized),
        ) -> Result<$result> {
            $by(left, right, output, by_key())
        }
    };
}

forms! {
    /// Writes the elements of two sorted inputs in order. Among equal ones, those of `left` come first.
    merge, merge_by, merge_by_key -> () = merge_all
}
forms! {
    /// Writes the elements of `left`, and those of `right` that it lacks, in order, and counts them.
    ///
    /// In all set operations the inputs are sorted and may repeat an element: its first copy in one
    /// matches its first in the other, and so on. The output must have room for the result.
    set_union, set_union_by, set_union_by_key -> usize = select, Keep::LEFT | Keep::SHARED | Keep::RIGHT
}
forms! {
    /// Writes the elements of `left` that `right` has too, and counts them. See [`set_union`].
    set_intersection, set_intersection_by, set_intersection_by_key -> usize = select, Keep::SHARED
}
forms! {
    /// Writes the elements of `left` that `right` lacks, and counts them. See [`set_union`].
    set_difference, set_difference_by, set_difference_by_key -> usize = select, Keep::LEFT
}
forms! {
    /// Writes the elements that only one input has, in order, and counts them. See [`set_union`].
    set_symmetric_difference, set_symmetric_difference_by, set_symmetric_difference_by_key -> usize
        = select, Keep::LEFT | Keep::RIGHT
}

fn by_key<K: Comparable, V: Datatype>() -> impl Function<((K, V), (K, V)), Output = bool> {
    let less = precedes();
    op!(|a: (K, V), b: (K, V)| less.call(a.0, b.0))
}

/// Two inputs, one after the other. The second starts at `middle`.
struct Both<F> {
    domain: Domain,
    middle: usize,
    at: F,
}

fn both<P, T: Datatype>(
    left: impl Input<P, Item = T>,
    right: impl Input<P, Item = T>,
) -> Result<Both<impl At<T>>> {
    let (left, right) = (left.open()?, right.open()?);
    let middle = left.domain.len;
    let len = middle.checked_add(right.domain.len).filter(|&it| isize::try_from(it).is_ok());
    let len = len.ok_or_else(|| error!(Length, "the inputs are too long to merge"))?;
    let at = op!(|i: usize| if i < middle { left.at.call(i) } else { right.at.call(i - middle) });
    Ok(Both { domain: left.domain.beside(&right.domain)?.with_len(len), middle, at })
}

fn merge_all<'a, T: Datatype>(
    Both { domain, middle, at }: Both<impl At<T>>,
    output: impl Sink<'a, T>,
    less: impl Function<(T, T), Output = bool>,
) -> Result<()> {
    let domain = domain.matching(&output.domain(), "the output")?;
    let (len, emit) = (domain.len, op!(|to: usize, from: usize| output.call(to, at.call(from))));
    runs(&domain, piece(&domain)?, op!(|_: usize| (0, middle, len)), at, less, emit)
}

/// Which elements a set operation keeps: those that only one input has, or the left's of both.
struct Keep;

impl Keep {
    const LEFT: u8 = 1;
    const SHARED: u8 = 2;
    const RIGHT: u8 = 4;
}

fn select<'a, T: Datatype>(
    Both { domain, middle, at }: Both<impl At<T>>,
    output: impl Sink<'a, T>,
    less: impl Function<(T, T), Output = bool>,
    keep: u8,
) -> Result<usize> {
    let domain = domain.beside(&output.domain())?;
    let len = domain.len;
    // How many equal elements from `first` on come before the one at `i`.
    let copies_before = op!(|first: usize, i: usize| {
        let (mut copies, mut step, element) = (0, 1_usize, at.call(i));
        while step > 0 {
            let is_equal =
                step <= i - first - copies && !less.call(at.call(i - copies - step), element);
            (copies, step) = if is_equal { (copies + step, 2 * step) } else { (copies, step / 2) };
        }
        copies
    });
    domain.with_spare(op!(|_: usize| 0_usize), |order| {
        runs(&domain, piece(&domain)?, op!(|_: usize| (0, middle, len)), at, less, order)?;
        // An element's place in the merged order tells how many of the other input's come before it.
        let sift = op!(|place: usize| {
            let i = order.call(place);
            let kind = if i < middle {
                let twin = middle + (place - i) + copies_before.call(0, i);
                let is_shared =
                    (middle..len).contains(&twin) && !less.call(at.call(i), at.call(twin));
                if is_shared { Keep::SHARED } else { Keep::LEFT }
            } else {
                let twin = place - (i - middle) - 1 - copies_before.call(middle, i);
                if twin < middle && !less.call(at.call(twin), at.call(i)) { 0 } else { Keep::RIGHT }
            };
            if kind & keep != 0 { i } else { len }
        });
        // The searches are made once, and not in each of the compaction's passes.
        domain.map(sift, order)?;
        let is_kept = op!(|place: usize| order.call(place) < len);
        compact(
            &domain,
            op!(|place: usize| at.call(order.call(place).min(len - 1))),
            is_kept,
            output,
        )
    })
}

/// How many elements of a result are merged in one walk. It is a power of two.
pub(super) fn piece(domain: &Domain) -> Result<usize> {
    let walkers = domain.device.as_ref().map(on_device::walkers).transpose()?;
    Ok(if walkers == Some(None) { 1 << 3 } else { 1 << 12 })
}

/// Merges pairs of neighbouring runs, in independent pieces of the result. `bounds` gives the start,
/// middle and end of the pair that a piece starts in, and `emit` takes a new index and an old one.
pub(super) fn runs<K: Datatype>(
    domain: &Domain,
    piece: usize,
    bounds: impl At<(usize, usize, usize)>,
    keys: impl At<K>,
    less: impl Function<(K, K), Output = bool>,
    emit: impl Function<(usize, usize), Output = ()>,
) -> Result<()> {
    let (len, consistent, pick) = (domain.len, consistent(), pick());
    // Where the first run has got to once `done` elements are merged.
    let split = op!(|start: usize, middle: usize, end: usize, done: usize| {
        let (mut low, mut high) = (done.saturating_sub(end - middle), done.min(middle - start));
        while low < high {
            let taken = (low + high) / 2;
            if less.call(keys.call(middle + done - taken - 1), keys.call(start + taken)) {
                high = taken;
            } else {
                low = taken + 1;
            }
        }
        start + low
    });
    domain.with_len(len.div_ceil(piece)).walk(op!(|index: usize| {
        let (mut next, mut last) = (index * piece, (index * piece + piece).min(len));
        let (start, middle, end) = bounds.call(next);
        let mut left = split.call(start, middle, end, next - start);
        let mut left_end = split.call(start, middle, end, last - start);
        let (mut right, mut right_end) = (middle + next - left, middle + last - left_end);
        consistent.call(left <= left_end && right <= right_end);
        // Each step waits for the one before, so a second walk from the back is almost free.
        for _ in 0..(left_end - left).min(right_end - right) {
            let from_right = less.call(keys.call(right), keys.call(left));
            let from_left = less.call(keys.call(right_end - 1), keys.call(left_end - 1));
            emit.call(next, pick.call(from_right, right, left));
            emit.call(last - 1, pick.call(from_left, left_end, right_end) - 1);
            (left, right) = (left + !from_right as usize, right + from_right as usize);
            (left_end, right_end) =
                (left_end - from_left as usize, right_end - !from_left as usize);
            (next, last) = (next + 1, last - 1);
        }
        consistent.call(left <= left_end && right <= right_end);
        while left < left_end && right < right_end {
            let from_right = less.call(keys.call(right), keys.call(left));
            emit.call(next, pick.call(from_right, right, left));
            left += !from_right as usize;
            right += from_right as usize;
            next += 1;
        }
        let rest = if left < left_end { left } else { right };
        for offset in 0..last - next {
            emit.call(next + offset, rest + offset);
        }
    }))
}
