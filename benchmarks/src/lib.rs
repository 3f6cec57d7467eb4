//! What the benchmarks share: timing side by side, targets, and starting ranks.

#[cfg(feature = "mpi")]
mod ranks;
mod target;
mod timing;

#[cfg(feature = "mpi")]
pub use ranks::become_ranks;
pub use target::Target;
pub use timing::{Samples, seconds, side_by_side};
