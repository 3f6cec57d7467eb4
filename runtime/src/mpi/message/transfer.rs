//! A message that moves while the program goes on: the core of both kinds of request.
//!
//! It owns all memory that MPI is given, so forgetting it can leak but never dangle.

use std::{fmt, mem};

use super::address::{Source, To};
use super::reading::check_hope;
use crate::Datatype;
use crate::error::{Result, ensure};
use crate::mpi::call::Awaited;
use crate::mpi::guard::ending::fail;
use crate::mpi::sys::Region;
use crate::mpi::sys::environment::Transport;
use crate::mpi::sys::message::Envelope;
use crate::mpi::wire::dispatch::{Destination, Dispatch, Hold};
use crate::mpi::wire::label::fingerprint;
use crate::mpi::wire::receipt::Receipt;
use crate::mpi::wire::staging::Staging;
use crate::mpi::wire::{SHORT, lands_in_place, packed_size};
use crate::mpi::{Comm, Status, Wire};
use crate::trace::Kind;

/// The other end of a request, as the user named it.
#[derive(Clone, Copy)]
pub(in crate::mpi) enum Address {
    To(To),
    From(Source),
}

pub(in crate::mpi) struct Transfer<'comm, T: Datatype> {
    pub comm: &'comm Comm,
    pub address: Address,
    /// Never resized while MPI knows its address.
    buffer: Vec<T>,
    side: Side,
    /// Whether MPI may be using the memory.
    under_way: bool,
    /// What the last finished round received.
    pub status: Option<Status>,
}

enum Side {
    Nobody,
    Send(Dispatch, Destination),
    Receive(Receiver),
}

struct Receiver {
    receipt: Receipt,
    wire: Wire,
    from: Envelope,
    /// Where the bytes land, if they cannot do so in the buffer.
    staging: Option<Staging>,
    /// How many elements of this round are in the buffer.
    unpacked: usize,
}

impl<'comm, T: Datatype> Transfer<'comm, T> {
    pub fn new(comm: &'comm Comm, mut buffer: Vec<T>, address: Address) -> Result<Self> {
        address.trace(comm);
        let side = match address {
            Address::To(to) => to.on(comm)?.map(|to| {
                let dispatch = Dispatch::prepared::<T>(&comm.channel, to.wire, buffer.len())?;
                Ok(Side::Send(dispatch, to))
            }),
            Address::From(from) => {
                from.on(comm)?.map(|from| Receiver::new(comm, from, &mut buffer).map(Side::Receive))
            }
        };
        let side = side.unwrap_or(Ok(Side::Nobody))?;
        Ok(Self { comm, address, buffer, side, under_way: false, status: None })
    }

    /// One whose rounds allocate nothing.
    pub fn persistent(comm: &'comm Comm, buffer: Vec<T>, address: Address) -> Result<Self> {
        /// How many labels a request may hold at once: a name's, this round's and the next's.
        const LABELS: usize = 3;
        comm.session().pool.stock(LABELS);
        comm.session().letters.stock(LABELS);
        Self::new(comm, buffer, address)
    }

    #[inline(always)]
    pub fn start(&mut self) -> Result<()> {
        self.check_idle()?;
        (self.status, self.under_way) = (None, true);
        let channel = &*self.comm.channel;
        match &mut self.side {
            Side::Nobody => Ok(()),
            // SAFETY: the buffer is kept from users while `under_way`, and is handed over with the
            // dispatch if we are dropped then.
            Side::Send(dispatch, to) => unsafe {
                dispatch.start(channel, &self.buffer, *to, Hold::Owned)
            },
            Side::Receive(receiver) => {
                receiver.unpacked = 0;
                receiver.receipt.post(channel).inspect_err(|_| self.under_way = false)
            }
        }
    }

    #[inline]
    pub fn check_idle(&self) -> Result<()> {
        ensure!(
            !self.under_way,
            InvalidInput,
            "the request is still under way: `wait` for it first"
        );
        Ok(())
    }

    /// Whether the round is over. It serves no other request.
    #[inline(always)]
    pub fn poll(&mut self) -> Result<bool> {
        self.poll_as(false)
    }

    /// If it `waits`, the message will not be given back.
    #[inline(always)]
    fn poll_as(&mut self, waits: bool) -> Result<bool> {
        if !self.under_way {
            return Ok(true);
        }
        let outcome = match &mut self.side {
            Side::Nobody => Some(Ok(Status::NOTHING)),
            Side::Send(dispatch, to) => {
                let (buffer, channel) = (&mut self.buffer, &self.comm.channel);
                let bytes = buffer.len() * packed_size::<T>();
                let release = || Some(Box::new(mem::replace(buffer, buffer.clone())) as _);
                dispatch.poll(channel, *to, bytes, release)?.then_some(Ok(Status::NOTHING))
            }
            Side::Receive(receiver) => receiver.poll(self.comm, &mut self.buffer, waits),
        };
        let Some(outcome) = outcome else { return Ok(false) };
        self.under_way = false;
        self.status = Some(outcome.inspect_err(|_| self.release())?);
        Ok(true)
    }

    pub fn test(&mut self) -> Result<bool> {
        Ok(self.comm.session().test(None, || Ok(self.poll()?.then_some(())))?.is_some())
    }

