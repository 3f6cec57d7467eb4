//! Holds sends back while Open MPI's `ob1` has too many.
//!
//! It walks all that it has not delivered at each poll. It also numbers them in 16 bits, so that a
//! message which overtakes 65,536 others is taken for one of them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::SHORT;
use super::channel::Channel;
use super::label::Label;
use crate::Result;
use crate::mpi::sys::Region;
use crate::mpi::sys::environment::Transport;
use crate::mpi::sys::message::{Envelope, RawRequest};

/// While a rank has fewer sends than this, each goes straight to MPI.
const FEW: usize = 4096;
/// Beyond those, MPI gets this many short ones for each peer. They end without being received.
const WINDOW: usize = 1024;

thread_local! {
    static SENDS: Cell<usize> = const { Cell::new(0) };
}

/// A send that MPI has, or will get in its turn.
pub struct Outgoing {
    request: RawRequest,
    queued: Option<Rc<Queued>>,
}

struct Queued {
    data: Region,
    to: Envelope,
    request: RefCell<Option<RawRequest>>,
}

/// The lanes that have sends, by the address of their channel and by rank.
#[derive(Default)]
pub struct Backlog(RefCell<BTreeMap<(*const Channel, usize), Lane>>);

#[derive(Default)]
struct Lane {
    started: VecDeque<Rc<Queued>>,
    waiting: VecDeque<Rc<Queued>>,
}

impl Outgoing {
    #[inline(always)]
    fn new(request: RawRequest, queued: Option<Rc<Queued>>) -> Self {
        SENDS.set(SENDS.get() + 1);
        Self { request, queued }
    }

    #[inline(always)]
    pub fn poll(&mut self) -> Result<bool> {
        self.queued.as_ref().map_or_else(|| self.request.poll(), |it| it.poll())
    }

    /// Waits for one that was made from a request.
    pub fn wait(&mut self) {
        assert!(self.queued.is_none());
        self.request.wait();
    }
}

impl From<RawRequest> for Outgoing {
    #[inline(always)]
    fn from(request: RawRequest) -> Self {
        Self::new(request, None)
    }
}

impl Drop for Outgoing {
    #[inline(always)]
    fn drop(&mut self) {
        SENDS.set(SENDS.get() - 1);
    }
}

impl Queued {
    fn poll(&self) -> Result<bool> {
        self.request.borrow_mut().as_mut().map_or(Ok(false), RawRequest::poll)
    }

    /// One that MPI refuses counts as over.
    fn start(&self) -> Result<()> {
        let mut slot = self.request.borrow_mut();
        let request = slot.insert(RawRequest::default());
        // SAFETY: its sender keeps the data until this is over, and its channel flushes before it is freed.
        unsafe { RawRequest::send(self.data, self.to) }.map(|it| *request = it)
    }
}

impl Lane {
    fn advance(&mut self) -> Result<bool> {
        let before = self.started.len();
        while self.started.front().map_or(Ok(false), |it| it.poll())? {
            self.started.pop_front();
        }
        let has_moved = self.started.len() < before;
        self.fill_window().map(|()| has_moved)
    }

    fn fill_window(&mut self) -> Result<()> {
        while self.started.len() < WINDOW
            && let Some(next) = self.waiting.pop_front()
        {
            next.start()?;
            if next.data.count <= SHORT + Label::LEN {
                self.started.push_back(next);
            }
        }
        Ok(())
    }
}

impl Backlog {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Sends bytes after all earlier ones to that rank.
    ///
    /// # Safety
    ///
    /// They must be readable and unchanged until the send is over.
    #[inline(always)]
    pub unsafe fn send(&self, channel: &Channel, data: Region, to: Envelope) -> Result<Outgoing> {
        if (SENDS.get() >= FEW || !self.is_empty())
            && let Some(queued) = self.queue(channel, data, to)
        {
            return Ok(Outgoing::new(RawRequest::default(), Some(queued?)));
        }
        // SAFETY: the caller's promise.
        unsafe { RawRequest::send(data, to) }.map(Outgoing::from)
    }

    #[cold]
    fn queue(&self, channel: &Channel, data: Region, to: Envelope) -> Option<Result<Rc<Queued>>> {
        // A rank's sends to itself end only when they are received, and other code would not move these.
        let rank = to.rank.filter(|&rank| rank != channel.rank && !channel.is_lent.get())?;
        (channel.session.fence.transport == Transport::Overruns).then(|| {
            let mut lanes = self.0.borrow_mut();
            let lane = lanes.entry((channel, rank)).or_default();
            if lane.started.len() == WINDOW && lane.waiting.len().is_multiple_of(WINDOW / 4) {
                lane.advance()?;
            }
            let queued = Rc::new(Queued { data, to, request: RefCell::new(None) });
            lane.waiting.push_back(Rc::clone(&queued));
            lane.fill_window().inspect_err(|_| drop(lane.waiting.pop_back())).map(|()| queued)
        })
    }

    /// Starts what there is room for, and says whether a send has ended.
    #[cold]
    pub fn advance(&self) -> Result<bool> {
        let mut lanes = self.0.borrow_mut();
        let moved = lanes.values_mut().try_fold(false, |moved, lane| Ok(moved | lane.advance()?));
        lanes.retain(|_, lane| !lane.started.is_empty() || !lane.waiting.is_empty());
        moved
    }

    /// Gives MPI all sends of a channel.
    pub fn flush(&self, channel: &Channel) -> Result<()> {
        let (mut lanes, channel) = (self.0.borrow_mut(), std::ptr::from_ref(channel));
        let own = lanes.extract_if((channel, 0)..=(channel, usize::MAX), |_, _| true);
        own.flat_map(|(_, lane)| lane.waiting).map(|it| it.start()).fold(Ok(()), Result::and)
    }
}
