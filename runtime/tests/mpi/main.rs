//! Datatypes and communication, on real ranks.

#![allow(clippy::redundant_closure, reason = "a job finds its test by the name of its closure")]
#![cfg(feature = "mpi")]

mod background;
mod c_rank;
mod check_mode;
mod collectives;
mod datatypes;
#[cfg(feature = "opencl")]
mod device_buffers;
mod disagreements;
mod dropping;
mod ending;
mod files;
mod grids;
mod interop;
mod jobs;
mod memory;
mod messages;
#[cfg(feature = "serde")]
mod objects;
mod other_code;
mod other_types;
mod packer;
mod persistent;
mod random_calls;
mod reductions;
mod requests;
mod several;
mod support;
mod transports;
mod wrong_messages;
