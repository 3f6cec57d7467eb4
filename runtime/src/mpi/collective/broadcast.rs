//! From one rank to all.

use std::mem::MaybeUninit;
use std::slice;

use super::agreement::Collective;
use super::exchange::Summary;
use super::open;
use super::shares::{incoming, outgoing};
use crate::datatype::pack;
use crate::mpi::Comm;
use crate::mpi::sys::collective;
use crate::mpi::wire::staging::filled;
use crate::mpi::wire::{SHORT, packed_size};
use crate::{Buffer, BufferMut, Datatype, Result};

impl Comm {
    /// Gives every rank the `data` of `root`, whatever its length. The others' is ignored.
    #[track_caller]
    pub fn broadcast<B: Buffer + ?Sized>(&self, data: &B, root: usize) -> Result<Vec<B::Element>> {
        self.call("broadcast").collective::<B::Element, _>(Some(root), |call| {
            match self.rank() == root {
                true => data.with_slice(|values| broadcast(call, values, root)),
                false => broadcast(call, &[], root),
            }
        })
    }

    /// Overwrites `buffer` with that of `root`, which must be as long (`MPI_Bcast`).
    #[track_caller]
    pub fn broadcast_into<B: BufferMut + ?Sized>(&self, buffer: &mut B, root: usize) -> Result<()> {
        let (call, is_open) = (self.call("broadcast_into"), open::is_trusted(self));
        call.open_if::<B::Element, _>(is_open, Some(root), |call| {
            buffer.with_slice_mut(|values| overwrite(call, root, values))
        })
    }

    /// Gives every rank the `value` of `root` (`MPI_Bcast`).
    #[track_caller]
    pub fn broadcast_value<T: Datatype>(&self, mut value: T, root: usize) -> Result<T> {
        let (call, is_open) = (self.call("broadcast_value"), open::takes_value::<T>(self));
        call.open_if::<T, _>(is_open, Some(root), |call| {
            overwrite(call, root, slice::from_mut(&mut value)).map(|()| value)
        })
    }
}

pub fn broadcast<T: Datatype>(call: &mut Collective, values: &[T], root: usize) -> Result<Vec<T>> {
    if call.comm.rank() == root {
        call.join(values.len(), if_short(values))?;
        return send_long(call, values).map(|()| values.to_vec());
    }
    let all = call.agree(0)?;
    // SAFETY: the root sends that many elements.
    unsafe { filled(all.most, |values| receive(call, &all, root, values)) }
}

fn overwrite<T: Datatype>(call: &mut Collective, root: usize, values: &mut [T]) -> Result<()> {
    let (is_root, len) = (call.comm.rank() == root, values.len());
    if let Some(comm) = call.open() {
        // SAFETY: the region is writable, or is the root's. The call is short, or trusted.
        let broadcast =
            |at: *mut T| unsafe { collective::broadcast(comm, open::region(at, len)?, root) };
        return match is_root {
            true => broadcast(values.as_mut_ptr()),
            // SAFETY: receiving writes only valid elements.
            false => unsafe { values.overwrite(len, |to| open::receive(call.comm, to, broadcast)) },
        };
    }
    let all = call.join(len, if is_root { if_short(values) } else { &[] })?;
    call.terms.check_lens(&all, len)?;
    match is_root {
        true => send_long(call, values),
        // SAFETY: receiving writes only valid elements.
        false => unsafe { values.overwrite(len, |values| receive(call, &all, root, values)) },
    }
}

/// The values if they travel in the exchange, and otherwise none.
fn if_short<T: Datatype>(values: &[T]) -> &[T] {
    if is_short::<T>(values.len()) { values } else { &[] }
}

fn is_short<T: Datatype>(len: usize) -> bool {
    len <= SHORT / packed_size::<T>()
}

fn send_long<T: Datatype>(call: &Collective, values: &[T]) -> Result<()> {
    if is_short::<T>(values.len()) {
        return Ok(());
    }
    // SAFETY: the root's region is only read.
    outgoing(call, values, |from| unsafe {
        collective::broadcast(call.hidden(), from, call.comm.rank())
    })
}

fn receive<T: Datatype>(
    call: &Collective,
    all: &Summary,
    root: usize,
    values: &mut [MaybeUninit<T>],
) -> Result<()> {
    if is_short::<T>(values.len()) {
        return pack::unpack(&all.data, values);
    }
    // SAFETY: the region is writable, and the ranks have settled its size.
    incoming(call, values, |to| unsafe { collective::broadcast(call.hidden(), to, root) })
}
