//! The two ways in which collectives move a share between each pair of ranks.

use std::mem::MaybeUninit;

use super::Comm;
use super::format::Format;
use super::sys::Region;
use super::sys::collective::{self, Pattern};
use super::uninit::filled;
use crate::Datatype;
use crate::Result;

impl Comm {
    /// How many shares this rank sends and receives.
    fn share_counts(&self, pattern: Pattern) -> (usize, usize) {
        let all_at = |root| if self.rank() == root { self.size() } else { 0 };
        match pattern {
            Pattern::Gather { root } => (1, all_at(root)),
            Pattern::Scatter { root } => (all_at(root), 1),
            Pattern::AllGather => (1, self.size()),
            Pattern::AllToAll => (self.size(), self.size()),
        }
    }

    /// Moves shares of `share` elements, a number that the ranks have agreed on.
    #[inline]
    pub(super) fn move_equal_shares<T: Datatype>(
        &self,
        pattern: Pattern,
        share: usize,
        from: &[T],
        to: &mut [MaybeUninit<T>],
    ) -> Result<()> {
        let (sent, received) = self.share_counts(pattern);
        assert_eq!((from.len(), to.len()), (sent * share, received * share));
        if share == 0 {
            return Ok(());
        }
        let format = Format::of_collective(self)?;
        let outgoing = format.outgoing(from)?;
        let first = format.region(outgoing.region.start, share);
        // SAFETY: both sides have the shares that the pattern asks of this rank.
        format.incoming(to, |to| unsafe {
            collective::equal_shares(self.raw, pattern, first, to.start)
        })
    }

    /// Like [`move_equal_shares`](Self::move_equal_shares), into a new vector.
    pub(super) fn move_equal<T: Datatype>(
        &self,
        pattern: Pattern,
        share: usize,
        from: &[T],
    ) -> Result<Vec<T>> {
        let len = self.share_counts(pattern).1 * share;
        // SAFETY: the agreed shares cover the vector.
        unsafe { filled(len, |to| self.move_equal_shares(pattern, share, from, to)) }
    }

    /// Moves one element per share. The ranks have agreed on its size, or it is small.
    pub(super) fn move_values<T: Datatype>(&self, pattern: Pattern, from: &[T]) -> Result<Vec<T>> {
        // Zeros, which are validated like anything else, stand in for what a wrong peer leaves out.
        // SAFETY: on success every element has been written, by MPI or by the fill.
        unsafe {
            filled(self.share_counts(pattern).1, |to| {
                to.fill(MaybeUninit::zeroed());
                self.move_equal_shares(pattern, 1, from, to)
            })
        }
    }

    /// Sends each rank the share of `from` that `starts_and_lens` names, and joins the `lens[r]`
    /// elements that each rank `r` has said it sends.
    pub(super) fn move_shares<T: Datatype>(
        &self,
        from: &[T],
        starts_and_lens: impl Iterator<Item = (usize, usize)>,
        lens: &[usize],
    ) -> Result<Vec<T>> {
        let format = Format::of_collective(self)?;
        let outgoing = format.outgoing(from)?;
        let share = |whole: Region, (start, len)| {
            format.region(whole.start.wrapping_add(format.span(start)), len)
        };
        let sent: Vec<_> = starts_and_lens
            .inspect(|(start, len)| assert!(start + len <= from.len()))
            .map(|range| share(outgoing.region, range))
            .collect();
        assert_eq!((sent.len(), lens.len()), (self.size(), self.size()));
        let receive = |whole| {
            let received: Vec<_> = end_to_end(lens).map(|range| share(whole, range)).collect();
            // SAFETY: all shares lie within their buffers, and have the lengths that were told.
            unsafe { collective::exchange(self.raw, &sent, &received) }
        };
        // SAFETY: the shares cover the vector.
        unsafe { filled(total(lens), |to| format.incoming(to, receive)) }
    }
}

/// The start and length of each share, when they follow each other.
pub(super) fn end_to_end(lens: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    lens.iter().scan(0, |end, &len| Some((std::mem::replace(end, *end + len), len)))
}

/// The sum of lengths that peers gave. One that overflows is more than can be allocated.
pub(super) fn total(lens: &[usize]) -> usize {
    lens.iter().fold(0, |total, &len| total.saturating_add(len))
}
