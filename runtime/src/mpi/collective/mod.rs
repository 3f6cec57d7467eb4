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
mod reduce;
mod shares;
mod split;
