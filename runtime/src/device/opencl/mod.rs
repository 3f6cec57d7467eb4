//! The OpenCL back end, which is the only module that calls OpenCL or has its types.
//!
//! Commands go through the driver's function table, since `opencl3`'s wrappers make an event for
//! each one, which an in-order queue does not need.

mod devices;
mod event;
pub mod image;
pub mod interop;
mod memory;
pub mod module;
pub mod pipe;
mod program;
mod queue;
mod quirks;

use std::ffi::c_void;

use cl3::ext as cl;
use opencl3::error_codes::error_text;

pub(super) use devices::{Candidate, candidates};
pub(super) use event::{Event, Span};
pub(super) use memory::{Mapping, Pinned};
pub(super) use program::{Binary, EntryPoint};
pub(super) use queue::Queue;

use crate::Error;
use crate::error::{Result, error};

/// Any OpenCL object.
type Raw = *mut c_void;

/// Calls a function that returns a status code.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::device::opencl::driver().and_then(|driver| {
            $crate::device::opencl::check(stringify!($function), driver.$function($($argument),*))
        })
    };
}

/// Calls a function that returns a pointer, and takes the address of a status code last.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::device::opencl::driver().and_then(|driver| {
            let mut code = 0;
            let created = driver.$function($($argument,)* &mut code);
            $crate::device::opencl::check(stringify!($function), created.map(|_| code))
                .map(|()| created.unwrap_or(::std::ptr::null_mut()))
        })
    };
}

/// Queues a command, which takes the queue first and events last.
macro_rules! enqueue {
    ($queue:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $queue.submit(|queue, event| {
            $crate::device::opencl::call!($function(queue, $($argument,)* 0, ::std::ptr::null(), event))
        })
    };
}

use {call, create, enqueue};

#[inline]
fn driver() -> Result<&'static cl3::OpenClRuntime> {
    cl3::load_library().as_ref().map_err(|_| {
        error!(
            Unavailable,
            "no OpenCL library (libOpenCL.so.1) was found\nhelp: run `cargo hetero doctor --install`"
        )
    })
}

#[inline]
fn check(function: &str, code: Option<i32>) -> Result<()> {
    match code {
        Some(0) => Ok(()),
        Some(code) => Err(failure(function, code)),
        None => Err(error!(Unavailable, "this OpenCL library has no {function}")),
    }
}

#[cold]
fn failure(function: &str, code: i32) -> Error {
    error!(System, "{function} failed with {} ({code})", error_text(code))
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Context,
    Queue,
    Memory,
    Sampler,
    Program,
    Kernel,
    Event,
}

/// One reference to an OpenCL object.
#[derive(Debug)]
pub(crate) struct Handle(Raw, Kind);

// SAFETY: OpenCL objects belong to no thread.
unsafe impl Send for Handle {}
// SAFETY: every OpenCL call is thread-safe but `clSetKernelArg`, whose wrapper takes `&mut`.
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // The driver keeps an object for as long as queued commands use it.
        let _ = match self.1 {
            Kind::Context => call!(clReleaseContext(self.0)),
            Kind::Queue => call!(clReleaseCommandQueue(self.0)),
            Kind::Memory => call!(clReleaseMemObject(self.0)),
            Kind::Sampler => call!(clReleaseSampler(self.0)),
            Kind::Program => call!(clReleaseProgram(self.0)),
            Kind::Kernel => call!(clReleaseKernel(self.0)),
            Kind::Event => call!(clReleaseEvent(self.0)),
        };
    }
}

/// Reads a property of a fixed size. `get` takes the size and the address to write to.
fn property<T: Default>(get: impl FnOnce(usize, Raw) -> Result<()>) -> Result<T> {
    let mut value = T::default();
    get(size_of::<T>(), (&raw mut value).cast()).map(|()| value)
}
