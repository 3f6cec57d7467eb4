//! The CUDA back end and `.cu` kernels, on the emulator or on a card. `scripts/test-cuda` runs the
//! tests of vectors and algorithms there too.

#![cfg(feature = "cuda")]

mod cache;
mod devices;
#[path = "../drivers/mod.rs"]
mod drivers;
mod emulation;
mod faults;
mod host_code;
mod interop;
mod launches;
#[cfg(feature = "mpi")]
mod ranks;
mod support;
mod types;
mod values;
