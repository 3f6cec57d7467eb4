//! The only module that calls MPI. It turns status codes into `Result`s and hides 32-bit counts.
//!
//! A function here is safe if it can go wrong only through a dead handle or the wrong thread.
//! `Comm` rules both out: it is not `Send`, and is lent only while MPI runs.

pub(super) mod background;
pub(super) mod collective;
pub(super) mod communicator;
pub(super) mod datatype;
pub(super) mod environment;
pub(super) mod file;
pub(super) mod message;
pub(super) mod reduction;

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};

use mpi::ffi;

use crate::Error;
use crate::error::{Result, error};
use datatype::{OwnedType, RawType};

pub type RawComm = ffi::MPI_Comm;

/// What [`RAISED`] holds between the calls of this module.
const OUTSIDE: c_int = -1;

thread_local! {
    /// During a call of this module's, the code that the error handler has been given, or zero.
    /// MPICH 5 returns success once a handler has run.
    static RAISED: Cell<c_int> = const { Cell::new(OUTSIDE) };
}

#[inline(always)]
fn replace_raised(code: c_int) -> c_int {
    // SAFETY: the cell is this thread's, and is never destroyed. Unlike `replace`, this is inlined.
    unsafe { RAISED.with(Cell::as_ptr).replace(code) }
}

/// Calls an MPI function, with its errors returned as a status code.
macro_rules! status {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let outer = $crate::mpi::sys::replace_raised(0);
        let code = ::mpi::ffi::$function($($argument),*);
        let raised = $crate::mpi::sys::replace_raised(outer);
        if code == 0 { raised } else { code }
    }};
}

/// Calls an MPI function, with its errors returned as an `Err`.
macro_rules! call {
    ($function:ident($($arguments:tt)*)) => {
        match $crate::mpi::sys::status!($function($($arguments)*)) {
            0 => Ok(()),
            code => Err($crate::mpi::sys::failure(stringify!($function), code)),
        }
    };
}

use {call, status};

#[cold]
fn failure(function: &str, code: c_int) -> Error {
    let mut text = [0_u8; ffi::MPI_MAX_ERROR_STRING as usize + 1];
    // SAFETY: `text` has the room that MPI asks for.
    unsafe { ffi::MPI_Error_string(code, text.as_mut_ptr().cast(), &mut 0) };
    let text = CStr::from_bytes_until_nul(&text).unwrap_or_default();
    error!(System, "{function} failed: {}", text.to_string_lossy())
}

/// Memory as MPI sees it: `count` items of `datatype` at `start`.
#[derive(Clone, Copy)]
pub struct Region {
    pub start: *mut u8,
    pub count: usize,
    pub datatype: RawType,
}

impl Region {
    #[inline]
    pub fn new(start: *const u8, count: usize, datatype: RawType) -> Self {
        // An empty slice of bytes has the address 1, which is Open MPI's `MPI_IN_PLACE`.
        Self { start: start.cast_mut().map_addr(|address| address.max(2)), count, datatype }
    }

    /// `MPI_IN_PLACE`, which the `mpi` crate does not bind. The two families of libraries differ.
    #[inline]
    pub fn in_place(count: usize, datatype: RawType) -> Self {
        let address = if environment::IS_MPICH_KIN { usize::MAX } else { 1 };
        Self { start: std::ptr::without_provenance_mut(address), count, datatype }
    }

    #[inline]
    pub fn bytes(start: *const u8, count: usize) -> Self {
        Self::new(start, count, datatype::byte())
    }

    /// Its count and datatype as MPI takes them. A count past `int` becomes one item of a new
    /// datatype, which MPI keeps alive for as long as a request needs it.
    #[inline(always)]
    fn counted(self) -> Result<(c_int, RawType, Option<OwnedType>)> {
        if let Ok(count) = c_int::try_from(self.count) {
            return Ok((count, self.datatype, None));
        }
        let whole = OwnedType::of_blocks(&[(0, self.count, self.datatype)])?;
        Ok((1, whole.raw(), Some(whole)))
    }

    /// Passes on the region as the three arguments that MPI takes.
    #[inline(always)]
    fn pass<R>(self, to: impl FnOnce(*mut c_void, c_int, RawType) -> Result<R>) -> Result<R> {
        let (count, datatype, _whole) = self.counted()?;
        to(self.start.cast(), count, datatype)
    }
}
