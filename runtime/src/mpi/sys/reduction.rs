//! Reductions and their ops.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::{self, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering};

use mpi::ffi;

use super::datatype::RawType;
use super::{RawComm, Region, call};
use crate::Result;
use crate::ops::Builtin;

/// Which ranks get a reduction's result, and over which ranks it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Root(usize),
    All,
    Inclusive,
    Exclusive,
}

impl Scope {
    /// Whether `rank` gets a result.
    #[inline]
    pub fn includes(self, rank: usize) -> bool {
        match self {
            Self::Root(root) => rank == root,
            Self::Exclusive => rank > 0,
            Self::All | Self::Inclusive => true,
        }
    }
}

/// Sets the items at `right` to `left` combined with `right`. It must not unwind.
pub type Combine<'a> = &'a mut dyn FnMut(*const u8, *mut u8, usize);

pub enum Operation<'a> {
    Predefined(Builtin),
    /// One of the [`CustomOps`], and what it is to do.
    Custom(ffi::MPI_Op, Combine<'a>),
}

/// The ops that call the function of the reduction under way: in rank order, and in any order.
pub struct CustomOps([Cell<ffi::MPI_Op>; 2]);

impl CustomOps {
    pub fn new() -> Result<Self> {
        let create = |commutes| {
            // SAFETY: the callback has the standard's signature, and one handle is written.
            unsafe {
                let mut op = ffi::RSMPI_SUM;
                call!(MPI_Op_create(Some(combine), commutes, &mut op)).map(|()| Cell::new(op))
            }
        };
        Ok(Self([create(0)?, create(1)?]))
    }

    #[inline]
    pub fn get(&self, commutes: bool) -> ffi::MPI_Op {
        self.0[usize::from(commutes)].get()
    }

    /// Leaves null handles, with which a reduction fails.
    pub fn free(&self) {
        for op in &self.0 {
            // SAFETY: this is the handle's only owner.
            let _ = unsafe { call!(MPI_Op_free(op.as_ptr())) };
        }
    }
}

#[inline]
pub fn predefined(op: Builtin) -> ffi::MPI_Op {
    // SAFETY: all are constants.
    unsafe {
        match op {
            Builtin::Sum => ffi::RSMPI_SUM,
            Builtin::Product => ffi::RSMPI_PROD,
            Builtin::Min => ffi::RSMPI_MIN,
            Builtin::Max => ffi::RSMPI_MAX,
            Builtin::BitAnd => ffi::RSMPI_BAND,
            Builtin::BitOr => ffi::RSMPI_BOR,
            Builtin::BitXor => ffi::RSMPI_BXOR,
        }
    }
}

/// The function of the reduction under way. MPI gives a callback no argument to hold it.
static COMBINE: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

unsafe extern "C" fn combine(
    left: *mut c_void,
    right: *mut c_void,
    n: *mut c_int,
    _: *mut RawType,
) {
    // SAFETY: MPI calls this only within `reduce`, which has stored the address of its function.
    unsafe {
        let combine = &mut *COMBINE.load(Ordering::Acquire).cast::<Combine>();
        combine(left.cast(), right.cast(), *n as usize);
    }
}

/// # Safety
///
/// As for any [collective](super::collective). The count of `from` must fit an `int`.
#[inline]
pub unsafe fn reduce(
    comm: RawComm,
    scope: Scope,
    from: Region,
    to: *mut u8,
    operation: &mut Operation,
) -> Result<()> {
    let (to, n, kind, from) = (to.cast(), from.count as c_int, from.datatype, from.start.cast());
    // An op can reach a leaked communicator through a thread-local, and reduce in its turn.
    let outer = COMBINE.load(Ordering::Acquire);
    // SAFETY: the caller's promise. `operation` outlives the call.
    unsafe {
        let op = match operation {
            Operation::Predefined(op) => predefined(*op),
            Operation::Custom(op, function) => {
                COMBINE.store(ptr::from_mut::<Combine>(function).cast(), Ordering::Release);
                *op
            }
        };
        let result = match scope {
            Scope::Root(root) => call!(MPI_Reduce(from, to, n, kind, op, root as c_int, comm)),
            Scope::All => call!(MPI_Allreduce(from, to, n, kind, op, comm)),
            Scope::Inclusive => call!(MPI_Scan(from, to, n, kind, op, comm)),
            Scope::Exclusive => call!(MPI_Exscan(from, to, n, kind, op, comm)),
        };
        COMBINE.store(outer, Ordering::Release);
        result
    }
}
