//! Messages and collectives as a trace shows them: with ranks of the world. None of this sends anything.

use std::cell::RefCell;
use std::collections::HashMap;

use super::sys::{RawComm, communicator};
use super::wire::channel::Channel;
use crate::Result;
use crate::datatype::{Layout, mix};
use crate::trace::format::{Event, NONE};
use crate::trace::{self, Kind};

/// A communicator, as all its ranks know it.
pub(super) struct Identity {
    number: u64,
    world_ranks: Vec<u32>,
}

impl Identity {
    /// Communicators with the same ranks are told apart by the order in which they are made.
    pub fn of(comm: RawComm, size: usize) -> Result<Self> {
        thread_local! {
            static MADE: RefCell<HashMap<u64, u64>> = RefCell::default();
        }
        let ranks = communicator::world_ranks(comm, size)?;
        let world_ranks = Vec::from_iter(ranks.into_iter().map(|it| it.try_into().unwrap_or(NONE)));
        let members = world_ranks.iter().map(|&it| u64::from(it) + 1).fold(1, mix);
        let nth = MADE
            .with_borrow_mut(|made| *made.entry(members).and_modify(|it| *it += 1).or_default());
        Ok(Self { number: mix(members, nth), world_ranks })
    }
}

impl Channel {
    #[inline(always)]
    fn traced(&self) -> Option<&Identity> {
        self.identity.as_deref().filter(|_| trace::IS_BUILT_IN)
    }

    pub fn trace_address(&self, rank: Option<usize>, tag: Option<u32>) {
        if let Some(identity) = self.traced() {
            trace::address(rank.and_then(|it| identity.world_ranks.get(it).copied()), tag);
        }
    }

    #[inline(always)]
    pub fn trace_message(&self, kind: Kind, rank: usize, tag: u32, element: &Layout, len: usize) {
        #[cold]
        #[inline(never)]
        fn record(
            identity: &Identity,
            kind: Kind,
            rank: usize,
            tag: u32,
            element: &Layout,
            len: usize,
        ) {
            let (peer, bytes) = (identity.world_ranks[rank], (len * element.packed_size) as u64);
            let event = Event {
                peer,
                tag,
                bytes,
                communicator: identity.number,
                ..Event::new(kind, trace::now())
            };
            trace::mark(event, (element.type_name)());
        }
        if let Some(identity) = self.traced() {
            record(identity, kind, rank, tag, element, len);
        }
    }

    /// The time to give [`trace_meeting`](Self::trace_meeting).
    #[inline(always)]
    pub fn time_of_entry(&self) -> u64 {
        if self.traced().is_some() { trace::now() } else { 0 }
    }

    /// Follows an exchange. `data` is the type and the bytes that this rank brings, if any.
    #[inline(always)]
    pub fn trace_meeting(&self, start: u64, data: Option<(&Layout, usize)>) {
        if let Some(identity) = self.traced() {
            let (name, bytes) =
                data.map_or(("", 0), |(element, bytes)| ((element.type_name)(), bytes as u64));
            let event = Event {
                end: trace::now(),
                bytes,
                communicator: identity.number,
                ..Event::new(Kind::Met, start)
            };
            trace::mark(event, name);
        }
    }

    /// Counts what an all-to-all takes to each other rank.
    #[inline(always)]
    pub fn trace_shares(&self, bytes: impl Fn(usize) -> usize) {
        if let Some(Identity { world_ranks, .. }) = self.traced() {
            let others = (0..self.size).filter(|&rank| rank != self.rank && bytes(rank) > 0);
            others.for_each(|rank| trace::add_to_peer(world_ranks[rank], bytes(rank) as u64));
        }
    }
}
