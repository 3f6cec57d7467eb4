//! Whether a peer that keeps this rank waiting is in hetero, in other code, or has ended.
//!
//! A rank asks only after a second, so calls that do not wait pay nothing. Ranks answer while they
//! wait, and one that has ended waits for all others.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::error::{Result, error};
use crate::mpi::sys::RawComm;
use crate::mpi::sys::message::{self, Arrival, Envelope, Matched};
use crate::mpi::wire::channel::Channel;
use crate::mpi::wire::dispatch::Dispatch;

const PATIENCE: Duration = Duration::from_secs(1);
/// A wait looks at the clock once in this many polls.
const POLLS: u32 = 64;

/// Counts the polls and the seconds of a wait.
#[derive(Default)]
pub struct Vigil {
    polls: u32,
    due: Option<Instant>,
}

impl Vigil {
    /// Is called for each poll, and is true once a second.
    #[inline]
    pub fn is_overdue(&mut self) -> bool {
        self.polls = self.polls.wrapping_add(1);
        if !self.polls.is_multiple_of(POLLS) {
            return false;
        }
        let now = Instant::now();
        let is_overdue = self.due.take_if(|due| *due <= now).is_some();
        self.due.get_or_insert(now + PATIENCE);
        is_overdue
    }

    #[inline]
    pub fn polls(&self) -> u32 {
        self.polls
    }
}

/// The one byte of a question or an answer.
#[derive(Clone, Copy, PartialEq)]
enum Signal {
    Question = b'?' as isize,
    Present = b'+' as isize,
    Ended = b'.' as isize,
    Left = b'-' as isize,
}

/// The last signal to or from each peer that was asked, and when that was.
#[derive(Default)]
pub struct Presence(RefCell<HashMap<usize, (Signal, Instant)>>);

impl Channel {
    /// Asks the peers, and fails if all are gone. `None` stands for all other ranks.
    #[cold]
    pub fn check_present(&self, peer: Option<usize>) -> Result<()> {
        let peers = peer.map_or(0..self.size, |rank| rank..rank + 1);
        let (mut are_gone, mut have_ended) = (peers.clone().any(|it| it != self.rank), true);
        for rank in peers.filter(|&rank| rank != self.rank) {
            let known = self.ask(rank)?;
            are_gone &= matches!(known, Some(Signal::Ended | Signal::Left));
            have_ended &= known == Some(Signal::Ended);
        }
        let who = peer.map_or("every other rank".into(), |rank| format!("rank {rank}"));
        let what = if have_ended { "has ended" } else { "has dropped this communicator" };
        if are_gone {
            Err(error!(Mismatch, "{who} {what}, so this call could never return"))
        } else {
            Ok(())
        }
    }

    /// Whether `rank` has left a question unanswered. One that was so lately gets no new grace.
    /// This rank answers its own questions, but cannot post a receive while it waits.
    #[inline]
    pub fn is_absent(&self, rank: usize, is_overdue: bool, was_absent: bool) -> Result<bool> {
        let known = match (is_overdue, was_absent) {
            _ if rank == self.rank => return Ok(is_overdue || was_absent),
            (true, _) => self.ask(rank)?,
            (false, true) => self.known(rank),
            (false, false) => None,
        };
        Ok(known.is_some_and(|signal| signal != Signal::Present))
    }

    /// What has stood for half a second, which gives the peer's earlier messages time to come.
    fn known(&self, rank: usize) -> Option<Signal> {
        let &(signal, since) = self.presence.0.borrow().get(&rank)?;
        (since.elapsed() > PATIENCE / 2).then_some(signal)
    }

    #[cold]
    fn ask(&self, rank: usize) -> Result<Option<Signal>> {
        let (known, mut peers) = (self.known(rank), self.presence.0.borrow_mut());
        if peers.get(&rank).is_none_or(|&(signal, _)| signal == Signal::Present) {
            peers.insert(rank, (Signal::Question, Instant::now()));
            self.signal(rank, Signal::Question)?;
        }
        Ok(known)
    }

    /// The communicator on which no receive of other code can take a signal.
    fn line(&self) -> Option<RawComm> {
        self.hidden().or(self.raw().filter(|_| self.is_packed.get() && !self.is_lent.get()))
    }

    fn signal(&self, rank: usize, signal: Signal) -> Result<()> {
        let Some(comm) = self.line() else { return Ok(()) };
        let (mut dispatch, mut message) = (Dispatch::default(), self.session.pool.small(1));
        message[0] = signal as u8;
        let to = Envelope { comm, rank: Some(rank), tag: Some(self.session.tags.signal) };
        dispatch.send_message(message, to)?;
        dispatch.hand_over(self, None);
        self.session.ledger.notes.add(1);
        Ok(())
    }

    fn next_signal(&self, comm: RawComm) -> Result<Option<(usize, u8)>> {
        let from = Envelope { comm, rank: None, tag: Some(self.session.tags.signal) };
        let Some((message, Arrival { source, .. })) = Matched::find(from)? else { return Ok(None) };
        self.read_signal(message).map(|byte| Some((source, byte)))
    }

    fn read_signal(&self, message: Matched) -> Result<u8> {
        let mut bytes = self.session.pool.take(message.bytes)?;
        // SAFETY: the staging has the message's size, and is waited for.
        unsafe { message.receive(bytes.start())? }.wait();
        self.session.ledger.notes.add(-1);
        Ok(bytes.first().copied().unwrap_or_default())
    }

    /// Takes the next message on the typed wire, unless it is a question from before that was set.
    pub fn find_typed(&self, from: Envelope) -> Result<Option<(Matched, Arrival)>> {
        match Matched::find(from)? {
            Some((message, Arrival { tag, .. })) if tag == self.session.tags.signal => {
                self.read_signal(message).map(|_| None)
            }
            found => Ok(found),
        }
    }

    /// Like [`find_typed`](Self::find_typed), but leaves the message.
    pub fn probe_typed(&self, from: Envelope) -> Result<Option<Arrival>> {
        match message::probe(from)? {
            Some(Arrival { tag, .. }) if tag == self.session.tags.signal => {
                self.next_signal(from.comm).map(|_| None)
            }
            found => Ok(found),
        }
    }

    pub fn answer_questions(&self) -> Result<()> {
        let answer = match (self.session.ledger.has_ended(), self.is_left.get()) {
            (true, _) => Signal::Ended,
            (false, true) => Signal::Left,
            (false, false) => Signal::Present,
        };
        for comm in
            [self.hidden(), self.raw().filter(|_| self.is_packed.get())].into_iter().flatten()
        {
            while let Some((source, byte)) = self.next_signal(comm)? {
                let answers = [Signal::Present, Signal::Ended, Signal::Left];
                if let Some(signal) = answers.into_iter().find(|&it| it as u8 == byte) {
                    self.presence.0.borrow_mut().insert(source, (signal, Instant::now()));
                } else if self.line() == Some(comm) {
                    self.signal(source, answer)?;
                }
            }
        }
        Ok(())
    }

    /// Clears the program's own communicator of signals, before other code could meet one.
    pub fn forget_questions(&self) -> Result<()> {
        self.presence.0.borrow_mut().clear();
        let Some(comm) = self.raw().filter(|_| self.is_packed.get()) else { return Ok(()) };
        // A probe sees only what earlier calls have taken off the transport.
        for _ in 0..POLLS {
            while self.next_signal(comm)?.is_some() {}
        }
        Ok(())
    }
}
