//! Finding and driving `mpiexec` and `srun`.
//!
//! `cargo hetero` and `#[hetero::test]` share this. It is no interface for others, and may change
//! in any release.

mod command;
mod hosts;
mod job;
mod launcher;
mod library;
pub mod oclgrind;
mod pmi;
mod process;
mod test;

pub use command::ON_THIS_HOST;
pub use hosts::{Host, Spread};
pub use job::Job;
pub use launcher::{Dialect, Launcher};
pub use library::{Family, Library};
pub use pmi::Pmi;
pub use process::{Captured, Ending, capture, kill_descendants, supervise};
pub use test::{Ranks, Test, TestOptions};

/// The variable's value without space around it, or `None` if that leaves nothing.
fn setting(variable: &str) -> Option<String> {
    let value = std::env::var_os(variable)?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|it| !it.is_empty())
}
