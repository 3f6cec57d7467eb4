//! The sending side of a message, on either wire.

use std::any::Any;
use std::{mem, slice};

use super::backlog::Outgoing;
use super::channel::Channel;
use super::label::{Extent, Kind, Label, fingerprint, write_words};
use super::mailbox::Offer;
use super::staging::Staging;
use super::{SHORT, Wire, derived, packed_size};
use crate::datatype::{Datatype, Download, Exposed, pack};
use crate::mpi::guard::ending::fail;
use crate::mpi::guard::presence::Vigil;
use crate::mpi::sys::Region;
use crate::mpi::sys::message::{Envelope, RawRequest};
use crate::{Result, trace};

/// Within a host, data of up to this many bytes goes in short pieces. Libraries pass those through
/// shared memory at once, so both ranks copy together, where the kernel would copy alone.
const IN_SHORT_PIECES: usize = 1 << 19;
/// Other data is packed this many bytes at a time, while the piece before is on its way.
const PIECE: usize = 1 << 18;
/// Up to this many borrowed bytes are copied, which is faster than to offer them.
pub(super) const COPIED: usize = 1 << 16;

/// Where a message goes.
#[derive(Clone, Copy)]
pub struct Destination {
    pub wire: Wire,
    pub rank: usize,
    pub tag: u32,
}

/// Whose memory the values are.
#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    /// A request's, which can be kept for as long as MPI needs it.
    Owned,
    /// A blocking call's. Once MPI has that, the call cannot return before the receiver takes it.
    Borrowed,
}

/// What MPI is sending, and the copies that it is sending from.
#[derive(Default)]
pub struct Dispatch {
    label: Option<(Outgoing, Staging)>,
    pieces: Vec<Outgoing>,
    staging: Option<Staging>,
    /// Whether MPI has been given the values themselves.
    is_in_place: bool,
    has_offered: bool,
    /// How to copy what is offered, if that is on a device.
    download: Option<Download>,
    vigil: Vigil,
}

impl Dispatch {
    /// Allocates all that a request needs to send `len` `T`s.
    pub fn prepared<T: Datatype>(channel: &Channel, wire: Wire, len: usize) -> Result<Self> {
        let (mut dispatch, bytes) = (Self::default(), len * packed_size::<T>());
        if wire == Wire::Typed {
            derived::of::<T>()?;
        } else if bytes > SHORT && !T::LAYOUT.dense {
            dispatch.staging = Some(channel.session.pool.take(bytes)?);
            dispatch.pieces.reserve(len.div_ceil(piece_len::<T>(channel, len)));
        }
        dispatch.pieces.reserve(1);
        Ok(dispatch)
    }

    /// # Safety
    ///
    /// The dispatch must be idle. Until it is over, even after an error, `values` must be left
    /// alone, and the dispatch may be dropped only after [`hand_over`](Self::hand_over).
    #[inline(always)]
    pub unsafe fn start<T: Datatype>(
        &mut self,
        channel: &Channel,
        values: &[T],
        to: Destination,
        hold: Hold,
    ) -> Result<()> {
        (self.is_in_place, self.vigil) = (false, Vigil::default());
        channel.trace_message(trace::Kind::Sent, to.rank, to.tag, T::LAYOUT, values.len());
        let bytes = values.len() * packed_size::<T>();
        if to.wire == Wire::Typed {
            // SAFETY: the caller's promise.
            return unsafe {
                self.start_typed::<T>(channel, values.as_ptr().cast(), values.len(), to)
            };
        }
        channel.introduce::<T>(to.rank)?;
        let fingerprint = const { fingerprint(T::LAYOUT) };
        let label = Label { kind: Kind::Short, tag: to.tag, fingerprint };
        if bytes > SHORT {
            // SAFETY: the caller's promise.
            return unsafe { self.start_long(channel, values, to.rank, label, hold) };
        }
        self.send_label(channel, to.rank, label, bytes, |data| pack::pack(values, data))
    }

    /// Like [`start`](Self::start), for `len` borrowed `T`s on a device.
    ///
    /// # Safety
    ///
    /// As for that. The `T`s must need no packing.
    pub unsafe fn start_exposed<T: Datatype>(
        &mut self,
        channel: &Channel,
        values: &Exposed,
        len: usize,
        to: Destination,
    ) -> Result<()> {
        channel.trace_message(trace::Kind::Sent, to.rank, to.tag, T::LAYOUT, len);
        if to.wire == Wire::Typed {
            // SAFETY: the caller's promise.
            return unsafe { self.start_typed::<T>(channel, values.start, len, to) };
        }
        channel.introduce::<T>(to.rank)?;
        let label = Label { kind: Kind::Offer, tag: to.tag, fingerprint: fingerprint(T::LAYOUT) };
        self.download = Some(values.download);
        self.offer(channel, Region::bytes(values.start, len * packed_size::<T>()), to.rank, label)
    }

