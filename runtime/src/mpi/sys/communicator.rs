//! Communicator handles.

use std::ffi::c_int;

use mpi::ffi;

use super::{RAISED, RawComm, call, environment, failure};
use crate::Result;

pub fn world() -> RawComm {
    // SAFETY: a constant.
    unsafe { ffi::RSMPI_COMM_WORLD }
}

pub fn this_rank_alone() -> RawComm {
    // SAFETY: a constant.
    unsafe { ffi::RSMPI_COMM_SELF }
}

pub fn null() -> RawComm {
    // SAFETY: a constant.
    unsafe { ffi::RSMPI_COMM_NULL }
}

pub fn rank_and_size(comm: RawComm) -> Result<(usize, usize)> {
    let (mut rank, mut size) = (0, 0);
    // SAFETY: each writes one `int`.
    unsafe {
        call!(MPI_Comm_rank(comm, &mut rank))?;
        call!(MPI_Comm_size(comm, &mut size))?;
    }
    Ok((rank as usize, size as usize))
}

pub fn is_inter(comm: RawComm) -> Result<bool> {
    let mut inter = 0;
    // SAFETY: it writes one `int`.
    unsafe { call!(MPI_Comm_test_inter(comm, &mut inter))? };
    Ok(inter != 0)
}

pub fn duplicate(comm: RawComm) -> Result<RawComm> {
    let mut new = null();
    // SAFETY: it writes one handle.
    unsafe { call!(MPI_Comm_dup(comm, &mut new)).map(|()| new) }
}

/// A rank with no `group` gets the null handle.
pub fn split(comm: RawComm, group: Option<c_int>) -> Result<RawComm> {
    let mut new = null();
    // SAFETY: it writes one handle.
    unsafe {
        let group = group.unwrap_or(ffi::RSMPI_UNDEFINED);
        call!(MPI_Comm_split(comm, group, 0, &mut new)).map(|()| new)
    }
}

pub fn split_by_host(comm: RawComm) -> Result<RawComm> {
    let mut new = null();
    // SAFETY: it writes one handle.
    unsafe {
        let (shared, no_info) = (ffi::RSMPI_COMM_TYPE_SHARED, ffi::RSMPI_INFO_NULL);
        call!(MPI_Comm_split_type(comm, shared, 0, no_info, &mut new)).map(|()| new)
    }
}

/// # Safety
///
/// The handle must not be used afterwards.
pub unsafe fn free(mut comm: RawComm) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { call!(MPI_Comm_free(&mut comm)) }
}

/// Makes errors on `comm` come back to this module's calls, and leaves them fatal for all others.
///
/// `MPI_ERRORS_RETURN` would not do: the `mpi` crate, which may share the communicator, never
/// reads status codes. A handler that the owner chose is kept.
pub fn return_errors(comm: RawComm) -> Result<()> {
    type Handler = unsafe extern "C" fn(*mut RawComm, *mut c_int);
    type VariadicHandler = unsafe extern "C" fn(*mut RawComm, *mut c_int, ...);

    unsafe extern "C" fn handle(_: *mut RawComm, code: *mut c_int) {
        // SAFETY: MPI passes the address of the status code.
        let code = unsafe { *code };
        if RAISED.replace(Some(code)).is_none() {
            eprintln!("error: {}", failure("an MPI call outside hetero", code));
            environment::abort(1);
        }
    }

    // SAFETY: stable Rust cannot define a variadic function. Two leading pointers are passed alike
    // to both kinds on every ABI that MPI runs on. Both handles are freed as MPI requires.
    unsafe {
        let mut handler = ffi::RSMPI_ERRORS_ARE_FATAL;
        call!(MPI_Comm_get_errhandler(comm, &mut handler))?;
        let is_default = handler == ffi::RSMPI_ERRORS_ARE_FATAL;
        call!(MPI_Errhandler_free(&mut handler))?;
        if is_default {
            let function = std::mem::transmute::<Handler, VariadicHandler>(handle);
            call!(MPI_Comm_create_errhandler(Some(function), &mut handler))?;
            call!(MPI_Comm_set_errhandler(comm, handler))?;
            call!(MPI_Errhandler_free(&mut handler))?;
        }
    }
    Ok(())
}
