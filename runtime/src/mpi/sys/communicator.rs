//! Communicator handles.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use mpi::ffi;

use super::message::RawRequest;
use super::{OUTSIDE, RawComm, call, environment, failure, replace_raised};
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

/// The rank in the world of each of its ranks, or a negative number.
pub fn world_ranks(comm: RawComm, size: usize) -> Result<Vec<c_int>> {
    let (own, mut found) = (Vec::from_iter(0..size as c_int), vec![0; size]);
    // SAFETY: both lists have a place for each rank, and the groups are freed once.
    unsafe {
        let [mut ours, mut all] = [ffi::RSMPI_GROUP_NULL; 2];
        call!(MPI_Comm_group(comm, &mut ours))?;
        call!(MPI_Comm_group(world(), &mut all))?;
        call!(MPI_Group_translate_ranks(
            ours,
            size as c_int,
            own.as_ptr(),
            all,
            found.as_mut_ptr()
        ))?;
        call!(MPI_Group_free(&mut ours))?;
        call!(MPI_Group_free(&mut all))?;
    }
    Ok(found)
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

/// A duplicate that is made without blocking, and freed when dropped.
pub struct Duplicate {
    /// Boxed, since MPI may write it when the request ends.
    handle: *mut RawComm,
    request: RawRequest,
}

impl Duplicate {
    pub fn start(comm: RawComm) -> Result<Self> {
        let (handle, mut request) = (Box::into_raw(Box::new(null())), RawRequest::default());
        // SAFETY: the handle's memory is kept until the request is over.
        unsafe { call!(MPI_Comm_idup(comm, handle, &mut request.0))? };
        Ok(Self { handle, request })
    }

    pub fn poll(&mut self) -> Result<Option<RawComm>> {
        self.request.poll().map(|_| self.get())
    }

    #[inline]
    pub fn get(&self) -> Option<RawComm> {
        // SAFETY: MPI is done with the handle's memory.
        self.request.is_null().then(|| unsafe { *self.handle })
    }
}

impl Drop for Duplicate {
    fn drop(&mut self) {
        if let Some(comm) = self.get() {
            // SAFETY: this is the only owner of the handle, and of its memory.
            let _ = unsafe { (free(comm), Box::from_raw(self.handle)) };
        }
        // The request of a collective cannot be freed.
        std::mem::forget(std::mem::take(&mut self.request));
    }
}

/// A rank with no `group` gets the null handle.
pub fn split(comm: RawComm, group: Option<c_int>, order: c_int) -> Result<RawComm> {
    let mut new = null();
    // SAFETY: it writes one handle.
    unsafe {
        let group = group.unwrap_or(ffi::RSMPI_UNDEFINED);
        call!(MPI_Comm_split(comm, group, order, &mut new)).map(|()| new)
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

/// Has MPI call `hook` when `comm` is freed, whoever does that.
pub fn when_freed<F: FnOnce() + Send + 'static>(comm: RawComm, hook: F) -> Result<()> {
    type Extra = *mut c_void;

    unsafe extern "C" fn run<F: FnOnce()>(_: RawComm, _: c_int, hook: Extra, _: Extra) -> c_int {
        // SAFETY: the attribute was made from such a box below, and is deleted once.
        unsafe { Box::from_raw(hook.cast::<F>())() };
        0
    }
    unsafe extern "C" fn never_copy(
        _: RawComm,
        _: c_int,
        _: Extra,
        _: Extra,
        _: Extra,
        copied: *mut c_int,
    ) -> c_int {
        // SAFETY: MPI passes the address of its flag.
        unsafe { copied.write(0) };
        0
    }
    let mut key = 0;
    // SAFETY: the callbacks have the standard's signatures. A freed key lives as long as its
    // attribute.
    unsafe {
        call!(MPI_Comm_create_keyval(Some(never_copy), Some(run::<F>), &mut key, null_mut()))?;
        call!(MPI_Comm_set_attr(comm, key, Box::into_raw(Box::new(hook)).cast()))?;
        call!(MPI_Comm_free_keyval(&mut key))
    }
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
        if replace_raised(code) == OUTSIDE {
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
