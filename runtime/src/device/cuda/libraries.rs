//! The driver and NVRTC, which are loaded when the program runs.
//!
//! `cudarc` is not used for this. It panics on a missing library or function, and its features fix
//! one version of CUDA for the whole program, whose other crates may want another.

use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};
use std::fmt;
use std::ptr::null;
use std::sync::LazyLock;

use libloading::Library;

use crate::error::{Result, ensure, error};

/// A context, stream, event, module, function or program.
pub type Raw = *mut c_void;
/// A `CUdeviceptr`.
pub type Address = u64;
/// A `CUresult` or an `nvrtcResult`.
pub type Code = c_int;

/// The oldest driver and NVRTC that work.
pub const OLDEST: Version = Version { major: 12, minor: 0 };
const NO_DEVICE: Code = 100;

/// A version of CUDA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The 12 of 12.9.
    pub major: u32,
    /// The 9 of 12.9.
    pub minor: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

macro_rules! library {
    ($name:ident { $($function:ident($($parameter:ty),*);)* }) => {
        #[allow(non_snake_case)]
        pub struct $name {
            $(pub $function: unsafe extern "C" fn($($parameter),*) -> Code,)*
        }

        impl $name {
            /// The library stays loaded for good.
            pub fn open(path: impl AsRef<OsStr>) -> Result<Self, libloading::Error> {
                // SAFETY: NVIDIA's libraries may be loaded at any time, and have these signatures.
                unsafe {
                    let library = std::mem::ManuallyDrop::new(Library::new(path)?);
                    Ok(Self { $($function: *library.get(stringify!($function).as_bytes())?),* })
                }
            }
        }
    };
}

library!(Driver {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorName(Code, *mut *const c_char);
    cuGetErrorString(Code, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDeviceTotalMem_v2(*mut usize, c_int);
    cuDevicePrimaryCtxRetain(*mut Raw, c_int);
    cuCtxPushCurrent_v2(Raw);
    cuCtxPopCurrent_v2(*mut Raw);
    cuCtxGetCurrent(*mut Raw);
    cuCtxSetCurrent(Raw);
    cuCtxSynchronize();
    cuStreamCreate(*mut Raw, c_uint);
    cuStreamSynchronize(Raw);
    cuStreamDestroy_v2(Raw);
    cuStreamWaitEvent(Raw, Raw, c_uint);
    cuEventCreate(*mut Raw, c_uint);
    cuEventRecord(Raw, Raw);
    cuEventQuery(Raw);
    cuEventSynchronize(Raw);
    cuEventElapsedTime(*mut f32, Raw, Raw);
    cuEventDestroy_v2(Raw);
    cuMemAlloc_v2(*mut Address, usize);
    cuMemFree_v2(Address);
    cuMemGetAddressRange_v2(*mut Address, *mut usize, Address);
    cuPointerGetAttribute(*mut c_void, c_int, Address);
    cuMemAllocHost_v2(*mut *mut u8, usize);
    cuMemFreeHost(*mut u8);
    cuMemcpyHtoDAsync_v2(Address, *const u8, usize, Raw);
    cuMemcpyDtoHAsync_v2(*mut u8, Address, usize, Raw);
    cuMemcpyDtoDAsync_v2(Address, Address, usize, Raw);
    cuMemcpyDtoH_v2(*mut u8, Address, usize);
    cuModuleLoadData(*mut Raw, *const u8);
    cuModuleUnload(Raw);
    cuModuleGetFunction(*mut Raw, Raw, *const c_char);
    cuModuleGetGlobal_v2(*mut Address, *mut usize, Raw, *const c_char);
    cuFuncGetAttribute(*mut c_int, c_int, Raw);
    cuFuncSetAttribute(Raw, c_int, c_int);
    cuLaunchKernel(Raw, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Raw, *mut Raw, *mut Raw);
});

library!(Nvrtc {
    nvrtcVersion(*mut c_int, *mut c_int);
    nvrtcGetNumSupportedArchs(*mut c_int);
    nvrtcGetSupportedArchs(*mut c_int);
    nvrtcCreateProgram(*mut Raw, *const c_char, *const c_char, c_int, Raw, Raw);
    nvrtcDestroyProgram(*mut Raw);
    nvrtcAddNameExpression(Raw, *const c_char);
    nvrtcCompileProgram(Raw, c_int, *const *const c_char);
    nvrtcGetLoweredName(Raw, *const c_char, *mut *const c_char);
    nvrtcGetProgramLogSize(Raw, *mut usize);
    nvrtcGetProgramLog(Raw, *mut u8);
    nvrtcGetCUBINSize(Raw, *mut usize);
    nvrtcGetCUBIN(Raw, *mut u8);
    nvrtcGetPTXSize(Raw, *mut usize);
    nvrtcGetPTX(Raw, *mut u8);
});

/// Calls a function of the driver, and has `$checker` turn its code into a `Result`.
macro_rules! call {
    ($checker:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $checker.check(stringify!($function), ($checker.driver().$function)($($argument),*))
    };
}

pub(super) use call;

/// The driver, once it has started and has a card, and the newest CUDA that it runs.
pub fn driver() -> Result<&'static (Driver, Version)> {
    static DRIVER: LazyLock<Result<(Driver, Version)>> = LazyLock::new(start_driver);
    DRIVER.as_ref().map_err(Clone::clone)
}

fn start_driver() -> Result<(Driver, Version)> {
    const HELP: &str =
        "help: install NVIDIA's driver, version 525 or later, on a machine with a card";
    let driver = Driver::open("libcuda.so.1").map_err(|cause| match cause {
        libloading::Error::DlSym { .. } => {
            error!(Unavailable, "the CUDA driver is too old ({cause})\n{HELP}")
        }
        _ => error!(Unavailable, "no CUDA driver was found ({cause})\n{HELP}"),
    })?;
    let mut number = 0;
    // SAFETY: this is allowed before `cuInit`.
    unsafe { call!(driver, cuDriverGetVersion(&mut number))? };
    let version = Version { major: number as u32 / 1000, minor: number as u32 % 1000 / 10 };
    ensure!(
        version >= OLDEST,
        Unavailable,
        "the CUDA driver is too old: it runs CUDA {version}, and {OLDEST} is needed\n{HELP}"
    );
    // SAFETY: the flags must be 0.
    match unsafe { (driver.cuInit)(0) } {
        0 => Ok((driver, version)),
        NO_DEVICE => Err(error!(
            Unavailable,
            "the CUDA driver has no card\nhelp: see `nvidia-smi`, and CUDA_VISIBLE_DEVICES"
        )),
        code => Err(error!(
            Unavailable,
            "the CUDA driver does not start: {}\n{HELP}",
            driver.describe(code)
        )),
    }
}

impl Driver {
    /// For [`call`].
    pub fn driver(&self) -> &Self {
        self
    }

    #[inline]
    pub fn check(&self, function: &str, code: Code) -> Result<()> {
        ensure!(code == 0, System, "{function} failed with {}", self.describe(code));
        Ok(())
    }

    #[cold]
    pub fn describe(&self, code: Code) -> String {
        let [name, meaning] = [self.cuGetErrorName, self.cuGetErrorString].map(|get| {
            let mut text = null();
            // SAFETY: on success, the driver has given one of its own strings.
            unsafe { (get(code, &mut text) == 0).then(|| CStr::from_ptr(text).to_string_lossy()) }
        });
        name.zip(meaning).map_or(format!("the code {code}"), |(name, it)| format!("{name} ({it})"))
    }
}
