//! Device vectors, ops and algorithms, each held to plain Rust on the host and on a device.

#![cfg(any(feature = "opencl", feature = "cuda"))]

#[macro_use]
mod support;

#[cfg(feature = "opencl")]
mod disguises;
#[path = "../drivers/mod.rs"]
mod drivers;
mod failures;
mod families;
mod floats;
mod limits;
#[cfg(feature = "opencl")]
mod memory;
mod names;
mod numbers;
#[cfg(feature = "opencl")]
mod other_drivers;
mod own_types;
mod primitives;
mod random;
mod seeded;
mod sizes;
mod streams;
mod syntax;
mod tables;
mod threads;
mod vectors;
