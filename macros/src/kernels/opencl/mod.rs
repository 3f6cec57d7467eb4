//! The front end for OpenCL C.

mod appendix;
mod dialect;
mod embed;
mod lower;
mod read;

pub use read::read;
