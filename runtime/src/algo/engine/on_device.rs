//! The primitives on a device: the kernels of each shape, and the work that each launch gets.

use super::launch::{Kernels, Launch};
use super::tree::has_floats;
use super::tuning::{Shape, Tuning};
use crate::algo::input::At;
use crate::algo::input::cells::Cells;
use crate::algo::output::Sink;
use crate::device::Scratch;
use crate::ops::source::Hole;
use crate::ops::{Function, Sum};
use crate::{Datatype, Device, DeviceSlice, Result, op};

const MAP: Kernels = Kernels {
    cpu: include_str!("../kernels/cpu/map.cl"),
    gpu: include_str!("../kernels/gpu/map.cl"),
};
const SCAN: Kernels = Kernels {
    cpu: include_str!("../kernels/cpu/scan.cl"),
    gpu: include_str!("../kernels/gpu/scan.cl"),
};
const DISTRIBUTE: Kernels = Kernels {
    cpu: include_str!("../kernels/cpu/distribute.cl"),
    gpu: include_str!("../kernels/gpu/distribute.cl"),
};

const ADD: Kernels = Kernels { cpu: "", gpu: include_str!("../kernels/gpu/add.cl") };

const DIGITS: usize = 256;
/// So many counts fit in any GPU's local memory.
const FEW_BINS: usize = 2048;

/// With a `width`, the ops take a row and a column in place of an index.
pub fn map<A, B, T: Datatype>(
    device: &Device,
    len: usize,
    width: Option<usize>,
    load: impl Function<A, Output = T>,
    store: impl Function<B>,
) -> Result<()> {
    let mut launch = Launch::over(device, len, load);
    launch.function("STORE", store);
    width.inspect(|width| launch.value("WIDTH_OF_ROW", width));
    let tuning = launch.tune::<T>()?;
    let parts = launch.divide(tuning.map_parts);
    launch.run(&MAP, &[("map", parts)])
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
    let tuning = launch.tune::<T>()?;
    let parts = launch.divide(tuning.fold_parts);
    let totals = Scratch::<T>::new(device, parts)?;
    launch.pointer("TOTALS", totals.view());
    launch.run(&SCAN, &[("fold", parts)])?;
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
    let tuning = launch.tune::<T>()?;
    let parts = match tuning.shape {
        Shape::Cpu => launch.divide_with_lead(tuning.scan_parts),
        Shape::Gpu => launch.divide(tuning.scan_parts),
    };
    let totals = Scratch::<T>::new(device, 1 + parts)?;
    launch.pointer("LAST", totals.view());
    launch.pointer("TOTALS", totals.view().part(1..));
    let steps = match tuning.shape {
        Shape::Cpu => [("scan_or_fold", (parts - 1).max(1)), ("scan_rest", parts - 1)],
        Shape::Gpu => [("fold", parts - 1), ("scan", parts)],
    };
    launch.run(&SCAN, &steps).map(|()| totals)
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
    let tuning = launch.tune::<T>()?;
    let parts = launch.divide(tuning.distribute_parts);
    let scratch = Scratch::<u64>::new(device, DIGITS * parts)?;
    launch.pointer("COUNTS", scratch.view());
    launch.run(&DISTRIBUTE, &[("count", parts)])?;

    let counts = Cells::on_device(scratch.view());
    let to_start = op!(|i: usize, before: u64, _: u64| counts.call(i, before));
    counts.domain().scan(Some(0), counts, Sum, to_start)?;
    launch.run(&DISTRIBUTE, &[("distribute", parts)])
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
    let tuning = launch.tune::<u32>()?;
    let parts = launch.divide(tuning.fold_parts);
    launch.run(&ADD, &[("add", parts)])
}

/// How many walks the device takes at once, if it is one that suits long walks.
pub fn walkers(device: &Device) -> Result<Option<usize>> {
    let tuning = Tuning::of(device, 0, 0, 0, false)?;
    Ok((tuning.shape == Shape::Cpu).then_some(tuning.scan_parts))
}

/// How many elements one work-item merges.
pub fn merge_piece(device: &Device) -> Result<usize> {
    Ok(Tuning::of(device, 0, 0, 0, false)?.merge_piece)
}
