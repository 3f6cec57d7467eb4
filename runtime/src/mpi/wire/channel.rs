//! What hetero keeps for one MPI communicator, which every `Comm` on that shares.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::SHORT;
use super::dispatch::Dispatch;
use super::label::{Kind, Label, fingerprint};
use super::mailbox::Mailbox;
use crate::error::{Result, error};
use crate::mpi::guard::presence::Presence;
use crate::mpi::session::Session;
use crate::mpi::sys::RawComm;
use crate::mpi::sys::communicator::{self, Duplicate};
use crate::mpi::sys::message::Envelope;
use crate::mpi::traced::Identity;
use crate::{Datatype, trace};

pub struct Channel {
    pub session: &'static Session,
    pub rank: usize,
    pub size: usize,
    raw: RawComm,
    /// The owner of an adopted communicator can free it once its `Comm` is dropped or forgotten.
    is_freed: Arc<AtomicBool>,
    /// Whether hetero made the communicator, or started the MPI whose world it is.
    pub is_ours: bool,
    /// Whether the wire was last set to be packed, which says that all ranks use hetero.
    pub is_packed: Cell<bool>,
    /// Whether other code may use the communicator too.
    pub is_lent: Cell<bool>,
    /// Whether the program has dropped it.
    pub is_left: Cell<bool>,
    /// A duplicate that no other code can reach.
    hidden: RefCell<Option<Duplicate>>,
    pub mailbox: Mailbox,
    pub presence: Presence,
    /// The ranks that know a type's name, and the last such pair.
    introduced: RefCell<HashSet<(usize, u64)>>,
    last_introduced: Cell<Option<(usize, u64)>>,
    /// Whom this rank hears and tells, in each step of a collective's exchange.
    pub partners: OnceCell<Vec<(usize, Range<usize>)>>,
    /// A hash of the collectives that went without an exchange, for the next one to compare.
    pub unchecked: Cell<u64>,
    /// Whether this rank is in a collective, or has left one halfway.
    pub is_out_of_step: Cell<bool>,
    /// How many of its collectives go on in the background.
    pub tasks: Cell<usize>,
    persistent: Cell<u64>,
    /// Present if the program is traced.
    pub(in crate::mpi) identity: Option<Box<Identity>>,
}

