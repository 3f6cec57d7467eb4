//! Collective calls that do not block, and their persistent forms.

use std::ffi::{CStr, c_int, c_void};

use mpi::ffi;

use super::datatype::RawType;
use super::environment::IS_MPICH_KIN;
use super::message::RawRequest;
use super::{RawComm, Region, call, failure, reduction, replace_raised};
use crate::Result;
use crate::ops::Builtin;

/// What a collective does with a share from each rank. With no root, all ranks get the result.
#[derive(Clone, Copy)]
pub enum Action {
    Broadcast { root: usize },
    Reduce { root: Option<usize>, op: Builtin },
    Gather { root: Option<usize> },
    AllToAll,
}

/// Looks a function up where it is, since not all libraries have it. Open MPI 4 calls it `MPIX_`.
fn find(name: &str) -> Option<*mut c_void> {
    ["MPI", "MPIX"].into_iter().find_map(|prefix| {
        let name = format!("{prefix}_{name}_init\0");
        let name = CStr::from_bytes_with_nul(name.as_bytes()).ok()?;
        // SAFETY: it reads the name.
        Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|it| !it.is_null())
    })
}

/// Calls `$choose!(name, non-blocking function, arguments and their types)` for an action.
macro_rules! for_action {
    ($choose:ident, $action:expr, $from:ident, $to:ident, $n:ident, $kind:ident) => {
        match $action {
            Action::Broadcast { root } => {
                $choose!("Bcast", MPI_Ibcast, $to => Place, $n => c_int, $kind => RawType, root as _ => c_int)
            }
            Action::Reduce { root: Some(root), op } => $choose!(
                "Reduce", MPI_Ireduce, $from => Place, $to => Place, $n => c_int, $kind => RawType,
                reduction::predefined(op) => ffi::MPI_Op, root as _ => c_int
            ),
            Action::Reduce { root: None, op } => $choose!(
                "Allreduce", MPI_Iallreduce, $from => Place, $to => Place, $n => c_int, $kind => RawType,
                reduction::predefined(op) => ffi::MPI_Op
            ),
            Action::Gather { root: Some(root) } => $choose!(
                "Gather", MPI_Igather, $from => Place, $n => c_int, $kind => RawType,
                $to => Place, $n => c_int, $kind => RawType, root as _ => c_int
            ),
            Action::Gather { root: None } => $choose!(
                "Allgather", MPI_Iallgather, $from => Place, $n => c_int, $kind => RawType,
                $to => Place, $n => c_int, $kind => RawType
            ),
            Action::AllToAll => $choose!(
                "Alltoall", MPI_Ialltoall, $from => Place, $n => c_int, $kind => RawType,
                $to => Place, $n => c_int, $kind => RawType
            ),
        }
    };
}

type Place = *mut c_void;

impl Action {
    /// `share` is the first share to send. A broadcast sends from and receives at `to`.
    ///
    /// # Safety
    ///
    /// As for any [collective](super::collective), until the request is over.
    pub unsafe fn start(self, comm: RawComm, share: Region, to: *mut u8) -> Result<RawRequest> {
        let (mut request, to) = (RawRequest::default(), to.cast::<c_void>());
        share.pass(|from, n, kind| {
            macro_rules! start {
                ($name:literal, $function:ident, $($argument:expr => $type:ty),*) => {
                    // SAFETY: the caller's promise.
                    unsafe { call!($function($($argument,)* comm, &mut request.0)) }
                };
            }
            for_action!(start, self, from, to, n, kind)
        })?;
        Ok(request)
    }

    /// The library's persistent form, if it has one that is right.
    ///
    /// # Safety
    ///
    /// As for [`start`](Self::start), in each round.
    pub unsafe fn prepare(
        self,
        comm: RawComm,
        share: Region,
        to: *mut u8,
    ) -> Result<Option<RawRequest>> {
        // MPICH 4's gather sends what the buffer held when it was set up, and its long broadcast and
        // all-gather keep counts from the round before.
        if IS_MPICH_KIN && matches!(self, Self::Broadcast { .. } | Self::Gather { .. }) {
            return Ok(None);
        }
        let (mut request, to) = (RawRequest::default(), to.cast::<c_void>());
        share.pass(|from, n, kind| {
            macro_rules! prepare {
                ($name:literal, $function:ident, $($argument:expr => $type:ty),*) => {{
                    type Prepare = unsafe extern "C" fn($($type,)* RawComm, ffi::MPI_Info, *mut ffi::MPI_Request) -> c_int;
                    let Some(function) = find($name) else { return Ok(()) };
                    let outer = replace_raised(0);
                    // SAFETY: this is the standard's signature, and the caller has promised the rest.
                    let code = unsafe {
                        let function = std::mem::transmute::<Place, Prepare>(function);
                        function($($argument,)* comm, ffi::RSMPI_INFO_NULL, &mut request.0)
                    };
                    match code.max(replace_raised(outer)) {
                        0 => Ok(()),
                        code => Err(failure(concat!("MPI_", $name, "_init"), code)),
                    }
                }};
            }
            for_action!(prepare, self, from, to, n, kind)
        })?;
        Ok(Some(request).filter(|it| !it.is_null()))
    }
}

impl RawRequest {
    /// # Safety
    ///
    /// It must be a persistent request that is idle, and whose memory is still there.
    pub unsafe fn restart(&mut self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(MPI_Start(&mut self.0)) }
    }
}
