//! Reductions and scans. A closure combines values in rank order.

use std::slice;

use super::agreement::{Collective, Terms};
use super::combine::{Combiner, library_op};
use super::open;
use crate::datatype::pack;
use crate::error::{Result, ensure};
use crate::mpi::Comm;
use crate::mpi::call::Call;
use crate::mpi::sys::reduction::{self, Operation, Scope};
use crate::mpi::sys::{Region, datatype};
use crate::mpi::wire::staging::Staging;
use crate::mpi::wire::{SHORT, derived, lands_in_place};
use crate::ops::Reduction;
use crate::{BufferMut, Datatype};

/// Longer buffers go in pieces of about this many bytes, which keeps the staging in cache.
const PIECE: usize = 1 << 21;
pub(super) const UNCOMBINED: &str = "a rank could not combine the values";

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
}

impl Call<'_> {
    #[inline(always)]
    fn reduce_value<T: Datatype, Op: Reduction<T>>(
        self,
        scope: Scope,
        mut value: T,
        op: Op,
    ) -> Result<Option<T>> {
        let shared_op = library_op::<T, Op>(true).filter(|_| open::takes_value::<T>(self.comm));
        let terms = Terms { is_open: shared_op.is_some(), ..self.reduction::<T, Op>(scope) };
        self.collective_on(terms, |call| {
            let values = slice::from_mut(&mut value);
            if let Some((comm, (op, scalar))) = call.open().zip(shared_op) {
                let count = size_of::<T>() / scalar.size();
                let (ours, operation) = (values[0], &mut Operation::Predefined(op));
                let from = Region::new((&raw const ours).cast(), count, datatype::scalar(scalar));
                // SAFETY: both sides hold the value. The call is short, or trusted.
                let reduce = |to: *mut T| unsafe {
                    reduction::reduce(comm, scope, from, to.cast(), operation)
                };
                // SAFETY: receiving writes only valid elements.
                unsafe { values.overwrite(1, |to| open::receive(call.comm, to, reduce))? };
            } else {
                reduce(call, scope, values, &op)?;
            }
            Ok(scope.includes(self.comm.rank()).then_some(value))
        })
    }

    #[inline(always)]
    fn reduce_each<B: BufferMut + ?Sized, Op: Reduction<B::Element>>(
        self,
        scope: Scope,
        buffer: &mut B,
        op: Op,
    ) -> Result<()> {
        self.collective_on(self.reduction::<B::Element, Op>(scope), |call| {
            buffer.with_slice_mut(|values| reduce(call, scope, values, &op))
        })
    }

    #[inline(always)]
    fn reduction<T: Datatype, Op: Reduction<T>>(self, scope: Scope) -> Terms {
        let root = if let Scope::Root(root) = scope { Some(root) } else { None };
        Terms { op: Op::BUILTIN, ..self.terms::<T>(root) }
    }
}

#[inline(always)]
fn reduce<T: Datatype, Op: Reduction<T>>(
    call: &mut Collective,
    scope: Scope,
    values: &mut [T],
    op: &Op,
) -> Result<()> {
    let mut combiner = Combiner::new(op);
    let outcome = if values.len() * T::LAYOUT.packed_size <= SHORT {
        reduce_short(call, scope, values, &mut combiner)
    } else {
        reduce_long(call, scope, values, &mut combiner)
    };
    combiner.finish(call).and(outcome)
}

