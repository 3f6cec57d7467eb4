//! Applying a reduction's op to packed elements, and when to leave that to the library.

use std::any::Any;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::slice;

use super::agreement::Collective;
use crate::Result;
use crate::datatype::{Datatype, Scalar, Shape, pack};
use crate::ops::{Builtin, Reduction};

/// MPI's own op for `Op`, unless it would give what Rust does not. Libraries saturate small
/// integers and compare unsigned ones as signed. They also differ on NaNs, which is the price of a
/// call that `is_open` to other code.
#[inline(always)]
pub fn library_op<T: Datatype, Op: Reduction<T>>(is_open: bool) -> Option<(Builtin, Scalar)> {
    let (Some(op), Shape::Scalar(scalar)) = (Op::BUILTIN, &T::LAYOUT.innermost().shape) else {
        return None;
    };
    let is_right = match (op, scalar) {
        (_, Scalar::Bool | Scalar::I128 | Scalar::U128) => false,
        (Builtin::Min | Builtin::Max, Scalar::F32 | Scalar::F64) => is_open,
        (Builtin::Min | Builtin::Max, _) => matches!(scalar, Scalar::I32 | Scalar::I64),
        _ => scalar.size() >= 4,
    };
    is_right.then_some((op, *scalar))
}

/// Applies an op, and keeps its first failure for later: the other ranks need this one to go on,
/// and a panic cannot pass through MPI.
pub struct Combiner<'a, T, Op> {
    op: &'a Op,
    outcome: Result<Result<()>, Box<dyn Any + Send>>,
    element: PhantomData<T>,
}

impl<'a, T: Datatype, Op: Reduction<T>> Combiner<'a, T, Op> {
    #[inline(always)]
    pub fn new(op: &'a Op) -> Self {
        Self { op, outcome: Ok(Ok(())), element: PhantomData }
    }

    /// Combines each of `theirs` into the one of `ours` in its place, and says whether it could.
    #[inline(always)]
    pub fn merge(&mut self, ours: &mut [u8], theirs: &[u8], are_earlier: bool) -> bool {
        let size = T::LAYOUT.packed_size.max(1);
        let read = |bytes: &[u8]| -> Result<T> {
            let mut value = MaybeUninit::<T>::uninit();
            pack::unpack(bytes, slice::from_mut(&mut value))?;
            // SAFETY: it has been unpacked.
            Ok(unsafe { value.assume_init() })
        };
        let merge = || {
            for (ours, theirs) in ours.chunks_exact_mut(size).zip(theirs.chunks_exact(size)) {
                let (own, other) = (read(ours)?, read(theirs)?);
                let (left, right) = if are_earlier { (other, own) } else { (own, other) };
                pack::pack(&[self.op.combine(left, right)], ours);
            }
            Ok(())
        };
        if !self.has_failed() {
            self.outcome = panic::catch_unwind(AssertUnwindSafe(merge));
        }
        !self.has_failed()
    }

    #[inline(always)]
    pub fn has_failed(&self) -> bool {
        !matches!(self.outcome, Ok(Ok(())))
    }

    pub fn into_panic(self) -> Option<Box<dyn Any + Send>> {
        self.outcome.err()
    }

    #[inline(always)]
    pub fn finish(self, call: &mut Collective) -> Result<()> {
        self.outcome.unwrap_or_else(|panic| {
            call.panic = Some(panic);
            Ok(())
        })
    }
}
