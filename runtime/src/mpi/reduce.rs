//! Reductions and scans. A closure combines values in rank order.

use std::any::Any;
use std::mem::{self, MaybeUninit};
use std::panic::{self, AssertUnwindSafe};
use std::slice;

use super::agreement::EAGER;
use super::comm::Call;
use super::sys::reduction::{self, Operation, Scope};
use super::sys::{Region, datatype};
use super::uninit::as_uninit;
use super::{Comm, Wire, derived};
use crate::datatype::{Layout, Scalar, Shape, pack};
use crate::ops::{Builtin, Reduction};
use crate::{BufferMut, Datatype, Result};

/// Longer buffers go in pieces of about this many bytes, which keeps the staging in cache.
const PIECE: usize = 1 << 21;

impl Comm {
    /// Gives every rank the `value`s of all, combined by `op` (`MPI_Allreduce`).
    #[track_caller]
    pub fn all_reduce<T: Datatype>(&self, value: T, op: impl Reduction<T>) -> Result<T> {
        Ok(self.call("all_reduce").reduce_value(Scope::All, value, op)?.unwrap_or(value))
    }

    /// Gives `root` the `value`s of all, combined by `op`. The others get `None` (`MPI_Reduce`).
    #[track_caller]
    pub fn reduce<T: Datatype>(
        &self,
        value: T,
        op: impl Reduction<T>,
        root: usize,
    ) -> Result<Option<T>> {
        self.call("reduce").reduce_value(Scope::Root(root), value, op)
    }

    /// Combines the `value`s of the ranks up to and including this one (`MPI_Scan`).
    #[track_caller]
    pub fn inclusive_scan<T: Datatype>(&self, value: T, op: impl Reduction<T>) -> Result<T> {
        Ok(self.call("inclusive_scan").reduce_value(Scope::Inclusive, value, op)?.unwrap_or(value))
    }

    /// Combines the `value`s of the ranks before this one. Rank 0 gets `None` (`MPI_Exscan`).
    #[track_caller]
    pub fn exclusive_scan<T: Datatype>(
        &self,
        value: T,
        op: impl Reduction<T>,
    ) -> Result<Option<T>> {
        self.call("exclusive_scan").reduce_value(Scope::Exclusive, value, op)
    }

    /// Does [`all_reduce`](Self::all_reduce) in place on each element of equally long buffers.
    #[track_caller]
    pub fn all_reduce_each<B: BufferMut + ?Sized>(
        &self,
        buffer: &mut B,
        op: impl Reduction<B::Element>,
    ) -> Result<()> {
        self.call("all_reduce_each").reduce_each(Scope::All, buffer, op)
    }

    /// Like [`all_reduce_each`](Self::all_reduce_each), but only the buffer of `root` changes.
    #[track_caller]
    pub fn reduce_each<B: BufferMut + ?Sized>(
        &self,
        buffer: &mut B,
        op: impl Reduction<B::Element>,
        root: usize,
    ) -> Result<()> {
        self.call("reduce_each").reduce_each(Scope::Root(root), buffer, op)
    }

    fn gets_result(&self, scope: Scope) -> bool {
        match scope {
            Scope::Root(root) => self.rank() == root,
            Scope::Exclusive => self.rank() > 0,
            Scope::All | Scope::Inclusive => true,
        }
    }

    /// The ranks have agreed on the length, or there is one small element. `open_to_others` says
    /// that a rank in another language could be making the matching call.
    fn reduce_in_place<T: Datatype, Op: Reduction<T>>(
        &self,
        scope: Scope,
        values: &mut [T],
        op: &Op,
        open_to_others: bool,
    ) -> Result<()> {
        let size = T::LAYOUT.packed_size;
        if size == 0 {
            return Ok(());
        }
        let builtin = Op::BUILTIN.zip(scalar_of(T::LAYOUT));
        let builtin = builtin.filter(|&(op, scalar)| trusts_library(op, scalar, open_to_others));
        // Without an agreement the call may fail, and must then hold no memory of the user's.
        let is_direct = T::LAYOUT.dense && T::LAYOUT.any_bits && values.len() * size > EAGER;
        let is_direct = is_direct && self.gets_result(scope);

        let mut failure = Ok(Ok(()));
        for piece in values.chunks_mut(PIECE.div_ceil(size)) {
            let bytes = piece.len() * size;
            let second = bytes.next_multiple_of(size_of::<u64>());
            let mut staging = self.session.pool.take(second + if is_direct { 0 } else { bytes })?;
            pack::pack(piece, &mut staging[..bytes]);

            let mut combine = |left, right, len| {
                if let Ok(Ok(())) = failure {
                    // SAFETY: MPI passes `len` items of `size` bytes in each of two buffers.
                    failure = unsafe { combine_packed(op, left, right, len) };
                }
            };
            let (mut operation, count, datatype) = match builtin {
                Some((op, scalar)) => {
                    (Operation::Predefined(op), bytes / scalar.size(), datatype::scalar(scalar))
                }
                None => {
                    let op = self.session.custom_ops.get(Op::BUILTIN.is_some());
                    (Operation::Custom(op, &mut combine), piece.len(), derived::bytes(size)?)
                }
            };
            let start = staging.start();
            let to = if is_direct { piece.as_mut_ptr().cast() } else { start.wrapping_add(second) };
            let from = Region::new(start, count, datatype);
            // SAFETY: both sides hold the piece, whose count fits an `int`. Any bytes are elements
            // if they go to it directly.
            let reduced = unsafe { reduction::reduce(self.raw, scope, from, to, &mut operation) };
            if reduced.is_err() {
                // A collective that fails can leave requests posted.
                mem::forget(staging);
                return reduced;
            }
            if matches!(failure, Ok(Ok(()))) && self.gets_result(scope) && !is_direct {
                // SAFETY: unpacking writes only valid elements.
                failure = Ok(pack::unpack(&staging[second..], unsafe { as_uninit(piece) }));
            }
        }
        failure.unwrap_or_else(|panic| panic::resume_unwind(panic))
    }
}

