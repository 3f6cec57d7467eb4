//! The primitives that the algorithms are made of, and how each becomes a device's program.

pub(super) mod intrinsics;
mod launch;
pub(super) mod on_device;
mod primitives;
mod render;
mod tuning;
mod types;
