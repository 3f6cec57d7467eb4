//! How each primitive is cut up for a device.

use std::sync::LazyLock;

use crate::error::{Result, ensure};
use crate::host::settings;
use crate::{Device, DeviceKind};

/// Work-items keep values on small stacks.
pub(super) const LARGEST_VALUE: usize = 16 << 10;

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
    /// For elements of `size` bytes, and ops that handle values of up to `largest`.
    pub fn of(device: &Device, size: usize, largest: usize) -> Result<Self> {
        static FORCED: LazyLock<Result<Option<Shape>>> = LazyLock::new(|| {
            settings::choice("HETERO_SHAPE", &[("cpu", Shape::Cpu), ("gpu", Shape::Gpu)])
        });
        ensure!(
            largest <= LARGEST_VALUE,
            InvalidInput,
            "an op handles a value of {largest} bytes, but on a device the limit is {LARGEST_VALUE}"
        );
        let (limits, size) = (device.limits(), size.max(1));
        let units = limits.compute_units.max(1);
        let natural = if device.info().kind == DeviceKind::Cpu { Shape::Cpu } else { Shape::Gpu };
        Ok(match FORCED.clone()?.unwrap_or(natural) {
            Shape::Cpu => Self {
                shape: Shape::Cpu,
                group: 1,
                items: 1,
                map_parts: 4 * units,
                fold_parts: 4 * units,
                scan_parts: units,
                distribute_parts: units,
                merge_piece: 1 << 12,
            },
            // These follow CUB's choices, and have not been measured on a GPU.
            Shape::Gpu => {
                let room = (limits.local_memory / 2).min(16 << 10);
                let group = (room / 2 / largest.max(32)).clamp(1, limits.group[0].clamp(1, 256));
                let group = 1 << group.ilog2();
                Self {
                    shape: Shape::Gpu,
                    group,
                    // An odd count keeps neighbours in different banks of local memory.
                    items: ((room / group / size).clamp(2, 16) - 2) | 1,
                    map_parts: 64 * units,
                    fold_parts: 8 * units,
                    scan_parts: 8 * units,
                    distribute_parts: 4 * units,
                    merge_piece: 1 << 3,
                }
            }
        })
    }
}
