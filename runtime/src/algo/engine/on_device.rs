//! The primitives on a device: the kernels of each shape, and the work that each launch gets.

use super::in_warps;
use super::launch::Launch;
use super::tree::has_floats;
use super::tuning::{Primitive, Shape};
use crate::algo::input::At;
use crate::algo::input::cells::Cells;
use crate::algo::output::Sink;
use crate::device::Scratch;
use crate::ops::source::Hole;
use crate::ops::{Function, Sum};
use crate::{Datatype, Device, DeviceSlice, Result, op};

/// The file of this name for a shape.
macro_rules! kernels {
    ($shape:expr, $name:literal) => {
        &[match $shape {
            Shape::Cpu => include_str!(concat!("../kernels/cpu/", $name, ".cl")),
            _ => include_str!(concat!("../kernels/gpu/", $name, ".cl")),
        }]
    };
}

/// An output of so many bytes would only push all else out of a CPU's caches.
const PAST_CACHES: usize = 32 << 20;
const LINE: usize = 64;
const DIGITS: usize = 256;
/// So many counts fit in any GPU's local memory.
const FEW_BINS: usize = 2048;

/// With a `width`, the ops take a row and a column in place of an index. A `target` is all that
/// `store` writes, and nothing that `load` reads.
pub fn map<A, B, T: Datatype>(
    device: &Device,
    len: usize,
    width: Option<usize>,
    load: impl Function<A, Output = T>,
    store: impl Function<B>,
    target: Option<DeviceSlice<T>>,
) -> Result<()> {
    let (mut launch, shape) = (Launch::over(device, len, load), Shape::of(device, size_of::<T>())?);
    let is_long = |it: &DeviceSlice<T>| it.len() * size_of::<T>() >= PAST_CACHES;
    if let Some(target) = target
        .filter(|it| shape == Shape::Cpu && is_long(it) && LINE.is_multiple_of(size_of::<T>()))
    {
        launch.pointer("TARGET", target);
    }
    launch.function("STORE", store);
    width.inspect(|width| launch.value("WIDTH_OF_ROW", width));
    launch.tune(Primitive::Map, shape, size_of::<T>())?;
    let parts = launch.divide();
    launch.run(kernels!(shape, "map"), &[("map", parts)])
}

/// The totals of some consecutive parts.
pub fn fold<T: Datatype, F: Function<(T, T), Output = T>>(
    device: &Device,
    len: usize,
    rounds: bool,
    load: impl At<T>,
    combine: F,
) -> Result<Vec<T>> {
    let mut launch = Launch::over(device, len, load);
    launch.combine(combine, rounds);
    let shape = Shape::of(device, size_of::<T>())?;
    launch.tune(Primitive::Fold, shape, size_of::<T>())?;
    let parts = launch.divide();
    let totals = Scratch::<T>::new(device, parts)?;
    launch.pointer("TOTALS", totals.view());
    if shape == Shape::Warps {
        in_warps::fold(launch, parts)?;
        return totals.view().part(..1).to_vec();
    }
    launch.run(kernels!(shape, "scan"), &[("fold", parts)])?;
    totals.view().to_vec()
}

/// The first element of the result is the last total.
pub fn scan<T: Datatype>(
    device: &Device,
    len: usize,
    first: Option<T>,
    load: impl At<T>,
    combine: impl Function<(T, T), Output = T>,
    emit: impl Function<(usize, T, T)>,
) -> Result<Scratch<'_, T>> {
    let mut launch = Launch::over(device, len, load);
    launch.combine(combine, const { has_floats(T::LAYOUT) });
    launch.function("EMIT", emit);
    if let Some(first) = first {
        launch.value("FIRST", &first);
    }
    let shape = Shape::of(device, size_of::<T>())?;
    launch.tune(Primitive::Scan, shape, size_of::<T>())?;
    let parts = match shape {
        Shape::Cpu => launch.divide_with_lead(),
        Shape::Gpu => launch.divide(),
        Shape::Warps => return in_warps::scan(launch),
    };
    let totals = Scratch::<T>::new(device, 1 + parts)?;
    launch.pointer("LAST", totals.view());
    launch.pointer("TOTALS", totals.view().part(1..));
    let steps = match shape {
        Shape::Cpu => [("scan_or_fold", (parts - 1).max(1)), ("scan_rest", parts - 1)],
        _ => [("fold", parts - 1), ("scan", parts)],
    };
    launch.run(kernels!(shape, "scan"), &steps).map(|()| totals)
}

