//! Finding devices, and asking what they can do.

use opencl3::error_codes::ClError;
use opencl3::platform::{Platform, get_platforms};

use super::quirks::{self, Driver};
use super::{Raw, cl, driver, failure};
use crate::device::info::{Backend, DeviceInfo, DeviceKind, Limits};
use crate::error::Result;
use crate::host::{placement, settings};

const CL_DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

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
    /// That of the driver, if its version starts with one.
    pub major_version: Option<u32>,
    pub is_cpu: bool,
    /// The newest `-cl-std` that the device takes.
    pub standard: &'static str,
    /// `None` if it has no images.
    pub images: Option<ImageLimits>,
    pub packet: usize,
    /// Its extensions and optional features of the language.
    pub extensions: Vec<String>,
    /// Whether `f32` division and square roots can be rounded correctly.
    pub rounds_correctly: bool,
}

/// The most pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct ImageLimits {
    pub flat: [usize; 2],
    pub solid: [usize; 3],
    pub layers: usize,
    pub in_buffer: usize,
}

/// The devices of all platforms.
pub(in crate::device) fn candidates() -> Result<Vec<Candidate>> {
    let _alone = quirks::lock_discovery();
    // A driver for the CPU counts its cores as it loads.
    placement::share_cores_with_device()?;
    driver()?;
    let allows_pipes = allows_native_pipes()?;
    // A loader without drivers and a driver without devices both answer with an error.
    let devices = |it: Platform| it.get_devices(cl::CL_DEVICE_TYPE_ALL).unwrap_or_default();
    let all = || Vec::from_iter(get_platforms().unwrap_or_default().into_iter().flat_map(devices));
    let ids = placement::pinning_workers(all)?.into_iter();
    // One broken driver must not hide the others' devices.
    Ok(ids.filter_map(|id| Candidate::query(id.into(), allows_pipes).ok()).collect())
}

fn allows_native_pipes() -> Result<bool> {
    Ok(settings::choice("HETERO_PIPES", &[("auto", true), ("emulated", false)])?.unwrap_or(true))
}

/// Only extensions tell it, each vendor's in its own way.
fn sub_group_size(device: opencl3::device::Device) -> Option<usize> {
    let of_gpu = device.wrap_size_nv().or_else(|_| device.wavefront_width_amd()).ok();
    of_gpu.map(|it| it as usize).or_else(|| {
        let sizes =
            cl3::device::get_device_data(device.id(), CL_DEVICE_SUB_GROUP_SIZES_INTEL).ok()?;
        sizes.as_chunks().0.iter().map(|it| usize::from_ne_bytes(*it)).max()
    })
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
        let features = device.opencl_c_features().unwrap_or_default().into_iter().map(|it| {
            it.name.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
        });
        let (group, extensions) = (device.max_work_item_sizes()?, device.extensions()?);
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
            compute_units: device.max_compute_units()?.max(1) as usize,
            max_group_size: device.max_work_group_size()?,
            max_group_sides: std::array::from_fn(|axis| group.get(axis).copied().unwrap_or(1)),
            sub_group_size: sub_group_size(device),
            local_memory: device.local_mem_size()? as usize,
            constant_memory: device.max_constant_buffer_size()? as usize,
            max_allocation: device.max_mem_alloc_size()?.min(isize::MAX as u64) as usize,
            extensions: extensions.split_whitespace().map(String::from).chain(features).collect(),
        };
        let driver = Driver::of(&info);
        let limits = Limits {
            local_variables: info.local_memory,
            // No kernel has more than 255 parameters.
            arguments: device.max_parameter_size()?.min(255 * size_of::<Raw>()),
            cuts_loops: driver.cuts_loops(),
            is_simulated: driver == Driver::Oclgrind,
            nesting: driver.nesting(),
        };
        let features = Features {
            driver,
            major_version: device
                .driver_version()?
                .split('.')
                .next()
                .and_then(|it| it.parse().ok()),
            is_cpu: info.kind == DeviceKind::Cpu,
            standard,
            images: match device.image_support()? {
                true => Some(ImageLimits {
                    flat: [device.image2d_max_width()?, device.image2d_max_height()?],
                    solid: [
                        device.image3d_max_width()?,
                        device.image3d_max_height()?,
                        device.image3d_max_depth()?,
                    ],
                    layers: device.image_max_array_size()?,
                    in_buffer: device.image_max_buffer_size()?,
                }),
                false => None,
            },
            packet,
            extensions: info.extensions.clone(),
            rounds_correctly: device.single_fp_config()? & cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                != 0,
        };
        Ok(Self { info, limits, id: device, features })
    }
}
