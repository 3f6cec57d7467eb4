//! The front end for OpenCL C.

pub mod appendix;
pub mod lower;
pub mod program;
