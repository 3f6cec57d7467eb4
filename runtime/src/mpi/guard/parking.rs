//! Sends that go on after their call has returned or their request was dropped.
//!
//! A send cannot be cancelled, and waiting for one could hang a rank that is leaving with an error.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use crate::mpi::wire::dispatch::Dispatch;
use crate::mpi::wire::staging::SMALL;

/// The most bytes that are held for absent receivers, unless they are one message.
const HELD: usize = 1 << 28;

pub struct Parking {
    parked: RefCell<VecDeque<Parked>>,
    held: Cell<usize>,
}

struct Parked {
    dispatch: Dispatch,
    memory: Box<dyn Any>,
    /// What it counts towards [`HELD`].
    bytes: usize,
}

impl Parking {
    pub fn new() -> Self {
        Self { parked: RefCell::new(VecDeque::with_capacity(16)), held: Cell::new(0) }
    }

    #[inline]
    pub fn holds_copies(&self) -> bool {
        self.held.get() > 0
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        !self.holds_copies() || self.held.get() + bytes <= HELD
    }

    /// Keeps `memory` for as long as `dispatch` may use it. `copied` is how many bytes of that the
    /// program does not know of.
    pub fn park(&self, dispatch: Dispatch, memory: Box<dyn Any>, copied: Option<usize>) {
        let bytes = copied.map_or(0, |bytes| bytes + SMALL);
        self.held.set(self.held.get() + bytes);
        self.free_finished();
        self.parked.borrow_mut().push_back(Parked { dispatch, memory, bytes });
    }

    /// Stops at the first send that is not over, so that parking many takes linear time. That one
    /// goes to the back. Returns how many are left.
    pub fn free_finished(&self) -> usize {
        let mut parked = self.parked.borrow_mut();
        while let Some(mut first) = parked.pop_front() {
            if !first.dispatch.is_over().unwrap_or(false) {
                parked.push_back(first);
                break;
            }
            self.held.set(self.held.get() - first.bytes);
        }
        parked.len()
    }

    /// Leaves what is still under way to the end of MPI.
    pub fn abandon(&self) {
        for Parked { dispatch, memory, .. } in self.parked.take() {
            dispatch.abandon();
            Box::leak(memory);
        }
    }
}
