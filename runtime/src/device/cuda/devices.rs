//! Finding cards, and asking what they can do.

use std::ffi::{CStr, c_int};

use super::libraries::{Driver, Version, call, driver};
use crate::device::info::{Backend, DeviceInfo, DeviceKind, Limits};
use crate::error::Result;

/// A card that could be opened.
pub(in crate::device) struct Candidate {
    pub info: DeviceInfo,
    pub limits: Limits,
    pub(super) id: c_int,
    /// 90 for `sm_90`.
    pub(super) architecture: c_int,
    /// The most blocks along each axis.
    pub(super) blocks: [usize; 3],
}

/// `CUdevice_attribute`s.
#[derive(Clone, Copy)]
enum Attribute {
    ThreadsPerBlock = 1,
    BlockX = 2,
    BlockY = 3,
    BlockZ = 4,
    GridX = 5,
    GridY = 6,
    GridZ = 7,
    SharedMemory = 8,
    ConstantMemory = 9,
    Warp = 10,
    Multiprocessors = 16,
    Integrated = 18,
    Major = 75,
    Minor = 76,
    SharedMemoryOnRequest = 97,
}

pub(in crate::device) fn candidates() -> Result<Vec<Candidate>> {
    let ((driver, version), mut count) = (driver()?, 0);
    // SAFETY: the driver has started.
    unsafe { call!(driver, cuDeviceGetCount(&mut count))? };
    (0..count).map(|ordinal| query(driver, *version, ordinal)).collect()
}

fn query(driver: &Driver, version: Version, ordinal: c_int) -> Result<Candidate> {
    use Attribute::*;
    let (mut id, mut memory, mut name) = (0, 0, [0_u8; 256]);
    // SAFETY: each result has the room that the driver is told of.
    unsafe {
        call!(driver, cuDeviceGet(&mut id, ordinal))?;
        call!(driver, cuDeviceTotalMem_v2(&mut memory, id))?;
        call!(driver, cuDeviceGetName(name.as_mut_ptr().cast(), 255, id))?;
    }
    let get = |attribute: Attribute| {
        let mut value = 0;
        // SAFETY: every attribute is an `int`.
        unsafe { call!(driver, cuDeviceGetAttribute(&mut value, attribute as c_int, id)) }
            .map(|()| value as usize)
    };
    let (major, minor) = (get(Major)?, get(Minor)?);
    let info = DeviceInfo {
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
        platform: "CUDA".into(),
        version: format!("CUDA {version}, compute capability {major}.{minor}"),
        backend: Backend::Cuda,
        kind: DeviceKind::Gpu,
        integrated: get(Integrated)? != 0,
        memory: memory as u64,
        double: true,
        native_pipes: false,
        compute_units: get(Multiprocessors)?,
        max_group_size: get(ThreadsPerBlock)?,
        max_group_sides: [get(BlockX)?, get(BlockY)?, get(BlockZ)?],
        sub_group_size: Some(get(Warp)?),
        local_memory: get(SharedMemoryOnRequest)?.max(get(SharedMemory)?),
        constant_memory: get(ConstantMemory)?,
        max_allocation: memory,
        extensions: Vec::new(),
    };
    let limits = Limits {
        local_variables: get(SharedMemory)?,
        // Half of CUDA's limit leaves room for any padding.
        arguments: 2048,
        cuts_loops: false,
        is_simulated: false,
        nesting: None,
    };
    let blocks = [get(GridX)?, get(GridY)?, get(GridZ)?];
    Ok(Candidate { info, limits, id, architecture: (10 * major + minor) as c_int, blocks })
}
