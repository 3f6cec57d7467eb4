//! A message that moves while the program goes on: the core of both kinds of request.
//!
//! It owns all memory that MPI is given, so forgetting it can leak but never dangle.

use std::{fmt, mem};

use super::address::Address;
use super::format::Format;
use super::staging::Staging;
use super::sys::message::{Arrival, Direction, Envelope, RawRequest};
use super::uninit::as_uninit;
use super::{Comm, Status, landing};
use crate::Datatype;
use crate::error::{Result, ensure};

pub(super) struct Transfer<'comm, T: Datatype> {
    pub comm: &'comm Comm,
    pub address: Address,
    /// `None` if the peer is nobody.
    envelope: Option<Envelope>,
    format: Format<T>,
    persistent: bool,
    /// Never resized while `request` knows its address.
    buffer: Vec<T>,
    /// What MPI uses instead of `buffer`, if it cannot use that in place.
    staging: Option<Staging>,
    request: RawRequest,
    /// Whether MPI may be using the memory.
    under_way: bool,
    /// What the last finished round received.
    pub status: Option<Status>,
}

impl<'comm, T: Datatype> Transfer<'comm, T> {
    pub fn new(
        comm: &'comm Comm,
        buffer: Vec<T>,
        address: Address,
        persistent: bool,
    ) -> Result<Self> {
        let mut transfer = Self {
            comm,
            address,
            envelope: address.on(comm)?,
            format: Format::of_message(comm)?,
            persistent,
            buffer,
            staging: None,
            request: RawRequest::null(),
            under_way: false,
            status: None,
        };
        let Some(envelope) = transfer.envelope else { return Ok(transfer) };
        let in_place = match address.direction {
            Direction::Send => transfer.format.sends_in_place(),
            Direction::Receive => transfer.format.receives_in_place(),
        };
        if transfer.lands() {
            transfer.staging = Some(comm.session.pool.take(landing::OWN_AREA)?);
        } else if !in_place {
            transfer.staging = Some(transfer.format.staging(transfer.buffer.len())?);
        }
        if persistent {
            transfer.post(envelope)?;
        }
        Ok(transfer)
    }

    fn is_receive(&self) -> bool {
        self.address.direction == Direction::Receive
    }

    fn lands(&self) -> bool {
        let is_small = self.format.span(self.buffer.len()) <= landing::SMALL;
        self.is_receive() && self.format.is_packed() && is_small
    }

    /// Makes the MPI request. A one-shot one is then under way.
    fn post(&mut self, envelope: Envelope) -> Result<()> {
        let (direction, persistent) = (self.address.direction, self.persistent);
        let start = self.staging.as_mut().map_or(self.buffer.as_mut_ptr().cast(), Staging::start);
        let region = self.format.region(start, self.buffer.len());
        let landing = &self.comm.session.landing;
        // SAFETY: the memory is ours, is kept from users while `under_way`, and is parked if we are
        // dropped then. Both kinds of receive below are safe from an overrun.
        let post = |region| unsafe { RawRequest::new(direction, persistent, region, envelope) };
        self.request = match direction {
            Direction::Send => post(region),
            Direction::Receive if self.lands() => post(landing.area(start, landing::OWN_AREA)),
            Direction::Receive => landing.fence(region, post),
        }?;
        Ok(())
    }

    #[inline]
    pub fn start(&mut self) -> Result<()> {
        self.check_idle()?;
        self.status = None;
        if let Some(envelope) = self.envelope {
            match (self.address.direction, &mut self.staging) {
                (Direction::Send, Some(staging)) => self.format.encode(&self.buffer, staging),
                (Direction::Receive, Some(staging)) => self.format.prepare(staging),
                (_, None) => {}
            }
            // Open MPI frees even a persistent request when it fails.
            if self.request.is_null() {
                self.post(envelope)?;
            }
            if self.persistent {
                // SAFETY: it is persistent, and idle.
                unsafe { self.request.start()? };
            }
        }
        self.under_way = true;
        Ok(())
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

    /// Whether the round is over, after waiting for that if told to.
    #[inline(always)]
    pub fn finish(&mut self, wait: bool) -> Result<bool> {
        if !self.under_way {
            return Ok(true);
        }
        let outcome = match (self.envelope, self.address.direction) {
            (None, _) => Ok(Some(None)),
            (_, Direction::Send) => self.request.finish_send(wait).map(|over| over.then_some(None)),
            (_, Direction::Receive) => self.request.finish_receive(wait).map(|it| it.map(Some)),
        };
        let outcome = outcome.inspect_err(|_| self.under_way = !self.request.is_over())?;
        let Some(arrival) = outcome else { return Ok(false) };
        self.under_way = false;
        self.status = Some(arrival.map_or(Ok(Status::NOTHING), |arrival| self.deliver(arrival))?);
        Ok(true)
    }

    #[inline(always)]
    fn deliver(&mut self, arrival: Arrival) -> Result<Status> {
        let Some(staging) = &self.staging else {
            return self.format.status(arrival, self.buffer.len());
        };
        // SAFETY: delivering writes only valid elements.
        self.format.deliver(arrival, staging, unsafe { as_uninit(&mut self.buffer) })
    }

    /// `None` while MPI may be writing to it.
    #[inline]
    pub fn buffer(&self) -> Option<&[T]> {
        (!self.under_way || !self.is_receive()).then(|| &*self.buffer)
    }

    /// `None` while MPI may be using it.
    #[inline]
    pub fn buffer_mut(&mut self) -> Option<&mut [T]> {
        (!self.under_way).then(|| &mut *self.buffer)
    }

    /// The buffer of a finished one-shot request, cut to what arrived.
    pub fn take_buffer(&mut self) -> Option<Vec<T>> {
        let status = self.status.filter(|_| !self.persistent && !self.under_way)?;
        if status.source.is_some() {
            self.buffer.truncate(status.len);
        }
        Some(mem::take(&mut self.buffer))
    }
}

impl<T: Datatype> Drop for Transfer<'_, T> {
    fn drop(&mut self) {
        if self.under_way && !self.request.is_null() {
            if self.is_receive() {
                self.request.cancel();
            }
            // Waiting here could hang a rank that is on its way out with an error.
            let memory = Box::new((mem::take(&mut self.buffer), self.staging.take()));
            self.comm.session.park(mem::replace(&mut self.request, RawRequest::null()), memory);
        }
    }
}

impl<T: Datatype> fmt::Debug for Transfer<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.under_way { "waiting" } else { "idle" };
        write!(f, "{} `{}`s, {state} for {}", self.buffer.len(), T::LAYOUT.name(), self.address)
    }
}