    #[inline(always)]
    unsafe fn start_typed<T: Datatype>(
        &mut self,
        channel: &Channel,
        start: *const u8,
        len: usize,
        to: Destination,
    ) -> Result<()> {
        let region = Region::new(start.cast(), len, derived::of::<T>()?);
        self.is_in_place = true;
        // SAFETY: the caller keeps the values.
        let request = unsafe { RawRequest::send(region, channel.envelope(to.rank, to.tag)?)? };
        self.pieces.push(request.into());
        Ok(())
    }

    #[inline(never)]
    unsafe fn start_long<T: Datatype>(
        &mut self,
        channel: &Channel,
        values: &[T],
        rank: usize,
        label: Label,
        hold: Hold,
    ) -> Result<()> {
        let bytes = values.len() * packed_size::<T>();
        let to = channel.envelope(rank, channel.session.tags.piece)?;
        let announce = |this: &mut Self, pieces: usize| {
            let extent = [bytes as u64, pieces as u64, 0];
            this.announce(channel, rank, Label { kind: Kind::Long, ..label }, extent)
        };
        let data = Region::bytes(values.as_ptr().cast(), bytes);
        if T::LAYOUT.dense && hold == Hold::Owned {
            announce(self, 1)?;
            self.is_in_place = true;
            // SAFETY: the caller's promise.
            return unsafe { self.send_piece(channel, data, to) };
        }
        if T::LAYOUT.dense && bytes > COPIED {
            return self.offer(channel, data, rank, Label { kind: Kind::Offer, ..label });
        }

        let mut staging =
            self.staging.take().map_or_else(|| channel.session.pool.take(bytes), Ok)?;
        let (mut at, len) = (staging.start(), piece_len::<T>(channel, values.len()));
        self.staging = Some(staging);
        announce(self, values.len().div_ceil(len))?;
        let _traced = trace::enter(trace::Kind::Packing, "pack", None);
        values.chunks(len).try_for_each(|values| {
            let bytes = values.len() * packed_size::<T>();
            let piece = at;
            at = at.wrapping_add(bytes);
            // SAFETY: the staging has room for every piece, and is kept until they are over.
            unsafe {
                pack::pack(values, slice::from_raw_parts_mut(piece, bytes));
                self.send_piece(channel, Region::bytes(piece, bytes), to)
            }
        })
    }

    /// Holds `data` back until its receiver asks for it.
    fn offer(&mut self, channel: &Channel, data: Region, rank: usize, label: Label) -> Result<()> {
        let to = channel.envelope(rank, channel.session.tags.piece)?;
        let ticket = channel.mailbox.next_serial();
        self.announce(channel, rank, label, [data.count as u64, 1, ticket])?;
        *channel.mailbox.offer.borrow_mut() = Offer::Open { ticket, data, to };
        self.has_offered = true;
        // This rank would accept its own offer, and then wait for itself to receive it.
        self.close_offer(channel, rank == channel.rank);
        Ok(())
    }

    fn announce(
        &mut self,
        channel: &Channel,
        rank: usize,
        label: Label,
        extent: Extent,
    ) -> Result<()> {
        self.send_label(channel, rank, label, size_of::<Extent>(), |data| write_words(extent, data))
    }

    /// Sends a label after the `len` bytes that `write` gives.
    #[inline(always)]
    pub fn send_label(
        &mut self,
        channel: &Channel,
        rank: usize,
        label: Label,
        len: usize,
        write: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let session = channel.session;
        let mut message = session.pool.small(len);
        write(&mut message);
        label.append(&mut message, len);
        let to = channel.envelope(rank, session.tags.label)?;
        if label.kind == Kind::Go {
            // This rank does nothing else until that is answered.
            self.send_message(message, to)?;
        } else {
            let region = Region::bytes(message.start(), message.len());
            // SAFETY: the message is kept until the send is over.
            self.label = Some((unsafe { session.backlog.send(channel, region, to)? }, message));
        }
        session.ledger.of(label.kind).add(1);
        Ok(())
    }

    /// Sends a message that need not keep its place among letters.
    #[inline(always)]
    pub fn send_message(&mut self, mut message: Staging, to: Envelope) -> Result<()> {
        let region = Region::bytes(message.start(), message.len());
        // SAFETY: the message is kept until the request is over.
        self.label = Some((unsafe { RawRequest::send(region, to)? }.into(), message));
        Ok(())
    }

