//! Communicators.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;

use super::Wire;
use super::call::Call;
use super::session::Session;
use super::sys::RawComm;
use super::wire::channel::Channel;
use crate::error::{Result, ensure};

/// A group of ranks that can send each other messages.
///
/// [`#[hetero::main]`](crate::main) lends the one that holds all ranks. A `Comm` is only ever
/// borrowed and stays on its thread, so it cannot be used after MPI ends or where MPI forbids.
///
/// Every rank of the communicator must make each collective call, in the same order.
pub struct Comm {
    pub(super) channel: Rc<Channel>,
    wire: Cell<Wire>,
    /// Whether the user answers for the collectives that other code can match.
    pub(super) trusts_ranks: Cell<bool>,
    /// A duplicate for halos, and how many there have been.
    pub(super) side: OnceCell<Box<OwnedComm<'static>>>,
    pub(super) halos: Cell<u32>,
}

impl Comm {
    pub(super) fn new(channel: Rc<Channel>, wire: Wire) -> Self {
        let (trusts_ranks, side, halos) = Default::default();
        Self { channel, wire: Cell::new(wire), trusts_ranks, side, halos }
    }

    /// For a handle that hetero has made, or the world of an MPI that it has started.
    pub(super) fn ours(session: &'static Session, raw: RawComm, wire: Wire) -> Result<Self> {
        let comm = Self::new(session.channel(raw, true)?, wire);
        comm.set_wire(wire);
        Ok(comm)
    }

    /// This process's number, from 0 to one less than the [`size`](Self::size).
    #[inline]
    pub fn rank(&self) -> usize {
        self.channel.rank
    }

    /// The number of ranks.
    #[inline]
    pub fn size(&self) -> usize {
        self.channel.size
    }

    /// How values travel on this communicator.
    #[inline]
    pub fn wire(&self) -> Wire {
        self.wire.get()
    }

    /// Sets how values travel from now on. Every rank that uses hetero must choose the same.
    pub fn set_wire(&self, wire: Wire) {
        if wire == Wire::Typed {
            // A failure here would show in the next call.
            let _ = self.channel.forget_questions();
        }
        self.wire.set(wire);
        self.channel.is_packed.set(wire == Wire::Packed);
    }

    #[inline]
    pub(super) fn session(&self) -> &'static Session {
        self.channel.session
    }

    #[track_caller]
    #[inline]
    pub(super) fn call(&self, name: &'static str) -> Call<'_> {
        Call::new(self, name)
    }

    #[inline]
    pub(super) fn check_rank(&self, rank: usize) -> Result<usize> {
        let size = self.size();
        ensure!(
            rank < size,
            InvalidInput,
            "there is no rank {rank} in a communicator of size {size}"
        );
        Ok(rank)
    }
}

impl fmt::Debug for Comm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rank, size, wire) = (self.rank(), self.size(), self.wire());
        write!(f, "Comm(rank {rank} of {size}, {wire:?}, {:?})", self.session().fence.transport)
    }
}

/// A communicator that was split, duplicated or adopted. It dereferences to [`Comm`].
///
/// What is split off it may outlive it.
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

    #[inline]
    fn deref(&self) -> &Comm {
        &self.comm
    }
}

impl Drop for OwnedComm<'_> {
    fn drop(&mut self) {
        if self.frees_handle {
            self.session().retire(&self.channel);
        }
    }
}
