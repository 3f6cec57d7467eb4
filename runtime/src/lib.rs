//! Define a struct once, and use it in Rust, in MPI messages and in OpenCL or CUDA kernels.
//!
//! | To | Start at |
//! |---|---|
//! | make a type fit to send or to keep on a device | [`#[datatype]`](macro@datatype) |
//! | talk between ranks | [`#[main]`](main), [`Comm`] |
//! | run OpenCL C or CUDA C++ | [`#[kernels]`](kernels), [`Device`], [`DeviceVec`], [`Pipe`] |
//! | run Rust closures over host and device vectors | [`op!`], [`algo`] |
//!
//! The features `mpi` and `opencl` are on by default, and `cuda` is not. Each works alone.
//! `num-complex` makes complex numbers datatypes, and `serde` lets ranks send any value.
//!
//! The macros name this crate `::hetero`. If it is renamed in `Cargo.toml`, put
//! `extern crate its_name as hetero;` in the crate root. If another crate re-exports it, give each
//! macro its path: `#[datatype(crate = "library::hetero")]`, `op!(crate = "library::hetero", |x| ...)`,
//! or `#[hetero(crate = "library::hetero")]` beside the derive.

// Each feature alone leaves some of the shared code unused.
#![cfg_attr(
    not(all(feature = "mpi", feature = "opencl", feature = "cuda")),
    allow(dead_code, unused_imports)
)]

extern crate self as hetero;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[cfg(any(feature = "opencl", feature = "cuda"))]
pub mod algo;
#[macro_use]
mod datatype;
#[cfg(any(feature = "opencl", feature = "cuda"))]
mod device;
#[cfg(all(feature = "mpi", any(feature = "opencl", feature = "cuda")))]
mod device_halo;
mod error;
mod host;
#[cfg(feature = "mpi")]
pub mod mpi;
pub mod ops;
pub mod random;
mod region;
#[cfg(feature = "mpi")]
mod testing;
mod trace;
pub mod vector;

