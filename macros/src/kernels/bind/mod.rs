//! The Rust side of a program: shared types, mirrors, and a method for each kernel.

pub mod attributes;
pub mod expand;
pub mod imports;
mod mirror;
mod names;
pub mod shared;
pub mod signature;
pub mod types;
