//! Finds which events of different ranks belong together.

use std::collections::{HashMap, VecDeque};

use hetero::__private::trace::Kind;

use super::parts::Part;

/// The index of a part, and that of an event in it.
pub type At = (usize, usize);

#[derive(Default)]
pub struct Links {
    /// Each send, and its receive.
    pub messages: Vec<[At; 2]>,
    /// The ranks' shares in each collective.
    pub meetings: Vec<Vec<At>>,
}

impl Links {
    /// MPI keeps the order of messages with one envelope, and of a communicator's collectives.
    pub fn among(parts: &[Part]) -> Self {
        let (mut links, mut sends) = (Self::default(), HashMap::<_, VecDeque<At>>::new());
        let mut meetings = HashMap::<u64, Vec<Vec<At>>>::new();
        for (index, part) in parts.iter().enumerate() {
            let mut counts = HashMap::<u64, usize>::new();
            for (at, event) in part.events.iter().enumerate() {
                if event.kind == Kind::Sent {
                    sends
                        .entry((part.rank, event.peer, event.tag, event.communicator))
                        .or_default()
                        .push_back((index, at));
                } else if event.kind == Kind::Met {
                    let (all, count) = (
                        meetings.entry(event.communicator).or_default(),
                        counts.entry(event.communicator).or_default(),
                    );
                    all.resize_with(all.len().max(*count + 1), Vec::new);
                    all[*count].push((index, at));
                    *count += 1;
                }
            }
        }
        for (index, part) in parts.iter().enumerate() {
            for (at, event) in
                part.events.iter().enumerate().filter(|(_, it)| it.kind == Kind::Received)
            {
                let queue = sends.get_mut(&(event.peer, part.rank, event.tag, event.communicator));
                links
                    .messages
                    .extend(queue.and_then(VecDeque::pop_front).map(|send| [send, (index, at)]));
            }
        }
        links.meetings.extend(meetings.into_values().flatten());
        links
    }
}
