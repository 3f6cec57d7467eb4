//! From each rank to each.

use std::mem::{ManuallyDrop, MaybeUninit};

use super::agreement::Collective;
use super::exchange::{join, room_to_join};
use super::shares::{end_to_end, move_equal, move_equal_into, move_shares, total};
use crate::datatype::pack;
use crate::error::{Result, ensure};
use crate::mpi::Comm;
use crate::mpi::sys::Region;
use crate::mpi::sys::collective::{self, Pattern};
use crate::mpi::wire::staging::filled;
use crate::mpi::wire::{lands_in_place, packed_size};
use crate::{Buffer, BufferMut, Datatype, Resizable};

/// Shares are packed about this many bytes at a time, so that the staging stays in cache.
const PIECE: usize = 1 << 18;
/// The least that is worth a message to each rank.
const LEAST_PIECE: usize = 1 << 15;

impl Comm {
    /// Sends each rank an equal share of `data`, and fills `buffer` with theirs (`MPI_Alltoall`).
    ///
    /// Both have one length on all ranks. This is the fastest form: a loop of such calls allocates
    /// nothing. If a rank sends invalid elements, `buffer` may hold part of the result.
    #[track_caller]
    pub fn all_to_all_into<B, C>(&self, data: &B, buffer: &mut C) -> Result<()>
    where
        B: Buffer + ?Sized,
        C: BufferMut<Element = B::Element> + ?Sized,
    {
        self.call("all_to_all_into").collective::<B::Element, _>(None, |call| {
            let (len, room, ranks) = (data.element_count(), buffer.element_count(), self.size());
            ensure!(len == room, Length, "{len} elements are sent, but the buffer holds {room}");
            ensure!(len % ranks == 0, Length, "{len} elements do not divide among {ranks} ranks");
            data.with_slice(|from| {
                // SAFETY: receiving writes only valid elements. The outer mapping keeps a device's
                // values if the ranks disagree.
                buffer.with_slice_mut(|to| unsafe { to.overwrite(len, |to| swap(call, from, to)) })
            })
        })
    }

    /// Sends `parts[r]` to each rank `r`, and returns the part that each rank sent to this one.
    #[track_caller]
    pub fn all_to_all<B: Buffer>(&self, parts: &[B]) -> Result<Vec<Vec<B::Element>>> {
        self.call("all_to_all").collective::<B::Element, _>(None, |call| {
            let (values, sent) = joined(self, parts)?;
            let (received, lens) = swap_parts(call, &values, &sent)?;
            Ok(end_to_end(&lens).map(|(start, len)| received[start..][..len].to_vec()).collect())
        })
    }