/// Stores the elements in the order of their digits, and otherwise in the order that they have.
pub fn distribute<T: Datatype>(
    device: &Device,
    len: usize,
    load: impl At<T>,
    digit: impl Function<(T,), Output = u8>,
    prepare: impl Function<(usize,)>,
    store: impl Function<(usize, T)>,
) -> Result<()> {
    let mut launch = Launch::over(device, len, load);
    launch.function("DIGIT", digit);
    launch.function("PREPARE", prepare);
    launch.function("STORE", store);
    launch.define("DIGITS", Hole::Number(DIGITS));
    let shape = Shape::of(device, size_of::<T>())?;
    launch.tune(Primitive::Distribute, shape, size_of::<T>())?;
    let (parts, kernels) = (launch.divide(), kernels!(shape, "distribute"));
    let scratch = Scratch::<u64>::new(device, DIGITS * parts)?;
    launch.pointer("COUNTS", scratch.view());
    launch.run(kernels, &[("count", parts)])?;

    if shape != Shape::Cpu {
        let counts = Cells::on_device(scratch.view());
        let to_start = op!(|i: usize, before: u64, _: u64| counts.call(i, before));
        counts.domain().scan(Some(0), counts, Sum, to_start)?;
    }
    launch.run(kernels, &[("distribute", parts)])
}

/// Adds each value to the bin of its index, if there is one. `T` must be an integer of 32 bits.
pub fn add<T: Datatype>(
    device: &Device,
    len: usize,
    load: impl At<(usize, T)>,
    bins: DeviceSlice<T>,
) -> Result<()> {
    assert_eq!(size_of::<T>(), 4);
    let mut launch = Launch::over(device, len, load);
    launch.pointer("TOTALS", bins);
    launch.value("BINS", &bins.len());
    launch.define("OWN_BINS", Hole::Number(if bins.len() <= FEW_BINS { FEW_BINS } else { 0 }));
    launch.tune(Primitive::Fold, Shape::Gpu, size_of::<u32>())?;
    let parts = launch.divide();
    launch.run(&[include_str!("../kernels/gpu/add.cl")], &[("add", parts)])
}

/// How many walks the device takes at once, if it is one that suits long walks.
pub fn walkers(device: &Device) -> Result<Option<usize>> {
    Ok((Shape::of(device, 0)? == Shape::Cpu).then_some(device.info().compute_units))
}

/// Sorts the elements of side 0 on a GPU, with side 1 as spare room. `in_spare` tells which side
/// holds them all in the end, also after a fault.
pub fn merge_sort<T: Datatype>(
    device: &Device,
    len: usize,
    load: impl Function<(bool, usize), Output = T>,
    less: impl Function<(T, T), Output = bool>,
    store: impl Function<(bool, usize, T)>,
    in_spare: &mut bool,
) -> Result<()> {
    let mut launch = Launch::over(device, len, load);
    launch.function("LESS", less);
    launch.function("STORE", store);
    launch.may_fault();
    let tuning = launch.tune(Primitive::Merge, Shape::Gpu, size_of::<T>())?;
    let tiles = launch.tiles();
    let pass = [("split", tiles.div_ceil(tuning.group)), ("merge", tiles)];
    let passes = pass.repeat(tiles.next_power_of_two().ilog2() as usize);
    let steps = [&[("sort_tiles", tiles)], &passes[..]].concat();

    let (splits, mut stopped) =
        (Scratch::<u64>::new(device, tiles)?, Scratch::new(device, steps.len())?);
    stopped.view_mut().upload(&vec![0_u32; steps.len()])?;
    launch.pointer("SPLITS", splits.view());
    launch.pointer("STOPPED", stopped.view());
    let outcome = launch.run(&[include_str!("../kernels/gpu/merge.cl")], &steps);
    let done = match outcome {
        Ok(()) => steps.len(),
        Err(_) => stopped.view().to_vec()?.iter().position(|&it| it != 0).unwrap_or(0),
    };
    *in_spare = done.div_ceil(2) % 2 == 1;
    outcome
}
