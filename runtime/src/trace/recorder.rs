//! The timeline, which is cut at a limit, and the totals, which go on.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::path::Path;
use std::time::SystemTime;

use super::file::Part;
use super::format::{self, Event, Header, Kind, Slot, Totals};
use super::{Site, now};
use crate::error::{Result, error};
use crate::host::settings;

/// The MiB of a rank's timeline, unless `HETERO_TRACE_LIMIT` gives another number up to the most.
const LIMIT: u64 = 64;
const MOST: u64 = 1 << 16;
/// The slots that only totals can take.
const RESERVE: usize = 1 << 20;
/// Spans with further names share one.
const MOST_NAMES: usize = 4096;
const LONGEST_TEXT: usize = 1024;

pub struct Recorder {
    pub part: Part,
    limit: u64,
    /// The slots of totals: by the addresses of a site's parts, by a span's name, and by peer.
    sites: HashMap<(u64, u64, u64), u32, BuildHasherDefault<Multiplier>>,
    spans: HashMap<usize, HashMap<String, u32>>,
    names: usize,
    peers: HashMap<u64, u32, BuildHasherDefault<Multiplier>>,
}

/// An event that is under way. Either slot is missing if there was no room.
#[derive(Clone, Copy, Debug)]
pub struct Open {
    pub site: Option<u32>,
    pub slot: Option<u32>,
    pub start: u64,
}

impl Recorder {
    pub fn create(path: &Path, rank: u64, ranks: u64) -> Result<Self> {
        let limit = settings::text("HETERO_TRACE_LIMIT").map_or(Ok(LIMIT), |text| {
            let limit = text.parse().ok().filter(|it| *it <= MOST);
            limit.ok_or_else(|| {
                error!(
                    InvalidInput,
                    "HETERO_TRACE_LIMIT is `{text}`, but must be from 0 to {MOST} MiB"
                )
            })
        })?;
        let limit = (limit << 20) / size_of::<Slot>() as u64;
        let (since_start, of_day) = (now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        let header = Header {
            rank,
            ranks,
            epoch: (of_day.as_nanos() as u64).saturating_sub(since_start),
            ..Header::default()
        };
        let folder = format::folder_of_parts(path);
        let part = Part::create(&folder, header, limit as usize + RESERVE).map_err(|cause| {
            error!(System, "HETERO_TRACE: cannot write in `{}`: {cause}", folder.display())
        })?;
        let (sites, spans, names, peers) = Default::default();
        Ok(Self { part, limit, sites, spans, names, peers })
    }

    #[inline(always)]
    pub fn site(&mut self, Site { kind, name, detail, location }: Site) -> Option<u32> {
        let word = |text: &str| text.as_ptr().addr() as u64 ^ (text.len() as u64) << 48;
        let place = location.map_or(0, |it| std::ptr::from_ref(it).addr() as u64);
        let key = (word(name), word(detail), place ^ (kind as u64) << 56);
        self.sites.get(&key).copied().or_else(|| {
            let slot = self.add_site(Site { kind, name, detail, location }, name)?;
            Some(*self.sites.entry(key).or_insert(slot))
        })
    }

    /// For a site whose `name` may be made while the program runs.
    pub fn named_site(&mut self, site: Site, name: &str) -> Option<u32> {
        let place = site.location.map_or(0, |it| std::ptr::from_ref(it).addr());
        match self.spans.entry(place).or_default().get(name) {
            Some(&slot) => Some(slot),
            None if self.names == MOST_NAMES => self.site(site),
            None => {
                let slot = self.add_site(site, name)?;
                self.names += 1;
                Some(*self.spans.entry(place).or_default().entry(name.into()).or_insert(slot))
            }
        }
    }

    #[cold]
    fn add_site(&mut self, Site { kind, detail, location, .. }: Site, name: &str) -> Option<u32> {
        let place = location.map(|it| format!("{}:{}", it.file(), it.line())).unwrap_or_default();
        let mut text = [&place, detail, name]
            .map(|it| &it[..it.floor_char_boundary(LONGEST_TEXT)])
            .join("\0")
            .into_bytes();
        let head = Kind::Site as u64 | (kind as u64) << 8 | (text.len() as u64) << 32;
        text.resize(text.len().next_multiple_of(size_of::<Slot>()), 0);
        let words = Vec::from_iter(text.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it)));
        self.part
            .append(&[&[Totals { head, ..Totals::default() }.slot()], words.as_chunks().0].concat())
    }

    /// Adds to the timeline, unless that has been cut.
    #[inline]
    pub fn put(&mut self, site: Option<u32>, event: Event) -> Option<u32> {
        if self.part.header.cut > 0 {
            return None;
        }
        let site = site.filter(|_| self.part.header.len < self.limit);
        site.and_then(|site| self.part.append(&[Event { site, ..event }.slot()])).or_else(|| {
            self.part.header.cut = event.start;
            self.part.write_header();
            None
        })
    }

    #[inline]
    pub fn open(&mut self, site: Option<u32>, event: Event) -> Open {
        self.add(site, |totals| totals.since = event.start);
        Open { site, slot: self.put(site, event), start: event.start }
    }

    /// `inner` is the time that has gone to the events within it.
    #[inline]
    pub fn close(&mut self, Open { site, slot, start }: Open, end: u64, inner: u64) {
        let time = end.saturating_sub(start);
        self.add(site, |totals| {
            (totals.count, totals.since) = (totals.count + 1, 0);
            totals.time += time;
            totals.own_time += time.saturating_sub(inner);
        });
        self.amend(slot, |event| (event.start, event.end) = (start, end));
    }

    #[inline]
    pub fn amend(&mut self, slot: Option<u32>, change: impl FnOnce(&mut Event)) {
        let Some(at) = slot else { return };
        let before = self.part.get(at);
        let mut event = Event::of(Kind::Call, before);
        change(&mut event);
        let [_, start, end, bytes, address, communicator] = event.slot();
        self.part.set(at, [before[0], start, end, bytes, address, communicator]);
    }

    #[inline]
    pub fn add_bytes(&mut self, Open { site, .. }: Open, bytes: u64) {
        self.add(site, |totals| totals.bytes += bytes);
    }

    #[inline]
    pub fn add_to_peer(&mut self, peer: u32, bytes: u64) {
        let slot = self.peers.get(&peer.into()).copied().or_else(|| {
            let head = Kind::Peer as u64 | u64::from(peer) << 32;
            let slot = self.part.append(&[Totals { head, ..Totals::default() }.slot()])?;
            Some(*self.peers.entry(peer.into()).or_insert(slot))
        });
        self.add(slot, |totals| {
            (totals.count, totals.bytes) = (totals.count + 1, totals.bytes + bytes);
        });
    }

    #[inline]
    fn add(&mut self, slot: Option<u32>, change: impl FnOnce(&mut Totals)) {
        let Some(at) = slot else { return };
        let mut totals = Totals::of(self.part.get(at));
        change(&mut totals);
        self.part.set(at, totals.slot());
    }
}

/// The standard hasher would take a fifth of an event's time.
#[derive(Default)]
struct Multiplier(u64);

impl Hasher for Multiplier {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
