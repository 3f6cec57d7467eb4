//! Sharing a queue and buffers with other OpenCL code.
//!
//! Launches and writes may still be queued. Call [`Device::finish`] before another queue uses a buffer.

use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use opencl3::types::{cl_command_queue, cl_context, cl_device_id, cl_mem};

use super::{Handle, Kind, Queue, call, cl, property};
use crate::device::Resource;
use crate::error::{Result, ensure};
use crate::{Datatype, Device, DeviceVec};

/// Uses an existing in-order queue, with its context and device. Both are retained.
///
/// # Safety
///
/// `queue` must be a live command queue.
pub unsafe fn adopt(queue: cl_command_queue) -> Result<Device> {
    crate::trace::start(None)?;
    // SAFETY: the caller's promise.
    unsafe { Queue::adopt(queue) }.map(|(queue, device)| Device::on(queue.into(), &device.into()))
}

#[track_caller]
fn own_queue(device: &Device) -> &Queue {
    match device.opencl() {
        Ok(queue) => queue,
        Err(error) => panic!("{error}"),
    }
}

/// The queue of `device`, which lives as long as it does.
///
/// # Panics
///
/// If the device is not OpenCL's, as do all functions here that return no `Result`.
#[track_caller]
pub fn queue(device: &Device) -> cl_command_queue {
    own_queue(device).handle.0
}

/// The context of `device`, which lives as long as it does.
#[track_caller]
pub fn context(device: &Device) -> cl_context {
    own_queue(device).context.0
}

/// The OpenCL id of `device`.
#[track_caller]
pub fn device_id(device: &Device) -> cl_device_id {
    own_queue(device).device.id()
}

/// The buffer of `vector`, until that grows or is dropped. It is null if there is no capacity.
/// The vector's queue first waits for what other streams do with it.
#[track_caller]
pub fn as_raw<T: Datatype>(vector: &DeviceVec<T>) -> cl_mem {
    own_queue(vector.device());
    vector.device().claim(vector.buffer.as_ref());
    vector.buffer.as_ref().map_or(null_mut(), |it| it.opencl().0)
}

/// The buffer of `vector`, for the caller to release. It is null if there is no capacity.
#[track_caller]
pub fn into_raw<T: Datatype>(mut vector: DeviceVec<T>) -> cl_mem {
    let buffer = as_raw(&vector);
    let _ = ManuallyDrop::new(vector.buffer.take().map(Resource::into_handle));
    buffer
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
    let (queue, bytes) = (device.opencl()?, device.size_of::<T>(0, len)?);
    let buffer = if buffer.is_null() {
        ensure!(bytes == 0, Length, "a null buffer cannot hold {len} elements");
        None
    } else {
        let get =
            |name| move |size, to| call!(clGetMemObjectInfo(buffer, name, size, to, null_mut()));
        let owner: cl_context = property(get(cl::CL_MEM_CONTEXT))?;
        let size: usize = property(get(cl::CL_MEM_SIZE))?;
        ensure!(owner == queue.context.0, InvalidInput, "the buffer belongs to another context");
        ensure!(
            bytes <= size,
            Length,
            "the elements take {bytes} bytes, but the buffer has {size}"
        );
        Some(Resource::new(device, Handle(buffer, Kind::Memory)))
    };
    Ok(DeviceVec { buffer, len, capacity: len, ..DeviceVec::new(device) })
}