pub use datatype::{Buffer, BufferMut, Datatype, Resizable};
#[cfg(feature = "cuda")]
pub use device::cuda::interop as cuda;
#[cfg(feature = "opencl")]
pub use device::opencl::{
    image, interop as opencl,
    pipe::{Pipe, PipeReader, PipeWriter},
};
#[cfg(any(feature = "opencl", feature = "cuda"))]
pub use device::{
    Aliased, Backend, BuildOptions, Device, DeviceInfo, DeviceKind, DeviceSlice, DeviceSliceMut,
    DeviceVec, Extent, Global, GlobalMut, Grid, Holds, KernelLimits, Local, MacroValue, PinnedVec,
};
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
/// Lets [`op!`] call a function, or the functions or the operator of an `impl`.
///
/// Their bodies must keep to what an op may hold, and they stay ordinary functions too.
///
/// ```
/// use hetero::ops::Float;
///
/// #[hetero::device_fn]
/// fn length<T: Float>(x: T, y: T) -> T {
///     (x * x + y * y).sqrt()
/// }
///
/// #[hetero::datatype]
/// struct Walker(f32);
///
/// #[hetero::device_fn]
/// impl Walker {
///     fn step(&mut self, x: f32, y: f32) {
///         self.0 += length(x, y);
///     }
/// }
///
/// let walk = hetero::op!(|mut it: Walker| {
///     it.step(3.0, 4.0);
///     it.0
/// });
/// assert_eq!(walk.call(Walker(1.0))?, 6.0);
/// # Ok::<(), hetero::Error>(())
/// ```
///
/// - Parameters are values or shared references. Only `self` may be `&mut`.
/// - A generic type gets operators from the bounds of `std::ops`, and comparisons from `PartialOrd` and
///   its kin. [`Number`](ops::Number), [`Integer`](ops::Integer) and [`Float`](ops::Float) also give it their methods,
///   and then the function computes as an op does even outside of one.
/// - A function cannot call itself on a device.
/// - Any op that can name a type may call its marked methods, even private ones.
/// - A method cannot be called `len`, `is_empty`, `call`, `into` or `total_cmp`.
pub use hetero_macros::device_fn;
/// Turns OpenCL C or CUDA C++ into typed bindings, and reports its errors at compile time.
///
/// The module gets a function `load(&Device) -> Result<Kernels>`, and `load_with`, which also takes
/// [`BuildOptions`]. `Kernels` has an `unsafe` method for each kernel, which takes a [`Grid`] or a
/// size, and then the kernel's arguments. `NAME_limits` gives its [`KernelLimits`]. Types that
/// the module names by `use` are declared to the kernels, and structs and enums of the source are
/// mirrored into the module.
///
/// | Argument | Meaning |
/// |---|---|
/// | `"a.cl"` | A file, relative to the crate's manifest or `concat!(env!("OUT_DIR"), "/a.cl")`. Several form one program |
/// | `source = "..."` | Inline text |
/// | `include = ["dir"]` | Folders that `#include` searches |
/// | `define(TILE = 16, REAL = "float")` | Preprocessor macros. `TILE` is also a `usize` constant of the module |
/// | `defaults(CELLS = 64, SIDE)` | Macros that `load_with` may set, or must set if they have no value |
/// | `options = "-cl-mad-enable"` | Options for the device's compiler |
/// | `skip(name)` | Kernels to leave unbound |
/// | `language = "cuda"` | The language. By default, only `.cu` and `.cuh` files are CUDA |
/// | `instances(sum = "sum<float>")` | The instances of CUDA templates to bind, each with its method's name |
///
/// ```
/// use hetero::{Device, DeviceVec};
///
/// #[hetero::kernels(source = "
///     kernel void scale(global float *values, float factor) {
///         values[get_global_id(0)] *= factor;
///     }
/// ")]
/// mod math {}
///
/// # fn main() -> hetero::Result<()> {
/// let device = Device::new()?;
/// let mut values = DeviceVec::from_slice(&device, &[1.0, 2.0])?;
/// // SAFETY: there is one work-item for each element.
/// unsafe { math::load(&device)?.scale(values.len(), &mut values, 10.0)? };
/// assert_eq!(values.to_vec()?, [10.0, 20.0]);
/// # Ok(())
/// # }
/// ```
#[cfg(any(feature = "opencl", feature = "cuda"))]
pub use hetero_macros::kernels;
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
#[doc = include_str!("ops/op.md")]
pub use hetero_macros::op;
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
pub use region::Region;
pub use trace::{Span, span};

/// Compiles the examples of the manual.
#[cfg(doctest)]
mod manual {
    #[cfg(all(feature = "mpi", feature = "opencl"))]
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[cfg(feature = "opencl")]
    #[doc = include_str!("../../docs/algorithms.md")]
    mod algorithms {}
    #[cfg(feature = "mpi")]
    #[doc = include_str!("../../docs/communication.md")]
    mod communication {}
    #[cfg(feature = "cuda")]
    #[doc = include_str!("../../docs/cuda.md")]
    mod cuda {}
    #[cfg(feature = "mpi")]
    #[doc = include_str!("../../docs/datatypes.md")]
    mod datatypes {}
    #[cfg(feature = "opencl")]
    #[doc = include_str!("../../docs/kernels.md")]
    mod kernels {}
    #[cfg(all(feature = "mpi", feature = "opencl"))]
    #[doc = include_str!("../../docs/grids.md")]
    mod grids {}
    #[cfg(feature = "opencl")]
    #[doc = include_str!("../../docs/pipes.md")]
    mod pipes {}
    #[cfg(feature = "opencl")]
    #[doc = include_str!("../../docs/streams.md")]
    mod streams {}
    #[cfg(feature = "mpi")]
    #[doc = include_str!("../../docs/tracing.md")]
    mod tracing {}
}
