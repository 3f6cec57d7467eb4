//! The primitives that the algorithms are made of, and how each becomes a device's program.

mod demands;
pub(super) mod in_warps;
pub(super) mod intrinsics;
mod launch;
pub(super) mod on_device;
pub(super) mod on_host;
mod primitives;
mod render;
mod report;
mod threads;
mod tree;
pub(super) mod tuning;
mod types;
