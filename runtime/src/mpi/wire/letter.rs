//! A message that has begun to arrive, on either wire.

use std::any::Any;
use std::cell::RefCell;
use std::mem;

use super::Wire;
use super::channel::Channel;
use super::staging::{SMALL, SMALL_KEPT, Staging};
use crate::error::{Result, ensure};
use crate::mpi::sys::message::{Arrival, Envelope, Matched, RawRequest};

/// It is boxed and reused, since moving or allocating one would cost as much as a short message.
#[derive(Default)]
pub struct Letter {
    /// Its place in the order of arrival.
    pub serial: u64,
    pub arrival: Arrival,
    /// The typed wire has none.
    pub fingerprint: Option<u64>,
    /// Where a short message lands.
    pub area: Vec<u8>,
    home: Home,
    /// How many of its bytes have come.
    pub(super) landed: usize,
    /// How many of those have been used up. The others are at the start of its home.
    pub(super) spent: usize,
    /// The number of its next piece, among all that its sender sends here.
    next_piece: u64,
    piece: Piece,
}

/// Where a letter's bytes go.
#[derive(Default)]
enum Home {
    /// Its pieces wait in the library, or with their sender.
    #[default]
    None,
    Area,
    Staged(Staging),
    /// A receive's memory, with what owns that if the receive has been dropped.
    Lent(*mut u8, Option<Box<dyn Any>>),
}

#[derive(Default)]
enum Piece {
    #[default]
    None,
    Matched(Matched),
    /// MPI is receiving this many bytes.
    Landing(RawRequest, usize),
}

/// Letters that are not in use.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "it is the boxes that are reused")]
pub struct Letters(RefCell<Vec<Box<Letter>>>);

impl Letters {
    #[inline(always)]
    pub fn take(&self) -> Box<Letter> {
        let mut letter = self.0.borrow_mut().pop().unwrap_or_else(Letter::with_area);
        letter.fingerprint = None;
        letter
    }

    /// Keeps a whole letter, unless it holds other memory than a full area.
    #[inline(always)]
    pub fn recycle(&self, mut letter: Box<Letter>) {
        let mut idle = self.0.borrow_mut();
        if !matches!(letter.home, Home::Area) {
            letter.move_out();
        }
        if letter.area.len() == SMALL && idle.len() < SMALL_KEPT {
            idle.push(letter);
        }
    }

    /// Adds letters, so that the rounds of a persistent request find some.
    pub fn stock(&self, count: usize) {
        (0..count).for_each(|_| self.recycle(Letter::with_area()));
    }
}

impl Letter {
    #[cold]
    fn with_area() -> Box<Self> {
        let mut letter = Box::<Self>::default();
        letter.area = vec![0; SMALL];
        letter
    }

    /// Makes it a letter whose bytes are at the start of its area.
    #[inline(always)]
    pub fn in_area(mut self: Box<Self>, arrival: Arrival) -> Box<Self> {
        (self.arrival, self.landed) = (arrival, arrival.bytes);
        // Most are there already, and dropping a home takes a call.
        if !matches!(self.home, Home::Area) {
            self.home = Home::Area;
        }
        self
    }

    /// Makes it a letter whose bytes MPI has written to a receive's memory at `start`.
    pub fn in_room(mut self: Box<Self>, arrival: Arrival, start: *mut u8) -> Box<Self> {
        (self.arrival, self.home, self.landed) = (arrival, Home::Lent(start, None), arrival.bytes);
        self
    }

    /// Makes it a message on the typed wire, which is its own one piece.
    pub fn typed(mut self: Box<Self>, (message, arrival): (Matched, Arrival)) -> Box<Self> {
        (self.arrival, self.piece) = (arrival, Piece::Matched(message));
        (self.home, self.landed) = (Home::None, 0);
        self
    }

    /// Makes it a letter of `bytes`, whose first piece has that `number`.
    pub fn await_pieces(&mut self, bytes: usize, number: u64) {
        (self.arrival.bytes, self.next_piece) = (bytes, number);
        (self.home, self.landed) = (Home::None, 0);
    }

    #[inline(always)]
    pub fn short_bytes(&self) -> &[u8] {
        &self.area[..self.landed]
    }

