//! Launching kernels: those that `#[kernels]` binds, and those that algorithms generate.

mod argument;
mod cache;
#[cfg(feature = "opencl")]
mod confine;
mod grid;
mod launch;
mod layout;
mod options;
mod twins;

pub(super) use argument::Kind as ArgumentKind;
pub use argument::{Aliased, Argument, Global, GlobalMut, Local};
pub(crate) use cache::{Cache, Recipe};
#[cfg(feature = "opencl")]
pub(super) use confine::confined;
pub(super) use grid::CheckedGrid;
pub use grid::{Extent, Grid};
pub(super) use launch::Kernel;
pub use launch::KernelLimits;
pub use layout::{has_fields, has_variants};
pub use options::{BuildOptions, MacroRules, MacroValue};
pub use twins::Holds;