/// Whether to use MPI's own op. Libraries saturate small integers and compare unsigned ones as
/// signed. They also differ on NaNs, which is the price of matching a rank in another language.
fn trusts_library(builtin: Builtin, scalar: Scalar, open_to_others: bool) -> bool {
    match (builtin, scalar) {
        (_, Scalar::Bool | Scalar::I128 | Scalar::U128) => false,
        (Builtin::Min | Builtin::Max, Scalar::F32 | Scalar::F64) => open_to_others,
        (Builtin::Min | Builtin::Max, _) => matches!(scalar, Scalar::I32 | Scalar::I64),
        _ => scalar.size() >= 4,
    }
}

impl Call<'_> {
    fn reduce_value<T: Datatype>(
        self,
        scope: Scope,
        mut value: T,
        op: impl Reduction<T>,
    ) -> Result<Option<T>> {
        self.collective::<T, _>(root_of(scope), |call| {
            call.with_op(op_number(&op)).agree_on_value()?;
            let open_to_others = self.comm.wire() == Wire::Typed;
            self.comm.reduce_in_place(scope, slice::from_mut(&mut value), &op, open_to_others)?;
            Ok(self.comm.gets_result(scope).then_some(value))
        })
    }

    fn reduce_each<B: BufferMut + ?Sized>(
        self,
        scope: Scope,
        buffer: &mut B,
        op: impl Reduction<B::Element>,
    ) -> Result<()> {
        self.collective::<B::Element, _>(root_of(scope), |call| {
            buffer.with_slice_mut(|values| {
                call.with_op(op_number(&op)).agree_on_len(values.len())?;
                self.comm.reduce_in_place(scope, values, &op, false)
            })
        })
    }
}

/// Differs between ops that the library is given in different ways.
#[inline]
fn op_number<T: Datatype, Op: Reduction<T>>(_: &Op) -> u64 {
    let scalar = scalar_of(T::LAYOUT).map_or(0, |scalar| scalar as u64 + 1);
    Op::BUILTIN.map_or(0, |op| (op as u64 + 1) << 8 | scalar)
}

fn root_of(scope: Scope) -> Option<usize> {
    if let Scope::Root(root) = scope { Some(root) } else { None }
}

fn scalar_of(layout: &Layout) -> Option<Scalar> {
    if let Shape::Scalar(scalar) = layout.innermost().shape { Some(scalar) } else { None }
}

/// Combines packed elements into `right`. A panic is caught, since it cannot pass through MPI.
///
/// # Safety
///
/// `left` and `right` must be distinct buffers of `len` packed elements.
unsafe fn combine_packed<T: Datatype>(
    op: &impl Reduction<T>,
    left: *const u8,
    right: *mut u8,
    len: usize,
) -> Result<Result<()>, Box<dyn Any + Send>> {
    let size = T::LAYOUT.packed_size;
    let read = |bytes: &[u8]| -> Result<T> {
        let mut value = MaybeUninit::<T>::uninit();
        pack::unpack(bytes, slice::from_mut(&mut value))?;
        // SAFETY: it has been unpacked.
        Ok(unsafe { value.assume_init() })
    };
    panic::catch_unwind(AssertUnwindSafe(|| {
        (0..len).try_for_each(|index| {
            // SAFETY: the caller's promise.
            let (left, right) = unsafe {
                let left = slice::from_raw_parts(left.add(index * size), size);
                (left, slice::from_raw_parts_mut(right.add(index * size), size))
            };
            pack::pack(&[op.combine(read(left)?, read(right)?)], right);
            Ok(())
        })
    }))
}
