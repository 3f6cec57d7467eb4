//! Finding devices, and opening a queue on one.

use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, PoisonError};

use opencl3::error_codes::ClError;
use opencl3::platform::{Platform, get_platforms};

use super::constants as cl;
use super::upload::Copies;
use super::{Handle, Kind, Raw, call, create, driver, failure, property};
use crate::device::{DeviceInfo, DeviceKind};
use crate::error::{Result, ensure};
use crate::host::placement;

#[derive(Clone, Copy, Debug)]
pub struct DeviceId(opencl3::device::Device);

/// What the runtime needs to know of a device, beyond what users are told.
#[derive(Clone, Debug)]
pub struct Limits {
    pub allocation: u64,
    pub local_memory: usize,
    pub group: [usize; 3],
    /// The newest `-cl-std` that the device takes.
    pub standard: &'static str,
    /// The largest 2D and 3D images, which are empty if there are none.
    pub images: [[usize; 3]; 2],
    pub packet: usize,
    /// Its extensions and optional features of the language.
    pub extensions: Vec<String>,
    pub compute_units: usize,
    /// Whether `f32` division and square roots can be rounded correctly.
    pub rounds_correctly: bool,
}

/// The devices of all platforms.
pub fn devices() -> Result<Vec<DeviceId>> {
    // Loaders and drivers set themselves up in the first call, and not all of them lock.
    static FIRST_CALL: Mutex<()> = Mutex::new(());
    let _alone = FIRST_CALL.lock().unwrap_or_else(PoisonError::into_inner);
    // A driver for the CPU counts its cores as it loads.
    placement::share_cores_with_device()?;
    driver()?;
    // A loader without drivers and a driver without devices both answer with an error.
    let platforms = get_platforms().unwrap_or_default();
    let ids =
        platforms.iter().flat_map(|it| it.get_devices(cl::CL_DEVICE_TYPE_ALL).unwrap_or_default());
    // One broken driver must not hide the others' devices.
    Ok(ids.map(|id| DeviceId(id.into())).filter(|id| id.query().is_ok()).collect())
}

impl DeviceId {
    pub fn raw(self) -> Raw {
        self.0.id()
    }

    pub fn describe(self) -> Result<(DeviceInfo, Limits)> {
        self.query().map_err(|ClError(code)| failure("clGetDeviceInfo", code))
    }

    fn query(self) -> Result<(DeviceInfo, Limits), ClError> {
        let device = self.0;
        let version = device.version()?;
        let standard = match version.strip_prefix("OpenCL ").unwrap_or_default() {
            number if number >= "3" => "CL3.0",
            _ if device.opencl_c_version()?.starts_with("OpenCL C 2") => "CL2.0",
            _ => "CL1.2",
        };
        // Devices before OpenCL 2.0 answer these with an error.
        let packet = device.pipe_max_packet_size().unwrap_or(0) as usize;
        let has_variables = device.max_global_variable_size().unwrap_or(0) > 0;
        let info = DeviceInfo {
            name: device.name()?.trim().to_owned(),
            platform: Platform::new(device.platform()?).name()?,
            kind: match device.dev_type()? {
                kind if kind & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
                kind if kind & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
                _ => DeviceKind::Other,
            },
            memory: device.global_mem_size()?,
            double: device.double_fp_config().unwrap_or(0) != 0,
            native_pipes: standard != "CL1.2" && packet > 0 && has_variables,
            version,
        };
        let group = device.max_work_item_sizes()?;
        let features = device.opencl_c_features().unwrap_or_default().into_iter().map(|it| {
            it.name.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
        });
        let limits = Limits {
            allocation: device.max_mem_alloc_size()?,
            local_memory: device.local_mem_size()? as usize,
            group: std::array::from_fn(|axis| group.get(axis).copied().unwrap_or(1)),
            standard,
            images: match device.image_support()? {
                true => [
                    [device.image2d_max_width()?, device.image2d_max_height()?, 1],
                    [
                        device.image3d_max_width()?,
                        device.image3d_max_height()?,
                        device.image3d_max_depth()?,
                    ],
                ],
                false => [[0; 3]; 2],
            },
            packet,
            extensions: device.extensions()?.split(' ').map(String::from).chain(features).collect(),
            compute_units: device.max_compute_units()? as usize,
            rounds_correctly: device.single_fp_config()? & cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                != 0,
        };
        Ok((info, limits))
    }
}

/// An in-order queue, with its device and context.
#[derive(Debug)]
pub struct Queue {
    pub device: DeviceId,
    pub handle: Arc<Handle>,
    pub context: Handle,
    pub(super) copies: Mutex<Copies>,
}

impl Queue {
    pub fn open(device: DeviceId) -> Result<Self> {
        let context = create!(clCreateContext(null(), 1, &device.raw(), None, null_mut()))?;
        let context = Handle(context, Kind::Context);
        let queue = create!(clCreateCommandQueue(context.0, device.raw(), 0))?;
        Ok(Self::new(device, Handle(queue, Kind::Queue), context))
    }

    /// # Safety
    ///
    /// `queue` must be a live command queue.
    pub unsafe fn adopt(queue: Raw) -> Result<Self> {
        let get =
            |name| move |size, to| call!(clGetCommandQueueInfo(queue, name, size, to, null_mut()));
        let properties: u64 = property(get(cl::CL_QUEUE_PROPERTIES))?;
        ensure!(
            properties & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
            InvalidInput,
            "an out-of-order queue cannot be adopted, since launches rely on their order"
        );
        let device: Raw = property(get(cl::CL_QUEUE_DEVICE))?;
        let context: Raw = property(get(cl::CL_QUEUE_CONTEXT))?;
        let context = call!(clRetainContext(context)).map(|()| Handle(context, Kind::Context))?;
        let handle = call!(clRetainCommandQueue(queue)).map(|()| Handle(queue, Kind::Queue))?;
        Ok(Self::new(DeviceId(device.into()), handle, context))
    }

    fn new(device: DeviceId, handle: Handle, context: Handle) -> Self {
        Self { device, handle: Arc::new(handle), context, copies: Mutex::default() }
    }

    pub fn finish(&self) -> Result<()> {
        call!(clFinish(self.handle.0))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // The process may end next, which drivers do not survive while they work.
        // Writes may also still be reading their copies.
        let _ = self.finish();
    }
}
