//! When MPI is given a CUDA device's own memory, instead of a copy on the host.

use super::dispatch::COPIED;
use super::lands_in_place;
use crate::datatype::Exposed;
use crate::mpi::session::Session;
use crate::{Buffer, Result};

/// The memory of `buffer`, if its first `len` elements can travel from or to there.
///
/// Shorter messages are copied as the host's are, so that a send waits in the same cases.
/// Collectives always copy, since some libraries hang unless all ranks give one kind of memory.
#[inline(always)]
pub fn exposed<B: Buffer + ?Sized>(
    session: &Session,
    buffer: &B,
    len: usize,
) -> Result<Option<Exposed>> {
    let is_suitable = cfg!(feature = "cuda")
        && lands_in_place::<B::Element>()
        && len * size_of::<B::Element>() > COPIED
        && session.takes_cuda_memory;
    if is_suitable { buffer.expose().transpose() } else { Ok(None) }
}
