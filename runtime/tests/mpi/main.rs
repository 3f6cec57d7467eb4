//! Datatypes and communication, on real ranks.

#![cfg(feature = "mpi")]

mod c_rank;
mod check_mode;
mod collectives;
mod datatypes;
#[cfg(feature = "opencl")]
mod device_buffers;
mod disagreements;
mod interop;
mod jobs;
mod memory;
mod messages;
mod packer;
mod persistent;
mod reductions;
mod requests;
mod support;
mod wrong_messages;
