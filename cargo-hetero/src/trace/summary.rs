//! Where the time went. Times are in seconds. This is stored in the trace, as version 1.

use std::collections::BTreeMap;

use hetero::__private::trace::{Kind, NONE};
use serde::{Deserialize, Serialize};

use super::parts::{Part, Site};
use super::timeline::{Timeline, is_of_thread};
use super::waits::Waits;

pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    /// How many ranks the job had, of which some may have left nothing.
    pub job_size: u64,
    pub ranks: Vec<Rank>,
    /// Each list starts with its largest time.
    pub lines: Vec<Cost>,
    pub kernels: Vec<Cost>,
    pub spans: Vec<Cost>,
    pub delays: Vec<Delay>,
    /// From a rank, to a rank, and how many bytes.
    pub traffic: Vec<(u32, u32, u64)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rank {
    pub rank: u32,
    pub time: f64,
    pub waiting: f64,
    pub moving: f64,
    pub compiling: f64,
    /// When its timeline was cut.
    pub cut: Option<f64>,
    /// Where it was, if it did not exit by itself or did so within a call.
    pub stopped: Option<String>,
}

/// What all ranks have spent in one place.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    pub name: String,
    pub place: String,
    pub count: u64,
    pub time: f64,
    pub bytes: u64,
    /// The rank that has spent most, and how much.
    pub slowest: (u32, f64),
}

/// How long the others have waited for a rank, and where they did so longest.
#[derive(Debug, Serialize, Deserialize)]
pub struct Delay {
    pub rank: u32,
    pub time: f64,
    pub waited_in: String,
    /// The call to which it came late.
    pub late_to: String,
}

impl Rank {
    pub fn computing(&self) -> f64 {
        (self.time - self.waiting - self.moving - self.compiling).max(0.0)
    }
}

pub fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}

fn describe(Site { name, place, .. }: &Site) -> String {
    if place.is_empty() { name.clone() } else { format!("{name} at {place}") }
}

fn delays(Timeline { parts, .. }: &Timeline, waits: &Waits) -> Vec<Delay> {
    let site = |part: usize, slot| describe(&parts[part].sites[&slot]);
    let delay = |(&late, places): (&usize, &BTreeMap<_, u64>)| {
        let (&(waiter, waited_in, late_to), _) = places.iter().max_by_key(|(_, time)| **time)?;
        let time = places.values().map(|it| seconds(*it)).sum();
        Some(Delay {
            rank: parts[late].rank,
            time,
            waited_in: site(waiter, waited_in),
            late_to: site(late, late_to),
        })
    };
    let mut delays = Vec::from_iter(waits.blame.iter().filter_map(delay));
    delays.sort_by(|a, b| b.time.total_cmp(&a.time));
    delays
}

impl Summary {
    pub fn of(timeline: &Timeline) -> Self {
        let (parts, waits) = (&timeline.parts, Waits::of(timeline));
        let traffic =
            parts.iter().flat_map(|it| it.sent.iter().map(|(&to, &bytes)| (it.rank, to, bytes)));
        Self {
            job_size: parts[0].header.ranks,
            ranks: (0..parts.len())
                .map(|index| rank(timeline, index, waits.moved[index]))
                .collect(),
            lines: costs(timeline, is_of_thread, true),
            kernels: costs(timeline, |it| it == Kind::Kernel, false),
            spans: costs(timeline, |it| it == Kind::Span, false),
            delays: delays(timeline, &waits),
            traffic: traffic.collect(),
        }
    }
}

/// With the time of a call that never ended.
fn own_time(timeline: &Timeline, index: usize, site: &Site) -> f64 {
    let is_inner =
        |other: &Site| is_of_thread(other.kind) && other.totals.since > site.totals.since;
    let inner = || {
        timeline.parts[index]
            .sites
            .values()
            .filter(|it| is_of_thread(site.kind) && is_inner(it))
            .map(|it| it.totals.since)
            .min()
    };
    let rest = match site.totals.since {
        since if since == 0 || matches!(site.kind, Kind::Kernel | Kind::Copy) => 0,
        since => inner().unwrap_or(timeline.lives[index][1]).saturating_sub(since),
    };
    seconds(site.totals.own_time) + seconds(rest)
}

