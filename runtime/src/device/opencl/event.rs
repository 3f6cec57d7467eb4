//! Points in a queue, and the time between a command's start and its end.

use std::ptr::{null, null_mut};
use std::time::Duration;

use super::{Handle, Kind, Raw, call, cl, property};
use crate::Result;

/// The end of a command.
#[derive(Debug)]
pub(in crate::device) struct Event(pub(super) Handle);

/// A command of a queue that is profiled.
pub(in crate::device) struct Span(pub(super) Event);

impl Event {
    /// Passes once all that is now in `queue` has run.
    pub(super) fn after(queue: &Handle) -> Result<Self> {
        let mut raw = null_mut();
        call!(clEnqueueMarkerWithWaitList(queue.0, 0, null(), &mut raw))?;
        let event = Self::own(raw);
        // Another queue would otherwise wait for commands that have not been sent.
        call!(clFlush(queue.0)).map(|()| event)
    }

    pub(super) fn own(raw: Raw) -> Self {
        Self(Handle(raw, Kind::Event))
    }

    /// Keeps the later commands of `queue` back until this has passed.
    pub(super) fn hold_back(&self, queue: &Handle) -> Result<()> {
        call!(clEnqueueBarrierWithWaitList(queue.0, 1, &self.0.0, null_mut()))
    }

    pub fn has_passed(&self) -> bool {
        let name = cl::CL_EVENT_COMMAND_EXECUTION_STATUS;
        let status =
            property(|size, to| call!(clGetEventInfo(self.0.0, name, size, to, null_mut())));
        status.is_ok_and(|it: i32| it == cl::CL_COMPLETE)
    }

    pub fn wait(&self) -> Result<()> {
        call!(clWaitForEvents(1, &self.0.0))
    }
}

impl Span {
    pub fn has_run(&self) -> bool {
        self.0.has_passed()
    }

    /// The driver tells how long each command has waited in its queue.
    pub fn start(&self, queued: u64, _: &Self, _: u64) -> Result<u64> {
        Ok(queued
            + self.between(cl::CL_PROFILING_COMMAND_QUEUED, cl::CL_PROFILING_COMMAND_START)?)
    }

    /// Waits for the command.
    pub fn duration(&self) -> Result<Duration> {
        self.0.wait()?;
        self.between(cl::CL_PROFILING_COMMAND_START, cl::CL_PROFILING_COMMAND_END)
            .map(Duration::from_nanos)
    }

    fn between(&self, earlier: u32, later: u32) -> Result<u64> {
        let Self(Event(Handle(event, _))) = *self;
        let time = |name| {
            property::<u64>(|size, to| {
                call!(clGetEventProfilingInfo(event, name, size, to, null_mut()))
            })
        };
        Ok(time(later)?.saturating_sub(time(earlier)?))
    }
}
