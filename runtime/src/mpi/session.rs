//! What all communicators of a process share, from MPI's start to its end.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use super::derived;
use super::landing::Landing;
use super::staging::Pool;
use super::sys::message::RawRequest;
use super::sys::reduction::CustomOps;
use super::sys::{communicator, environment};
use super::watch::Watch;
use crate::Result;
use crate::host::settings;

/// How long the end of MPI waits for sends that were dropped while under way.
const GRACE: Duration = Duration::from_secs(2);

thread_local! {
    /// Set on MPI's main thread only.
    static SESSION: Cell<Option<&'static Session>> = const { Cell::new(None) };
}

pub(super) struct Session {
    pub world_rank: usize,
    pub max_tag: u32,
    /// Whether `MPI_Pack` gives the bytes that hetero's packer does.
    pub packs_alike: bool,
    /// Present in check mode.
    pub watch: Option<Watch>,
    pub pool: Pool,
    pub landing: Landing,
    pub custom_ops: CustomOps,
    /// Requests that were dropped while under way, with the memory that they use.
    parked: RefCell<Vec<(RawRequest, Box<dyn Any>)>>,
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
        let (world_rank, world_size) = communicator::rank_and_size(communicator::world())?;
        let session = Box::leak(Box::new(Self {
            world_rank,
            max_tag: environment::max_tag()?,
            packs_alike: derived::packs_alike()?,
            watch: (check == Some(true)).then(Watch::spawn),
            pool: Pool::default(),
            landing: Landing::new(world_size)?,
            custom_ops: CustomOps::new()?,
            parked: RefCell::default(),
        }));
        SESSION.set(Some(session));
        environment::at_finalize(|| SESSION.get().into_iter().for_each(Self::finish))?;
        Ok(session)
    }

    /// Keeps `memory` for as long as `request` may use it.
    pub fn park(&self, request: RawRequest, memory: Box<dyn Any>) {
        self.parked.borrow_mut().push((request, memory));
        self.free_finished();
    }

    /// Returns whether nothing is left.
    fn free_finished(&self) -> bool {
        let mut parked = self.parked.borrow_mut();
        parked.retain_mut(|(request, _)| !request.is_over());
        parked.is_empty()
    }

    fn finish(&self) {
        self.custom_ops.free();
        let start = Instant::now();
        while !self.free_finished() && start.elapsed() < GRACE {
            std::thread::yield_now();
        }
        for (request, memory) in self.parked.take() {
            drop(request);
            // A slow peer may yet take the message while MPI ends.
            Box::leak(memory);
        }
    }
}
