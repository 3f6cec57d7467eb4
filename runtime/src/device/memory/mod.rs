//! Memory on a device: vectors, their slices, and what algorithms borrow.

pub(super) mod scratch;
mod slice;
mod transfer;
mod vec;

pub use slice::{DeviceSlice, DeviceSliceMut};
pub use vec::DeviceVec;