    unsafe fn send_piece(&mut self, channel: &Channel, bytes: Region, to: Envelope) -> Result<()> {
        // SAFETY: the caller keeps the bytes.
        unsafe { channel.session.backlog.send(channel, bytes, to) }.map(|it| self.pieces.push(it))
    }

    /// Whether MPI is done with all that it has been given.
    #[inline(always)]
    pub fn is_over(&mut self) -> Result<bool> {
        if let Some((request, _)) = &mut self.label {
            if !request.poll()? {
                return Ok(false);
            }
            self.label = None;
        }
        while let Some(request) = self.pieces.last_mut() {
            if !request.poll()? {
                return Ok(false);
            }
            self.pieces.pop();
        }
        Ok(true)
    }

    /// Whether the values are free again. They become so when MPI is done, or when the receiver
    /// has long been absent: it may be waiting for this rank in other code, with its request
    /// posted. If MPI has the values themselves, `release` may then give up their memory.
    #[inline(always)]
    pub fn poll(
        &mut self,
        channel: &Channel,
        to: Destination,
        bytes: usize,
        release: impl FnOnce() -> Option<Box<dyn Any>>,
    ) -> Result<bool> {
        if self.has_offered {
            self.close_offer(channel, false);
        }
        if !self.has_offered && self.is_over()? {
            return Ok(true);
        }
        let parking = &channel.session.parking;
        let is_stranded = to.wire == Wire::Packed
            && channel.is_absent(to.rank, self.vigil.is_overdue(), parking.holds_copies())?
            && parking.has_room_for(bytes);
        if !is_stranded {
            return Ok(false);
        }
        self.close_offer(channel, true);
        let memory = if self.is_in_place { release() } else { Some(Box::new(()) as _) };
        Ok(memory.map(|memory| parking.park(mem::take(self), memory, Some(bytes))).is_some())
    }

    /// Takes back an offer that has been accepted, or if told to `copy`, any.
    #[inline(never)]
    fn close_offer(&mut self, channel: &Channel, copy: bool) {
        let mut offer = channel.mailbox.offer.borrow_mut();
        if !self.has_offered || (!copy && matches!(*offer, Offer::Open { .. })) {
            return;
        }
        self.has_offered = false;
        match mem::replace(&mut *offer, Offer::None) {
            Offer::None => {}
            Offer::Accepted(request) => {
                self.pieces.push(request.into());
                self.is_in_place = true;
            }
            Offer::Open { data, to, .. } => {
                // Its receiver would wait for ever, or take the next message's piece for this one.
                if let Err(error) = self.send_copy(channel, data, to) {
                    fail(
                        channel.session,
                        &format!("a message that was announced cannot be sent: {error}"),
                        1,
                    );
                }
            }
        }
    }

    fn send_copy(&mut self, channel: &Channel, data: Region, to: Envelope) -> Result<()> {
        let start = self.staging.insert(channel.session.pool.take(data.count)?).start();
        // SAFETY: the values are still borrowed, and their copy is kept.
        unsafe {
            match self.download {
                Some(download) => download(data.start, start, data.count)?,
                None => start.copy_from_nonoverlapping(data.start, data.count),
            }
            self.send_piece(channel, Region::bytes(start, data.count), to)
        }
    }

    /// Lets a send go on by itself, with the `memory` of its values. Without that, it waits until
    /// MPI is done with them.
    #[inline(always)]
    pub fn hand_over(&mut self, channel: &Channel, memory: Option<Box<dyn Any>>) {
        if self.has_offered || self.label.is_some() || !self.pieces.is_empty() {
            self.park(channel, memory);
        }
    }

    #[cold]
    fn park(&mut self, channel: &Channel, memory: Option<Box<dyn Any>>) {
        self.close_offer(channel, true);
        if memory.is_none() && self.is_in_place {
            self.pieces.iter_mut().for_each(Outgoing::wait);
        }
        if !self.is_over().unwrap_or(false) {
            channel.session.parking.park(mem::take(self), memory.unwrap_or(Box::new(())), None);
        }
    }

    /// Tells MPI to finish alone, which leaves it the memory for good.
    pub fn abandon(mut self) {
        self.pieces.clear();
        mem::forget((self.label.take().map(|(_, message)| message), self.staging));
    }
}

/// How many of `len` `T`s go in one piece.
fn piece_len<T: Datatype>(channel: &Channel, len: usize) -> usize {
    let (size, session) = (packed_size::<T>(), channel.session);
    let is_near = session.is_one_host && len * size <= IN_SHORT_PIECES && size <= SHORT;
    (if is_near { SHORT } else { PIECE } / size).max(1)
}
