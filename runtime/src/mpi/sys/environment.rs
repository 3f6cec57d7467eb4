//! Starting and ending MPI.

use std::ffi::{CStr, c_int};
use std::mem::transmute;
use std::ptr::null_mut;

use mpi::ffi;

use super::{RawComm, call, communicator};
use crate::error::{Result, ensure};

/// Their handles are integers, and Open MPI's are pointers.
pub const IS_MPICH_KIN: bool = size_of::<RawComm>() == size_of::<c_int>();

/// Starts MPI for the calling thread. Other threads may run, but must not call it.
pub fn initialize() -> Result<()> {
    let (mut started, mut provided) = (0, 0);
    // SAFETY: this call is allowed at any time.
    unsafe { call!(MPI_Initialized(&mut started))? };
    ensure!(
        started == 0,
        InvalidInput,
        "MPI has been started already, and a process can start it only once\n\
         help: use `hetero::mpi::interop::adopt` with MPI that other code has started"
    );
    // SAFETY: MPI has not been started, and takes null for the command line.
    unsafe {
        call!(MPI_Init_thread(null_mut(), null_mut(), ffi::RSMPI_THREAD_FUNNELED, &mut provided))
    }
}

/// # Safety
///
/// No handle may be used afterwards.
pub unsafe fn finalize() -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { call!(MPI_Finalize()) }
}

/// Whether [`finalize`] goes on with sends until all ranks have called it.
pub fn sends_while_ending() -> bool {
    !IS_MPICH_KIN
}

/// Ends every rank of the job.
pub fn abort(code: i32) -> ! {
    // SAFETY: the handle is a constant, and nothing runs afterwards.
    unsafe { ffi::MPI_Abort(ffi::RSMPI_COMM_WORLD, code) };
    // `MPI_Abort` may return.
    std::process::exit(code)
}

fn is_running() -> bool {
    let (mut started, mut ended) = (0, 0);
    // SAFETY: both are allowed at any time, on any thread.
    unsafe {
        ffi::MPI_Initialized(&mut started);
        ffi::MPI_Finalized(&mut ended);
    }
    started != 0 && ended == 0
}

/// Whether MPI is running, and was started by this thread.
pub fn is_main_thread() -> bool {
    let mut main = 0;
    // SAFETY: this is allowed on any thread while MPI runs.
    is_running() && unsafe { ffi::MPI_Is_thread_main(&mut main) } == 0 && main != 0
}

/// Whether MPI is running, and this thread may call it whatever other threads do.
pub fn allows_this_thread() -> bool {
    let mut level = 0;
    // SAFETY: this is allowed on any thread while MPI runs.
    let allows_all =
        || unsafe { ffi::MPI_Query_thread(&mut level) == 0 && level == ffi::RSMPI_THREAD_MULTIPLE };
    is_main_thread() || is_running().then(allows_all) == Some(true)
}

/// The library's name and version.
pub fn library() -> String {
    let mut text = vec![0_u8; ffi::MPI_MAX_LIBRARY_VERSION_STRING as usize + 1];
    // SAFETY: `text` has the room that MPI asks for.
    unsafe { ffi::MPI_Get_library_version(text.as_mut_ptr().cast(), &mut 0) };
    let text = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
    let first_line = text.split([',', '\n']).next().unwrap_or_default();
    first_line.split_whitespace().filter(|word| *word != "Version:").collect::<Vec<_>>().join(" ")
}

/// Has `MPI_Finalize` call `hook` first, whoever calls it.
pub fn at_finalize(hook: fn()) -> Result<()> {
    // Finalizing starts by deleting the attributes of `MPI_COMM_SELF`.
    communicator::when_freed(communicator::this_rank_alone(), hook)
}

/// What a library does with a message that is too long for a contiguous buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// Open MPI's `ob1` writes all of it, and only then reports the truncation.
    Overruns,
    /// Open MPI's `cm` reports it, but may never pass another message from that rank.
    Stalls,
    /// Open MPI's `ucx`, and the libraries with MPICH's integer handles, report it.
    Truncates,
}

/// Takes the worst of a transport that it does not know.
pub fn transport() -> Transport {
    match open_mpi_transport() {
        _ if IS_MPICH_KIN => Transport::Truncates,
        Some(b"ucx") => Transport::Truncates,
        Some(b"cm") => Transport::Stalls,
        _ => Transport::Overruns,
    }
}

/// The tools interface could tell too, but takes a quarter of a second to start.
fn open_mpi_transport() -> Option<&'static [u8]> {
    /// The start of Open MPI's `mca_base_component_t`, which has been the same since version 2.
    #[repr(C)]
    struct Component {
        _project: [c_int; 10],
        framework: [u8; 32],
        _version: [c_int; 3],
        name: [u8; 64],
    }
    // SAFETY: where the symbol exists it is such a struct, which is constant once MPI has started.
    let selected = unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"mca_pml_base_selected_component".as_ptr());
        symbol.cast::<Component>().as_ref()
    };
    let name = &selected.filter(|it| it.framework.starts_with(b"pml\0"))?.name;
    name.split(|&byte| byte == 0).next()
}

/// Whether the library can send from a CUDA device's memory, and receive into it.
pub fn takes_cuda_memory() -> bool {
    // SAFETY: where the symbols exist they have these types, and the flag is set as MPI starts.
    // The last call loads nothing.
    unsafe {
        let find = |name: &CStr| libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        let query: Option<extern "C" fn() -> c_int> = transmute(find(c"MPIX_Query_cuda_support"));
        // Open MPI 4 answers only for how it was built. Its support may be switched off, and its
        // transport may have none.
        let is_on = find(c"opal_cuda_support").cast::<bool>().as_ref() != Some(&false);
        let is_loaded = |name: &CStr| {
            !libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD).is_null()
        };
        query.is_some_and(|query| query() != 0)
            && is_on
            && match open_mpi_transport() {
                Some(b"ob1") => true,
                Some(b"ucx") => is_loaded(c"libuct_cuda.so.0"),
                _ => IS_MPICH_KIN,
            }
    }
}

/// The largest tag that the library takes.
pub fn max_tag() -> Result<u32> {
    let (mut value, mut found) = (null_mut::<c_int>(), 0);
    let (key, out) = (ffi::MPI_TAG_UB as c_int, (&raw mut value).cast());
    // SAFETY: this attribute is the address of an `int`, which lives as long as MPI.
    unsafe {
        call!(MPI_Comm_get_attr(ffi::RSMPI_COMM_WORLD, key, out, &mut found))?;
        // The standard promises this much.
        Ok(value.as_ref().map_or(32767, |&max| max as u32))
    }
}
