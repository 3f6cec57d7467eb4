//! Puts all ranks on one clock, on which nothing arrives before it leaves.
//!
//! The hosts' times of day come first. Messages and collectives then show by how much a clock is
//! behind: at least by a constant, and where it drifts, by a little more from some time on.

use std::collections::{BTreeMap, HashMap};

use hetero::__private::trace::{Event, Kind};

use super::links::{At, Links};
use super::parts::Part;

/// Real clocks settle in a few rounds. A damaged trace may never.
const ROUNDS: usize = 64;

/// From each time on, how much is added to a clock. Both rise.
#[derive(Clone, Default)]
struct Steps(BTreeMap<u64, u64>);

impl Steps {
    fn apply(&self, time: u64) -> u64 {
        time.saturating_add(self.0.range(..=time).next_back().map_or(0, |(_, added)| *added))
    }

    fn raise(&mut self, from: u64, added: u64) {
        while let Some((&lower, _)) = self.0.range(from..).next().filter(|(_, it)| **it <= added) {
            self.0.remove(&lower);
        }
        self.0.insert(from, added);
    }
}

/// Afterwards the first rank starts at 1. Gives the time at which each starts, and the time of day at 0.
pub fn align(parts: &mut [Part], links: &Links) -> (Vec<u64>, u64) {
    let first = parts.iter().map(|it| it.header.epoch).min().unwrap_or(0);
    let mut offsets = Vec::from_iter(parts.iter().map(|it| (it.header.epoch - first) as i64));
    let mut gaps = HashMap::new();
    each_order(parts, links, |(from, left), (to, arrived)| {
        let gap = gaps.entry((from, to)).or_insert(i64::MIN);
        *gap = (left as i64 - arrived as i64).max(*gap);
    });
    let gaps = BTreeMap::from_iter(gaps);
    for _ in 0..ROUNDS {
        for (&(from, to), &gap) in &gaps {
            offsets[to] = offsets[to].max(offsets[from].saturating_add(gap));
        }
    }
    let least = offsets.iter().copied().min().unwrap_or(0);
    let mut clocks =
        Vec::from_iter(offsets.iter().map(|it| Steps([(0, (it - least) as u64)].into())));

    for _ in 0..ROUNDS {
        let mut is_settled = true;
        each_order(parts, links, |(from, left), (to, arrived)| {
            let left = clocks[from].apply(left);
            if clocks[to].apply(arrived) < left {
                clocks[to].raise(arrived, left - arrived);
                is_settled = false;
            }
        });
        if is_settled {
            break;
        }
    }
    for (part, clock) in parts.iter_mut().zip(&clocks) {
        let times = part.events.iter_mut().flat_map(|it| [&mut it.start, &mut it.end]);
        let open = part.sites.values_mut().map(|it| &mut it.totals.since);
        let all = times.chain(open).chain([&mut part.header.ended, &mut part.header.cut]);
        all.filter(|time| **time > 0).for_each(|time| *time = clock.apply(*time));
    }
    (clocks.iter().map(|it| it.apply(1)).collect(), first.saturating_add(least as u64))
}

/// Calls `order` with pairs of a part and a time on its clock, of which the first came no later.
fn each_order(parts: &[Part], links: &Links, mut order: impl FnMut((usize, u64), (usize, u64))) {
    let event = |(part, at): At| -> &Event { &parts[part].events[at] };
    let mut pair = |from: At, to: At| {
        let arrived = if event(to).kind == Kind::Met { event(to).end } else { event(to).start };
        order((from.0, event(from).start), (to.0, arrived));
    };
    links.messages.iter().for_each(|&[send, receive]| pair(send, receive));
    for meeting in &links.meetings {
        for &other in &meeting[1..] {
            pair(meeting[0], other);
            pair(other, meeting[0]);
        }
    }
}

#[cfg(test)]
mod tests {
    use hetero::__private::trace::Header;

    use super::*;

    /// Two ranks play ping-pong each millisecond, with a latency of 2 us. `clock` is the second's.
    fn aligned(epoch: u64, clock: impl Fn(u64) -> u64) -> Vec<[u64; 2]> {
        let part = |rank: u32, epoch| {
            let (sites, sent, events) = Default::default();
            Part { rank, header: Header { epoch, ..Header::default() }, sites, sent, events }
        };
        let mut parts = [part(0, 1 << 40), part(1, epoch)];
        for turn in 1..=1000 {
            let (from, time) = (turn as usize % 2, turn * 1_000_000);
            for (rank, kind, time) in
                [(from, Kind::Sent, time), (1 - from, Kind::Received, time + 2000)]
            {
                let time = if rank == 1 { clock(time) } else { time };
                parts[rank].events.push(Event { peer: 1 - rank as u32, ..Event::new(kind, time) });
            }
        }
        let links = Links::among(&parts);
        align(&mut parts, &links);
        assert!(
            parts.iter().all(|it| it.events.is_sorted_by_key(|it| it.start))
                && links.messages.len() == 1000
        );
        links
            .messages
            .iter()
            .map(|ends| ends.map(|(part, at)| parts[part].events[at].start))
            .collect()
    }

    #[test]
    fn a_clock_that_is_wrong_by_seconds_is_set_to_within_the_latency() {
        for epoch in [(1 << 40) - 5_000_000_000, 1 << 40, (1 << 40) + 5_000_000_000] {
            assert!(
                aligned(epoch, |time| time)
                    .iter()
                    .all(|[left, arrived]| (*left..=left + 4000).contains(arrived))
            );
        }
    }

    #[test]
    fn no_message_arrives_before_it_leaves_on_a_clock_that_drifts() {
        for pace in [9_999, 10_001] {
            let messages = aligned(1 << 40, |time| time / 10_000 * pace);
            assert!(
                messages.iter().all(|[left, arrived]| (*left..left + 200_000).contains(arrived)),
                "{pace}"
            );
        }
    }
}