impl Channel {
    pub fn new(session: &'static Session, raw: RawComm, is_ours: bool) -> Result<Self> {
        let (rank, size) = communicator::rank_and_size(raw)?;
        let is_freed = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_freed);
        communicator::when_freed(raw, move || flag.store(true, Ordering::Release))?;
        Ok(Self {
            session,
            rank,
            size,
            raw,
            is_freed,
            is_ours,
            is_packed: Cell::new(false),
            is_lent: Cell::new(!is_ours),
            is_left: Cell::new(false),
            hidden: RefCell::new(None),
            mailbox: Mailbox::new(),
            presence: Presence::default(),
            introduced: RefCell::new(HashSet::with_capacity(32)),
            last_introduced: Cell::new(None),
            partners: OnceCell::new(),
            unchecked: Cell::new(0),
            is_out_of_step: Cell::new(false),
            tasks: Cell::new(0),
            persistent: Cell::new(0),
            identity: trace::is_on().then(|| Identity::of(raw, size).map(Box::new)).transpose()?,
        })
    }

    /// The handle, unless it has been freed.
    #[inline]
    pub fn raw(&self) -> Option<RawComm> {
        (!self.is_freed.load(Ordering::Acquire)).then_some(self.raw)
    }

    /// The handle, for a caller whose `Comm` keeps it alive.
    #[inline]
    pub fn live(&self) -> RawComm {
        self.raw
    }

    #[inline(always)]
    pub fn envelope(&self, rank: usize, tag: u32) -> Result<Envelope> {
        let comm = self.raw().ok_or_else(|| error!(InvalidInput, "the communicator is freed"))?;
        Ok(Envelope { comm, rank: Some(rank), tag: Some(tag) })
    }

    /// The hidden duplicate, if it is ready.
    #[inline]
    pub fn hidden(&self) -> Option<RawComm> {
        self.hidden.borrow().as_ref()?.get()
    }

    /// Waits for all ranks to make the hidden duplicate. The world's is left to its first collective,
    /// since the program may yet choose the typed wire for ranks that would never make the call.
    #[cold]
    pub fn make_hidden(&self, check_hope: impl FnMut() -> Result<()>) -> Result<RawComm> {
        self.start_hidden()?;
        self.has_made_hidden(self.session.wait(None, || self.poll_hidden(), check_hope))
    }

    pub fn start_hidden(&self) -> Result<()> {
        if self.hidden.borrow().is_none() {
            *self.hidden.borrow_mut() = Some(Duplicate::start(self.raw)?);
        }
        Ok(())
    }

    pub fn poll_hidden(&self) -> Result<Option<RawComm>> {
        self.hidden.borrow_mut().as_mut().map_or(Ok(None), Duplicate::poll)
    }

    /// Follows the wait for it.
    pub fn has_made_hidden(&self, outcome: Result<RawComm>) -> Result<RawComm> {
        let hidden = outcome.inspect_err(|_| self.session.ledger.is_stuck.set(true))?;
        self.forget_questions().map(|()| hidden)
    }

    /// The hidden duplicate, after an exchange.
    pub fn agreed(&self) -> RawComm {
        self.hidden().expect("an exchange has been made")
    }

    /// Numbers a persistent collective, from 1.
    pub fn next_persistent(&self) -> u64 {
        self.persistent.update(|it| it + 1);
        self.persistent.get()
    }

    /// Tells `rank` the name of `T` once, so that labels need not repeat it.
    #[inline(always)]
    pub fn introduce<T: Datatype>(&self, rank: usize) -> Result<()> {
        let pair @ (_, fingerprint) = (rank, const { fingerprint(T::LAYOUT) });
        if self.last_introduced.replace(Some(pair)) == Some(pair)
            || !self.introduced.borrow_mut().insert(pair)
        {
            return Ok(());
        }
        let name = (T::LAYOUT.innermost().type_name)().as_bytes();
        let label = Label { kind: Kind::Name, tag: 0, fingerprint };
        self.notify(rank, label, &name[..name.len().min(SHORT)])
    }

    /// Sends a label that is no letter, and does not wait for it.
    #[cold]
    pub fn notify(&self, rank: usize, label: Label, data: &[u8]) -> Result<()> {
        let mut dispatch = Dispatch::default();
        dispatch.send_label(self, rank, label, data.len(), |it| it.copy_from_slice(data))?;
        dispatch.hand_over(self, None);
        Ok(())
    }

    pub fn do_chores(&self) -> Result<()> {
        if self.is_left.get() || self.session.ledger.has_ended() {
            self.sweep()?;
        }
        self.answer_questions()
    }

    /// Notes that the program has dropped the communicator. Other code must see it freed now.
    pub fn leave(&self) {
        self.is_left.set(true);
        if (self.is_lent.get() || !self.is_packed.get()) && self.tasks.get() == 0 {
            self.free();
        }
    }

    /// Frees all that MPI holds for the channel.
    pub fn close(&self) {
        self.free();
        self.hidden.take();
    }

    fn free(&self) {
        let _ = self.sweep();
        let _ = self.session.backlog.flush(self);
        self.mailbox.close_inbox();
        let is_stuck = self.session.ledger.is_stuck.get();
        if let Some(raw) = self.raw().filter(|_| self.is_left.get() && !is_stuck) {
            // Some libraries run their callbacks only when the last request is over.
            self.is_freed.store(true, Ordering::Release);
            // SAFETY: no `Comm` has the handle any more, and the flag keeps the session from it.
            let _ = unsafe { communicator::free(raw) };
        }
    }
}
