//! Combining values whose places collide.

use std::ops::{Bound, RangeBounds};

use hetero_macros::located;

use super::compacting::starts_of_runs;
use super::engine::intrinsics::{checked_index, numbered, to_index};
use super::engine::{on_device, on_host};
use super::input::cells::Cells;
use super::input::{At, Domain, Input, Sequence};
use super::output::{Open, Output, Sink};
use super::ratio::Ratio;
use super::scanning::{Runs, runs, within_runs};
use super::sorting::with_records;
use crate::datatype::{Scalar, Shape, Visitor, blank};
use crate::error::{ensure, error};
use crate::ops::arithmetic::Operation;
use crate::ops::{Builtin, Function, Integer, Number, Reduction, Sum};
use crate::{Datatype, Result, op};

/// Combines each element into the output at its index, which is an error if it is out of range.
///
/// Each place gets what it held and then its elements, in their order, so the op need only be
/// associative. Floats are grouped in runs that differ from place to place, but not from call to call.
#[located]
pub fn scatter_reduce<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    indices: impl Input<P, Item: Integer>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let (Sequence { domain, at }, output) = ((input, indices).open()?, output.sink()?);
    let (domain, len, checked) = (domain.beside(&output.domain())?, output.len(), checked_index());
    let load = op!(|i: usize| {
        let (value, index) = at.call(i);
        (checked.call(index, len), value)
    });
    output.in_memory(|bins| accumulate(&domain, numbered(load), bins, op))
}

/// Cuts `range` into as many equal bins as there are `counts`, and sets each to the number of
/// values in its bin. Values outside of the range, and NaNs, count nowhere.
///
/// ```
/// let mut counts = [0_u32; 2];
/// hetero::algo::histogram(&[0.1, 0.5, 1.0, 7.0], 0.0..=1.0, &mut counts)?;
/// assert_eq!(counts, [1, 2]);
/// # Ok::<(), hetero::Error>(())
/// ```
#[located]
pub fn histogram<P, T: Number, Count: Number>(
    values: impl Input<P, Item = T>,
    range: impl RangeBounds<T>,
    counts: &mut (impl Output<P, Item = Count> + ?Sized),
) -> Result<()>
where
    Sum: Reduction<Count>,
{
    let (Sequence { domain, at }, counts) = (values.open()?, counts.sink()?);
    let (domain, bin) = (domain.beside(&counts.domain())?, bin_in(range, counts.len())?);
    let [zero, one] = [0, 1].map(Count::from_index);
    counts.domain().map(op!(|_: usize| zero), counts)?;
    let load = numbered(op!(|i: usize| (bin.call(at.call(i)), one)));
    counts.in_memory(|bins| accumulate(&domain, load, bins, Sum))
}

/// The bin of a value, or `bins` if it has none.
fn bin_in<T: Number>(
    range: impl RangeBounds<T>,
    bins: usize,
) -> Result<impl Function<(T,), Output = usize>> {
    let (low, high, is_closed) = match (range.start_bound(), range.end_bound()) {
        (Bound::Included(&low), Bound::Excluded(&high)) => (low, high, false),
        (Bound::Included(&low), Bound::Included(&high)) => (low, high, true),
        _ => return Err(error!(InvalidInput, "the range of a histogram needs a start and an end")),
    };
    let (mut ratio, mut most, mut scale) = (Ratio::new(0, 1, 0), 0, low);
    if T::IS_INTEGER {
        ensure!(
            low < high || is_closed && low == high,
            InvalidInput,
            "the range of a histogram is empty"
        );
        most = high.to_index().wrapping_sub(low.to_index()) - usize::from(!is_closed);
        ratio = Ratio::new(bins as u64, most as u128 + 1, most as u64);
    } else {
        scale =
            T::from_index(bins.max(1)).operate(Operation::Div, high.operate(Operation::Sub, low));
        let is_finite = scale.operate(Operation::Sub, scale) == T::from_index(0);
        ensure!(
            low < high && is_finite && scale > T::from_index(0),
            InvalidInput,
            "the range of a histogram must have a finite width above 0"
        );
    }
    let to_index = to_index();
    Ok(op!(|value: T| if T::IS_INTEGER {
        // A value below the range wraps to one above it.
        let above = to_index.call(value) - to_index.call(low);
        let bin =
            if const { size_of::<T>() <= 4 } { ratio.of_narrow(above) } else { ratio.of(above) };
        if above <= most { bin } else { bins }
    } else {
        let bin = to_index.call((value - low) * scale).min(bins - 1);
        if (low <= value) & ((value < high) | is_closed & (value == high)) { bin } else { bins }
    }))
}

/// `load` gives a bin and a value, which is left out if there is no such bin.
fn accumulate<T: Datatype, F: Function<(T, T), Output = T>>(
    domain: &Domain,
    load: impl At<(usize, T)>,
    bins: Cells<T>,
    op: F,
) -> Result<()> {
    let is_word = matches!(T::LAYOUT.shape, Shape::Scalar(Scalar::U32 | Scalar::I32));
    let (device, slice) = match (&domain.device, bins.device) {
        _ if domain.len == 0 => return Ok(()),
        (Some(device), Some(slice)) => (device, slice),
        (Some(_), None) => return Err(error!(InvalidInput, "the output is in another place")),
        (None, _) => return in_walks(domain, on_host::walkers(), load, bins, op),
    };
    match on_device::walkers(device)? {
        Some(walkers) => in_walks(domain, walkers, load, bins, op),
        None if is_word && F::NAMED == Some(Builtin::Sum) => {
            on_device::add(device, domain.len, load, slice)
        }
        None => by_sorting(domain, load, bins, op),
    }
}