    /// Like [`all_to_all`](Self::all_to_all) with the parts end to end: rank `r` gets the next `lens[r]`
    /// elements of `data`. `received` becomes what came, and the result is how much came from each rank.
    #[track_caller]
    pub fn all_to_all_flat<B: Buffer + ?Sized>(
        &self,
        data: &B,
        lens: &[usize],
        received: &mut impl Resizable<Element = B::Element>,
    ) -> Result<Vec<usize>> {
        self.call("all_to_all_flat").collective::<B::Element, _>(None, |call| {
            let (len, sum) = (data.element_count(), total(lens));
            check_parts(self, lens.len())?;
            ensure!(
                len == sum,
                Length,
                "there are {len} elements, but the lengths add up to {sum}"
            );
            let (values, lens) = data.with_slice(|values| swap_parts(call, values, lens))?;
            received.assign(values).map(|()| lens)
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
        let sorted = data.with_slice(|values| sort_by_rank(self, values, destination));
        call.collective::<B::Element, _>(None, |call| {
            let (sorted, sent) = sorted?;
            swap_parts(call, &sorted, &sent).map(|(received, _)| received)
        })
    }
}

#[inline(always)]
fn swap<T: Datatype>(call: &mut Collective, from: &[T], to: &mut [MaybeUninit<T>]) -> Result<()> {
    let (rank, ranks) = (call.comm.rank(), call.comm.size());
    let share = from.len() / ranks;
    let (bytes, own) = (share * packed_size::<T>(), rank * share..(rank + 1) * share);
    // If they are few, every rank is shown all shares but those that ranks keep.
    let is_short = bytes * (ranks - 1) <= room_to_join(ranks);
    let shown = if is_short { [&from[..own.start], &from[own.end..]] } else { [&[][..]; 2] };
    call.terms.is_in_place = lands_in_place::<T>();
    let all = call.merge(from.len(), &shown, join)?;
    call.terms.check_lens(&all, from.len())?;
    call.comm.channel.trace_shares(|_| bytes);
    if !is_short && lands_in_place::<T>() {
        return move_equal_into(call, Pattern::AllToAll, share, from, to);
    }
    to[own.clone()].write_copy_of_slice(&from[own]);
    if !is_short {
        return swap_in_pieces(call, share, from, to);
    }
    others(call).try_for_each(|source| {
        let index = source * (ranks - 1) + rank - usize::from(rank > source);
        pack::unpack(&all.data[index * bytes..][..bytes], &mut to[source * share..][..share])
    })
}

#[inline]
fn others(call: &Collective) -> impl Iterator<Item = usize> {
    (0..call.comm.size()).filter(|&rank| rank != call.comm.rank())
}

fn swap_in_pieces<T: Datatype>(
    call: &Collective,
    share: usize,
    from: &[T],
    to: &mut [MaybeUninit<T>],
) -> Result<()> {
    let (size, ranks) = (packed_size::<T>(), call.comm.size());
    let piece = (PIECE / ranks).max(LEAST_PIECE).div_ceil(size).min(share);
    // A collective that fails can leave receives posted.
    let mut staging = ManuallyDrop::new(call.comm.session().pool.take(2 * piece * size * ranks)?);
    let (sent, received) = staging.split_at_mut(piece * size * ranks);
    // The other ranks go on after an invalid piece, so this one must too.
    let mut outcome = Ok(());
    for done in (0..share).step_by(piece) {
        let len = piece.min(share - done);
        let elements = |rank| rank * share + done..rank * share + done + len;
        let bytes = |rank| rank * len * size..(rank + 1) * len * size;
        others(call).for_each(|rank| pack::pack(&from[elements(rank)], &mut sent[bytes(rank)]));
        let (first, into) = (Region::bytes(sent.as_ptr(), len * size), received.as_mut_ptr());
        // SAFETY: both sides have a piece for each rank, of a size that the ranks have agreed on.
        unsafe { collective::equal_shares(call.hidden(), Pattern::AllToAll, first, into)? };
        let unpack = |rank| pack::unpack(&received[bytes(rank)], &mut to[elements(rank)]);
        outcome = outcome.and_then(|()| others(call).try_for_each(unpack));
    }
    drop(ManuallyDrop::into_inner(staging));
    outcome
}

/// Sends each rank its `sent[r]` of `values`. Returns what came, and how much from each rank.
fn swap_parts<T: Datatype>(
    call: &mut Collective,
    values: &[T],
    sent: &[usize],
) -> Result<(Vec<T>, Vec<usize>)> {
    call.join::<T>(values.len(), &[])?;
    call.comm.channel.trace_shares(|rank| sent[rank] * packed_size::<T>());
    let lens = move_equal(call, Pattern::AllToAll, 1, sent)?;
    Ok((move_shares(call, values, end_to_end(sent), &lens)?, lens))
}

/// A stable counting sort. Also returns how many elements go to each rank.
fn sort_by_rank<T: Datatype>(
    comm: &Comm,
    values: &[T],
    mut destination: impl FnMut(&T) -> usize,
) -> Result<(Vec<T>, Vec<usize>)> {
    let (mut ranks, mut lens) = (Vec::with_capacity(values.len()), vec![0; comm.size()]);
    for (index, value) in values.iter().enumerate() {
        let rank = comm.check_rank(destination(value));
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

/// One part for each rank, as one vector and their lengths.
pub(super) fn joined<B: Buffer>(comm: &Comm, parts: &[B]) -> Result<(Vec<B::Element>, Vec<usize>)> {
    check_parts(comm, parts.len())?;
    let lens: Vec<_> = parts.iter().map(B::element_count).collect();
    let mut joined = Vec::with_capacity(lens.iter().sum());
    for part in parts {
        part.with_slice(|values| {
            joined.extend_from_slice(values);
            Ok(())
        })?;
    }
    Ok((joined, lens))
}

pub(super) fn check_parts(comm: &Comm, found: usize) -> Result<()> {
    let size = comm.size();
    ensure!(
        found == size,
        Length,
        "there must be one part for each of {size} ranks, but a rank passes {found}"
    );
    Ok(())
}
