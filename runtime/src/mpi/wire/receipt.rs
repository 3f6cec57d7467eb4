//! The receiving side of a request, without its element type.

use std::any::Any;
use std::cell::{Cell, RefCell, RefMut};
use std::mem;
use std::ptr::null_mut;
use std::rc::Rc;

use super::Wire;
use super::channel::Channel;
use super::letter::Letter;
use crate::Result;
use crate::mpi::guard::fence::Fenced;
use crate::mpi::sys::Region;
use crate::mpi::sys::message::{Arrival, Envelope, RawRequest};

pub const NO_PLACE: usize = usize::MAX;

/// What a request shares with the mailbox, which fills it during any wait.
pub struct Claim {
    /// `None` for one that only drains a letter.
    from: Option<Envelope>,
    /// That of the elements, or `None` on the typed wire.
    fingerprint: Option<u64>,
    /// The bytes where a letter of that type may land.
    room: Region,
    letter: RefCell<Option<Result<Box<Letter>>>>,
    /// On the typed wire, the receive that MPI has.
    request: RefCell<RawRequest>,
    pub serial: Cell<u64>,
    /// Its index in the slice that `wait_any` last saw it in.
    pub place: Cell<usize>,
}

impl Claim {
    fn new(from: Option<Envelope>, fingerprint: Option<u64>, room: Region) -> Rc<Self> {
        let ((letter, request, serial), place) = (Default::default(), Cell::new(NO_PLACE));
        Rc::new(Self { from, fingerprint, room, letter, request, serial, place })
    }

    /// Receives the rest of a letter that nothing will read, so that its sender can go on.
    pub fn drain(channel: &Channel, letter: Box<Letter>) {
        channel.mailbox.fill(channel, Self::new(None, None, Region::bytes(null_mut(), 0)), letter);
    }

    /// Whether a letter is for this claim: one on its wire, from its source and with its tag.
    #[inline]
    pub fn wants(&self, letter: &Letter) -> bool {
        let wire = if self.fingerprint.is_some() { Wire::Packed } else { Wire::Typed };
        self.from.is_some_and(|from| letter.is_for(from, wire))
    }

    /// Takes its receive back from MPI, which cannot hand it what a dropped one has given back.
    /// Says whether it is still without a letter.
    #[inline(always)]
    pub fn recall(&self, channel: &Channel) -> bool {
        self.fingerprint.is_some() || !self.record(channel, self.request.borrow_mut().cancel())
    }

    /// Keeps what MPI's receive got, and says whether there was anything.
    #[inline(never)]
    fn record(&self, channel: &Channel, arrival: Result<Option<Arrival>>) -> bool {
        let letter = |mut arrival: Arrival| {
            // The fence takes a few bytes more, with no word from MPI.
            arrival.is_cut |= arrival.bytes > self.room.count;
            let mut letter = channel.session.letters.take().in_room(arrival, self.room.start);
            letter.serial = self.serial.get();
            letter
        };
        let Some(outcome) = arrival.transpose() else { return false };
        *self.letter.borrow_mut() = Some(outcome.map(letter));
        true
    }

    #[inline(always)]
    pub fn accept(&self, channel: &Channel, mut letter: Box<Letter>) {
        let room = if letter.fingerprint == self.fingerprint { self.room.count } else { 0 };
        // SAFETY: the room outlives the receipt, and passes to the letter if that is withdrawn.
        let settled = unsafe { letter.settle(channel, self.room.start, room) };
        *self.letter.borrow_mut() = Some(settled.map(|()| letter));
        if self.place.get() != NO_PLACE {
            channel.session.last_place.set(self.place.get());
        }
        // The first piece is asked for now, since the program may go on to wait in other code.
        if self.is_filling() {
            self.advance(channel);
        }
    }

    #[inline]
    pub fn is_filling(&self) -> bool {
        matches!(&*self.letter.borrow(), Some(Ok(letter)) if !letter.is_whole())
    }

    pub fn advance(&self, channel: &Channel) -> bool {
        let mut slot = self.letter.borrow_mut();
        let Some(Ok(letter)) =
            slot.as_mut().filter(|it| it.as_ref().is_ok_and(|it| !it.is_whole()))
        else {
            return false;
        };
        letter.advance(channel).unwrap_or_else(|error| {
            *slot = Some(Err(error));
            true
        })
    }
}

pub struct Receipt {
    pub claim: Rc<Claim>,
    /// On the typed wire, what MPI is given.
    typed: Option<(Fenced, Envelope)>,
}

impl Receipt {
    /// # Safety
    ///
    /// Between [`post`](Self::post) and the end of the round, `room` must take any bytes and be
    /// left alone. A round that has not ended must be [withdrawn](Self::withdraw).
    pub unsafe fn new(
        channel: &Channel,
        wire: Wire,
        from: Envelope,
        fingerprint: u64,
        room: Region,
    ) -> Result<Self> {
        let is_typed = wire == Wire::Typed;
        let fenced = is_typed.then(|| channel.session.fence.around(room)).transpose()?;
        let claim = Claim::new(Some(from), (!is_typed).then_some(fingerprint), room);
        Ok(Self { claim, typed: fenced.map(|it| (it, from)) })
    }

    #[inline(always)]
    pub fn post(&mut self, channel: &Channel) -> Result<()> {
        let (mailbox, claim) = (&channel.mailbox, Rc::clone(&self.claim));
        claim.serial.set(mailbox.next_serial());
        match (mailbox.take(&mut 0, |letter| claim.wants(letter)), &self.typed) {
            (Some(letter), _) => mailbox.fill(channel, claim, letter),
            (None, None) => mailbox.posted.push(claim),
            (None, Some((fenced, from))) => {
                // SAFETY: the region is fenced, and is the room that `new` was promised.
                claim.request.replace(unsafe { RawRequest::receive(fenced.region, *from)? });
                mailbox.typed.push(claim);
            }
        }
        Ok(())
    }

    /// The letter, which may still lack pieces, once there is one. Taking it ends the round.
    #[inline(always)]
    pub fn letter(&mut self, channel: &Channel) -> RefMut<'_, Option<Result<Box<Letter>>>> {
        let claim = &self.claim;
        if self.typed.is_some()
            && !claim.request.borrow().is_null()
            && claim.record(channel, claim.request.borrow_mut().poll_receive())
        {
            channel.mailbox.typed.remove(claim);
        }
        claim.letter.borrow_mut()
    }

    /// Ends a round. A letter that has been matched goes back, for the next receive that wants it,
    /// and takes the `memory` that owns the room along.
    pub fn withdraw(&mut self, channel: &Channel, memory: impl Any) {
        let (mailbox, claim) = (&channel.mailbox, &self.claim);
        if self.typed.is_some() { &mailbox.typed } else { &mailbox.posted }.remove(claim);
        let Ok(arrival) = claim.request.borrow_mut().cancel() else { return mem::forget(memory) };
        claim.record(channel, Ok(arrival));
        match claim.letter.take() {
            // Only a wait that has failed leaves one of these.
            Some(Ok(mut letter)) if letter.spent > 0 => {
                letter.move_out();
                Claim::drain(channel, letter);
            }
            Some(Ok(mut letter)) => {
                letter.inherit(memory);
                mailbox.deliver(channel, letter);
            }
            _ => {}
        }
    }
}