/// Each walk takes a part of the input, and fills bins of its own.
fn in_walks<T: Datatype, F: Function<(T, T), Output = T>>(
    domain: &Domain,
    walkers: usize,
    load: impl At<(usize, T)>,
    bins: Cells<T>,
    op: F,
) -> Result<()> {
    let (len, count) = (domain.len, bins.len());
    // Short walks keep sums of floats exact, but each must be worth its bins.
    let walks = (len / count.saturating_mul(32).max(1 << 14)).min(1 << 10);
    let walks = walks.max(walkers.min(len / count.max(1 << 10)));
    if walks < 2 || count == 0 {
        let walk = combining(load, bins, count, op);
        return domain.with_len(1).walk(op!(|_: usize| walk.call(0, len, 0)));
    }
    if F::NAMED == Some(Builtin::Sum) {
        return in_own_bins(domain, walks, load, nothing(), op, bins, op);
    }
    // Other ops have no known identity, so a bin says whether it has a value yet.
    let flagged = op!(|i: usize| {
        let (bin, value) = load.call(i);
        (bin, (true, value))
    });
    let add = op!(|total: T, (is_used, value): (bool, T)| if is_used {
        op.call(total, value)
    } else {
        total
    });
    let combine = op!(|a: (bool, T), b: (bool, T)| if a.0 { (true, op.call(a.1, b.1)) } else { b });
    in_own_bins(domain, walks, flagged, (false, bins.get(0)?), combine, bins, add)
}

/// What changes no sum: zeros, which in floats are negative.
fn nothing<T: Datatype>() -> T {
    struct Negate(*mut u8);

    impl Visitor for Negate {
        fn field<T: Datatype>(&mut self, offset: usize) {
            let at = self.0.wrapping_add(offset);
            // SAFETY: the layout says that the value has this float there.
            unsafe {
                match T::LAYOUT.shape {
                    Shape::Scalar(Scalar::F32) => at.cast::<f32>().write_unaligned(-0.0),
                    Shape::Scalar(Scalar::F64) => at.cast::<f64>().write_unaligned(-0.0),
                    _ => T::visit_fields(&mut Self(at)),
                }
            }
        }
    }
    let mut zeros = blank::<T>();
    Negate((&raw mut zeros).cast()).field::<T>(0);
    zeros
}

/// Combines the elements from a start to an end into the `count` bins from a first one on.
fn combining<T: Datatype>(
    load: impl At<(usize, T)>,
    bins: Cells<T>,
    count: usize,
    op: impl Function<(T, T), Output = T>,
) -> impl Function<(usize, usize, usize), Output = ()> {
    op!(|start: usize, end: usize, first: usize| for i in start..end {
        let (bin, value) = load.call(i);
        if bin < count {
            bins.call(first + bin, op.call(bins.call(first + bin), value));
        }
    })
}

fn in_own_bins<T: Datatype, Own: Datatype>(
    domain: &Domain,
    walks: usize,
    load: impl At<(usize, Own)>,
    empty: Own,
    combine: impl Function<(Own, Own), Output = Own>,
    bins: Cells<T>,
    add: impl Function<(T, Own), Output = T>,
) -> Result<()> {
    // The gap keeps the walks out of each other's cache lines.
    let (len, count) = (domain.len, bins.len());
    let (part, stride) = (len.div_ceil(walks), count + 32);
    domain.with_len(walks * stride).with_spare(op!(|_: usize| empty), |own| {
        let walk = combining(load, own, count, combine);
        domain.with_len(walks).walk(op!(|number: usize| {
            for bin in 0..count {
                own.call(number * stride + bin, empty);
            }
            walk.call(number * part, len.min(number * part + part), number * stride);
        }))?;
        let total = op!(|bin: usize| {
            let mut total = bins.call(bin);
            for number in 0..walks {
                total = add.call(total, own.call(number * stride + bin));
            }
            total
        });
        bins.domain().map(total, bins)
    })
}

/// Brings the values of each bin together, and reduces each run.
fn by_sorting<T: Datatype>(
    domain: &Domain,
    load: impl At<(usize, T)>,
    bins: Cells<T>,
    op: impl Function<(T, T), Output = T>,
) -> Result<()> {
    let (len, count) = (domain.len, bins.len());
    domain.with_copy(op!(|i: usize| load.call(i).0), |keys| {
        domain.with_copy(op!(|i: usize| load.call(i).1), |values| {
            with_records(keys, values, |records| records.sort())?;
            let starts = starts_of_runs(keys);
            let emit = op!(|i: usize, _: Runs<T>, after: Runs<T>| {
                let bin = keys.call(i);
                if bin < count && (i + 1 == len || starts.call(i + 1)) {
                    bins.call(bin, op.call(bins.call(bin), after.1));
                }
            });
            domain.scan(None, runs(starts, values), within_runs(op), emit)
        })
    })
}
