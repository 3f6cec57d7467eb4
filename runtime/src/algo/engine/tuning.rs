//! How each primitive is cut up for a device.

use std::sync::LazyLock;

use super::tree::LEAF;
use crate::host::settings;
use crate::{Backend, Device, DeviceKind, Result};

/// The most bytes that go from lane to lane as one value.
const LARGEST_IN_WARPS: usize = 32;
/// How much code a work-item's unrolled loop may be. More would only slow the compiler.
const UNROLLED: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Each work-item walks a contiguous part, alone in its group.
    Cpu,
    /// Each group walks a contiguous part, in tiles whose elements it reads side by side.
    Gpu,
    /// Like `Gpu`, but lanes pass values in registers, and a group may wait for an earlier one.
    /// Only CUDA promises that.
    Warps,
}

impl Shape {
    /// The best for elements of `size` bytes.
    pub fn of(device: &Device, size: usize) -> Result<Self> {
        static FORCED: LazyLock<Result<Option<Shape>>> = LazyLock::new(|| {
            settings::choice("HETERO_SHAPE", &[("cpu", Shape::Cpu), ("gpu", Shape::Gpu)])
        });
        let (info, limits) = (device.info(), device.limits());
        Ok(match FORCED.clone()? {
            // A group keeps at least two elements in local memory, and drivers add a little.
            _ if 3 * size > limits.local_variables => Self::Cpu,
            Some(forced) => forced,
            None if info.kind == DeviceKind::Cpu && !limits.cuts_loops => Self::Cpu,
            None if info.backend == Backend::Cuda && size <= LARGEST_IN_WARPS => Self::Warps,
            None => Self::Gpu,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Primitive {
    Map,
    Fold,
    Scan,
    Enumerate,
    Count,
    Distribute,
    Merge,
}

/// What a launch is to do. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Work {
    pub primitive: Primitive,
    pub len: usize,
    /// Of an element, as the kernel keeps it.
    pub size: usize,
    /// Of any value that the ops handle.
    pub largest: usize,
    /// Of any element in memory.
    pub widest: usize,
    /// See `demands::weight`.
    pub weight: usize,
    /// Whether neighbouring elements can be moved at once.
    pub has_runs: bool,
    /// Whether the elements are combined as in a tree.
    pub rounds: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    pub shape: Shape,
    /// Work-items in a group.
    pub group: usize,
    /// Elements that a work-item takes at a time.
    pub items: usize,
    /// How many of those are neighbours.
    pub run: usize,
    /// The most groups.
    pub parts: usize,
}

impl Tuning {
    pub fn of(device: &Device, shape: Shape, work: &Work) -> Self {
        let (limits, len) = (device.limits(), work.len);
        let mut tuning = match shape {
            Shape::Cpu => Self::cpu(device, work),
            Shape::Gpu => Self::gpu(device, work),
            Shape::Warps => Self::warps(device, work),
        };
        let Self { group, items, ref mut parts, .. } = tuning;
        if work.rounds && shape != Shape::Cpu {
            // A part is a leaf of the tree. Past some billion elements they grow again, so that
            // their totals stay few.
            *parts = len.div_ceil(LEAF / 2 * group * items).min(LEAF * group).max(*parts);
        }
        if limits.cuts_loops {
            // Each work-item gets a short walk, which leaves most rounds to the ops' own loops.
            let walk = match work.primitive {
                Primitive::Map => items,
                _ if group > 1 => 1 << 10,
                _ => 1 << 13,
            };
            *parts = len.div_ceil(group * walk).max(*parts);
        }
        if limits.is_simulated {
            // Oclgrind keeps some kilobytes for each element until its group ends.
            *parts = (len >> 13).max(*parts);
        }
        tuning
    }

    pub fn tile(&self) -> usize {
        self.group * self.items
    }

    fn cpu(device: &Device, work: &Work) -> Self {
        let units = device.info().compute_units;
        // PoCL gives a thread 32 groups for each core at a time, so only many even out a slow core.
        let parts_of = |least: usize| (work.len / least).clamp(4 * units, 1024 * units);
        let parts = match work.primitive {
            Primitive::Map => parts_of(128),
            Primitive::Fold => parts_of(1 << 16),
            _ => units,
        };
        Self { shape: Shape::Cpu, group: 1, items: 1, run: 1, parts }
    }

    fn gpu(device: &Device, work: &Work) -> Self {
        let room = (device.limits().local_variables / 2).min(16 << 10);
        let group = (room / 2 / work.largest.max(32))
            .clamp(1, device.info().max_group_sides[0].clamp(1, 256));
        let group = 1 << group.ilog2();
        // An odd count keeps neighbours in different banks of local memory.
        let items = ((room / group / work.size.max(1)).clamp(2, 16) - 2) | 1;
        let (items, per_unit) = match work.primitive {
            Primitive::Map => {
                ((1 << items.ilog2()).min(UNROLLED / work.weight.max(1)).clamp(1, 4), 4096)
            }
            Primitive::Distribute => (9, 4),
            _ => (items, 8),
        };
        let parts = per_unit * device.info().compute_units;
        Self { shape: Shape::Gpu, group, items, run: 1, parts }
    }

    fn warps(device: &Device, work: &Work) -> Self {
        let units = device.info().compute_units;
        // The group, the bytes that each work-item keeps, and the most groups.
        let (group, bytes, parts) = match work.primitive {
            Primitive::Map => (256, 32, (1 << 20) * units),
            Primitive::Fold => (256, 64, 32 * units),
            Primitive::Count => (512, 64, 2 * units),
            Primitive::Distribute => (384, 80, 1),
            _ => (256, 128, 1),
        };
        let size = match work.primitive {
            Primitive::Map => work.size.max(work.widest),
            Primitive::Fold | Primitive::Count if work.widest > 0 => work.widest.max(work.size / 4),
            _ => work.size.max(4),
        };
        let most = (UNROLLED / (work.weight + 16 * work.largest).max(1)).clamp(1, 32);
        let items = (bytes / size.max(1)).clamp(1, most);
        // Full tiles would leave most of the card idle.
        let is_short = 2 * work.len < units * group * items;
        let items = if is_short { items.div_ceil(4) } else { items };
        let has_runs = work.has_runs
            && work.widest.is_power_of_two()
            && !matches!(work.primitive, Primitive::Enumerate | Primitive::Distribute);
        let run = if has_runs { (16 / work.widest).clamp(1, 1 << items.ilog2()) } else { 1 };
        Self { shape: Shape::Warps, group, items: items / run * run, run, parts }
    }
}
