//! The work-items of a launch.

use super::KernelLimits;
use crate::datatype::Sealed;
use crate::device::info::DeviceInfo;
use crate::error::{Result, ensure};

/// A size in one to three dimensions: a `usize`, or an array of them.
#[diagnostic::on_unimplemented(message = "a grid's size is a `usize`, or an array of one to three")]
pub trait Extent: Sealed {
    #[doc(hidden)]
    fn sides(&self) -> &[usize];
}

impl Extent for usize {
    fn sides(&self) -> &[usize] {
        std::slice::from_ref(self)
    }
}

macro_rules! array_extents {
    ($($dimensions:literal)*) => {$(
        impl Extent for [usize; $dimensions] {
            fn sides(&self) -> &[usize] {
                self
            }
        }
    )*};
}

array_extents!(1 2 3);

/// The work-items of a launch. A size alone converts to one.
///
/// ```
/// let grid = hetero::Grid::new([640, 480]).group([16, 16]).offset([1, 1]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    size: Sides,
    group: Option<Sides>,
    offset: Option<Sides>,
}

/// The first `dimensions` sides were given, and the others change nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Sides {
    all: [usize; 3],
    dimensions: usize,
}

impl Sides {
    #[inline]
    fn new(extent: impl Extent, neutral: usize) -> Self {
        let (given, mut all) = (extent.sides(), [neutral; 3]);
        all[..given.len()].copy_from_slice(given);
        Self { all, dimensions: given.len() }
    }

    #[inline]
    fn given(&self) -> &[usize] {
        &self.all[..self.dimensions]
    }
}

impl<E: Extent> From<E> for Grid {
    #[inline]
    fn from(size: E) -> Self {
        Self::new(size)
    }
}

/// A grid that a kernel can run.
pub(in crate::device) struct CheckedGrid {
    pub dimensions: usize,
    pub size: [usize; 3],
    pub offset: [usize; 3],
    pub group: Option<[usize; 3]>,
}

impl CheckedGrid {
    /// The largest group of at most `items` that divides the grid, and keeps within these `sides`.
    pub fn dividing_group(&self, mut items: usize, sides: [usize; 3]) -> [usize; 3] {
        [0, 1, 2].map(|axis| {
            let mut candidates = 1..=items.min(sides[axis]).min(self.size[axis]);
            let side = candidates.rfind(|&it| self.size[axis].is_multiple_of(it)).unwrap_or(1);
            items /= side;
            side
        })
    }
}

impl Grid {
    /// This many work-items in all. A launch of none does nothing.
    #[inline]
    pub fn new(size: impl Extent) -> Self {
        Self { size: Sides::new(size, 1), group: None, offset: None }
    }

    /// Sets the size of a work-group, which must divide the grid's. Without it, that is the
    /// kernel's `reqd_work_group_size`, or else one that divides it.
    #[must_use]
    #[inline]
    pub fn group(self, size: impl Extent) -> Self {
        Self { group: Some(Sides::new(size, 1)), ..self }
    }

    /// Sets the global id of the first work-item. CUDA has no such thing.
    #[must_use]
    #[inline]
    pub fn offset(self, offset: impl Extent) -> Self {
        Self { offset: Some(Sides::new(offset, 0)), ..self }
    }

    #[inline]
    pub(in crate::device) fn is_empty(&self) -> bool {
        self.size.given().contains(&0)
    }

    /// `None` if there is nothing to run.
    #[inline]
    pub(super) fn check(
        self,
        device: &DeviceInfo,
        kernel: &KernelLimits,
    ) -> Result<Option<CheckedGrid>> {
        let (size, dimensions) = (self.size.given(), self.size.dimensions);
        for (name, sides) in [("group", self.group), ("offset", self.offset)] {
            let Some(sides) = sides else { continue };
            ensure!(
                sides.dimensions == dimensions,
                InvalidInput,
                "the grid {size:?} and its {name} {:?} differ in their dimensions",
                sides.given()
            );
        }
        if self.is_empty() {
            return Ok(None);
        }
        let offset = self.offset.map_or([0; 3], |sides| sides.all);
        let items = size.iter().try_fold(1_usize, |items, &side| items.checked_mul(side));
        let ends_fit =
            size.iter().zip(offset).all(|(side, first)| side.checked_add(first).is_some());
        ensure!(
            items.is_some() && ends_fit,
            InvalidInput,
            "the grid {size:?} at {offset:?} has ids past `usize::MAX`"
        );

        let group = self.group.map(|sides| sides.all).or(kernel.required_group);
        if let Some(group) = group {
            self.check_group(group, device, kernel)?;
        }
        Ok(Some(CheckedGrid { dimensions, size: self.size.all, offset, group }))
    }

    fn check_group(
        self,
        group: [usize; 3],
        device: &DeviceInfo,
        kernel: &KernelLimits,
    ) -> Result<()> {
        let (size, required) = (self.size.all, kernel.required_group.unwrap_or(group));
        ensure!(
            group == required,
            InvalidInput,
            "the group is {group:?}, but the kernel requires {required:?}"
        );
        // Between the kernel's limit and the device's, the driver decides.
        let most = kernel.max_group_size.max(device.max_group_size);
        ensure!(
            (0..3).all(|axis| group[axis] <= device.max_group_sides[axis])
                && group.iter().product::<usize>() <= most,
            InvalidInput,
            "the group is {group:?}, but the device runs groups of at most {most} items, within {:?}",
            device.max_group_sides
        );
        ensure!(
            (0..3).all(|axis| size[axis].is_multiple_of(group[axis])),
            InvalidInput,
            "the grid {size:?} does not divide into groups of {group:?}\n\
             help: round it up with `next_multiple_of`, and let the kernel skip the extra items"
        );
        Ok(())
    }
}
