//! Whom a message is for, and whom it came from.

use std::fmt;

use crate::error::{Result, ensure};
use crate::mpi::Comm;
use crate::mpi::call::Awaited;
use crate::mpi::sys::message::Envelope;
use crate::mpi::wire::dispatch::Destination;

/// As a source or a tag: take a message from any rank, or with any tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Any;

/// The other side of a message: a rank, `None` for nobody, or [`Any`].
///
/// A call with nobody returns at once and leaves its buffer as it was, which suits the edges of a
/// grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peer(Who);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Who {
    Rank(usize),
    Nobody,
    Any,
}

impl From<usize> for Peer {
    fn from(rank: usize) -> Self {
        Self(Who::Rank(rank))
    }
}

impl From<Option<usize>> for Peer {
    fn from(rank: Option<usize>) -> Self {
        Self(rank.map_or(Who::Nobody, Who::Rank))
    }
}

impl From<Any> for Peer {
    fn from(_: Any) -> Self {
        Self(Who::Any)
    }
}

/// The tag that a receive asks for: a `u32` or [`Any`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(Option<u32>);

impl From<u32> for Tag {
    fn from(tag: u32) -> Self {
        Self(Some(tag))
    }
}

impl From<Any> for Tag {
    fn from(_: Any) -> Self {
        Self(None)
    }
}

/// What a receive got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// The rank that sent it, or `None` after a receive from nobody.
    pub source: Option<usize>,
    /// Its tag.
    pub tag: u32,
    /// How many elements it held.
    pub len: usize,
}

impl Status {
    pub(in crate::mpi) const NOTHING: Self = Self { source: None, tag: 0, len: 0 };
}

/// Where a message is to go, as the user named it.
#[derive(Clone, Copy, Debug)]
pub(in crate::mpi) struct To(pub Peer, pub u32);

/// Where a message is to come from, as the user named it.
#[derive(Clone, Copy, Debug)]
pub(in crate::mpi) struct Source(pub Peer, pub Tag);

impl To {
    /// The checked address, or `None` for nobody.
    #[inline(always)]
    pub fn on(self, comm: &Comm) -> Result<Option<Destination>> {
        let Self(peer, tag) = self;
        let Some(envelope) = Source(peer, tag.into()).on(comm)? else { return Ok(None) };
        ensure!(peer.0 != Who::Any, InvalidInput, "a message cannot be sent to `Any`: name a rank");
        Ok(envelope.rank.map(|rank| Destination { wire: comm.wire(), rank, tag }))
    }
}

impl Source {
    /// The checked address, or `None` for nobody.
    #[inline(always)]
    pub fn on(self, comm: &Comm) -> Result<Option<Envelope>> {
        let (Self(Peer(who), Tag(tag)), max) = (self, comm.session().tags.max);
        if let Some(tag) = tag {
            ensure!(tag <= max, InvalidInput, "tag {tag} is above this library's limit of {max}");
        }
        let rank = match who {
            Who::Nobody => return Ok(None),
            Who::Rank(rank) => Some(comm.check_rank(rank)?),
            Who::Any => None,
        };
        Ok(Some(Envelope { comm: comm.channel.live(), rank, tag }))
    }
}

impl Awaited for Source {
    fn trace(&self, comm: &Comm) {
        if let Self(Peer(who @ (Who::Rank(_) | Who::Any)), Tag(tag)) = *self {
            comm.channel
                .trace_address(if let Who::Rank(rank) = who { Some(rank) } else { None }, tag);
        }
    }
}

impl Awaited for To {
    fn trace(&self, comm: &Comm) {
        Source(self.0, self.1.into()).trace(comm);
    }
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rank(rank) => write!(f, "rank {rank}"),
            Self::Nobody => f.write_str("nobody"),
            Self::Any => f.write_str("any rank"),
        }
    }
}

impl fmt::Display for To {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to receive a message with tag {}", self.0.0, self.1)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1.0 {
            Some(tag) => write!(f, "a message from {} with tag {tag}", self.0.0),
            None => write!(f, "a message from {} with any tag", self.0.0),
        }
    }
}
