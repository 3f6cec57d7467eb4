//! The CUDA back end, which is the only module that calls NVIDIA's driver and NVRTC.

mod cache;
mod compiler;
mod context;
mod devices;
mod event;
pub mod interop;
mod libraries;
mod memory;
pub mod module;
mod program;
mod queue;

use super::lock;
pub(super) use devices::{Candidate, candidates};
pub(super) use event::{Event, Span};
pub(crate) use memory::Handle;
pub(super) use memory::{Mapping, Pinned};
pub(super) use program::{Binary, EntryPoint};
pub(super) use queue::Queue;
