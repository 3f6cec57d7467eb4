//! How each primitive is cut up for a device.

use std::sync::LazyLock;

use super::tree::LEAF;
use crate::datatype::{self, Layout};
use crate::device::Limits;
use crate::error::{Result, ensure, error};
use crate::host::settings;
use crate::ops::source::{Callee, Hole, Template};
use crate::{Device, DeviceKind};

/// Work-items keep values on small stacks.
const LARGEST_VALUE: usize = 16 << 10;
/// A CPU's threads have a few times this, and drivers do not look whether a kernel fits.
const LARGEST_STACK: usize = 4 << 20;

fn callees(holes: &[Hole]) -> impl Iterator<Item = usize> {
    holes.iter().filter_map(|hole| match *hole {
        Hole::Function(index) | Hole::Operator(Callee::Function(index), _) => Some(index),
        _ => None,
    })
}

/// Checks the room that the variables of one op could take, with those of all that it calls.
pub(super) fn check_stack(functions: &[Template]) -> Result<()> {
    let mut stacks: Vec<usize> = Vec::new();
    for Template { holes, variables, .. } in functions {
        let own = variables.iter().map(|&index| &holes[index]);
        let sizes = own.map(|hole| if let Hole::Type(layout) = hole { layout.size } else { 0 });
        let stack = sizes.chain(callees(holes).map(|callee| stacks[callee])).sum();
        ensure!(
            stack <= LARGEST_STACK,
            InvalidInput,
            "the values of an op and of its calls add up to {stack} bytes, but on a device the limit is {LARGEST_STACK}"
        );
        stacks.push(stack);
    }
    Ok(())
}

/// Checks how deep the branches of one op could nest. Each jump puts what follows it in a branch.
pub(super) fn check_nesting(device: &Device, functions: &[Template]) -> Result<()> {
    let Some(most) = device.limits().nesting else { return Ok(()) };
    let mut depths: Vec<usize> = Vec::new();
    for Template { text, holes, .. } in functions {
        let stops = holes.iter().filter(|it| matches!(it, Hole::Stop(_))).count();
        let callees = callees(holes).map(|callee| depths[callee]);
        let depth = text.matches("if (").count() + stops + callees.max().unwrap_or(0);
        ensure!(
            depth <= most,
            Unavailable,
            "an op has {depth} branches and checks, but {device} follows at most {most}"
        );
        depths.push(depth);
    }
    Ok(())
}

/// The size of a value that an op handles. In a tuple each part has the limit to itself, since
/// algorithms put elements together with keys, indices and each other.
pub(super) fn checked_size(layout: &Layout) -> Result<usize> {
    let size = layout.size;
    match layout.shape {
        _ if size <= LARGEST_VALUE => Ok(size),
        datatype::Shape::Struct(parts)
            if size <= 8 * LARGEST_VALUE && (layout.type_name)().starts_with('(') =>
        {
            parts.iter().try_fold(size, |size, part| checked_size(part.layout).and(Ok(size)))
        }
        _ => Err(error!(
            InvalidInput,
            "an op handles a value of {size} bytes, but on a device the limit is {LARGEST_VALUE}"
        )),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// Each work-item walks a contiguous part, alone in its group.
    Cpu,
    /// Each group walks a contiguous part, in tiles whose elements it reads side by side.
    Gpu,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    pub shape: Shape,
    /// Work-items in a group.
    pub group: usize,
    /// Elements that a work-item takes at a time.
    pub items: usize,
    /// The most groups that each primitive uses.
    pub map_parts: usize,
    pub fold_parts: usize,
    pub scan_parts: usize,
    pub distribute_parts: usize,
    pub merge_piece: usize,
}

impl Tuning {
    /// For `len` elements of `size` bytes, and ops that handle values of up to `largest`. `rounds`
    /// says whether the elements are combined as in a tree.
    pub fn of(
        device: &Device,
        len: usize,
        size: usize,
        largest: usize,
        rounds: bool,
    ) -> Result<Self> {
        static FORCED: LazyLock<Result<Option<Shape>>> = LazyLock::new(|| {
            settings::choice("HETERO_SHAPE", &[("cpu", Shape::Cpu), ("gpu", Shape::Gpu)])
        });
        let limits = device.limits();
        let is_cpu = device.info().kind == DeviceKind::Cpu && !limits.cuts_loops;
        let wanted = FORCED.clone()?.unwrap_or(if is_cpu { Shape::Cpu } else { Shape::Gpu });
        // A group keeps at least two elements in local memory, and drivers add a little.
        let mut tuning = match wanted {
            Shape::Gpu if 3 * size <= limits.local_variables => Self::gpu(limits, size, largest),
            _ => Self::cpu(limits, len),
        };
        let Self { shape, group, items, .. } = tuning;
        let mut fewest_parts = 1;
        if rounds && shape == Shape::Gpu {
            // A part is a leaf of the tree. Past some billion elements they grow again, so that
            // their totals stay few.
            fewest_parts = len.div_ceil(LEAF / 2 * group * items).min(LEAF * group);
        }
        if limits.cuts_loops {
            // Each work-item gets a short walk, which leaves most rounds to the ops' own loops.
            fewest_parts = fewest_parts.max(len.div_ceil(group << if group > 1 { 10 } else { 13 }));
            tuning.map_parts = len.div_ceil(group * items);
        }
        if limits.is_simulated {
            // Oclgrind keeps some kilobytes for each element until its group ends.
            fewest_parts = fewest_parts.max(len >> 13);
            tuning.map_parts = tuning.map_parts.max(fewest_parts);
        }
        for parts in [&mut tuning.fold_parts, &mut tuning.scan_parts, &mut tuning.distribute_parts]
        {
            *parts = fewest_parts.max(*parts);
        }
        Ok(tuning)
    }

    fn cpu(limits: &Limits, len: usize) -> Self {
        let units = limits.compute_units.max(1);
        // PoCL gives a thread 32 groups for each core at a time, so only many even out a slow core.
        let parts_of = |least: usize| (len / least).clamp(4 * units, 1024 * units);
        Self {
            shape: Shape::Cpu,
            group: 1,
            items: 1,
            map_parts: parts_of(128),
            fold_parts: parts_of(1 << 14),
            scan_parts: units,
            distribute_parts: units,
            merge_piece: 1 << 12,
        }
    }

    /// These follow CUB's choices, and have not been measured on a GPU.
    fn gpu(limits: &Limits, size: usize, largest: usize) -> Self {
        let (units, room) =
            (limits.compute_units.max(1), (limits.local_variables / 2).min(16 << 10));
        let group = (room / 2 / largest.max(32)).clamp(1, limits.group[0].clamp(1, 256));
        let group = 1 << group.ilog2();
        Self {
            shape: Shape::Gpu,
            group,
            // An odd count keeps neighbours in different banks of local memory.
            items: ((room / group / size.max(1)).clamp(2, 16) - 2) | 1,
            map_parts: 64 * units,
            fold_parts: 8 * units,
            scan_parts: 8 * units,
            distribute_parts: 4 * units,
            merge_piece: 1 << 3,
        }
    }
}
