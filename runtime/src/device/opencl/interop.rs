//! Sharing a queue and buffers with other OpenCL code.
//!
//! Launches and writes may still be queued. Call [`Device::finish`] before another queue uses a buffer.

use std::ptr::null_mut;

use opencl3::types::{cl_command_queue, cl_context, cl_device_id, cl_mem};

use super::Handle;
use super::platform::Queue;
use crate::Datatype;
use crate::device::{Device, DeviceVec};
use crate::error::{Result, ensure};

/// Uses an existing in-order queue, with its context and device. Both are retained.
///
/// # Safety
///
/// `queue` must be a live command queue.
pub unsafe fn adopt(queue: cl_command_queue) -> Result<Device> {
    // SAFETY: the caller's promise.
    Device::on(unsafe { Queue::adopt(queue)? })
}

/// The queue of `device`, which lives as long as it does.
pub fn queue(device: &Device) -> cl_command_queue {
    device.queue().handle.raw()
}

/// The context of `device`, which lives as long as it does.
pub fn context(device: &Device) -> cl_context {
    device.queue().context.raw()
}

/// The OpenCL id of `device`.
pub fn device_id(device: &Device) -> cl_device_id {
    device.queue().device.raw()
}

/// The buffer of `vector`, until that grows or is dropped. It is null if there is no capacity.
pub fn as_raw<T: Datatype>(vector: &DeviceVec<T>) -> cl_mem {
    vector.buffer.as_ref().map_or(null_mut(), Handle::raw)
}

/// The buffer of `vector`, for the caller to release. It is null if there is no capacity.
pub fn into_raw<T: Datatype>(vector: DeviceVec<T>) -> cl_mem {
    vector.buffer.map_or(null_mut(), Handle::into_raw)
}

/// A vector of the first `len` elements of `buffer`. On success it takes over the caller's
/// reference.
///
/// # Safety
///
/// `buffer` must be null, or a live buffer that holds `len` initialised `T`s and that nothing else
/// writes to or maps while the vector lives.
pub unsafe fn from_raw<T: Datatype>(
    device: &Device,
    buffer: cl_mem,
    len: usize,
) -> Result<DeviceVec<T>> {
    let bytes = device.check_allocation(0, len, size_of::<T>())?;
    ensure!(!buffer.is_null() || bytes == 0, Length, "a null buffer cannot hold {len} elements");
    // SAFETY: the caller's promise.
    let adopt = || unsafe { device.queue().adopt_buffer(buffer, bytes) };
    let buffer = (!buffer.is_null()).then(adopt).transpose()?;
    Ok(DeviceVec { buffer, len, capacity: len, ..DeviceVec::new(device) })
}
