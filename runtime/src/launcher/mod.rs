//! Starting jobs, and what a rank can tell about the job that it is in.
//!
//! `#[hetero::test]` and `cargo hetero` share this. It is not part of the public interface.

mod capture;
mod command;
mod confine;
mod cores;
mod hosts;
mod job;
mod library;
pub mod oclgrind;
pub(crate) mod placement;
mod process;
mod program;
mod supervise;
mod test_options;

pub use capture::{Captured, capture};
pub use confine::ON_THIS_HOST;
pub use hosts::{Host, Spread};
pub use job::Job;
pub use library::{Family, Library};
pub use program::{Dialect, Launcher};
pub use supervise::{kill_descendants, supervise};
pub use test_options::TestOptions;
