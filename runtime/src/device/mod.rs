//! OpenCL devices, the memory on them, and the kernels that run there.

mod handle;
pub mod image;
pub mod interop;
pub(crate) mod kernel;
mod pipe;
pub(crate) mod quirks;
mod scratch;
mod select;
mod slice;
pub(crate) mod sys;
mod transfer;
mod vec;

pub use handle::{Device, DeviceInfo, DeviceKind};
pub use kernel::{Aliased, Extent, Global, GlobalMut, Grid, Local};
pub use pipe::{Pipe, PipeReader, PipeWriter};
pub(crate) use scratch::Scratch;
pub use slice::{DeviceSlice, DeviceSliceMut};
pub use vec::DeviceVec;
