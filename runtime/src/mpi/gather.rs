//! Gather, scatter and all-to-all. Lengths may differ from rank to rank.

use std::{iter, slice};

use super::Comm;
use super::agreement::Collective;
use super::format::Format;
use super::shares::{end_to_end, total};
use super::sys::collective::{self, Pattern};
use super::uninit::filled;
use crate::error::{Result, ensure};
use crate::{Buffer, Datatype};

/// Libraries work out offsets into a collective's buffer in an `int`.
const INT_MAX: usize = i32::MAX as usize;

impl Comm {
    /// Gives `root` the `data` of all ranks, joined in rank order. The others get `None`.
    #[track_caller]
    pub fn gather<B: Buffer + ?Sized>(
        &self,
        data: &B,
        root: usize,
    ) -> Result<Option<Vec<B::Element>>> {
        self.call("gather").collective::<B::Element, _>(Some(root), |call| {
            data.with_slice(|values| {
                let (least, most) = call.agree(values.len())?;
                let all = most.saturating_mul(self.size());
                if least == most && Format::<B::Element>::of_collective(self)?.span(all) <= INT_MAX
                {
                    let joined = self.move_equal(Pattern::Gather { root }, most, values)?;
                    return Ok((self.rank() == root).then_some(joined));
                }
                let mut lens = self.move_values(Pattern::Gather { root }, &[values.len()])?;
                lens.resize(self.size(), 0);
                let sent =
                    (0..self.size()).map(|to| (0, if to == root { values.len() } else { 0 }));
                let joined = self.move_shares(values, sent, &lens)?;
                Ok((self.rank() == root).then_some(joined))
            })
        })
    }

    /// Gives `root` the `value` of each rank. The others get `None` (`MPI_Gather`).
    #[track_caller]
    pub fn gather_value<T: Datatype>(&self, value: T, root: usize) -> Result<Option<Vec<T>>> {
        self.call("gather_value").collective::<T, _>(Some(root), |call| {
            call.agree_on_values()?;
            let values = self.move_values(Pattern::Gather { root }, slice::from_ref(&value))?;
            Ok((self.rank() == root).then_some(values))
        })
    }

    /// Gives every rank the `data` of all ranks, joined in rank order (`MPI_Allgatherv`).
    #[track_caller]
    pub fn all_gather<B: Buffer + ?Sized>(&self, data: &B) -> Result<Vec<B::Element>> {
        self.call("all_gather").collective::<B::Element, _>(None, |call| {
            data.with_slice(|values| {
                let lens = match call.agree(values.len())? {
                    (least, most) if least == most => vec![most; self.size()],
                    _ => self.move_values(Pattern::AllGather, &[values.len()])?,
                };
                let format = Format::of_collective(self)?;
                if format.span(total(&lens)) > INT_MAX {
                    return self.move_shares(
                        values,
                        iter::repeat_n((0, values.len()), self.size()),
                        &lens,
                    );
                }
                let outgoing = format.outgoing(values)?;
                let counts = lens.iter().map(|&len| format.region(std::ptr::null(), len).count);
                // SAFETY: each rank sends the length that it told, and the lengths cover the vector.
                unsafe {
                    filled(total(&lens), |to| {
                        format.incoming(to, |to| {
                            collective::all_gather(self.raw, outgoing.region, to.start, counts)
                        })
                    })
                }
            })
        })
    }

    /// Gives every rank the `value` of each rank (`MPI_Allgather`).
    #[track_caller]
    pub fn all_gather_value<T: Datatype>(&self, value: T) -> Result<Vec<T>> {
        self.call("all_gather_value").collective::<T, _>(None, |call| {
            call.agree_on_values()?;
            self.move_values(Pattern::AllGather, slice::from_ref(&value))
        })
    }

    /// Gives each rank its one of the `parts` of `root`. The others' `parts` are ignored.
    #[track_caller]
    pub fn scatter<B: Buffer>(&self, parts: &[B], root: usize) -> Result<Vec<B::Element>> {
        self.call("scatter").collective::<B::Element, _>(Some(root), |call| {
            let (joined, mut sent) = self.join(call, (self.rank() == root).then_some(parts))?;
            let mut lens = vec![0; self.size()];
            lens[root] = self.move_values(Pattern::Scatter { root }, &sent)?[0];
            sent.resize(self.size(), 0);
            self.move_shares(&joined, end_to_end(&sent), &lens)
        })
    }

