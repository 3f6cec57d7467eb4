//! Stable sorts: by digits for scalars on a device, and otherwise by merging.

use hetero_macros::located;

use super::engine::intrinsics::{precedes, prefetch, radix_key};
use super::engine::{in_warps, on_device, on_host, tuning};
use super::input::At;
use super::input::cells::Cells;
use super::merging;
use super::output::{Open, Output, Sink, Target};
use crate::datatype::Shape;
use crate::ops::{BitOr, Comparable, Function};
use crate::random::Random;
use crate::{Datatype, Device, Result, op};

/// Sorts the elements into their natural order.
#[located]
pub fn sort<P, T: Comparable>(data: &mut (impl Output<P, Item = T> + ?Sized)) -> Result<()> {
    // Elements that compare equal have the same bits, so any sort is stable.
    if let Some(Target::Host(slice)) = data.target() {
        on_host::sort(slice);
        return Ok(());
    }
    data.sink()?.in_memory(|keys| without_values(keys, |records| records.sort()))
}

/// Sorts the elements so that none is `less` than one before it.
///
/// If `less` is not a consistent order, the call fails or gives the elements in some order.
#[located]
pub fn sort_by<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    less: impl Function<(T, T), Output = bool>,
) -> Result<()> {
    data.sink()?.in_memory(|keys| without_values(keys, |records| records.merge_sort(less)))
}

/// Does [`sort`] on the keys, and moves each value with its key.
#[located]
pub fn sort_by_key<P, K: Comparable, V: Datatype>(
    keys: &mut (impl Output<P, Item = K> + ?Sized),
    values: &mut (impl Output<P, Item = V> + ?Sized),
) -> Result<()> {
    with_records(keys.sink()?, values.sink()?, |records| records.sort())
}

/// Does [`sort_by`] on the keys, and moves each value with its key.
#[located]
pub fn sort_by_key_with<P, K: Datatype, V: Datatype>(
    keys: &mut (impl Output<P, Item = K> + ?Sized),
    values: &mut (impl Output<P, Item = V> + ?Sized),
    less: impl Function<(K, K), Output = bool>,
) -> Result<()> {
    with_records(keys.sink()?, values.sink()?, |records| records.merge_sort(less))
}

/// Puts the elements in a random order, which the seed decides and which is the same in every place.
#[located]
pub fn shuffle<P, T: Datatype>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    seed: u64,
) -> Result<()> {
    let (data, ticket) = (data.sink()?, op!(|i: usize| Random::new(seed, i as u64).u64()));
    data.domain().with_copy(ticket, |tickets| with_records(tickets, data, |records| records.sort()))
}

fn without_values<K: Datatype>(
    keys: Cells<K>,
    sort: impl FnOnce(Records<K, ()>) -> Result<()>,
) -> Result<()> {
    keys.domain().with_spare(op!(|_: usize| ()), |values| sort(Records { keys, values }))
}

pub(super) fn with_records<'a, 'b, K: Datatype, V: Datatype>(
    keys: impl Sink<'a, K>,
    values: impl Sink<'b, V>,
    sort: impl FnOnce(Records<K, V>) -> Result<()>,
) -> Result<()> {
    keys.domain().matching(&values.domain(), "the vector of values")?;
    keys.in_memory(|keys| values.in_memory(|values| sort(Records { keys, values })))
}

#[derive(Clone, Copy)]
pub(super) struct Records<'a, K: Datatype, V: Datatype> {
    keys: Cells<'a, K>,
    values: Cells<'a, V>,
}

impl<K: Datatype, V: Datatype> Records<'_, K, V> {
    fn load(self) -> impl At<(K, V)> {
        op!(|i: usize| (self.keys.call(i), self.values.call(i)))
    }

    fn store(self) -> impl Function<(usize, (K, V)), Output = ()> {
        op!(|i: usize, (key, value): (K, V)| {
            self.keys.call(i, key);
            self.values.call(i, value);
        })
    }

    /// Lends `work` room for a copy of the records. It says whether it has left them there.
    fn with_spare(self, work: impl FnOnce(Records<K, V>, &mut bool) -> Result<()>) -> Result<()> {
        let domain = self.keys.domain();
        domain.with_spare(self.keys, |keys| {
            domain.with_spare(self.values, |values| {
                let (spare, mut in_spare) = (Records { keys, values }, false);
                let outcome = work(spare, &mut in_spare);
                if in_spare {
                    domain.map(spare.load(), self.store())?;
                }
                outcome
            })
        })
    }

    /// Runs passes that each move all records from one copy to the other. If one fails, the
    /// records are those that it read.
    fn in_passes<Pass>(
        self,
        passes: impl Iterator<Item = Pass>,
        mut run: impl FnMut(Pass, Records<K, V>, Records<K, V>) -> Result<()>,
    ) -> Result<()> {
        self.with_spare(|spare, in_spare| {
            { passes }.try_for_each(|pass| {
                let (from, to) = if *in_spare { (spare, self) } else { (self, spare) };
                run(pass, from, to).map(|()| *in_spare = !*in_spare)
            })
        })
    }

    pub fn sort(self) -> Result<()>
    where
        K: Comparable,
    {
        if self.keys.len() < 2 {
            return Ok(());
        }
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
        if cfg!(feature = "cuda") && size_of::<K>() > 0 && in_warps::suit::<(K, V)>(device)? {
            let keys = op!(|i: usize| bits.call(self.keys.call(i)));
            let passes = in_warps::Passes::plan(device, domain.len, size_of::<K>(), keys)?;
            let (bits, mut board) = (op!(|(key, _): (K, V)| bits.call(key)), None);
            return self.in_passes(0..passes.bytes.len(), |round, from, to| {
                passes.run(round, &mut board, from.load(), bits, to.store())
            });
        }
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

    fn merge_tiles(
        self,
        device: &Device,
        less: impl Function<(K, K), Output = bool>,
    ) -> Result<()> {
        self.with_spare(|spare, in_spare| {
            let (own, other) = (self.load(), spare.load());
            let load = op!(|side: bool, i: usize| if side { other.call(i) } else { own.call(i) });
            let (own, other) = (self.store(), spare.store());
            let store = op!(|side: bool, i: usize, record: (K, V)| match side {
                true => other.call(i, record),
                false => own.call(i, record),
            });
            let less = op!(|a: (K, V), b: (K, V)| less.call(a.0, b.0));
            on_device::merge_sort(device, self.keys.len(), load, less, store, in_spare)
        })
    }

    fn merge_sort(self, less: impl Function<(K, K), Output = bool>) -> Result<()> {
        let domain = self.keys.domain();
        if let Some(device) = domain.device.as_ref().filter(|_| domain.len > 1)
            && tuning::Shape::of(device, size_of::<(K, V)>())? != tuning::Shape::Cpu
        {
            return self.merge_tiles(device, less);
        }
        let longest = merging::piece(&domain)?;
        let widths =
            (0..usize::BITS - 1).map(|level| 1 << level).take_while(|&width| width < domain.len);
        self.in_passes(widths, |width, from, to| {
            let (len, load, store) = (domain.len, from.load(), to.store());
            let runs = op!(|first: usize| {
                let start = first & !(2 * width - 1);
                (start, (start + width).min(len), (start + 2 * width).min(len))
            });
            let emit = op!(|to: usize, from: usize| store.call(to, load.call(from)));
            merging::runs(&domain, longest.min(2 * width), runs, from.keys, less, emit)
        })
    }
}
