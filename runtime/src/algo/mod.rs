//! Thrust's algorithms, each with one call for the host and for a device.
//!
//! ```
//! use hetero::{Device, DeviceVec, algo, op, ops::Sum};
//!
//! let square = op!(|x: i32| x * x);
//! let on_host = vec![1, 2, 3];
//! let on_device = DeviceVec::from_slice(&Device::new()?, &on_host)?;
//! assert_eq!(algo::reduce(algo::map(&on_host, square), 0, Sum)?, 14);
//! assert_eq!(algo::reduce(algo::map(&on_device, square), 0, Sum)?, 14);
//! # Ok::<(), hetero::Error>(())
//! ```
//!
//! An algorithm reads [`Input`]s and writes [`Output`]s, which must all be in one place: only
//! [`copy`] crosses between the host and a device. Their lengths must be equal, unless the
//! algorithm says otherwise. Results keep the order of the input.
//!
//! Reductions and scans need an associative op, but not a commutative one. Floats are combined as
//! in a tree, so the error of a sum barely grows with its length, but differs from place to place.
//! Equality is that of `==`, and
//! the natural order is that of `<`, but with floats ordered by `total_cmp`.
//!
//! If an op fails, the call returns an error. What computes each element on its own then leaves a
//! mix of old and new values, and what rearranges a vector in place keeps its elements. The output
//! of a scan or a compaction is unspecified.

mod compacting;
mod copying;
mod engine;
mod input;
mod reducing;
mod scanning;
mod searching;
mod sorting;
mod transforming;

pub use compacting::*;
pub use copying::*;
pub use input::lazy::{constant, gather, map, on, reversed};
pub use input::storage::Output;
pub use input::{Host, Input};
pub use reducing::*;
pub use scanning::*;
pub use searching::*;
pub use sorting::*;
pub use transforming::*;
