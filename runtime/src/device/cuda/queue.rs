//! The stream on which a device's commands run in order.

use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use super::compiler::Compiler;
use super::context::Context;
use super::devices::Candidate;
use super::libraries::{Raw, call};
use super::memory::{Copies, Pinned};
use crate::Result;

/// A stream, with its context and its compiler.
pub(in crate::device) struct Queue {
    pub(super) context: &'static Context,
    pub(super) stream: Raw,
    pub(super) compiler: Arc<Compiler>,
    /// The most blocks along each axis.
    pub(super) blocks: [usize; 3],
    pub(super) copies: Mutex<Copies>,
    /// What mappings have used, shortest first.
    pub(super) idle: Mutex<Vec<Pinned>>,
}

// SAFETY: a stream belongs to no thread.
unsafe impl Send for Queue {}
// SAFETY: the driver's calls are thread-safe.
unsafe impl Sync for Queue {}

impl Candidate {
    pub fn open(&self) -> Result<Queue> {
        let (compiler, context) = (Compiler::find(self.architecture)?, Context::of(self.id)?);
        context.make_default()?;
        Queue::new(context, Arc::new(compiler), self.blocks)
    }
}

impl Queue {
    fn new(context: &'static Context, compiler: Arc<Compiler>, blocks: [usize; 3]) -> Result<Self> {
        let (current, mut stream) = (context.enter()?, null_mut());
        // SAFETY: the context is current. With no flags, the stream also keeps its order with the
        // default one, which libraries use unless they are given another.
        unsafe { call!(current, cuStreamCreate(&mut stream, 0))? };
        let (copies, idle) = Default::default();
        Ok(Self { context, stream, compiler, blocks, copies, idle })
    }

    pub fn sibling(&self) -> Result<Self> {
        Self::new(self.context, self.compiler.clone(), self.blocks)
    }

    #[inline]
    pub fn context(&self) -> usize {
        self.context.raw.addr()
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the stream is the context's.
        unsafe { self.context.enter()?.wait(Some(self.stream)) }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Ok(current) = self.finish().and_then(|()| self.context.enter()) {
            // SAFETY: nothing uses the stream again.
            let _ = unsafe { call!(current, cuStreamDestroy_v2(self.stream)) };
        }
    }
}
