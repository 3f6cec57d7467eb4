//! Whom a message is for, and whom it came from.

use std::fmt;

use super::Comm;
use super::sys::message::{Direction, Envelope};
use crate::error::{Result, ensure};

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
    pub(super) const NOTHING: Self = Self { source: None, tag: 0, len: 0 };
}

/// One end of a message, as the user named it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub direction: Direction,
    peer: Peer,
    tag: Tag,
}

impl Address {
    pub fn to(peer: impl Into<Peer>, tag: u32) -> Self {
        Self { direction: Direction::Send, peer: peer.into(), tag: tag.into() }
    }

    pub fn from(peer: impl Into<Peer>, tag: impl Into<Tag>) -> Self {
        Self { direction: Direction::Receive, peer: peer.into(), tag: tag.into() }
    }

    /// The checked address, or `None` for nobody.
    #[inline(always)]
    pub fn on(self, comm: &Comm) -> Result<Option<Envelope>> {
        let (Tag(tag), max) = (self.tag, comm.session.max_tag);
        if let Some(tag) = tag {
            ensure!(tag <= max, InvalidInput, "tag {tag} is above this library's limit of {max}");
        }
        let rank = match self.peer.0 {
            Who::Nobody => return Ok(None),
            Who::Rank(rank) => Some(comm.check_rank(rank)?),
            Who::Any => {
                let receives = self.direction == Direction::Receive;
                ensure!(receives, InvalidInput, "a message cannot be sent to `Any`: name a rank");
                None
            }
        };
        Ok(Some(Envelope { comm: comm.raw, rank, tag }))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.direction == Direction::Receive {
            f.write_str("a message from ")?;
        }
        match self.peer.0 {
            Who::Rank(rank) => write!(f, "rank {rank}")?,
            Who::Nobody => f.write_str("nobody")?,
            Who::Any => f.write_str("any rank")?,
        }
        if self.direction == Direction::Send {
            f.write_str(" to receive a message")?;
        }
        match self.tag.0 {
            Some(tag) => write!(f, " with tag {tag}"),
            None => f.write_str(" with any tag"),
        }
    }
}
