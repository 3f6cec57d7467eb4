//! Launching kernels: those that `#[kernels]` binds, and those that algorithms generate.

mod argument;
mod cache;
mod grid;
mod launch;
mod layout;

pub(super) use argument::Kind as ArgumentKind;
pub use argument::{Aliased, Argument, Global, GlobalMut, Local};
pub(crate) use cache::{Cache, Recipe};
pub(super) use grid::CheckedGrid;
pub use grid::{Extent, Grid};
pub(super) use launch::{Kernel, KernelLimits};
pub use layout::{has_fields, has_variants};
