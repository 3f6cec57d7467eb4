//! Sharing memory and a stream with other CUDA code, such as cuBLAS or `cudarc`.
//!
//! A device works in its card's primary context, as CUDA's runtime does. Launches and writes may
//! still be queued on its [`stream`]. That keeps its order with the default stream. Before any other
//! stream uses hetero's memory, call [`Device::finish`].
//!
//! The addresses are the device's, which the host cannot read.

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::ptr;

pub use super::libraries::Version;
use super::libraries::{Address, call, driver};
use super::{Handle, Queue, compiler};
use crate::device::Resource;
use crate::error::{Result, ensure, error};
use crate::{Datatype, Device, DeviceVec, Global};

/// `CUpointer_attribute`s.
const DEVICE_ORDINAL: c_int = 9;
const IS_SHAREABLE: c_int = 10;

/// The newest CUDA that the driver runs. An error says what to install.
pub fn driver_version() -> Result<Version> {
    Ok(driver()?.1)
}

/// The version of the newest NVRTC that suits the driver. An error says what to install.
pub fn nvrtc_version() -> Result<Version> {
    /// With no driver to suit, NVRTC is looked for up to this version.
    const NEWEST: u32 = 13;
    Ok(compiler::installed(driver_version().map_or(NEWEST, |it| it.major))?[0].1)
}

#[track_caller]
fn queue(device: &Device) -> &Queue {
    match device.cuda() {
        Ok(queue) => queue,
        Err(error) => panic!("{error}"),
    }
}

/// The `CUcontext` of `device`, which is never released.
///
/// # Panics
///
/// If the device is not CUDA's, as do all functions here that return no `Result`.
#[track_caller]
pub fn context(device: &Device) -> *mut c_void {
    queue(device).context.raw
}

/// The `CUstream` or `cudaStream_t` of `device`, which lives as long as it does.
#[track_caller]
pub fn stream(device: &Device) -> *mut c_void {
    queue(device).stream
}

/// The number of the card, as `cudaSetDevice` and `cudarc` take it.
#[track_caller]
pub fn ordinal(device: &Device) -> usize {
    queue(device).context.card as usize
}

/// The address of a vector or slice, until the vector grows or is dropped. It is null if that has
/// no capacity. The vector's stream first waits for what other streams do with it.
#[track_caller]
pub fn as_raw<B: Global + ?Sized>(elements: &B) -> *mut B::Element {
    let view = elements.view();
    queue(view.device);
    view.device.claim(view.buffer);
    let start = view.buffer.map_or(0, |it| it.cuda().address as usize);
    ptr::with_exposed_provenance_mut::<B::Element>(start).wrapping_add(view.start)
}

/// The memory of `vector`, for the caller to free with `cuMemFree` or `cudaFree`. It is null if
/// there is no capacity.
#[track_caller]
pub fn into_raw<T: Datatype>(mut vector: DeviceVec<T>) -> *mut T {
    let address = as_raw(&vector);
    let _ = ManuallyDrop::new(vector.buffer.take().map(Resource::into_handle));
    address
}

/// A vector of the first `len` elements at `address`. On success it owns the memory.
///
/// # Safety
///
/// `address` must be null, or come from `cuMemAlloc`, `cudaMalloc` or one of their kin that
/// `cuMemFree` undoes. It must hold `len` initialised `T`s, which nothing else writes to or frees
/// while the vector lives.
pub unsafe fn from_raw<T: Datatype>(
    device: &Device,
    address: *mut T,
    len: usize,
) -> Result<DeviceVec<T>> {
    let (context, bytes) = (device.cuda()?.context, device.size_of::<T>(0, len)?);
    let (current, address) = (context.enter()?, address as Address);
    if address == 0 {
        ensure!(bytes == 0, Length, "a null pointer cannot hold {len} elements");
        return Ok(DeviceVec { len, capacity: len, ..DeviceVec::new(device) });
    }
    let (mut start, mut size, mut card) = (0, 0, 0 as c_int);
    // SAFETY: the driver only looks the address up, and the attribute is an `int`.
    unsafe {
        call!(current, cuMemGetAddressRange_v2(&mut start, &mut size, address)).and_then(|()| {
            call!(current, cuPointerGetAttribute((&raw mut card).cast(), DEVICE_ORDINAL, address))
        })
    }
    .map_err(|cause| error!(InvalidInput, "{address:#x} is not a device's memory: {cause}"))?;
    ensure!(card == context.card, InvalidInput, "the memory is on card {card}, not on {device}");
    ensure!(start == address, InvalidInput, "{address:#x} is not the start of its allocation");
    ensure!(bytes <= size, Length, "the elements take {bytes} bytes, but the memory has {size}");
    let mut flag = 0_u64;
    // SAFETY: the flag is no wider than this.
    unsafe {
        call!(current, cuPointerGetAttribute((&raw mut flag).cast(), IS_SHAREABLE, address))?;
    }
    let buffer = Some(Resource::new(
        device,
        Handle { address, owner: Some(context), is_shareable: flag != 0 },
    ));
    Ok(DeviceVec { buffer, len, capacity: len, ..DeviceVec::new(device) })
}
