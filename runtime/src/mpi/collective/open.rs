//! Collectives that other code can match, so that each must be one MPI call with no exchange.
//!
//! They are on the typed wire, and either trusted or so short that libraries copy them through a
//! buffer of their own, with a check.

use std::mem::{self, MaybeUninit};
use std::ptr;

use crate::Result;
use crate::datatype::{Datatype, pack};
use crate::mpi::guard::fence::DEAD_END;
use crate::mpi::sys::Region;
use crate::mpi::wire::derived;
use crate::mpi::{Comm, Wire};

/// The most bytes of a value that needs no trust.
const UNTRUSTED: usize = 256;

/// Whether a call is open if it is one that needs trust.
#[inline]
pub fn is_trusted(comm: &Comm) -> bool {
    comm.wire() == Wire::Typed && comm.trusts_ranks.get()
}

/// Whether a call on one `T` is open.
#[inline]
pub fn takes_value<T: Datatype>(comm: &Comm) -> bool {
    comm.wire() == Wire::Typed && (T::LAYOUT.packed_size <= UNTRUSTED || comm.trusts_ranks.get())
}

pub fn region<T: Datatype>(start: *const T, len: usize) -> Result<Region> {
    Ok(Region::new(start.cast(), len, derived::of::<T>()?))
}

/// Has `receive` write as many elements as `values` holds, laid out as in memory, and makes `values`
/// of them. Only valid elements are ever written to `values`.
pub fn receive<T: Datatype>(
    comm: &Comm,
    values: &mut [MaybeUninit<T>],
    receive: impl FnOnce(*mut T) -> Result<()>,
) -> Result<()> {
    let (session, bytes, mut staging) = (comm.session(), size_of_val(values), None);
    let start = match bytes {
        // A long message of other code's, through a lent communicator, stops there.
        ..=DEAD_END => session.fence.dead_end(bytes)?,
        _ if T::LAYOUT.any_bits && comm.trusts_ranks.get() => {
            return receive(values.as_mut_ptr().cast());
        }
        _ => staging.insert(session.pool.take(bytes)?).start(),
    };
    if let Err(error) = receive(start.cast()) {
        // A collective that fails can leave receives posted.
        mem::forget(staging);
        return Err(error);
    }
    // SAFETY: both sides have that many bytes, and only valid elements are copied.
    unsafe {
        pack::validate::<T, false>(start, values.len())?;
        ptr::copy_nonoverlapping(start, values.as_mut_ptr().cast(), bytes);
    }
    Ok(())
}
