//! What all communicators of a process share, and the one loop in which it waits.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use super::check::Watch;
use super::collective::tasks::Tasks;
use super::guard::ending::{self, Ledger};
use super::guard::fence::Fence;
use super::guard::parking::Parking;
use super::guard::presence::Vigil;
use super::sys::reduction::CustomOps;
use super::sys::{RawComm, communicator, environment};
use super::wire::backlog::Backlog;
use super::wire::channel::Channel;
use super::wire::label::{Names, Tags};
use super::wire::letter::Letters;
use super::wire::staging::Pool;
use crate::Result;
use crate::host::{placement, settings};

/// How many dropped communicators are kept, so that a message that comes late can be named.
const RETIRED: usize = 8;
/// A waiting rank does its chores once in this many polls.
const CHORES: u32 = 1024;
/// It offers its core to others once in this many of one wait. To do so in short waits would let a
/// CPU device's threads interrupt it at each command.
const YIELDS: u32 = 8192;

thread_local! {
    /// Set on MPI's main thread only.
    static SESSION: Cell<Option<&'static Session>> = const { Cell::new(None) };
}

pub(super) struct Session {
    /// This process's rank in the world.
    pub rank: usize,
    pub is_one_host: bool,
    pub takes_cuda_memory: bool,
    pub tags: Tags,
    /// Present in check mode.
    pub watch: Option<Watch>,
    /// Whether there is a watch or a trace.
    pub is_observed: bool,
    pub pool: Pool,
    pub letters: Letters,
    pub fence: Fence,
    pub names: Names,
    pub backlog: Backlog,
    pub parking: Parking,
    pub ledger: Ledger,
    pub custom_ops: CustomOps,
    pub tasks: Tasks,
    /// Where in its slice `wait_any` should look first.
    pub last_place: Cell<usize>,
    channels: RefCell<Vec<Rc<Channel>>>,
    retired: RefCell<VecDeque<Rc<Channel>>>,
    idle_polls: Cell<u32>,
}

