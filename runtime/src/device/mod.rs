//! Devices, the memory on them, and the kernels that run there.

mod backend;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
mod handle;
mod info;
pub(crate) mod kernel;
mod memory;
#[cfg(feature = "opencl")]
pub(crate) mod opencl;
mod select;

pub(crate) use backend::Handle;
pub use handle::Device;
pub(crate) use info::Limits;
pub use info::{Backend, DeviceInfo, DeviceKind};
pub use kernel::{Aliased, Extent, Global, GlobalMut, Grid, Local};
pub(crate) use memory::Scratch;
pub use memory::{DeviceSlice, DeviceSliceMut, DeviceVec};
