//! How collectives move long data once the ranks have agreed: packed, by the library's own calls.

use std::mem::{self, MaybeUninit};

use super::agreement::Collective;
use crate::datatype::pack;
use crate::mpi::sys::Region;
use crate::mpi::sys::collective::{self, Pattern};
use crate::mpi::wire::staging::filled;
use crate::mpi::wire::{lands_in_place, packed_size};
use crate::{Datatype, Result};

/// Has `send` read the packed `values`.
#[inline]
pub fn outgoing<T: Datatype, R>(
    call: &Collective,
    values: &[T],
    send: impl FnOnce(Region) -> Result<R>,
) -> Result<R> {
    let bytes = values.len() * packed_size::<T>();
    if T::LAYOUT.dense {
        return send(Region::bytes(values.as_ptr().cast(), bytes));
    }
    let mut staging = call.comm.session().pool.take(bytes)?;
    pack::pack(values, &mut staging);
    send(Region::bytes(staging.start(), bytes))
}

/// Has `receive` write packed elements, and makes `values` of them if they are valid.
#[inline]
pub fn incoming<T: Datatype>(
    call: &Collective,
    values: &mut [MaybeUninit<T>],
    receive: impl FnOnce(Region) -> Result<()>,
) -> Result<()> {
    let bytes = values.len() * packed_size::<T>();
    if lands_in_place::<T>() {
        return receive(Region::bytes(values.as_mut_ptr().cast(), bytes));
    }
    let mut staging = call.comm.session().pool.take(bytes)?;
    if let Err(error) = receive(Region::bytes(staging.start(), bytes)) {
        // A collective that fails can leave receives posted.
        mem::forget(staging);
        return Err(error);
    }
    pack::unpack(&staging, values)
}

/// The elements that an exchange has joined.
pub fn unpacked<T: Datatype>(bytes: &[u8]) -> Result<Vec<T>> {
    // SAFETY: unpacking writes all elements.
    unsafe { filled(bytes.len() / packed_size::<T>(), |values| pack::unpack(bytes, values)) }
}

/// How many shares this rank sends and receives.
pub fn share_counts(call: &Collective, pattern: Pattern) -> (usize, usize) {
    let (rank, size) = (call.comm.rank(), call.comm.size());
    let all_at = |root| if rank == root { size } else { 0 };
    match pattern {
        Pattern::Gather { root } => (1, all_at(root)),
        Pattern::Scatter { root } => (all_at(root), 1),
        Pattern::AllGather => (1, size),
        Pattern::AllToAll => (size, size),
    }
}

/// Moves shares of `share` elements, a number that the ranks have agreed on.
#[inline]
pub fn move_equal_into<T: Datatype>(
    call: &Collective,
    pattern: Pattern,
    share: usize,
    from: &[T],
    to: &mut [MaybeUninit<T>],
) -> Result<()> {
    let (sent, received) = share_counts(call, pattern);
    assert_eq!((from.len(), to.len()), (sent * share, received * share));
    outgoing(call, from, |from| {
        let first = Region::bytes(from.start, share * packed_size::<T>());
        // SAFETY: both sides have the shares that the pattern asks of this rank.
        incoming(call, to, |to| unsafe {
            collective::equal_shares(call.hidden(), pattern, first, to.start)
        })
    })
}

/// Like [`move_equal_into`], into a new vector.
pub fn move_equal<T: Datatype>(
    call: &Collective,
    pattern: Pattern,
    share: usize,
    from: &[T],
) -> Result<Vec<T>> {
    let len = share_counts(call, pattern).1 * share;
    // SAFETY: the agreed shares cover the vector.
    unsafe { filled(len, |to| move_equal_into(call, pattern, share, from, to)) }
}

/// Sends each rank the share of `from` that `starts_and_lens` names, and joins the `lens[r]`
/// elements that each rank `r` has said it sends.
pub fn move_shares<T: Datatype>(
    call: &Collective,
    from: &[T],
    starts_and_lens: impl Iterator<Item = (usize, usize)>,
    lens: &[usize],
) -> Result<Vec<T>> {
    let size = packed_size::<T>();
    let share = |whole: Region, (start, len)| {
        assert!((start + len) * size <= whole.count);
        Region::bytes(whole.start.wrapping_add(start * size), len * size)
    };
    outgoing(call, from, |whole| {
        let sent: Vec<_> = starts_and_lens.map(|range| share(whole, range)).collect();
        assert_eq!([sent.len(), lens.len()], [call.comm.size(); 2]);
        let receive = |whole| {
            let received: Vec<_> = end_to_end(lens).map(|range| share(whole, range)).collect();
            // SAFETY: all shares lie within their buffers, and have the lengths that were told.
            unsafe { collective::exchange(call.hidden(), &sent, &received) }
        };
        // SAFETY: the shares cover the vector.
        unsafe { filled(total(lens), |to| incoming(call, to, receive)) }
    })
}

/// The start and length of each share, when they follow each other.
pub fn end_to_end(lens: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    lens.iter().scan(0, |end, &len| Some((mem::replace(end, *end + len), len)))
}

/// The sum of lengths that peers gave. One that overflows is more than can be allocated.
pub fn total(lens: &[usize]) -> usize {
    lens.iter().fold(0, |total, &len| total.saturating_add(len))
}