/// The exchange is the whole reduction. A rank that cannot combine passes on no data.
#[inline(always)]
fn reduce_short<T: Datatype, Op: Reduction<T>>(
    call: &mut Collective,
    scope: Scope,
    values: &mut [T],
    combiner: &mut Combiner<T, Op>,
) -> Result<()> {
    let (len, bytes) = (values.len(), values.len() * T::LAYOUT.packed_size);
    let (pool, is_scan) =
        (&call.comm.session().pool, matches!(scope, Scope::Inclusive | Scope::Exclusive));
    // What the ranks before this one add up to.
    let mut before: Option<Staging> = None;
    let all = call.merge(len, &[values], |ours: &mut Staging, theirs: &[u8], are_earlier| {
        if theirs.len() != ours.len() || !combiner.merge(ours, theirs, are_earlier) {
            return ours.set_len(0);
        }
        match &mut before {
            _ if !is_scan || !are_earlier => {}
            Some(later) if later.len() == theirs.len() => _ = combiner.merge(later, theirs, true),
            _ => before.insert(pool.small(theirs.len())).copy_from_slice(theirs),
        }
    })?;
    call.terms.check_lens(&all, len)?;
    ensure!(all.data.len() == bytes, InvalidData, "{UNCOMBINED}");

    let mut result = all.data;
    match (scope, before) {
        (Scope::Inclusive, Some(before)) => {
            pack::pack(values, &mut result);
            combiner.merge(&mut result, &before, true);
        }
        (Scope::Exclusive, Some(before)) => result = before,
        _ if is_scan || !scope.includes(call.comm.rank()) => return Ok(()),
        _ => {}
    }
    // SAFETY: unpacking writes only valid elements.
    unsafe { values.overwrite(len, |values| pack::unpack(&result, values)) }
}

fn reduce_long<T: Datatype, Op: Reduction<T>>(
    call: &mut Collective,
    scope: Scope,
    values: &mut [T],
    combiner: &mut Combiner<T, Op>,
) -> Result<()> {
    let all = call.join::<T>(values.len(), &[])?;
    call.terms.check_lens(&all, values.len())?;
    let (session, size) = (call.comm.session(), T::LAYOUT.packed_size);
    let gets_result = scope.includes(call.comm.rank());
    let is_direct = lands_in_place::<T>() && gets_result;
    // All ranks must agree on this. The types of named ops have one layout for each fingerprint.
    let is_in_place = is_direct && scope == Scope::All && Op::BUILTIN.is_some();

    // The other ranks go on after an invalid piece, so this one must too.
    let mut outcome = Ok(());
    for piece in values.chunks_mut(PIECE.div_ceil(size)) {
        let bytes = piece.len() * size;
        let second = bytes.next_multiple_of(size_of::<u64>());
        let mut staging = match is_in_place {
            true => session.pool.small(0),
            false => session.pool.take(second + if is_direct { 0 } else { bytes })?,
        };
        if !is_in_place {
            pack::pack(piece, &mut staging[..bytes]);
        }

        // SAFETY: MPI passes `len` items of `size` bytes in each of two buffers.
        let mut combine = |left, right, len| unsafe {
            let left = slice::from_raw_parts(left, len * size);
            combiner.merge(slice::from_raw_parts_mut(right, len * size), left, true);
        };
        let (mut operation, count, datatype) = match library_op::<T, Op>(false) {
            Some((op, scalar)) => {
                (Operation::Predefined(op), bytes / scalar.size(), datatype::scalar(scalar))
            }
            None => {
                let op = session.custom_ops.get(Op::BUILTIN.is_some());
                (Operation::Custom(op, &mut combine), piece.len(), derived::bytes(size)?)
            }
        };
        let start = staging.start();
        let to = if is_direct { piece.as_mut_ptr().cast() } else { start.wrapping_add(second) };
        let from = match is_in_place {
            true => Region::in_place(count, datatype),
            false => Region::new(start, count, datatype),
        };
        // SAFETY: both sides hold the piece, whose count fits an `int`. Any bytes are elements if
        // they go to it directly.
        let reduced = unsafe { reduction::reduce(call.hidden(), scope, from, to, &mut operation) };
        if reduced.is_err() {
            // A collective that fails can leave requests posted.
            std::mem::forget(staging);
            return reduced;
        }
        if outcome.is_ok() && gets_result && !is_direct {
            // SAFETY: unpacking writes only valid elements.
            outcome =
                unsafe { piece.overwrite(piece.len(), |to| pack::unpack(&staging[second..], to)) };
        }
    }
    // Only a closure can fail, and the library has then passed on values that it did not combine.
    if Op::BUILTIN.is_none() {
        ensure!(call.agree(combiner.has_failed().into())?.most == 0, InvalidData, "{UNCOMBINED}");
    }
    outcome
}
