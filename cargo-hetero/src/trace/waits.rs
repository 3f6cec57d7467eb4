//! Who waited for whom. A call waits until its partners have come, and moves data from then on.

use std::collections::BTreeMap;

use hetero::__private::trace::Kind;

use super::links::At;
use super::timeline::{Timeline, is_of_thread};

#[derive(Default)]
pub struct Waits {
    /// For each part, the time that its calls went on after their last partners had come.
    pub moved: Vec<u64>,
    /// For each late part, the time by the part that waited, the site of its call, and that of the late call.
    pub blame: BTreeMap<usize, BTreeMap<(usize, u32, u32), u64>>,
}

/// When the other side of a message or a meeting came, and its call.
type Partner = Option<(u64, At)>;

impl Waits {
    pub fn of(timeline: &Timeline) -> Self {
        let mut waits = Self::default();
        for (index, partners) in partners(timeline).into_iter().enumerate() {
            let events = &timeline.parts[index].events;
            let wait_around =
                |at| timeline.around((index, at)).filter(|it| events[it.1].kind == Kind::Wait);
            // For each call, when the last of its partners so far came.
            let mut met = vec![None::<u64>; events.len()];
            for (mark, partner) in partners.into_iter().enumerate() {
                let Some(((came, late), call)) = partner.zip(wait_around(mark)) else { continue };
                let since = met[call.1].unwrap_or(events[call.1].start);
                let came = *met[call.1].insert(came.clamp(since, timeline.end(call)));
                if late.0 != index && came > since {
                    let places = (index, events[call.1].site, timeline.event(late).site);
                    let time = waits.blame.entry(late.0).or_default().entry(places).or_default();
                    *time = time.saturating_add(came - since);
                }
            }
            let after = |at: usize, came: u64| {
                timeline.end((index, at)).saturating_sub(came.max(events[at].start))
            };
            let whole = (0..events.len()).filter_map(|at| Some(after(at, met[at]?)));
            let inner = (0..events.len()).filter(|&at| is_of_thread(events[at].kind));
            let inner = inner.filter_map(|at| Some(after(at, met[wait_around(at)?.1]?)));
            waits.moved.push(inner.fold(whole.fold(0, u64::saturating_add), u64::saturating_sub));
        }
        waits
    }
}

/// For each event of each part.
fn partners(timeline: &Timeline) -> Vec<Vec<Partner>> {
    let mut partners = Vec::from_iter(timeline.parts.iter().map(|it| vec![None; it.events.len()]));
    let (call, start) =
        (|mark| timeline.around(mark).unwrap_or(mark), |at| timeline.event(at).start);
    let mut note = |own: At, came, other| partners[own.0][own.1] = Some((came, call(other)));
    for &[send, receive] in &timeline.links.messages {
        note(receive, start(send), send);
        // A send waits only if it is still there when its receive begins.
        let asked = start(call(receive));
        note(send, if asked < timeline.end(call(send)) { asked } else { 0 }, receive);
    }
    for meeting in &timeline.links.meetings {
        let last = meeting.iter().copied().max_by_key(|&it| start(it));
        meeting
            .iter()
            .zip(last.iter().cycle())
            .for_each(|(&own, &last)| note(own, start(last), last));
    }
    partners
}
