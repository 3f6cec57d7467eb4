//! The exchange with which each collective begins: an all-reduce of short summaries.
//!
//! Its messages are the same in number and order whatever the call, so ranks that disagree stay in
//! step. The ranks are halved until each is alone, and on the way back each half learns the other's
//! summary. So all ranks combine the same parts in rank order, in ⌈log₂ n⌉ steps.

use std::mem;
use std::ops::Range;

use super::tasks::until;
use crate::Result;
use crate::datatype::Layout;
use crate::mpi::sys::message::{Envelope, RawRequest};
use crate::mpi::sys::{RawComm, Region};
use crate::mpi::wire::SHORT;
use crate::mpi::wire::channel::Channel;
use crate::mpi::wire::dispatch::Dispatch;
use crate::mpi::wire::inbox::{Inbox, SPIN, foreign};
use crate::mpi::wire::label::{read_words, write_words};
use crate::mpi::wire::letter::Letter;
use crate::mpi::wire::staging::Staging;

/// Hashes of a call, and of its type.
pub type Key = [u64; 2];

/// The key of ranks that differ. No call has it.
pub const DISAGREED: Key = [0; 2];
/// The bytes that follow a summary's data.
const HEAD: usize = 32;

/// What a run of ranks has to say.
pub struct Summary {
    pub key: Key,
    /// The range of a number that each gives.
    pub least: usize,
    pub most: usize,
    /// At most [`SHORT`] bytes, until the last step.
    pub data: Staging,
}

/// Makes `ours` the data of both halves. The flag says that `theirs` is of the earlier ranks.
pub trait Merge: FnMut(&mut Staging, &[u8], bool) {}

impl<F: FnMut(&mut Staging, &[u8], bool)> Merge for F {}

/// Joins the data of all ranks.
#[inline(always)]
pub fn join(ours: &mut Staging, theirs: &[u8], are_earlier: bool) {
    let len = ours.len();
    ours.set_len(len + theirs.len());
    if are_earlier {
        ours.copy_within(..len, theirs.len());
    }
    ours[if are_earlier { 0 } else { len }..][..theirs.len()].copy_from_slice(theirs);
}

/// The most bytes that each of `ranks` ranks can have joined.
#[inline]
pub fn room_to_join(ranks: usize) -> usize {
    SHORT / ranks.div_ceil(2)
}

impl Summary {
    /// Makes this the summary of all ranks. Unless it is `patient`, it fails if one has ended.
    /// The `data` is only for the trace.
    #[inline(always)]
    pub fn exchange(
        &mut self,
        channel: &Channel,
        patient: bool,
        data: Option<(&Layout, usize)>,
        mut merge: impl Merge,
    ) -> Result<()> {
        let entry = channel.time_of_entry();
        let check_hope = |rank| if patient { Ok(()) } else { channel.check_present(Some(rank)) };
        let comm = match channel.hidden() {
            Some(comm) => comm,
            None => channel.make_hidden(|| check_hope((channel.rank + 1) % channel.size))?,
        };
        let steps = channel.steps();
        for (step, (source, targets)) in steps.iter().cloned().enumerate() {
            // Once the call is sure to fail, an earlier partner that has ended need not wait for
            // this one, which may be computing.
            let first = if self.key == DISAGREED { 0 } else { step };
            let check_hope = || steps[first..=step].iter().try_for_each(|it| check_hope(it.0));
            let letter = self.swap(channel, comm, source, targets, check_hope)?;
            self.absorb(channel, letter, source, &mut merge)?;
        }
        channel.trace_meeting(entry, data);
        Ok(())
    }

    /// The same as a task, which has started the hidden duplicate.
    pub async fn exchange_later(&mut self, channel: &Channel, mut merge: impl Merge) -> Result<()> {
        let entry = channel.time_of_entry();
        let comm = match channel.hidden() {
            Some(comm) => comm,
            None => channel.has_made_hidden(
                until(channel, (channel.rank + 1) % channel.size, || channel.poll_hidden()).await,
            )?,
        };
        let envelope = |rank| Envelope { comm, rank: Some(rank), tag: Some(0) };
        for (source, targets) in channel.steps().iter().cloned() {
            let (len, mut inbox) = (self.data.len(), Inbox::default());
            for rank in targets {
                let (mut dispatch, mut message) =
                    (Dispatch::default(), channel.session.pool.small(len + HEAD));
                message[..len].copy_from_slice(&self.data);
                write_words(self.head(), &mut message[len..]);
                dispatch.send_message(message, envelope(rank))?;
                dispatch.hand_over(channel, None);
            }
            let letter =
                until(channel, source, || inbox.poll(channel.session, envelope(source), 1)).await?;
            self.absorb(channel, letter, source, &mut merge)?;
        }
        channel.trace_meeting(entry, None);
        Ok(())
    }

    #[inline(always)]
    fn head(&self) -> [u64; 4] {
        [self.key[0], self.key[1], self.least as u64, self.most as u64]
    }