    /// Whether a receive `from` there on that `wire` wants it.
    #[inline]
    pub fn is_for(&self, from: Envelope, wire: Wire) -> bool {
        from.admits(self.arrival.source, self.arrival.tag)
            && self.fingerprint.is_some() == (wire == Wire::Packed)
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        self.landed == self.arrival.bytes && matches!(self.piece, Piece::None)
    }

    pub fn is_settled(&self) -> bool {
        !matches!(self.home, Home::None)
    }

    /// Gives the letter a home if it has none: the `room` bytes at `start` if they suffice.
    ///
    /// # Safety
    ///
    /// They must take any bytes, until the letter is whole, dropped or [moved out](Self::move_out).
    #[inline(always)]
    pub unsafe fn settle(&mut self, channel: &Channel, start: *mut u8, room: usize) -> Result<()> {
        if let Home::None = self.home {
            self.home = match self.arrival.bytes {
                bytes if 0 < bytes && bytes <= room => Home::Lent(start, None),
                bytes => Home::Staged(channel.session.pool.take(bytes)?),
            };
        }
        Ok(())
    }

    #[inline]
    pub fn stage(&mut self, channel: &Channel) -> Result<()> {
        // SAFETY: no bytes are lent.
        unsafe { self.settle(channel, std::ptr::null_mut(), 0) }
    }

    /// Takes the memory that a receive has lent it, as that receive is dropped.
    pub fn inherit(&mut self, memory: impl Any) {
        if let Home::Lent(_, owner @ None) = &mut self.home {
            *owner = Some(Box::new(memory));
        }
    }

    /// Stops using a receive's memory. What has landed there is no longer the letter's.
    pub fn move_out(&mut self) {
        if let Piece::Landing(request, bytes) = &mut self.piece {
            request.wait();
            (self.landed, self.piece) = (self.landed + *bytes, Piece::None);
        }
        (self.home, self.spent) = (Home::None, 0);
    }

    /// Lets the next piece land on those before it, which are in the cache, if all of them are
    /// among the `used` bytes.
    #[inline(always)]
    pub(super) fn spend(&mut self, used: usize) {
        if used == self.landed && used < self.arrival.bytes && matches!(self.piece, Piece::None) {
            self.spent = used;
        }
    }

    /// Gives up the part of its area that it does not use.
    pub fn shrink(&mut self) {
        self.area = if let Home::Area = self.home { self.short_bytes().into() } else { Vec::new() };
    }

    #[inline(always)]
    pub(super) fn start(&mut self) -> *mut u8 {
        match &mut self.home {
            Home::None => unreachable!("a letter is settled before it is read"),
            Home::Area => self.area.as_mut_ptr(),
            Home::Staged(staging) => staging.start(),
            Home::Lent(start, _) => *start,
        }
    }

    /// Moves a settled letter on by at most one piece, and says whether one landed.
    pub fn advance(&mut self, channel: &Channel) -> Result<bool> {
        let Arrival { source, tag, bytes: total, .. } = self.arrival;
        let matched = match mem::replace(&mut self.piece, Piece::None) {
            Piece::None => channel.mailbox.piece(channel, source, self.next_piece)?,
            Piece::Matched(piece) => Some(piece),
            landing => {
                self.piece = landing;
                None
            }
        };
        if let Some(piece @ Matched { bytes, .. }) = matched {
            let fits = bytes <= total - self.landed;
            ensure!(fits, Mismatch, "a part of rank {source}'s message with tag {tag} is missing");
            let start = self.start().wrapping_add(self.landed - self.spent);
            // SAFETY: the piece fits the rest of the home, which is kept.
            self.piece = Piece::Landing(unsafe { piece.receive(start)? }, bytes);
            self.next_piece += 1;
        }
        let Piece::Landing(request, bytes) = &mut self.piece else { return Ok(false) };
        let has_landed = request.poll()?;
        if has_landed {
            (self.landed, self.piece) = (self.landed + *bytes, Piece::None);
        }
        Ok(has_landed)
    }
}

impl Drop for Letter {
    fn drop(&mut self) {
        self.move_out();
    }
}
