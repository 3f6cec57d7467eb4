//! What is known of a device before it is opened.

use std::fmt;

/// What a device is, and what it can do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name that its driver gives it.
    pub name: String,
    /// The name of its driver.
    pub platform: String,
    /// Its version of OpenCL or CUDA.
    pub version: String,
    /// Which of the two it is driven by. A card that has both is listed twice.
    pub backend: Backend,
    /// What kind of processor it is.
    pub kind: DeviceKind,
    /// Whether it works in the host's memory, as a CPU or an integrated GPU does.
    pub integrated: bool,
    /// The bytes of global memory.
    pub memory: u64,
    /// Whether it has `double`.
    pub double: bool,
    /// Whether its pipes are the driver's own. `HETERO_PIPES=emulated` makes this false.
    pub native_pipes: bool,
    /// Its cores or multiprocessors.
    pub compute_units: usize,
    /// The most work-items in a group. A kernel may have a lower limit of its own.
    pub max_group_size: usize,
    /// The most work-items of a group along each axis.
    pub max_group_sides: [usize; 3],
    /// The work-items of a warp or sub-group, or the most if that varies, where the driver tells.
    pub sub_group_size: Option<usize>,
    /// The bytes of local or shared memory that a group can have.
    pub local_memory: usize,
    /// The bytes of a constant buffer.
    pub constant_memory: usize,
    /// The bytes of the largest vector.
    pub max_allocation: usize,
    /// OpenCL's extensions, and the optional features of its language.
    pub extensions: Vec<String>,
}

/// The interface through which a device is driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// It runs `.cl` kernels.
    OpenCl,
    /// It runs `.cu` kernels.
    Cuda,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OpenCl => "OpenCL",
            Self::Cuda => "CUDA",
        })
    }
}

/// What kind of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's processor.
    Cpu,
    /// A graphics processor.
    Gpu,
    /// Another accelerator.
    Other,
}

/// What the runtime needs to know of any device, beyond what users are told. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// How much local memory a kernel's own variables may take.
    pub local_variables: usize,
    /// All of a kernel's arguments together.
    pub arguments: usize,
    /// Whether a work-item's loops end early after some tens of thousands of rounds.
    pub cuts_loops: bool,
    pub is_simulated: bool,
    /// How deep branches may nest, if that is limited.
    pub nesting: Option<usize>,
}
