//! From one rank to all.

use std::mem::MaybeUninit;
use std::slice;

use super::Comm;
use super::format::Format;
use super::sys::collective;
use super::uninit::{as_uninit, filled};
use crate::{Buffer, BufferMut, Datatype, Result};

impl Comm {
    /// Gives every rank the `data` of `root`, whatever its length. The others' is ignored.
    #[track_caller]
    pub fn broadcast<B: Buffer + ?Sized>(&self, data: &B, root: usize) -> Result<Vec<B::Element>> {
        self.call("broadcast").collective::<B::Element, _>(Some(root), |call| {
            if self.rank() == root {
                return data.with_slice(|values| {
                    call.agree(values.len())?;
                    self.send_to_all(values).map(|()| values.to_vec())
                });
            }
            let (_, len) = call.agree(0)?;
            // SAFETY: the root sends `len` elements.
            unsafe { filled(len, |values| self.receive_from(root, values)) }
        })
    }

    /// Overwrites `buffer` with that of `root`, which must be as long (`MPI_Bcast`).
    #[track_caller]
    pub fn broadcast_into<B: BufferMut + ?Sized>(&self, buffer: &mut B, root: usize) -> Result<()> {
        self.call("broadcast_into").collective::<B::Element, _>(Some(root), |call| {
            buffer.with_slice_mut(|values| {
                call.agree_unless(false, values.len())?;
                self.overwrite_from(root, values)
            })
        })
    }

    /// Gives every rank the `value` of `root` (`MPI_Bcast`).
    #[track_caller]
    pub fn broadcast_value<T: Datatype>(&self, mut value: T, root: usize) -> Result<T> {
        self.call("broadcast_value").collective::<T, _>(Some(root), |call| {
            call.agree_on_value()?;
            self.overwrite_from(root, slice::from_mut(&mut value)).map(|()| value)
        })
    }

    fn overwrite_from<T: Datatype>(&self, root: usize, values: &mut [T]) -> Result<()> {
        if self.rank() == root {
            return self.send_to_all(values);
        }
        // SAFETY: receiving writes only valid elements.
        self.receive_from(root, unsafe { as_uninit(values) })
    }

    fn send_to_all<T: Datatype>(&self, values: &[T]) -> Result<()> {
        let outgoing = Format::of_collective(self)?.outgoing(values)?;
        // SAFETY: the root's region is only read.
        unsafe { collective::broadcast(self.raw, outgoing.region, self.rank()) }
    }

    fn receive_from<T: Datatype>(&self, root: usize, values: &mut [MaybeUninit<T>]) -> Result<()> {
        // SAFETY: the region is writable, and the callers have settled its size with the root.
        let receive = |region| unsafe { collective::broadcast(self.raw, region, root) };
        Format::of_collective(self)?.incoming(values, receive)
    }
}