/// `moved` is the part of its waits that came after the other side was there.
fn rank(timeline: &Timeline, index: usize, moved: u64) -> Rank {
    let (part, [start, end]) = (&timeline.parts[index], timeline.lives[index]);
    let total = |kind| {
        part.sites
            .values()
            .filter(|it| it.kind == kind)
            .map(|it| own_time(timeline, index, it))
            .fold(0.0, |a, b| a + b)
    };
    let moved = seconds(moved).min(total(Kind::Wait));
    // A copy counts only as far as the host has waited for the device.
    let copying = total(Kind::Copy).min(total(Kind::Command));
    Rank {
        rank: part.rank,
        time: seconds(end - start),
        waiting: total(Kind::Wait) - moved,
        moving: moved + total(Kind::Call) + total(Kind::Packing) + copying,
        compiling: total(Kind::Compile),
        cut: (part.header.cut > 0).then(|| seconds(part.header.cut)),
        stopped: last_place(part),
    }
}

fn last_place(part: &Part) -> Option<String> {
    let open = |wanted: fn(Kind) -> bool| {
        part.sites.iter().filter(move |(_, it)| wanted(it.kind) && it.totals.since > 0)
    };
    let Some((slot, call)) = open(is_of_thread).min_by_key(|(_, it)| it.totals.since) else {
        let phase = open(|it| it == Kind::Span).max_by_key(|(_, it)| it.totals.since);
        let last =
            part.events.iter().rev().find(|it| is_of_thread(it.kind) && part.header.cut == 0);
        let phase = phase.map(|(_, it)| format!(" in {}", describe(it))).unwrap_or_default();
        let last =
            last.map(|it| format!(", after {}", describe(part.site(it)))).unwrap_or_default();
        return (part.header.ended == 0).then(|| format!("in its own code{phase}{last}"));
    };
    let event =
        part.events.iter().rev().find(|it| it.site == *slot && it.end == 0 && it.peer != NONE);
    let peer = event.map(|it| format!(", with rank {}", it.peer)).unwrap_or_default();
    Some(format!("in {}{peer}", describe(call)))
}

/// Adds up the sites of the `wanted` kinds: all of one line together if `by_line`.
fn costs(timeline: &Timeline, wanted: fn(Kind) -> bool, by_line: bool) -> Vec<Cost> {
    let mut all = BTreeMap::<(&str, &str), Cost>::new();
    for (index, part) in timeline.parts.iter().enumerate() {
        let mut own = BTreeMap::<_, f64>::new();
        // A line's first site is the call that stands on it, and the later ones are its parts.
        for (_, site) in BTreeMap::from_iter(part.sites.iter().filter(|(_, it)| wanted(it.kind))) {
            let key =
                (&*site.place, if by_line && !site.place.is_empty() { "" } else { &*site.name });
            let cost = all.entry(key).or_insert_with(|| Cost {
                name: site.name.clone(),
                place: site.place.clone(),
                ..Cost::default()
            });
            if !by_line
                || !own.contains_key(&key)
                || site.kind != Kind::Command && site.name == cost.name
            {
                cost.count = cost.count.saturating_add(site.totals.count);
            }
            cost.bytes = cost.bytes.saturating_add(site.totals.bytes);
            *own.entry(key).or_default() += own_time(timeline, index, site);
        }
        for (key, time) in own {
            let cost = all.entry(key).or_default();
            cost.time += time;
            if time >= cost.slowest.1 {
                cost.slowest = (part.rank, time);
            }
        }
    }
    let mut all = Vec::from_iter(all.into_values());
    all.sort_by(|a, b| b.time.total_cmp(&a.time));
    all
}
