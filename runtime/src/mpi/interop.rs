//! Sharing communicators with the `mpi` crate and with C.
//!
//! Where hetero's messages meet those of other code, the communicator must use
//! [`Wire::Typed`], as adopted ones do from the start.
//!
//! A [`#[datatype]`](macro@crate::datatype) type can also be passed to the `mpi` crate's own calls,
//! if it holds no `bool`, `char` or enum: those calls would not validate them.

use std::mem::ManuallyDrop;
use std::panic::Location;

pub use ::mpi;
use mpi::datatype::DatatypeRef;
use mpi::environment::Universe;
use mpi::ffi::MPI_Comm;
use mpi::raw::{AsRaw, FromRaw};
use mpi::topology::SimpleCommunicator;

use super::session::Session;
use super::sys::{communicator, environment};
use super::wire::derived;
use super::{Comm, OwnedComm, Wire};
use crate::Datatype;
use crate::error::{Result, ensure};

/// Uses a communicator of the `mpi` crate, on the thread that started MPI.
///
/// Borrowing the `Universe` keeps MPI running. No message is sent.
#[track_caller]
pub fn adopt<'a>(_universe: &'a Universe, comm: &'a SimpleCommunicator) -> Result<OwnedComm<'a>> {
    let caller = Location::caller();
    // SAFETY: the two borrows keep MPI running and the handle alive.
    unsafe { from_raw(comm.as_raw()) }.map_err(|error| error.in_call("adopt", caller))
}

/// Uses a communicator from C, on the thread that started MPI. It is not freed afterwards.
///
/// # Safety
///
/// For all of `'a`, MPI must be running and `raw` must be null or a live handle.
#[track_caller]
pub unsafe fn from_raw<'a>(raw: MPI_Comm) -> Result<OwnedComm<'a>> {
    let caller = Location::caller();
    wrap(raw).map_err(|error| error.in_call("from_raw", caller))
}

fn wrap<'a>(raw: MPI_Comm) -> Result<OwnedComm<'a>> {
    ensure!(
        environment::is_main_thread(),
        InvalidInput,
        "a communicator can be adopted only while MPI runs, by the thread that started it"
    );
    ensure!(raw != communicator::null(), InvalidInput, "`MPI_COMM_NULL` cannot be adopted");
    ensure!(!communicator::is_inter(raw)?, InvalidInput, "an inter-communicator cannot be adopted");
    communicator::return_errors(raw)?;
    Ok(OwnedComm::new(Comm::new(Session::get()?.channel(raw, false)?, Wire::Typed), false))
}

/// Lets ranks that do not use hetero take part in more collectives on `comm`.
///
/// Before more than a few bytes move, hetero's ranks compare their calls, in an exchange that
/// other code does not make. On the typed wire, this leaves it out of [`broadcast_into`](Comm::broadcast_into),
/// [`broadcast_value`](Comm::broadcast_value), [`gather_value`](Comm::gather_value),
/// [`all_gather_value`](Comm::all_gather_value), and reductions and scans of one value. It holds
/// for `comm` only, and every rank that uses hetero must call it.
///
/// # Safety
///
/// From now on, the ranks must make each of those calls with the same root, op, type and length.
/// Libraries write past buffers if they do not.
pub unsafe fn trust_ranks(comm: &Comm) {
    comm.trusts_ranks.set(true);
}

/// Lets `borrower` use `comm` through the `mpi` crate.
///
/// On the packed wire, its messages and collectives never match hetero's. But a receive of any tag
/// could take a part of a message that hetero has under way: lend a duplicate for those.
pub fn lend<R>(comm: &Comm, borrower: impl FnOnce(&SimpleCommunicator) -> R) -> R {
    let lent = ManuallyDrop::new(match as_raw(comm) {
        raw if raw == communicator::world() => SimpleCommunicator::world(),
        raw if raw == communicator::this_rank_alone() => SimpleCommunicator::self_comm(),
        // SAFETY: it is a live intra-communicator, and the wrapper never frees it.
        raw => unsafe { SimpleCommunicator::from_raw(raw) },
    });
    borrower(&lent)
}

/// The handle of `comm`, for C. It lives as long as `comm`, and must not be freed.
pub fn as_raw(comm: &Comm) -> MPI_Comm {
    if !comm.channel.is_lent.replace(true) {
        // A failure here would show in the borrower's first call.
        let _ = comm.channel.forget_questions();
        let _ = comm.session().backlog.flush(&comm.channel);
    }
    comm.channel.live()
}

/// What the derive's `Equivalence` returns.
#[doc(hidden)]
pub fn equivalent_datatype<T: Datatype>() -> DatatypeRef<'static> {
    const {
        assert!(
            T::LAYOUT.any_bits,
            "the `mpi` crate does not validate `bool`s, `char`s and enums: send this type with `hetero::Comm`"
        );
    }
    assert!(environment::allows_this_thread(), "MPI is not running, or does not allow this thread");
    let raw = derived::of::<T>().unwrap_or_else(|error| panic!("{error}"));
    // SAFETY: the handle is committed, and lives until MPI ends.
    unsafe { DatatypeRef::from_raw(raw) }
}
