//! What the benchmarks share: timing side by side, targets, plots, and starting ranks.

mod command;
mod plot;
#[cfg(feature = "mpi")]
mod ranks;
mod target;
mod timing;

pub use command::run;
pub use plot::Plot;
#[cfg(feature = "mpi")]
pub use ranks::become_ranks;
pub use target::Target;
pub use timing::{Samples, seconds, side_by_side};
