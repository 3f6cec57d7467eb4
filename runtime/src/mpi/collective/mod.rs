//! Calls that every rank of a communicator makes.
//!
//! MPI leaves it undefined what happens when ranks disagree about a collective, and libraries do
//! write past buffers then. So each begins with one [`exchange`] in which the ranks compare their
//! calls, and which carries short data along. Long data then moves by the library's own collective,
//! on a communicator that only hetero can reach. The calls in [`open`] are the exception.

pub mod agreement;
mod all_to_all;
mod broadcast;
mod combine;
mod disagreement;
mod exchange;
mod gather;
mod open;
pub mod pending;
mod reduce;
pub mod repeated;
mod round;
mod shares;
mod split;
pub mod tasks;
mod together;

pub(super) use crate::mpi::sys::collective::Pattern;
pub(super) use {broadcast::broadcast, gather::gather, shares::move_equal};