    #[inline(always)]
    pub fn wait(&mut self) -> Result<()> {
        let (comm, source) = (self.comm, self.source());
        let check_hope = || source.map_or(Ok(()), |(wire, it)| check_hope(&comm.channel, wire, it));
        comm.session().wait(None, || Ok(self.poll_as(true)?.then_some(())), check_hope)
    }

    pub fn check_hope(&self) -> Result<()> {
        self.source().map_or(Ok(()), |(wire, from)| check_hope(&self.comm.channel, wire, from))
    }

    #[inline(always)]
    fn source(&self) -> Option<(Wire, Envelope)> {
        if let Side::Receive(it) = &self.side { Some((it.wire, it.from)) } else { None }
    }

    pub fn set_place(&self, index: usize) {
        if let Side::Receive(receiver) = &self.side {
            receiver.receipt.claim.place.set(index);
        }
    }

    /// Counts the message of a round that is over as received, so that a drop will not return it.
    #[inline(always)]
    pub fn release(&mut self) {
        if let (Side::Receive(receiver), false) = (&mut self.side, self.under_way)
            && let Some(Ok(letter)) = receiver.receipt.letter(&self.comm.channel).take()
        {
            self.comm.session().letters.recycle(letter);
        }
    }

    /// `None` while MPI may be writing to it.
    #[inline]
    pub fn buffer(&self) -> Option<&[T]> {
        (!self.under_way || matches!(self.address, Address::To(_))).then(|| &*self.buffer)
    }

    /// `None` while MPI may be using it.
    #[inline]
    pub fn buffer_mut(&mut self) -> Option<&mut [T]> {
        (!self.under_way).then(|| &mut *self.buffer)
    }

    /// The buffer of a one-shot request that is over, cut to what arrived.
    pub fn take_buffer(&mut self) -> Vec<T> {
        assert!(!self.under_way);
        self.release();
        self.side = Side::Nobody;
        if let Some(Status { source: Some(_), len, .. }) = self.status {
            self.buffer.truncate(len);
        }
        mem::take(&mut self.buffer)
    }
}

impl Receiver {
    fn new<T: Datatype>(comm: &Comm, from: Envelope, buffer: &mut Vec<T>) -> Result<Self> {
        let (wire, bytes, mut staging) = (comm.wire(), buffer.len() * packed_size::<T>(), None);
        let room = if lands_in_place::<T>() {
            Region::bytes(buffer.as_mut_ptr().cast(), bytes)
        } else if wire == Wire::Packed && bytes <= SHORT {
            Region::bytes(std::ptr::null(), 0)
        } else {
            Region::bytes(staging.insert(comm.session().pool.take(bytes)?).start(), bytes)
        };
        // SAFETY: the room takes any bytes, is kept from users during a round, and is withdrawn.
        let receipt =
            unsafe { Receipt::new(&comm.channel, wire, from, fingerprint(T::LAYOUT), room)? };
        Ok(Self { receipt, wire, from, staging, unpacked: 0 })
    }

    /// Unpacks what has landed. Gives the outcome of the round once MPI is done with the memory.
    #[inline(always)]
    fn poll<T: Datatype>(
        &mut self,
        comm: &Comm,
        buffer: &mut Vec<T>,
        waits: bool,
    ) -> Option<Result<Status>> {
        let mut slot = self.receipt.letter(&comm.channel);
        let letter = match slot.as_mut()? {
            Ok(letter) => letter,
            Err(error) => return Some(Err(error.clone())),
        };
        let is_whole = letter.is_whole();
        if !is_whole && !T::LAYOUT.any_bits {
            return None;
        }
        let status = letter.check::<T>(comm.session(), buffer.len()).and_then(|status| {
            if !T::LAYOUT.any_bits {
                letter.validate::<T>(status.len)?;
            }
            // SAFETY: the letter has been checked and validated.
            self.unpacked = unsafe { letter.unpack(buffer.as_mut_ptr(), self.unpacked, waits) };
            Ok(status)
        });
        if let Err(error) = &status
            && letter.arrival.is_cut
            && comm.session().fence.transport == Transport::Stalls
        {
            let why = "this transport cannot go on after a request that was too short";
            fail(comm.session(), &format!("{why}: {error}"), 1);
        }
        if let (true, Ok(Status { tag, len, .. })) = (is_whole, &status) {
            comm.channel.trace_message(
                Kind::Received,
                letter.arrival.source,
                *tag,
                T::LAYOUT,
                *len,
            );
        }
        is_whole.then_some(status)
    }
}

impl<T: Datatype> Drop for Transfer<'_, T> {
    fn drop(&mut self) {
        let (channel, buffer) = (&*self.comm.channel, mem::take(&mut self.buffer));
        match &mut self.side {
            Side::Send(dispatch, _) if self.under_way => {
                dispatch.hand_over(channel, Some(Box::new(buffer)));
            }
            Side::Receive(it) => it.receipt.withdraw(channel, (buffer, it.staging.take())),
            _ => {}
        }
    }
}

impl Awaited for Address {
    fn trace(&self, comm: &Comm) {
        match self {
            Self::To(to) => to.trace(comm),
            Self::From(from) => from.trace(comm),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::To(to) => to.fmt(f),
            Self::From(from) => from.fmt(f),
        }
    }
}

impl<T: Datatype> fmt::Debug for Transfer<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.under_way { "waiting" } else { "idle" };
        write!(f, "{} `{}`s, {state} for {}", self.buffer.len(), T::LAYOUT.name(), self.address)
    }
}