    /// Gives each rank its one of the `values` of `root`. The others' `values` are ignored.
    #[track_caller]
    pub fn scatter_value<T: Datatype>(&self, values: &[T], root: usize) -> Result<T> {
        self.call("scatter_value").collective::<T, _>(Some(root), |call| {
            let ours = (self.rank() == root).then_some(values);
            self.agree_on_parts(call, ours.map(<[T]>::len))?;
            Ok(self.move_values(Pattern::Scatter { root }, ours.unwrap_or_default())?[0])
        })
    }

    /// Sends `parts[r]` to each rank `r`, and returns the part that each rank sent to this one.
    #[track_caller]
    pub fn all_to_all<B: Buffer>(&self, parts: &[B]) -> Result<Vec<Vec<B::Element>>> {
        self.call("all_to_all").collective::<B::Element, _>(None, |call| {
            let (joined, sent) = self.join(call, Some(parts))?;
            let lens = self.move_values(Pattern::AllToAll, &sent)?;
            let received = self.move_shares(&joined, end_to_end(&sent), &lens)?;
            Ok(end_to_end(&lens).map(|(start, len)| received[start..][..len].to_vec()).collect())
        })
    }

    /// Sends each element of `data` to the rank that `destination` names, which may be this one.
    ///
    /// Returns what came here: first by the rank it came from, then in the order it had there.
    #[track_caller]
    pub fn route<B: Buffer + ?Sized>(
        &self,
        data: &B,
        destination: impl FnMut(&B::Element) -> usize,
    ) -> Result<Vec<B::Element>> {
        let call = self.call("route");
        // The closure runs outside the collective, so that it may itself communicate.
        let sorted = data.with_slice(|values| self.sort_by_rank(values, destination));
        call.collective::<B::Element, _>(None, |call| {
            let (_, failed) = call.agree(sorted.is_err().into())?;
            let (sorted, sent) = sorted?;
            ensure!(failed == 0, InvalidInput, "another rank could not route its elements");
            let lens = self.move_values(Pattern::AllToAll, &sent)?;
            self.move_shares(&sorted, end_to_end(&sent), &lens)
        })
    }

    /// A stable counting sort. Also returns how many elements go to each rank.
    fn sort_by_rank<T: Datatype>(
        &self,
        values: &[T],
        mut destination: impl FnMut(&T) -> usize,
    ) -> Result<(Vec<T>, Vec<usize>)> {
        let (mut ranks, mut lens) = (Vec::with_capacity(values.len()), vec![0; self.size()]);
        for (index, value) in values.iter().enumerate() {
            let rank = self.check_rank(destination(value));
            let rank = rank.map_err(|error| error.context(format_args!("element {index}")))?;
            ranks.push(rank as u32);
            lens[rank] += 1;
        }
        let mut next: Vec<_> = end_to_end(&lens).map(|(start, _)| start).collect();
        // SAFETY: each rank's share gets as many elements as were counted for it.
        let sorted = unsafe {
            filled(values.len(), |sorted| {
                for (value, rank) in values.iter().zip(ranks) {
                    sorted[next[rank as usize]].write(*value);
                    next[rank as usize] += 1;
                }
                Ok(())
            })?
        };
        Ok((sorted, lens))
    }

    /// The parts of this rank, if it has any, as one vector and their lengths.
    fn join<B: Buffer>(
        &self,
        call: Collective,
        parts: Option<&[B]>,
    ) -> Result<(Vec<B::Element>, Vec<usize>)> {
        let (mut joined, mut lens) = (Vec::new(), Vec::new());
        for part in parts.unwrap_or_default() {
            part.with_slice(|values| {
                joined.extend_from_slice(values);
                lens.push(values.len());
                Ok(())
            })?;
        }
        self.agree_on_parts(call, parts.map(<[B]>::len)).map(|()| (joined, lens))
    }

    /// Fails on all ranks unless each that has parts has one for every rank.
    fn agree_on_parts(&self, call: Collective, parts: Option<usize>) -> Result<()> {
        let size = self.size();
        let (least, most) = call.agree(parts.unwrap_or(size))?;
        let found = if least == size { most } else { least };
        ensure!(
            found == size,
            Length,
            "there must be one part for each of {size} ranks, but a rank passes {found}"
        );
        Ok(())
    }
}
