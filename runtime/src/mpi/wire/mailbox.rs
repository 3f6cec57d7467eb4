//! Matches the letters of one communicator with its receives, in MPI's order.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use super::channel::Channel;
use super::inbox::{Inbox, SPIN, foreign};
use super::label::{Extent, Kind, Label, read_words};
use super::letter::Letter;
use super::receipt::Claim;
use super::stream::Stream;
use crate::Result;
use crate::mpi::sys::Region;
use crate::mpi::sys::message::{Envelope, Matched, RawRequest};

/// The room that each queue starts with, so that a few requests never allocate.
const ROOM: usize = 16;

pub struct Mailbox {
    inbox: RefCell<Inbox>,
    /// Numbers letters and claims, which keeps both queues sorted.
    serial: Cell<u64>,
    unclaimed: RefCell<VecDeque<Box<Letter>>>,
    pub posted: Claims,
    /// Claims on the typed wire, whose receives are posted to MPI.
    pub typed: Claims,
    /// Claims whose letters still lack pieces.
    filling: RefCell<Vec<Rc<Claim>>>,
    streams: RefCell<HashMap<usize, Stream>>,
    /// The pieces that this rank has said `Go` to. It stays in hetero until it has matched them.
    promised: RefCell<Vec<(usize, u64)>>,
    pub offer: RefCell<Offer>,
}

/// The borrowed memory that this rank has offered to send.
pub enum Offer {
    None,
    Open { ticket: u64, data: Region, to: Envelope },
    Accepted(RawRequest),
}

impl Mailbox {
    pub fn new() -> Self {
        Self {
            inbox: RefCell::default(),
            serial: Cell::new(0),
            unclaimed: RefCell::new(VecDeque::with_capacity(ROOM)),
            posted: Claims::new(),
            typed: Claims::new(),
            filling: RefCell::new(Vec::with_capacity(ROOM)),
            streams: RefCell::new(HashMap::with_capacity(ROOM)),
            promised: RefCell::new(Vec::with_capacity(ROOM)),
            offer: RefCell::new(Offer::None),
        }
    }

    #[inline]
    pub fn next_serial(&self) -> u64 {
        self.serial.replace(self.serial.get() + 1)
    }

    #[inline]
    pub fn is_busy(&self) -> bool {
        !self.posted.0.borrow().is_empty()
            || self.is_filling()
            || self.has_promised()
            || matches!(*self.offer.borrow(), Offer::Open { .. })
    }

    #[inline]
    pub fn is_filling(&self) -> bool {
        !self.filling.borrow().is_empty()
    }

    #[inline]
    pub fn has_promised(&self) -> bool {
        !self.promised.borrow().is_empty()
    }

    /// Takes in at most one label, and one piece of each letter. Says whether anything came.
    #[inline]
    pub fn serve(&self, channel: &Channel) -> Result<bool> {
        let mut has_moved = false;
        if let Some((kind, letter)) = self.collect(channel, 1)? {
            self.take_in(channel, kind, letter)?;
            has_moved = true;
        }
        if self.has_promised() || self.is_filling() {
            has_moved |= self.serve_pieces(channel)?;
        }
        Ok(has_moved)
    }

    /// A short letter `from` there, if it is the next to come, and soon. This spares most blocking
    /// receives the queues.
    #[inline(always)]
    pub fn intercept(&self, channel: &Channel, from: Envelope) -> Result<Option<Box<Letter>>> {
        if !self.unclaimed.borrow().is_empty() || channel.session.is_busy() {
            return Ok(None);
        }
        match self.collect(channel, SPIN)? {
            None => Ok(None),
            Some((Kind::Short, it)) if from.admits(it.arrival.source, it.arrival.tag) => {
                Ok(Some(it))
            }
            Some((kind, other)) => {
                self.take_in(channel, kind, other)?;
                channel.session.serve(None).map(|_| None)
            }
        }
    }

    fn serve_pieces(&self, channel: &Channel) -> Result<bool> {
        let (mut has_moved, mut outcome) = (false, Ok(()));
        self.promised.borrow_mut().retain(|&(source, number)| {
            let reached = self.stream(channel, source, |stream, from| stream.reach(from, number));
            !reached.map_err(|error| outcome = Err(error)).unwrap_or(true)
        });
        self.filling.borrow_mut().retain(|claim| {
            has_moved |= claim.advance(channel);
            claim.is_filling()
        });
        outcome.map(|()| has_moved)
    }

    /// Takes the next message from the inbox, and reads its label.
    #[inline(always)]
    fn collect(&self, channel: &Channel, polls: u32) -> Result<Option<(Kind, Box<Letter>)>> {
        let (session, Some(comm)) = (channel.session, channel.raw()) else { return Ok(None) };
        let from = Envelope { comm, rank: None, tag: Some(session.tags.label) };
        let Some(mut letter) = self.inbox.borrow_mut().poll(session, from, polls)? else {
            return Ok(None);
        };
        let label = Label::of(letter.short_bytes()).ok_or_else(|| foreign(letter.arrival));
        let (Label { kind, tag, fingerprint }, bytes) = label?;
        (letter.arrival.tag, letter.arrival.bytes, letter.landed) = (tag, bytes, bytes);
        (letter.fingerprint, letter.serial) = (Some(fingerprint), self.next_serial());
        session.ledger.of(kind).add(-1);
        Ok(Some((kind, letter)))
    }

