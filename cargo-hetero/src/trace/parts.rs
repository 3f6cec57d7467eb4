//! Reading what the ranks have left.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hetero::__private::trace::{Event, Header, Kind, MAGIC, Slot, Totals, VERSION};

use crate::shell;

const SLOT: usize = size_of::<Slot>();
/// No clock has a later time, so sums of times cannot overflow.
const LATEST: u64 = 1 << 56;
/// The nanoseconds by which hosts' times of day may differ.
const APART: u64 = 10_000_000_000;

/// One rank's record.
pub struct Part {
    pub rank: u32,
    pub header: Header,
    /// By their slots.
    pub sites: HashMap<u32, Site>,
    /// The bytes that it has sent to each rank.
    pub sent: BTreeMap<u32, u64>,
    /// Those of a thread are in the order of their starts, but for meetings.
    pub events: Vec<Event>,
}

pub struct Site {
    pub kind: Kind,
    pub name: String,
    pub detail: String,
    /// `file:line`, or empty.
    pub place: String,
    pub totals: Totals,
}

impl Part {
    pub fn site(&self, event: &Event) -> &Site {
        &self.sites[&event.site]
    }
}

/// The files in `folder` that a rank could have made.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read `{}`", folder.display()))?;
    // A process that was stopped before it knew its rank has its start and its id in the name too.
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    let is_part = |path: &PathBuf| {
        path.file_name()
            .and_then(|it| it.to_str())
            .is_some_and(|it| it.split(['.', '-']).all(is_number))
    };
    Ok(entries.flatten().map(|it| it.path()).filter(is_part).collect())
}

/// In the order of their ranks, and without those that are known to be an earlier job's.
pub fn read(folder: &Path) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for path in files(folder)? {
        let bytes = fs::read(&path).with_context(|| format!("cannot read `{}`", path.display()))?;
        // A rank may have been stopped before it wrote anything.
        if bytes.iter().any(|&it| it != 0) {
            parts.push(decode(&bytes).with_context(|| {
                format!("`{}` is damaged (remove it to merge the others)", path.display())
            })?);
        }
    }
    let newest = parts.iter().map(|it| it.header).max_by_key(|it| it.epoch);
    let newest =
        newest.with_context(|| format!("no rank has left a trace in `{}`", folder.display()))?;
    let all = parts.len();
    parts.retain(|it| it.header.ranks == newest.ranks);
    parts.sort_by_key(|it| (it.rank, Reverse(it.header.epoch)));
    parts.dedup_by_key(|it| it.rank);
    if parts.len() < all {
        shell::warn(format_args!("{} part(s) of an earlier job are left out", all - parts.len()));
    }
    let is_stale = |it: &&Part| {
        it.header.ended > 0 && it.header.epoch + it.header.ended + APART < newest.epoch
    };
    if let Some(Part { rank, .. }) = parts.iter().find(is_stale) {
        shell::warn(format_args!(
            "rank {rank} ended before rank {} began: its part may be an earlier job's",
            newest.rank
        ));
    }
    Ok(parts)
}

fn decode(bytes: &[u8]) -> Result<Part> {
    let slots = bytes.as_chunks::<SLOT>().0;
    let slot = |at: usize| -> Slot {
        std::array::from_fn(|word| u64::from_le_bytes(slots[at].as_chunks().0[word]))
    };
    ensure!(slots.len() >= 2 && slot(0)[0] == MAGIC, "it does not start as a part of a trace");
    ensure!(
        slot(0)[1] == VERSION,
        "its version is {}, but this program reads {VERSION}",
        slot(0)[1]
    );
    let header = Header::of([slot(0), slot(1)]);
    let Header { rank, ranks, len, .. } = header;
    ensure!(rank < ranks && ranks <= i32::MAX as u64, "it claims to be rank {rank} of {ranks}");
    ensure!(
        header.ended.max(header.cut) < LATEST && header.epoch < 1 << 62,
        "its header has an impossible time"
    );
    ensure!(len >= 2, "it claims to have {len} records");
    ensure!(len <= slots.len() as u64, "it is cut short, at {} of {len} records", slots.len());

    let (sites, sent, events) = Default::default();
    let (mut part, mut at) = (Part { rank: rank as u32, header, sites, sent, events }, 2);
    while at < len as usize {
        let (totals, number) = (Totals::of(slot(at)), at as u32);
        let [own, of_events, ..] = totals.head.to_le_bytes().map(Kind::of);
        let upper = (totals.head >> 32) as usize;
        at += 1;
        match (own, of_events) {
            (Some(Kind::Site), Some(kind)) => {
                let text = bytes[at * SLOT..]
                    .get(..upper)
                    .with_context(|| format!("record {number} has no end"))?;
                let text = String::from_utf8_lossy(text);
                let mut texts = text.splitn(3, '\0');
                let [place, detail, name] =
                    [(); 3].map(|()| texts.next().unwrap_or_default().to_owned());
                ensure!(totals.since < LATEST, "record {number} has an impossible time");
                part.sites.insert(number, Site { kind, name, detail, place, totals });
                at += upper.div_ceil(SLOT);
            }
            (Some(Kind::Peer), _) => _ = part.sent.insert(upper as u32, totals.bytes),
            (Some(kind), _) if kind != Kind::Site => {
                let event = Event::of(kind, totals.slot());
                ensure!(
                    part.sites.contains_key(&event.site),
                    "record {number} names no known place"
                );
                ensure!(
                    event.start.max(event.end) < LATEST,
                    "record {number} has an impossible time"
                );
                part.events.push(event);
            }
            _ => bail!("record {number} is of no known kind"),
        }
    }
    Ok(part)
}