impl Session {
    /// Must be called on MPI's main thread, while MPI runs. It sends no messages.
    pub fn get() -> Result<&'static Self> {
        if let Some(session) = SESSION.get() {
            return Ok(session);
        }
        // Errors that belong to no communicator are raised on one of these two.
        communicator::return_errors(communicator::world())?;
        communicator::return_errors(communicator::this_rank_alone())?;
        let check = settings::choice("HETERO_CHECK", &[("0", false), ("1", true)])?;
        let allows_cuda =
            settings::choice("HETERO_CUDA_MPI", &[("auto", true), ("staged", false)])?;
        let (rank, size) = communicator::rank_and_size(communicator::world())?;
        crate::trace::start(Some((rank, size)))?;
        let session = Box::leak(Box::new(Self {
            rank,
            is_one_host: size == 1 || placement::local_size() == Some(size),
            takes_cuda_memory: cfg!(feature = "cuda")
                && allows_cuda != Some(false)
                && environment::takes_cuda_memory(),
            tags: Tags::below(environment::max_tag()?),
            watch: (check == Some(true)).then(Watch::spawn),
            is_observed: check == Some(true) || crate::trace::is_on(),
            pool: Pool::default(),
            letters: Letters::default(),
            fence: Fence::new()?,
            names: Names::new(),
            backlog: Backlog::default(),
            parking: Parking::new(),
            ledger: Ledger::default(),
            custom_ops: CustomOps::new()?,
            tasks: Tasks::default(),
            last_place: Cell::new(0),
            channels: RefCell::default(),
            retired: RefCell::default(),
            idle_polls: Cell::new(0),
        }));
        SESSION.set(Some(session));
        environment::at_finalize(|| SESSION.get().into_iter().for_each(Self::finish))?;
        Ok(session)
    }

    /// The one channel of a communicator, however often it is adopted.
    pub fn channel(&'static self, raw: RawComm, is_ours: bool) -> Result<Rc<Channel>> {
        let mut channels = self.channels.borrow_mut();
        channels.extract_if(.., |it| it.raw().is_none()).for_each(|it| it.close());
        if let Some(known) = channels.iter().find(|it| it.raw() == Some(raw)) {
            return Ok(Rc::clone(known));
        }
        Ok(Rc::clone(channels.push_mut(Rc::new(Channel::new(self, raw, is_ours)?))))
    }

    /// Every channel, with those that were dropped lately.
    pub fn channels(&self) -> Vec<Rc<Channel>> {
        self.channels.borrow().iter().chain(&*self.retired.borrow()).cloned().collect()
    }

    /// Takes over a channel that the program has dropped.
    pub fn retire(&self, channel: &Rc<Channel>) {
        self.channels.borrow_mut().retain(|it| !Rc::ptr_eq(it, channel));
        channel.leave();
        let mut retired = self.retired.borrow_mut();
        retired.push_back(Rc::clone(channel));
        while retired.len() > RETIRED
            && let Some(oldest) = retired.pop_front_if(|it| it.tasks.get() == 0)
        {
            oldest.close();
        }
    }

    /// Whether a request needs to be [served](Self::serve).
    #[inline]
    pub fn is_busy(&self) -> bool {
        !self.tasks.is_empty()
            || !self.backlog.is_empty()
            || self.channels.borrow().iter().any(|it| it.mailbox.is_busy())
    }

    /// Moves every request on a step, and says whether any moved. Long data flows only after its
    /// receiver has seen the label, so every wait must do this, whatever it is for.
    #[inline]
    pub fn serve(&self, listener: Option<&Channel>) -> Result<bool> {
        let mut has_moved = false;
        loop {
            let mut has_promised = false;
            has_moved |= !self.backlog.is_empty() && self.backlog.advance()?;
            for channel in self.channels.borrow().iter() {
                let listens = listener.is_some_and(|it| std::ptr::eq(it, &**channel));
                if listens || channel.mailbox.is_busy() {
                    has_moved |= channel.mailbox.serve(channel)?;
                    has_promised |= channel.mailbox.has_promised();
                }
            }
            if !has_promised {
                break;
            }
        }
        has_moved |= !self.tasks.is_empty() && self.tasks.advance();
        if !has_moved && self.idle_polls.replace(self.idle_polls.get() + 1) == CHORES {
            self.do_chores()?;
        }
        Ok(has_moved)
    }

    #[cold]
    fn do_chores(&self) -> Result<()> {
        self.idle_polls.set(0);
        self.parking.free_finished();
        self.channels.borrow().iter().try_for_each(|it| it.do_chores())?;
        self.retired.borrow().iter().try_for_each(|it| it.do_chores())?;
        // Ranks may share a core, and one that has ended should leave it to the others.
        if self.ledger.has_ended() {
            thread::sleep(Duration::from_micros(200));
        }
        Ok(())
    }

    /// Serves requests until `ready` has a result, or nothing moves.
    #[inline(always)]
    pub fn test<R>(
        &self,
        listener: Option<&Channel>,
        mut ready: impl FnMut() -> Result<Option<R>>,
    ) -> Result<Option<R>> {
        loop {
            let has_moved = self.serve(listener)?;
            match ready()? {
                None if has_moved => {}
                outcome => return Ok(outcome),
            }
        }
    }

    /// Serves requests until `ready` has a result. For each second in which nothing moves,
    /// `check_hope` may end the wait.
    #[inline(always)]
    pub fn wait<R>(
        &self,
        listener: Option<&Channel>,
        mut ready: impl FnMut() -> Result<Option<R>>,
        mut check_hope: impl FnMut() -> Result<()>,
    ) -> Result<R> {
        let mut vigil = Vigil::default();
        loop {
            if let Some(result) = ready()? {
                return Ok(result);
            }
            if self.serve(listener)? {
                vigil = Vigil::default();
                continue;
            }
            if vigil.is_overdue() {
                check_hope()?;
            }
            if vigil.polls().is_multiple_of(YIELDS) {
                thread::yield_now();
            }
        }
    }

    fn finish(&'static self) {
        ending::finish(self);
        self.parking.abandon();
        self.channels().iter().for_each(|channel| channel.close());
        self.custom_ops.free();
        self.fence.free();
    }
}
