//! Define a struct once, and use it in Rust, in MPI messages and in OpenCL kernels.
//!
//! | To | Start at |
//! |---|---|
//! | make a type fit to send or to keep on a device | [`#[datatype]`](macro@datatype) |
//! | talk between ranks | [`#[main]`](main), [`Comm`] |
//!
//! The features `mpi` and `opencl` are on by default, and each works alone. `num-complex` makes
//! complex numbers datatypes.
//!
//! The macros name this crate `::hetero`. If it is renamed in `Cargo.toml`, put
//! `extern crate its_name as hetero;` in the crate root.

// Each feature alone leaves some of the shared code unused.
#![cfg_attr(not(all(feature = "mpi", feature = "opencl")), allow(dead_code, unused_imports))]

extern crate self as hetero;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod datatype;
mod error;
#[doc(hidden)]
pub mod launcher;
#[cfg(feature = "mpi")]
pub mod mpi;
pub mod ops;
mod settings;

pub use datatype::{Buffer, BufferMut, Datatype};
pub use error::{Error, ErrorKind, Result};
/// Implements [`Datatype`](trait@Datatype) for a `Copy` type, and leaves its `repr` alone.
///
/// ```
/// #[derive(Clone, Copy, hetero::Datatype)]
/// struct Labelled<T> {
///     label: [u8; 5],
///     value: T,
/// }
/// ```
pub use hetero_macros::Datatype;
/// Makes a struct or a field-less enum a [`Datatype`](trait@Datatype).
///
/// It adds `Clone` and `Copy`, and `#[repr(C)]` unless the type chooses its own `repr`.
///
/// ```
/// #[hetero::datatype]
/// #[derive(Debug, PartialEq)]
/// struct Particle {
///     species: u8,
///     position: [f32; 3],
/// }
/// ```
pub use hetero_macros::datatype;
/// Runs `main` as one rank of an MPI job, through [`mpi::run`].
///
/// ```
/// #[hetero::main]
/// fn main(world: &hetero::Comm) -> hetero::Result<()> {
///     let ranks = world.all_reduce(1, hetero::ops::Sum)?;
///     assert_eq!(world.size(), ranks);
///     Ok(())
/// }
/// ```
#[cfg(feature = "mpi")]
pub use hetero_macros::main;
/// Runs a test on real ranks, under `cargo test` or nextest, in check mode.
///
/// `ranks` is a number, an array or an inclusive range, and is 2 if left out. `timeout` is the
/// limit in seconds for each job, and is 60 if left out.
///
/// ```no_run
/// #[hetero::test(ranks = 1..=4, timeout = 10)]
/// fn every_rank_counts(world: &hetero::Comm) -> hetero::Result<()> {
///     assert_eq!(world.size(), world.all_reduce(1, hetero::ops::Sum)?);
///     Ok(())
/// }
/// ```
#[cfg(feature = "mpi")]
pub use hetero_macros::test;
#[cfg(feature = "mpi")]
pub use mpi::Comm;