    #[inline]
    fn take_in(&self, channel: &Channel, kind: Kind, letter: Box<Letter>) -> Result<()> {
        let fingerprint = letter.fingerprint.unwrap_or_default();
        match kind {
            Kind::Short => self.deliver(channel, letter),
            Kind::Long | Kind::Offer => self.announce(channel, kind, letter)?,
            Kind::Go => {
                channel.session.letters.recycle(letter);
                self.send_offered(fingerprint)?;
            }
            Kind::Name => channel.session.names.learn(fingerprint, letter),
        }
        Ok(())
    }

    /// Delivers a letter whose pieces are still to come.
    #[inline(never)]
    fn announce(&self, channel: &Channel, kind: Kind, mut letter: Box<Letter>) -> Result<()> {
        let [bytes, pieces, ticket]: Extent =
            read_words(letter.short_bytes()).ok_or_else(|| foreign(letter.arrival))?;
        let source = letter.arrival.source;
        let first = self.stream(channel, source, |stream, _| Ok(stream.announce(pieces)))?;
        if kind == Kind::Offer {
            channel.notify(source, Label { kind: Kind::Go, tag: 0, fingerprint: ticket }, &[])?;
            self.promised.borrow_mut().push((source, first));
        }
        letter.await_pieces(bytes as usize, first);
        self.deliver(channel, letter);
        Ok(())
    }

    fn send_offered(&self, accepted: u64) -> Result<()> {
        let mut offer = self.offer.borrow_mut();
        if let Offer::Open { ticket, data, to } = *offer
            && ticket == accepted
        {
            // SAFETY: whoever opens an offer closes it, and waits for it, before its memory goes.
            *offer = Offer::Accepted(unsafe { RawRequest::send(data, to)? });
        }
        Ok(())
    }

    fn stream<R>(
        &self,
        channel: &Channel,
        source: usize,
        with: impl FnOnce(&mut Stream, Envelope) -> Result<R>,
    ) -> Result<R> {
        let from = channel.envelope(source, channel.session.tags.piece)?;
        with(self.streams.borrow_mut().entry(source).or_default(), from)
    }

    pub fn piece(&self, channel: &Channel, source: usize, number: u64) -> Result<Option<Matched>> {
        self.stream(channel, source, |stream, from| stream.take(from, number))
    }

    /// Hands a letter to the first claim that wants it, or keeps it in its place among the others.
    #[inline(always)]
    pub fn deliver(&self, channel: &Channel, mut letter: Box<Letter>) {
        let claims = if letter.fingerprint.is_some() { &self.posted } else { &self.typed };
        while let Some(claim) = claims.take_for(&letter) {
            if claim.recall(channel) {
                return self.fill(channel, claim, letter);
            }
        }
        let mut unclaimed = self.unclaimed.borrow_mut();
        if unclaimed.len() >= ROOM {
            letter.shrink();
        }
        match unclaimed.back() {
            Some(last) if last.serial > letter.serial => {
                let index = unclaimed.partition_point(|it| it.serial < letter.serial);
                unclaimed.insert(index, letter);
            }
            _ => unclaimed.push_back(letter),
        }
    }

    #[inline(always)]
    pub fn fill(&self, channel: &Channel, claim: Rc<Claim>, letter: Box<Letter>) {
        claim.accept(channel, letter);
        if claim.is_filling() {
            self.filling.borrow_mut().push(claim);
        }
    }

    /// Takes the first letter that `wanted` picks. It skips those before the serial `unseen`, and
    /// moves that past all that it has seen, so that a wait looks at each letter once.
    #[inline(always)]
    pub fn take(&self, unseen: &mut u64, wanted: impl Fn(&Letter) -> bool) -> Option<Box<Letter>> {
        let mut unclaimed = self.unclaimed.borrow_mut();
        unclaimed.back().filter(|last| last.serial >= *unseen)?;
        let seen = unclaimed.partition_point(|it| it.serial < *unseen);
        *unseen = self.serial.get();
        let index = unclaimed.range(seen..).position(|it| wanted(it))?;
        remove(&mut unclaimed, seen + index)
    }

    pub fn close_inbox(&self) {
        self.inbox.take();
    }
}

/// Claims that wait for a letter, in the order of their serials.
pub struct Claims(RefCell<VecDeque<Rc<Claim>>>);

impl Claims {
    fn new() -> Self {
        Self(RefCell::new(VecDeque::with_capacity(ROOM)))
    }

    #[inline]
    pub fn push(&self, claim: Rc<Claim>) {
        self.0.borrow_mut().push_back(claim);
    }

    #[inline(always)]
    fn take_for(&self, letter: &Letter) -> Option<Rc<Claim>> {
        let mut claims = self.0.borrow_mut();
        let index = claims.iter().position(|claim| claim.wants(letter))?;
        remove(&mut claims, index)
    }

    pub fn remove(&self, claim: &Rc<Claim>) {
        let mut claims = self.0.borrow_mut();
        let index = claims.partition_point(|it| it.serial.get() < claim.serial.get());
        if claims.get(index).is_some_and(|it| Rc::ptr_eq(it, claim)) {
            remove(&mut claims, index);
        }
    }
}

/// Most matches are with the first, which `VecDeque::remove` is slow to find out.
#[inline(always)]
fn remove<T>(queue: &mut VecDeque<T>, index: usize) -> Option<T> {
    if index == 0 { queue.pop_front() } else { queue.remove(index) }
}
