//! Devices, the memory on them, and the kernels that run there.

mod handle;
mod info;
pub(crate) mod kernel;
mod memory;
pub(crate) mod opencl;
mod select;

/// All that the other modules here know of a back end. With a second one, each of these types
/// becomes an enum that has the same methods.
mod backend {
    pub(crate) use super::opencl::Handle;
    pub(super) use super::opencl::{Binary, Candidate, EntryPoint, Queue, candidates};
}

pub(crate) use backend::Handle;
pub use handle::Device;
pub(crate) use info::Limits;
pub use info::{DeviceInfo, DeviceKind};
pub use kernel::{Aliased, Extent, Global, GlobalMut, Grid, Local};
pub(crate) use memory::Scratch;
pub use memory::{DeviceSlice, DeviceSliceMut, DeviceVec};
