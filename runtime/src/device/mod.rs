//! Devices, the memory on them, and the kernels that run there.

mod handle;
pub(crate) mod kernel;
mod memory;
pub(crate) mod opencl;
mod select;

pub use handle::{Device, DeviceInfo, DeviceKind};
pub use kernel::{Aliased, Extent, Global, GlobalMut, Grid, Local};
pub(crate) use memory::scratch::Scratch;
pub use memory::{DeviceSlice, DeviceSliceMut, DeviceVec};
pub use opencl::pipe::{Pipe, PipeReader, PipeWriter};
pub use opencl::{image, interop};
