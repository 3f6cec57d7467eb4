//! Finding and driving `mpiexec` and `srun`.
//!
//! `cargo hetero` and `#[hetero::test]` share this. It is no interface for others, and may change
//! in any release.

mod capture;
mod command;
mod confine;
mod hosts;
mod job;
mod launcher;
mod library;
pub mod oclgrind;
mod supervise;
mod test;
mod test_options;

pub use capture::{Captured, capture};
pub use confine::ON_THIS_HOST;
pub use hosts::{Host, Spread};
pub use job::Job;
pub use launcher::{Dialect, Launcher};
pub use library::{Family, Library};
pub use supervise::{kill_descendants, supervise};
pub use test::{Ranks, Test};
pub use test_options::TestOptions;
