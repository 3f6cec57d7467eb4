//! Starting and ending MPI.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;

use mpi::ffi;

use super::{RawComm, call};
use crate::error::{Result, ensure};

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
    unsafe extern "C" fn run(_: RawComm, _: c_int, hook: *mut c_void, _: *mut c_void) -> c_int {
        // SAFETY: the attribute was made from a `fn()` below.
        unsafe { std::mem::transmute::<*mut c_void, fn()>(hook)() };
        0
    }
    unsafe extern "C" fn never_copy(
        _: RawComm,
        _: c_int,
        _: *mut c_void,
        _: *mut c_void,
        _: *mut c_void,
        copied: *mut c_int,
    ) -> c_int {
        // SAFETY: MPI passes the address of its flag.
        unsafe { copied.write(0) };
        0
    }
    let mut key = 0;
    // SAFETY: the callbacks have the standard's signatures. Finalizing starts by deleting the
    // attributes of `MPI_COMM_SELF`, and a freed key lives as long as its attribute.
    unsafe {
        call!(MPI_Comm_create_keyval(Some(never_copy), Some(run), &mut key, null_mut()))?;
        call!(MPI_Comm_set_attr(ffi::RSMPI_COMM_SELF, key, hook as *mut c_void))?;
        call!(MPI_Comm_free_keyval(&mut key))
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