    /// Adds the summary that `source` has sent.
    #[inline(always)]
    fn absorb(
        &mut self,
        channel: &Channel,
        letter: Box<Letter>,
        source: usize,
        merge: &mut impl Merge,
    ) -> Result<()> {
        let (theirs, head) =
            letter.short_bytes().split_at(letter.arrival.bytes.saturating_sub(HEAD));
        let [key @ .., least, most]: [u64; 4] =
            read_words(head).ok_or_else(|| foreign(letter.arrival))?;
        (self.least, self.most) = (self.least.min(least as _), self.most.max(most as _));
        if key == self.key && key != DISAGREED {
            merge(&mut self.data, theirs, source < channel.rank);
        } else {
            self.key = DISAGREED;
            self.data.set_len(0);
        }
        channel.session.letters.recycle(letter);
        Ok(())
    }

    #[inline(always)]
    fn swap(
        &mut self,
        channel: &Channel,
        comm: RawComm,
        source: usize,
        targets: Range<usize>,
        check_hope: impl FnMut() -> Result<()>,
    ) -> Result<Box<Letter>> {
        let (session, len) = (channel.session, self.data.len());
        let envelope = |rank| Envelope { comm, rank: Some(rank), tag: Some(0) };
        self.data.set_len(len + HEAD);
        write_words(self.head(), &mut self.data[len..]);
        let ours = Region::bytes(self.data.start(), len + HEAD);
        let is_long = len == 0 && self.most > 0;
        let swap = || {
            let (mut inbox, mut theirs) = (Inbox::default(), None);
            // Otherwise a late rank would take in the other's offer of long data too, and the
            // library would copy that before it makes this rank's own.
            if is_long {
                theirs = inbox.poll(session, envelope(source), 1)?;
            }
            let mut sends = <[RawRequest; 2]>::default();
            for (send, rank) in sends.iter_mut().zip(targets) {
                // SAFETY: the data is left alone until the send is over, and leaks if that fails.
                *send = unsafe { RawRequest::send(ours, envelope(rank))? };
            }
            let mut are_over = || {
                let mut pending = sends.iter_mut().filter(|send| !send.is_null());
                pending.try_fold(true, |all, send| Ok(all & send.poll()?))
            };
            // A short send is mostly over at once, and then nothing delays the answer.
            let mut polls = if are_over()? && !session.is_busy() { SPIN } else { 1 };
            let ready = || {
                if theirs.is_none() {
                    theirs = inbox.poll(session, envelope(source), mem::replace(&mut polls, 1))?;
                }
                are_over().map(|are_over| theirs.take_if(|_| are_over))
            };
            session.wait(None, ready, check_hope)
        };
        let theirs = swap();
        self.data.set_len(len);
        if theirs.is_err() {
            mem::forget(mem::replace(&mut self.data, session.pool.small(0)));
        }
        theirs
    }
}

impl Channel {
    /// Whom this rank hears and tells, in each step.
    #[inline(always)]
    pub fn steps(&self) -> &[(usize, Range<usize>)] {
        self.partners.get_or_init(|| {
            let depths = (0..self.size.next_power_of_two().ilog2()).rev();
            depths.filter_map(|depth| partners(self.rank, self.size, depth)).collect()
        })
    }
}

/// Whom `rank` hears and whom it tells, when the run that `depth` halvings leave it in is joined.
/// The first half may have one rank more, which hears the last of the second half.
fn partners(rank: usize, size: usize, depth: u32) -> Option<(usize, Range<usize>)> {
    let middle = |run: &Range<usize>| run.start + run.len().div_ceil(2);
    let run = (0..depth).fold(0..size, |run, _| match middle(&run) {
        middle if rank < middle => run.start..middle,
        middle => middle..run.end,
    });
    let half = middle(&run) - run.start;
    match rank.checked_sub(half).filter(|&twin| twin >= run.start) {
        _ if run.len() == 1 => None,
        None => Some(((rank + half).min(run.end - 1), rank + half..run.end.min(rank + half + 1))),
        Some(twin) if rank + 1 == run.end => Some((twin, twin..middle(&run))),
        Some(twin) => Some((twin, twin..twin + 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::partners;

    #[test]
    fn every_rank_learns_all_ranks_in_order() {
        for size in (1..70).chain([1025_usize]) {
            let mut known: Vec<_> = (0..size).map(|rank| rank..rank + 1).collect();
            for depth in (0..size.next_power_of_two().ilog2()).rev() {
                let before = known.clone();
                for (rank, ours) in known.iter_mut().enumerate() {
                    let Some((source, targets)) = partners(rank, size, depth) else { continue };
                    assert!(partners(source, size, depth).unwrap().1.contains(&rank));
                    assert!(targets.len() <= 2);
                    assert!(
                        targets.into_iter().all(|to| partners(to, size, depth).unwrap().0 == rank)
                    );
                    let theirs = &before[source];
                    assert!(theirs.end == ours.start || ours.end == theirs.start);
                    *ours = ours.start.min(theirs.start)..ours.end.max(theirs.end);
                }
            }
            assert!(known.iter().all(|all| *all == (0..size)));
        }
    }
}
