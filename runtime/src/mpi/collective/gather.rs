//! Gather and scatter. Lengths may differ from rank to rank.

use std::{iter, slice};

use super::agreement::Collective;
use super::all_to_all::{check_parts, joined};
use super::exchange::room_to_join;
use super::open;
use super::shares::{
    end_to_end, incoming, move_equal, move_shares, outgoing, share_counts, total, unpacked,
};
use crate::mpi::Comm;
use crate::mpi::sys::collective::{self, Pattern};
use crate::mpi::wire::staging::filled;
use crate::mpi::wire::{SHORT, packed_size};
use crate::{Buffer, Datatype, Result};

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
        let all = self.call("gather").collective::<B::Element, _>(Some(root), |call| {
            data.with_slice(|values| gather(call, Pattern::Gather { root }, values))
        });
        all.map(|all| (self.rank() == root).then_some(all))
    }

    /// Gives `root` the `value` of each rank. The others get `None` (`MPI_Gather`).
    #[track_caller]
    pub fn gather_value<T: Datatype>(&self, value: T, root: usize) -> Result<Option<Vec<T>>> {
        let all =
            self.call("gather_value").open_if::<T, _>(open::is_trusted(self), Some(root), |call| {
                gather(call, Pattern::Gather { root }, slice::from_ref(&value))
            });
        all.map(|all| (self.rank() == root).then_some(all))
    }

    /// Gives every rank the `data` of all ranks, joined in rank order (`MPI_Allgatherv`).
    #[track_caller]
    pub fn all_gather<B: Buffer + ?Sized>(&self, data: &B) -> Result<Vec<B::Element>> {
        self.call("all_gather").collective::<B::Element, _>(None, |call| {
            data.with_slice(|values| gather(call, Pattern::AllGather, values))
        })
    }

    /// Gives every rank the `value` of each rank (`MPI_Allgather`).
    #[track_caller]
    pub fn all_gather_value<T: Datatype>(&self, value: T) -> Result<Vec<T>> {
        self.call("all_gather_value").open_if::<T, _>(open::is_trusted(self), None, |call| {
            gather(call, Pattern::AllGather, slice::from_ref(&value))
        })
    }

    /// Gives each rank its one of the `parts` of `root`. The others' `parts` are ignored.
    #[track_caller]
    pub fn scatter<B: Buffer>(&self, parts: &[B], root: usize) -> Result<Vec<B::Element>> {
        self.call("scatter").collective::<B::Element, _>(Some(root), |call| {
            let (values, mut sent) =
                if self.rank() == root { joined(self, parts)? } else { Default::default() };
            let mut lens = vec![0; self.size()];
            lens[root] = scatter(call, root, &sent)?;
            sent.resize(self.size(), 0);
            move_shares(call, &values, end_to_end(&sent), &lens)
        })
    }

    /// Gives each rank its one of the `values` of `root`. The others' `values` are ignored.
    #[track_caller]
    pub fn scatter_value<T: Datatype>(&self, values: &[T], root: usize) -> Result<T> {
        self.call("scatter_value").collective::<T, _>(Some(root), |call| {
            if self.rank() != root {
                return scatter(call, root, &[]);
            }
            check_parts(self, values.len()).and_then(|()| scatter(call, root, values))
        })
    }
}

/// The root has one of `values` for each rank, and the others have none.
fn scatter<T: Datatype>(call: &mut Collective, root: usize, values: &[T]) -> Result<T> {
    let size = packed_size::<T>();
    let ours = if call.comm.size() <= SHORT / size {
        unpacked(&call.join(0, values)?.data[call.comm.rank() * size..][..size])?
    } else {
        call.agree(0)?;
        move_equal(call, Pattern::Scatter { root }, 1, values)?
    };
    Ok(ours[0])
}

/// The values of all ranks, or none on a rank that `pattern` gives none.
pub fn gather<T: Datatype>(
    call: &mut Collective,
    pattern: Pattern,
    values: &[T],
) -> Result<Vec<T>> {
    let (len, size, ranks) = (values.len(), packed_size::<T>(), call.comm.size());
    let received = share_counts(call, pattern).1;
    if let Some(comm) = call.open() {
        let share = open::region(values.as_ptr(), len)?;
        // SAFETY: there is room for the shares, whose sizes the user answers for.
        let receive =
            |to: *mut T| unsafe { collective::equal_shares(comm, pattern, share, to.cast()) };
        // SAFETY: the shares cover the vector.
        return unsafe { filled(received * len, |to| open::receive(call.comm, to, receive)) };
    }

    let room = room_to_join(ranks) / size;
    let all = call.join(len, if len <= room { values } else { &[] })?;
    if all.most <= room {
        return unpacked(if received > 0 { &all.data } else { &[] });
    }
    if all.least == all.most && (len * size).saturating_mul(ranks) <= INT_MAX {
        return move_equal(call, pattern, len, values);
    }
    let mut lens = move_equal(call, pattern, 1, &[len])?;
    lens.resize(ranks, 0);
    match pattern {
        Pattern::Gather { root } => {
            let sent = (0..ranks).map(|to| (0, if to == root { len } else { 0 }));
            move_shares(call, values, sent, &lens)
        }
        _ if total(&lens).saturating_mul(size) > INT_MAX => {
            move_shares(call, values, iter::repeat_n((0, len), ranks), &lens)
        }
        _ => outgoing(call, values, |ours| {
            let counts = lens.iter().map(|len| len * size);
            // SAFETY: each rank sends the length that it told, and the lengths cover the vector.
            unsafe {
                filled(total(&lens), |to| {
                    incoming(call, to, |to| {
                        collective::all_gather(call.hidden(), ours, to.start, counts)
                    })
                })
            }
        }),
    }
}
