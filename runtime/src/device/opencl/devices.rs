//! Finding devices, and asking what they can do.

use opencl3::error_codes::ClError;
use opencl3::platform::{Platform, get_platforms};

use super::quirks::{self, Driver};
use super::{Raw, cl, driver, failure};
use crate::device::info::{Backend, DeviceInfo, DeviceKind, Limits};
use crate::error::Result;
use crate::host::{placement, settings};

/// A device that could be opened.
pub(in crate::device) struct Candidate {
    pub info: DeviceInfo,
    pub limits: Limits,
    pub(super) id: opencl3::device::Device,
    pub(super) features: Features,
}

/// What only this back end needs to know of a device.
#[derive(Clone, Debug)]
pub(super) struct Features {
    pub driver: Driver,
    pub is_cpu: bool,
    /// The newest `-cl-std` that the device takes.
    pub standard: &'static str,
    /// The largest 2D and 3D images, which are empty if there are none.
    pub images: [[usize; 3]; 2],
    pub packet: usize,
    /// Its extensions and optional features of the language.
    pub extensions: Vec<String>,
    /// Whether `f32` division and square roots can be rounded correctly.
    pub rounds_correctly: bool,
}

/// The devices of all platforms.
pub(in crate::device) fn candidates() -> Result<Vec<Candidate>> {
    let _alone = quirks::lock_discovery();
    // A driver for the CPU counts its cores as it loads.
    placement::share_cores_with_device()?;
    driver()?;
    let allows_pipes = allows_native_pipes()?;
    // A loader without drivers and a driver without devices both answer with an error.
    let platforms = get_platforms().unwrap_or_default();
    let ids =
        platforms.iter().flat_map(|it| it.get_devices(cl::CL_DEVICE_TYPE_ALL).unwrap_or_default());
    // One broken driver must not hide the others' devices.
    Ok(ids.filter_map(|id| Candidate::query(id.into(), allows_pipes).ok()).collect())
}

fn allows_native_pipes() -> Result<bool> {
    Ok(settings::choice("HETERO_PIPES", &[("auto", true), ("emulated", false)])?.unwrap_or(true))
}

impl Candidate {
    pub(super) fn of(id: Raw) -> Result<Self> {
        Self::query(id.into(), allows_native_pipes()?)
            .map_err(|ClError(code)| failure("clGetDeviceInfo", code))
    }

    fn query(device: opencl3::device::Device, allows_pipes: bool) -> Result<Self, ClError> {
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
            backend: Backend::OpenCl,
            kind: match device.dev_type()? {
                kind if kind & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
                kind if kind & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
                _ => DeviceKind::Other,
            },
            integrated: device.host_unified_memory().unwrap_or(false),
            memory: device.global_mem_size()?,
            double: device.double_fp_config().unwrap_or(0) != 0,
            native_pipes: allows_pipes && standard != "CL1.2" && packet > 0 && has_variables,
            version,
        };
        let (driver, group) = (Driver::of(&info), device.max_work_item_sizes()?);
        let local_memory = device.local_mem_size()? as usize;
        let limits = Limits {
            allocation: device.max_mem_alloc_size()?.min(isize::MAX as u64) as usize,
            local_memory,
            local_variables: local_memory,
            // No kernel has more than 255 parameters.
            arguments: device.max_parameter_size()?.min(255 * size_of::<Raw>()),
            group: std::array::from_fn(|axis| group.get(axis).copied().unwrap_or(1)),
            largest_group: device.max_work_group_size()?,
            compute_units: device.max_compute_units()? as usize,
            cuts_loops: driver.cuts_loops(),
            is_simulated: driver == Driver::Oclgrind,
            nesting: driver.nesting(),
        };
        let features = device.opencl_c_features().unwrap_or_default().into_iter().map(|it| {
            it.name.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
        });
        let features = Features {
            driver,
            is_cpu: info.kind == DeviceKind::Cpu,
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
            rounds_correctly: device.single_fp_config()? & cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                != 0,
        };
        Ok(Self { info, limits, id: device, features })
    }
}
