//! All ranks' events on one clock, with what each is inside of.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use hetero::__private::trace::{Event, Kind};

use super::clocks;
use super::links::{At, Links};
use super::parts::{self, Part};

pub struct Timeline {
    pub parts: Vec<Part>,
    pub links: Links,
    /// For each part, when it started and ended.
    pub lives: Vec<[u64; 2]>,
    /// For each event of each part, the index of the one around it, or its own.
    around: Vec<Vec<u32>>,
}

/// Whether events of this kind take up their thread, and so nest.
pub fn is_of_thread(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Call | Kind::Wait | Kind::Packing | Kind::Compile | Kind::Algorithm | Kind::Command
    )
}

/// Whether they belong to the call around them.
pub fn is_mark(kind: Kind) -> bool {
    matches!(kind, Kind::Sent | Kind::Received | Kind::Met)
}

impl Timeline {
    /// A rank that was killed is taken to have lived until the job `ended`, or else until the last event of any.
    pub fn read(folder: &Path, ended: Option<SystemTime>) -> Result<Self> {
        let mut parts = parts::read(folder)?;
        let links = Links::among(&parts);
        let (starts, epoch) = clocks::align(&mut parts, &links);
        let last = |part: &Part| {
            let times = part.events.iter().map(|it| it.start.max(it.end));
            times
                .chain(part.sites.values().map(|it| it.totals.since))
                .fold(part.header.ended, u64::max)
        };
        let ended = ended.and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
        let ended = parts
            .iter()
            .map(last)
            .fold(ended.map_or(0, |it| (it.as_nanos() as u64).saturating_sub(epoch)), u64::max);
        let life = |(part, start): (&Part, u64)| {
            [start, if part.header.ended > 0 { last(part) } else { ended }.max(start)]
        };
        let (lives, around) =
            (parts.iter().zip(starts).map(life).collect(), parts.iter().map(nest).collect());
        Ok(Self { parts, links, lives, around })
    }

    pub fn event(&self, (part, at): At) -> &Event {
        &self.parts[part].events[at]
    }

    /// When it ended, or else when its rank did.
    pub fn end(&self, at: At) -> u64 {
        let event = self.event(at);
        if event.end > 0 { event.end } else { self.lives[at.0][1] }.max(event.start)
    }

    pub fn around(&self, (part, at): At) -> Option<At> {
        Some((part, self.around[part][at] as usize)).filter(|it| it.1 != at)
    }
}

fn nest(part: &Part) -> Vec<u32> {
    let mut stacks = HashMap::<u16, Vec<usize>>::new();
    let around = |(at, event): (usize, &Event)| {
        if !is_of_thread(event.kind) && !is_mark(event.kind) {
            return at as u32;
        }
        // A meeting may have begun in an earlier call.
        let (stack, time) = (
            stacks.entry(event.track).or_default(),
            if event.kind == Kind::Met { event.end } else { event.start },
        );
        let has_ended = |it: &mut usize| {
            (1..time + u64::from(!is_mark(event.kind))).contains(&part.events[*it].end)
        };
        while stack.pop_if(has_ended).is_some() {}
        let outer = stack.last().copied().unwrap_or(at);
        stack.extend(is_of_thread(event.kind).then_some(at));
        outer as u32
    };
    part.events.iter().enumerate().map(around).collect()
}
