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
mod stream;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use handle::Device;
pub use info::{Backend, DeviceInfo, DeviceKind};
pub use kernel::{
    Aliased, BuildOptions, Extent, Global, GlobalMut, Grid, Holds, KernelLimits, Local, MacroValue,
};
pub(crate) use memory::Scratch;
pub use memory::{DeviceSlice, DeviceSliceMut, DeviceVec, PinnedVec};
pub(crate) use stream::Resource;

/// No lock here guards anything that a panic would leave half changed.
#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
