//! Starting jobs, and what a rank can tell about the job that it is in.
//!
//! `#[hetero::test]` and `cargo hetero` share this. It is not part of the public interface.

mod job;
mod library;
pub mod placement;
mod supervise;

pub use job::{Captured, Job, capture};
pub use library::{Family, Launcher, Library};
pub use supervise::supervise;
