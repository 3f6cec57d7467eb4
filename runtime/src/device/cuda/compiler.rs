//! Finding an NVRTC that suits a card, and compiling with it.

use std::env;
use std::ffi::{CStr, CString, c_int};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use super::cache;
use super::libraries::{Code, Nvrtc, OLDEST, Raw, Version, driver};
use crate::error::{Result, ensure, error};

/// How much of the compiler's log an error shows.
const LOG_LINES: usize = 40;

pub(super) struct Compiler {
    nvrtc: Nvrtc,
    version: Version,
    /// The architecture that is compiled for.
    target: c_int,
    /// Whether that is the card's own. If not, the driver gets PTX to compile further.
    is_exact: bool,
}

/// A program, and the symbol of each name that was asked for.
pub(super) struct Compiled {
    pub image: Vec<u8>,
    pub symbols: Vec<CString>,
}

/// Each NVRTC that is installed and whose code a driver of that `major` version runs, newest first.
/// There is at least one.
pub(super) fn installed(major: u32) -> Result<Vec<(Nvrtc, Version)>> {
    let homes = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let homes = homes.chain(["/usr/local/cuda".into()]).filter(|it| it.is_absolute());
    // The empty folder leaves the search to the system's loader.
    let folders = homes.flat_map(|home| [home.join("lib64"), home.join("lib")]);
    let folders = Vec::from_iter([PathBuf::new()].into_iter().chain(folders));
    let open = |major| {
        let name = format!("libnvrtc.so.{major}");
        let nvrtc = folders.iter().find_map(|folder| Nvrtc::open(folder.join(&name)).ok())?;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: both results are `int`s.
        unsafe { (nvrtc.nvrtcVersion)(&mut major, &mut minor) };
        Some((nvrtc, Version { major: major as u32, minor: minor as u32 }))
    };
    let found = (OLDEST.major..=major).rev().filter_map(open);
    let found = Vec::from_iter(found.filter(|(_, version)| *version >= OLDEST));
    ensure!(
        !found.is_empty(),
        Unavailable,
        "no NVRTC of CUDA {OLDEST} to {major} was found (libnvrtc.so.{major})\n\
         help: install the CUDA toolkit, or pip's nvidia-cuda-nvrtc-cu12, and add the library's \
         folder to LD_LIBRARY_PATH"
    );
    Ok(found)
}

impl Compiler {
    /// The newest that has the card's `architecture`, or else the nearest one before it.
    pub fn find(architecture: c_int) -> Result<Self> {
        let suit = |(nvrtc, version): (Nvrtc, Version)| {
            let mut count = 0;
            // SAFETY: the list has the length that NVRTC asks for.
            let known = unsafe {
                (nvrtc.nvrtcGetNumSupportedArchs)(&mut count);
                let mut known = vec![0; count as usize];
                (nvrtc.nvrtcGetSupportedArchs)(known.as_mut_ptr());
                known
            };
            let target = known.into_iter().filter(|&it| it <= architecture).max()?;
            Some(Self { nvrtc, version, target, is_exact: target == architecture })
        };
        let suitable = installed(driver()?.1.major)?.into_iter().filter_map(suit);
        suitable.min_by_key(|it| architecture - it.target).ok_or_else(|| {
            error!(
                Unavailable,
                "the installed NVRTC does not compile for this card's sm_{architecture}\n\
                 help: install that of CUDA 12, which goes back to sm_50"
            )
        })
    }

    /// `names` are C++ expressions for the addresses of kernels and variables. An error of the kind
    /// `Build` holds the compiler's messages.
    pub fn compile(&self, source: &str, options: &[&str], names: &[&str]) -> Result<Compiled> {
        let kind = if self.is_exact { "sm" } else { "compute" };
        let target = format!("--gpu-architecture={kind}_{}", self.target);
        let options = [&[&*target, "--disable-warnings"], options].concat();
        let key = format!("NVRTC {} {options:?} {names:?}\n{source}", self.version);
        cache::get_or_compile(&key, || self.run(source, &options, names))
    }

    fn run(&self, source: &str, options: &[&str], names: &[&str]) -> Result<Compiled> {
        let all = |texts: &[&str]| texts.iter().map(|it| c_string(it)).collect::<Result<Vec<_>>>();
        let (source, options, names) = (c_string(source)?, all(options)?, all(names)?);
        let options = Vec::from_iter(options.iter().map(|it| it.as_ptr()));
        let (nvrtc, none) = (&self.nvrtc, null_mut());
        let mut program = Program(nvrtc, none);
        // SAFETY: the strings end in NULs and outlive the program, and a lowered name is copied
        // while the program lives.
        unsafe {
            let file = c"program.cu".as_ptr();
            check((nvrtc.nvrtcCreateProgram)(
                &mut program.1,
                source.as_ptr(),
                file,
                0,
                none,
                none,
            ))?;
            for name in &names {
                check((nvrtc.nvrtcAddNameExpression)(program.1, name.as_ptr()))?;
            }
            let code =
                (nvrtc.nvrtcCompileProgram)(program.1, options.len() as c_int, options.as_ptr());
            if let Err(failure) = check(code) {
                let log = program.read(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)?;
                let log = String::from_utf8_lossy(&log).replace('\0', "");
                let lines = Vec::from_iter(log.trim().lines().take(LOG_LINES));
                return Err(error!(Build, "{failure}\n{}", lines.join("\n")));
            }
            let symbols = names.iter().map(|name| {
                let mut symbol = null();
                check((nvrtc.nvrtcGetLoweredName)(program.1, name.as_ptr(), &mut symbol))
                    .map(|()| CStr::from_ptr(symbol).into())
            });
            let image = match self.is_exact {
                true => program.read(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)?,
                false => program.read(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)?,
            };
            ensure!(!image.is_empty(), Build, "NVRTC made no code with these options");
            Ok(Compiled { image, symbols: symbols.collect::<Result<_>>()? })
        }
    }
}

struct Program<'a>(&'a Nvrtc, Raw);

impl Program<'_> {
    /// # Safety
    ///
    /// `get` must write as many bytes as `size` tells.
    unsafe fn read(
        &self,
        size: unsafe extern "C" fn(Raw, *mut usize) -> Code,
        get: unsafe extern "C" fn(Raw, *mut u8) -> Code,
    ) -> Result<Vec<u8>> {
        let mut len = 0;
        // SAFETY: the caller's promise.
        unsafe {
            check(size(self.1, &mut len))?;
            let mut bytes = vec![0; len];
            check(get(self.1, bytes.as_mut_ptr())).map(|()| bytes)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is ours, or null, which is refused.
        unsafe { (self.0.nvrtcDestroyProgram)(&mut self.1) };
    }
}

fn check(code: Code) -> Result<()> {
    ensure!(code == 0, System, "NVRTC failed with the code {code}");
    Ok(())
}

pub(super) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| error!(InvalidInput, "{text:?} holds a NUL"))
}
