//! The CUDA back end, which is the only module that calls NVIDIA's driver and NVRTC.

mod cache;
mod compiler;
mod context;
mod devices;
pub mod interop;
mod libraries;
mod memory;
pub mod module;
mod program;
mod queue;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) use devices::{Candidate, candidates};
pub(crate) use memory::Handle;
pub(super) use memory::Mapping;
pub(super) use program::{Binary, EntryPoint};
pub(super) use queue::Queue;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
