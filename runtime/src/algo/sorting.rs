//! Stable sorts: by digits for scalars on a device, and otherwise by merging.

use super::engine::intrinsics::{consistent, precedes, prefetch, radix_key};
use super::engine::on_device;
use super::input::cells::Cells;
use super::input::storage::{Output, Target};
use super::input::{At, Domain};
use crate::datatype::Shape;
use crate::device::Scratch;
use crate::ops::order::total_order;
use crate::ops::{BitOr, Comparable, Function};
use crate::{Datatype, Device, Result, op};

/// Sorts the elements into their natural order.
pub fn sort<P, T: Comparable>(data: &mut (impl Output<P, Item = T> + ?Sized)) -> Result<()> {
    match data.target() {
        // Elements that compare equal have the same bits, so this is stable too.
        Target::Host(slice) => {
            slice.sort_unstable_by(total_order);
            Ok(())
        }
        target => without_values(target.cells(), |records| records.sort()),
    }
}

/// Sorts the elements so that none is `less` than one before it.
///
/// If `less` is not a consistent order, the call fails or gives the elements in some order.
pub fn sort_by<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    less: impl Function<(T, T), Output = bool>,
) -> Result<()> {
    without_values(data.target().cells(), |records| records.merge_sort(less))
}

/// Does [`sort`] on the keys, and moves each value with its key.
pub fn sort_by_key<P, K: Comparable, V: Datatype>(
    keys: &mut (impl Output<P, Item = K> + ?Sized),
    values: &mut (impl Output<P, Item = V> + ?Sized),
) -> Result<()> {
    Records::new(keys.target(), values.target())?.sort()
}

/// Does [`sort_by`] on the keys, and moves each value with its key.
pub fn sort_by_key_with<P, K: Datatype, V: Datatype>(
    keys: &mut (impl Output<P, Item = K> + ?Sized),
    values: &mut (impl Output<P, Item = V> + ?Sized),
    less: impl Function<(K, K), Output = bool>,
) -> Result<()> {
    Records::new(keys.target(), values.target())?.merge_sort(less)
}

fn without_values<K: Datatype>(
    keys: Cells<K>,
    sort: impl FnOnce(Records<K, ()>) -> Result<()>,
) -> Result<()> {
    let mut nothing = vec![(); keys.len()];
    match keys.device {
        Some(slice) => {
            let nothing = Scratch::new(slice.device, slice.len())?;
            sort(Records { keys, values: Cells::on_device(nothing.view()) })
        }
        None => sort(Records { keys, values: Target::Host(&mut nothing).cells() }),
    }
}

#[derive(Clone, Copy)]
struct Records<'a, K: Datatype, V: Datatype> {
    keys: Cells<'a, K>,
    values: Cells<'a, V>,
}

impl<'a, K: Datatype, V: Datatype> Records<'a, K, V> {
    fn new(keys: Target<'a, K>, values: Target<'a, V>) -> Result<Self> {
        let (keys, values) = (keys.cells(), values.cells());
        keys.domain().matching(&values.domain(), "the vector of values")?;
        Ok(Self { keys, values })
    }

    fn load(self) -> impl At<(K, V)> {
        op!(|i: usize| (self.keys.call(i), self.values.call(i)))
    }

    fn store(self) -> impl Function<(usize, (K, V)), Output = ()> {
        op!(|i: usize, (key, value): (K, V)| {
            self.keys.call(i, key);
            self.values.call(i, value);
        })
    }

    /// Runs passes that each move all records from one copy to the other. If one fails, the
    /// records are those that it read.
    fn in_passes<Pass>(
        self,
        passes: impl Iterator<Item = Pass>,
        run: impl Fn(Pass, Records<K, V>, Records<K, V>) -> Result<()>,
    ) -> Result<()> {
        self.keys.with_spare(|keys| {
            self.values.with_spare(|values| {
                let (spare, mut in_spare) = (Records { keys, values }, false);
                let outcome = { passes }.try_for_each(|pass| {
                    let (from, to) = if in_spare { (spare, self) } else { (self, spare) };
                    run(pass, from, to).map(|()| in_spare = !in_spare)
                });
                if in_spare {
                    keys.domain().map(spare.load(), self.store())?;
                }
                outcome
            })
        })
    }

