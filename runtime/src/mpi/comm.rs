//! Communicators, and the frame that every call on one runs in.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::ops::Deref;
use std::panic::Location;

use super::Wire;
use super::all_to_all::Notes;
use super::history::History;
use super::session::Session;
use super::sys::{RawComm, collective, communicator};
use crate::error::{Result, ensure};

/// A group of ranks that can send each other messages.
///
/// [`#[hetero::main]`](crate::main) lends the one that holds all ranks. A `Comm` is only ever
/// borrowed and stays on its thread, so it cannot be used after MPI ends or where MPI forbids.
///
/// Every rank of the communicator must make each collective call, in the same order.
pub struct Comm {
    pub(super) raw: RawComm,
    pub(super) session: &'static Session,
    rank: usize,
    size: usize,
    wire: Cell<Wire>,
    pub(super) notes: RefCell<Notes>,
    pub(super) history: History,
    /// Whether the user answers for the collectives that other code can match.
    pub(super) trusts_ranks: Cell<bool>,
}

/// A call as its errors name it.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub comm: &'a Comm,
    pub name: &'static str,
    location: &'static Location<'static>,
}

impl Comm {
    pub(super) fn new(raw: RawComm, session: &'static Session, wire: Wire) -> Result<Self> {
        let (rank, size) = communicator::rank_and_size(raw)?;
        let (notes, history, trusts_ranks) = Default::default();
        let comm =
            Self { raw, session, rank, size, wire: Cell::new(wire), notes, history, trusts_ranks };
        comm.set_wire(wire);
        Ok(comm)
    }

    /// This process's number, from 0 to one less than the [`size`](Self::size).
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How values travel on this communicator.
    pub fn wire(&self) -> Wire {
        self.wire.get()
    }

    /// Sets how values travel from now on. Every rank that uses hetero must choose the same.
    ///
    /// The wire stays typed if the library packs data differently from hetero.
    pub fn set_wire(&self, wire: Wire) {
        self.wire.set(if self.session.packs_alike { wire } else { Wire::Typed });
    }

    /// Waits until every rank has made this call (`MPI_Barrier`).
    #[track_caller]
    pub fn barrier(&self) -> Result<()> {
        self.call("barrier").collective::<(), _>(None, |_| collective::barrier(self.raw))
    }

    /// The same ranks, with messages that never meet this communicator's (`MPI_Comm_dup`).
    #[track_caller]
    pub fn duplicate(&self) -> Result<OwnedComm<'_>> {
        self.derive(self.call("duplicate"), communicator::duplicate)
    }

    /// The ranks that pass the same `group`, in their present order (`MPI_Comm_split`).
    #[track_caller]
    pub fn split(&self, group: usize) -> Result<OwnedComm<'_>> {
        self.derive(self.call("split"), |raw| {
            // The other ranks are waiting, so one with a bad group still takes part.
            let (new, max) = (communicator::split(raw, group.try_into().ok())?, i32::MAX as usize);
            ensure!(group <= max, InvalidInput, "group {group} is above MPI's limit of {max}");
            Ok(new)
        })
    }

    /// The ranks on this host (`MPI_Comm_split_type`).
    #[track_caller]
    pub fn split_by_host(&self) -> Result<OwnedComm<'_>> {
        self.derive(self.call("split_by_host"), communicator::split_by_host)
    }

    fn derive(
        &self,
        call: Call,
        make: impl FnOnce(RawComm) -> Result<RawComm>,
    ) -> Result<OwnedComm<'_>> {
        call.collective::<(), _>(None, |_| {
            let comm = Self::new(make(self.raw)?, self.session, self.wire())?;
            Ok(OwnedComm::new(comm, true))
        })
    }

    #[track_caller]
    #[inline]
    pub(super) fn call(&self, name: &'static str) -> Call<'_> {
        Call { comm: self, name, location: Location::caller() }
    }

    #[inline]
    pub(super) fn check_rank(&self, rank: usize) -> Result<usize> {
        let size = self.size;
        ensure!(
            rank < size,
            InvalidInput,
            "there is no rank {rank} in a communicator of size {size}"
        );
        Ok(rank)
    }

    /// Whether ranks tell each other their types, which a rank in another language would not.
    #[inline]
    pub(super) fn compares_types(&self) -> bool {
        self.session.watch.is_some() && self.wire() == Wire::Packed
    }
}

impl Call<'_> {
    /// Runs `body`, and names the call in its error.
    #[inline(always)]
    pub fn run<R>(self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        body().map_err(|error| error.context(self))
    }

    /// Runs a `body` that may block. In check mode, a long wait says what it is for.
    #[inline(always)]
    pub fn wait<R>(self, awaited: impl Display, body: impl FnOnce() -> Result<R>) -> Result<R> {
        let _watching = self.comm.session.watch.as_ref().map(|watch| watch.start(&self, &awaited));
        self.run(body)
    }
}

impl Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rank, world_rank) = (self.comm.rank, self.comm.session.world_rank);
        write!(f, "rank {world_rank}")?;
        if rank != world_rank {
            write!(f, " (rank {rank} of this communicator)")?;
        }
        write!(f, ": {} at {}:{}", self.name, self.location.file(), self.location.line())
    }
}

impl fmt::Debug for Comm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Comm(rank {} of {}, {:?})", self.rank, self.size, self.wire())
    }
}

/// A communicator that was split, duplicated or adopted. It dereferences to [`Comm`].
#[derive(Debug)]
pub struct OwnedComm<'parent> {
    comm: Comm,
    frees_handle: bool,
    parent: PhantomData<&'parent Comm>,
}

impl OwnedComm<'_> {
    pub(super) fn new(comm: Comm, frees_handle: bool) -> Self {
        Self { comm, frees_handle, parent: PhantomData }
    }
}

impl Deref for OwnedComm<'_> {
    type Target = Comm;

    fn deref(&self) -> &Comm {
        &self.comm
    }
}

impl Drop for OwnedComm<'_> {
    fn drop(&mut self) {
        if self.frees_handle {
            // SAFETY: every borrow of the communicator has ended.
            let _ = unsafe { communicator::free(self.comm.raw) };
        }
    }
}
