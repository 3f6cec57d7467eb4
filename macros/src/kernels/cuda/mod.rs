//! The front end for CUDA C++.

mod checks;
mod device_code;
mod headers;
mod read;
mod sift;
mod statements;
mod symbols;

pub use read::read;