    fn sort(self) -> Result<()>
    where
        K: Comparable,
    {
        let is_word = K::LAYOUT.dense && size_of::<K>() <= 8;
        match (self.keys.domain().device, &K::LAYOUT.shape) {
            (Some(device), Shape::Scalar(_) | Shape::Enum { .. }) if is_word => {
                self.radix_sort(&device)
            }
            _ => self.merge_sort(precedes()),
        }
    }

    fn radix_sort(self, device: &Device) -> Result<()> {
        let (domain, bits) = (self.keys.domain(), radix_key());
        let ones_and_zeros = op!(|i: usize| {
            let bits = bits.call(self.keys.call(i));
            (bits, !bits)
        });
        // Bits in which all keys agree need no pass.
        let (ones, zeros) = domain.fold(None, ones_and_zeros, BitOr)?.unwrap_or_default();
        let mut unsorted = ones & zeros;
        let shifts = std::iter::from_fn(|| {
            let shift = (unsorted != 0).then(|| unsorted.trailing_zeros())?;
            unsorted &= !(0xff << shift);
            Some(shift)
        });
        self.in_passes(shifts, |shift, from, to| {
            let digit = op!(|(key, _): (K, V)| (bits.call(key) >> shift) as u8);
            let (key, value) = (prefetch(to.keys), prefetch(to.values));
            let prepare = op!(|i: usize| (key.call(i), value.call(i)));
            on_device::distribute(device, domain.len, from.load(), digit, prepare, to.store())
        })
    }

    fn merge_sort(self, less: impl Function<(K, K), Output = bool>) -> Result<()> {
        let domain = self.keys.domain();
        let longest = domain.device.as_ref().map_or(Ok(usize::MAX), on_device::merge_piece)?;
        let widths =
            (0..usize::BITS - 1).map(|level| 1 << level).take_while(|&width| width < domain.len);
        self.in_passes(widths, |width, from, to| {
            from.merge(&domain, width, longest.min(2 * width), less, to)
        })
    }

    /// Merges each two runs of `width`, in independent pieces of `piece` records of the result.
    /// Both are powers of two.
    fn merge(
        self,
        domain: &Domain,
        width: usize,
        piece: usize,
        less: impl Function<(K, K), Output = bool>,
        to: Records<K, V>,
    ) -> Result<()> {
        let (len, load, store, consistent) = (domain.len, self.load(), to.store(), consistent());
        // Where the first run has got to once `done` records are merged.
        let split = op!(|start: usize, middle: usize, end: usize, done: usize| {
            let (mut low, mut high) = (done.saturating_sub(end - middle), done.min(middle - start));
            while low < high {
                let taken = (low + high) / 2;
                if less
                    .call(self.keys.call(middle + done - taken - 1), self.keys.call(start + taken))
                {
                    high = taken;
                } else {
                    low = taken + 1;
                }
            }
            start + low
        });
        let merge_piece = op!(|index: usize, _: ()| {
            let (first, last) = (index * piece, (index * piece + piece).min(len));
            let start = first & !(2 * width - 1);
            let (middle, end) = ((start + width).min(len), (start + 2 * width).min(len));
            let mut left = split.call(start, middle, end, first - start);
            let left_end = split.call(start, middle, end, last - start);
            let (mut right, right_end) = (middle + first - left, middle + last - left_end);
            consistent.call(left <= left_end && right <= right_end);
            let mut next = first;
            while left < left_end && right < right_end {
                let from_right = less.call(self.keys.call(right), self.keys.call(left));
                store.call(next, load.call(if from_right { right } else { left }));
                left += !from_right as usize;
                right += from_right as usize;
                next += 1;
            }
            let rest = if left < left_end { left } else { right };
            for offset in 0..last - next {
                store.call(next + offset, load.call(rest + offset));
            }
        });
        domain.with_len(len.div_ceil(piece)).map(op!(|_: usize| ()), merge_piece)
    }
}
