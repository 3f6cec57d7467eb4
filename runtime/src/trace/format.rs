//! What a rank leaves for `cargo hetero trace`: version 1 of a file of slots.
//!
//! A slot is six little-endian words. The first two are a [`Header`]. The low byte of each other
//! tells what it is.

use std::path::{Path, PathBuf};

pub type Slot = [u64; 6];

pub const MAGIC: u64 = u64::from_le_bytes(*b"hetrace\n");
pub const VERSION: u64 = 1;
/// In place of a rank or a tag.
pub const NONE: u32 = u32::MAX;

/// The folder in which the ranks leave their parts of the trace at `path`.
pub fn folder_of_parts(path: &Path) -> PathBuf {
    path.with_added_extension("parts")
}

/// Times are nanoseconds on the rank's own clock, and are never 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    pub rank: u64,
    pub ranks: u64,
    /// The time of day at which that clock started.
    pub epoch: u64,
    /// When the program ended, or 0.
    pub ended: u64,
    /// When the timeline was cut, or 0.
    pub cut: u64,
    /// The slots that are complete, with these two.
    pub len: u64,
}

impl Header {
    pub fn slots(self) -> [Slot; 2] {
        [
            [MAGIC, VERSION, self.rank, self.ranks, self.epoch, self.ended],
            [self.len, self.cut, 0, 0, 0, 0],
        ]
    }

    pub fn of([[_, _, rank, ranks, epoch, ended], [len, cut, ..]]: [Slot; 2]) -> Self {
        Self { rank, ranks, epoch, ended, cut, len }
    }
}

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An MPI call that returns at once.
    Call = 1,
    /// One that may wait for other ranks.
    Wait,
    Packing,
    Compile,
    Algorithm,
    /// The host's part of a command, which may wait for the device.
    Command,
    /// The device's part of a launch.
    Kernel,
    /// The device's part of a transfer.
    Copy,
    Span,
    /// A message, at `start`. Its site names the elements' type.
    Sent,
    Received,
    /// The part of a collective that no rank leaves before all have entered it.
    Met,
    /// The [`Totals`] of a site, with its text in the slots that follow.
    Site,
    /// The [`Totals`] of all that went to one rank.
    Peer,
}

impl Kind {
    pub fn of(byte: u8) -> Option<Self> {
        use Kind::*;
        let all = [
            Call, Wait, Packing, Compile, Algorithm, Command, Kernel, Copy, Span, Sent, Received,
            Met, Site, Peer,
        ];
        all.into_iter().find(|&it| it as u8 == byte)
    }
}

/// Something that happened once.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub kind: Kind,
    /// The slot of its site.
    pub site: u32,
    /// The number of its thread, or of its stream.
    pub track: u16,
    pub start: u64,
    /// 0 while it is under way.
    pub end: u64,
    pub bytes: u64,
    /// A rank in the world.
    pub peer: u32,
    pub tag: u32,
    /// The same on all ranks of a communicator.
    pub communicator: u64,
}

impl Event {
    #[inline]
    pub fn new(kind: Kind, start: u64) -> Self {
        Self {
            kind,
            site: 0,
            track: 0,
            start,
            end: 0,
            bytes: 0,
            peer: NONE,
            tag: NONE,
            communicator: 0,
        }
    }

    #[inline]
    pub fn slot(self) -> Slot {
        let head = self.kind as u64 | u64::from(self.track) << 16 | u64::from(self.site) << 32;
        [
            head,
            self.start,
            self.end,
            self.bytes,
            u64::from(self.peer) << 32 | u64::from(self.tag),
            self.communicator,
        ]
    }

    #[inline]
    pub fn of(kind: Kind, [head, start, end, bytes, address, communicator]: Slot) -> Self {
        let (site, track, peer, tag) =
            ((head >> 32) as u32, (head >> 16) as u16, (address >> 32) as u32, address as u32);
        Self { kind, site, track, start, end, bytes, peer, tag, communicator }
    }
}

/// The sums over all events of a site, also those after a cut.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// Its own kind, then that of its events, and in the upper half the bytes of its text or else
    /// the peer. The text is the location, a detail and the name, with a NUL between each two.
    pub head: u64,
    pub count: u64,
    pub time: u64,
    /// The time outside of inner events.
    pub own_time: u64,
    pub bytes: u64,
    /// The start of an event that is under way, or 0.
    pub since: u64,
}

impl Totals {
    #[inline]
    pub fn slot(self) -> Slot {
        [self.head, self.count, self.time, self.own_time, self.bytes, self.since]
    }

    #[inline]
    pub fn of([head, count, time, own_time, bytes, since]: Slot) -> Self {
        Self { head, count, time, own_time, bytes, since }
    }
}
