//! Collective calls. For each `unsafe` one, what is sent must be readable, what is received must
//! be writable, and the ranks must have agreed on the sizes.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use super::datatype::{OwnedType, RawType};
use super::{RawComm, Region, call};
use crate::Result;

pub fn barrier(comm: RawComm) -> Result<()> {
    // SAFETY: no memory is involved.
    unsafe { call!(MPI_Barrier(comm)) }
}

pub unsafe fn broadcast(comm: RawComm, region: Region, root: usize) -> Result<()> {
    // SAFETY: the module's contract.
    region.pass(|at, count, kind| unsafe { call!(MPI_Bcast(at, count, kind, root as c_int, comm)) })
}

/// A collective in which every rank's share has the same size.
#[derive(Clone, Copy)]
pub enum Pattern {
    Gather { root: usize },
    Scatter { root: usize },
    AllGather,
    AllToAll,
}

/// `share` is the first share to send. The others, if any, follow it, as do those received.
#[inline]
pub unsafe fn equal_shares(
    comm: RawComm,
    pattern: Pattern,
    share: Region,
    to: *mut u8,
) -> Result<()> {
    let to = to.cast();
    // SAFETY: the module's contract.
    share.pass(|from, n, kind| unsafe {
        match pattern {
            Pattern::Gather { root } => {
                call!(MPI_Gather(from, n, kind, to, n, kind, root as c_int, comm))
            }
            Pattern::Scatter { root } => {
                call!(MPI_Scatter(from, n, kind, to, n, kind, root as c_int, comm))
            }
            Pattern::AllGather => call!(MPI_Allgather(from, n, kind, to, n, kind, comm)),
            Pattern::AllToAll => call!(MPI_Alltoall(from, n, kind, to, n, kind, comm)),
        }
    })
}

/// Gathers `counts` items from the ranks into `to`. Their sum must fit an `int`.
pub unsafe fn all_gather(
    comm: RawComm,
    mine: Region,
    to: *mut u8,
    counts: impl Iterator<Item = usize>,
) -> Result<()> {
    let counts: Vec<_> = counts.map(|count| count as c_int).collect();
    let starts: Vec<_> =
        counts.iter().scan(0, |end, count| Some(std::mem::replace(end, *end + count))).collect();
    let (to, counts, starts) = (to.cast(), counts.as_ptr(), starts.as_ptr());
    // SAFETY: the module's contract.
    mine.pass(|from, n, kind| unsafe {
        call!(MPI_Allgatherv(from, n, kind, to, counts, starts, kind, comm))
    })
}

/// Sends `from[r]` to each rank `r`, and receives `to[r]` from it. Regions may be of any size, and
/// lie anywhere.
pub unsafe fn exchange(comm: RawComm, from: &[Region], to: &[Region]) -> Result<()> {
    let (from, to) = (Side::new(from)?, Side::new(to)?);
    // SAFETY: the module's contract.
    unsafe {
        call!(MPI_Alltoallw(
            from.base,
            from.counts.as_ptr(),
            from.offsets.as_ptr(),
            from.types.as_ptr(),
            to.base,
            to.counts.as_ptr(),
            to.offsets.as_ptr(),
            to.types.as_ptr(),
            comm
        ))
    }
}

/// One direction of `MPI_Alltoallw`, in which a datatype holds what is too large for an `int`.
struct Side {
    base: *mut c_void,
    counts: Vec<c_int>,
    offsets: Vec<c_int>,
    types: Vec<RawType>,
    temporary: Vec<OwnedType>,
}

impl Side {
    fn new(regions: &[Region]) -> Result<Self> {
        let base = regions.iter().find(|it| it.count > 0).map_or(null_mut(), |first| first.start);
        let (counts, offsets, types) = (Vec::new(), Vec::new(), Vec::new());
        let mut side = Self { base: base.cast(), counts, offsets, types, temporary: Vec::new() };
        for &Region { start, count, datatype } in regions {
            let offset = (start.expose_provenance() as isize).wrapping_sub(base.addr() as isize);
            let (count, offset, datatype) = match (count.try_into(), offset.try_into()) {
                (Ok(0), _) => (0, 0, datatype),
                (Ok(count), Ok(offset @ 0..)) => (count, offset, datatype),
                _ => {
                    let placed = OwnedType::of_blocks(&[(offset, count, datatype)])?;
                    let raw = placed.raw();
                    side.temporary.push(placed);
                    (1, 0, raw)
                }
            };
            side.counts.push(count);
            side.offsets.push(offset);
            side.types.push(datatype);
        }
        Ok(side)
    }
}
