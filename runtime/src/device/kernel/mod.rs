//! What the bindings of `#[kernels]` run on.

mod argument;
mod build;
mod grid;
mod layout;
mod program;

pub use argument::{Aliased, Argument, Global, GlobalMut, Local};
pub use build::{KernelSource, Lowered, Source, Text};
pub use grid::{Extent, Grid};
pub use layout::{has_fields, has_variants};
pub use program::Program;
