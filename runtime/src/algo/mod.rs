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

/// Calls a macro with the names and types of the parts of each tuple of inputs or outputs.
macro_rules! for_each_zip {
    ($macro:ident) => { for_each_zip!($macro [a: A] b: B c: C d: D e: E f: F g: G h: H i: I j: J k: K l: L); };
    ($macro:ident [$($done:tt)*]) => {};
    ($macro:ident [$($done:tt)*] $name:ident: $type:ident $($rest:tt)*) => {
        $macro!($($done)*, $name: $type);
        for_each_zip!($macro [$($done)*, $name: $type] $($rest)*);
    };
}

mod binning;
mod collecting;
mod compacting;
mod copying;
mod engine;
mod input;
mod merging;
mod output;
mod ratio;
mod reducing;
mod regions;
mod scanning;
mod searching;
mod segments;
mod sorting;
mod transforming;

pub use binning::{histogram, scatter_reduce};
pub use collecting::{Growing, collect, collect_if};
pub use compacting::*;
pub use copying::*;
pub use input::lazy::{constant, gather, map, on, reversed};
pub use input::{Host, Input};
pub use merging::*;
pub use output::{Output, discard};
pub use reducing::*;
pub use regions::*;
pub use scanning::*;
pub use searching::*;
pub use segments::*;
pub use sorting::*;
pub use transforming::*;
