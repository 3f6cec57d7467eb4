//! The frame that every call on a communicator runs in.

use std::fmt::{self, Display};
use std::panic::Location;

use super::Comm;
use super::check::Watching;
use crate::error::{Error, Rank, Result};

pub(super) use crate::trace::Caller;
use crate::trace::{self, Kind, Within};

/// What a call waits for.
pub(super) trait Awaited: Display {
    /// Tells the trace the peer and the tag, if there are any.
    fn trace(&self, _: &Comm) {}
}

impl Awaited for &str {}
impl Awaited for fmt::Arguments<'_> {}

/// A call as its errors name it.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub comm: &'a Comm,
    pub name: &'static str,
    location: Caller,
}

impl<'a> Call<'a> {
    #[track_caller]
    #[inline]
    pub fn new(comm: &'a Comm, name: &'static str) -> Self {
        Self::at(comm, name, Location::caller())
    }

    #[inline]
    pub fn at(comm: &'a Comm, name: &'static str, location: Caller) -> Self {
        Self { comm, name, location }
    }

    /// Runs `body`, and names the call in its error.
    #[inline(always)]
    pub fn run<R>(self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        let _traced = trace::enter(Kind::Call, self.name, Some(self.location));
        body().map_err(|error| self.name(error))
    }

    /// Runs a `body` that may block. In check mode, a long wait says what it is for.
    #[inline(always)]
    pub fn wait<R>(self, awaited: impl Awaited, body: impl FnOnce() -> Result<R>) -> Result<R> {
        let _observers = self.comm.session().is_observed.then(|| self.observe(awaited));
        body().map_err(|error| self.name(error))
    }

    #[cold]
    #[inline(never)]
    fn observe(self, awaited: impl Awaited) -> (Option<Watching<'a>>, Option<Within>) {
        let watch = self.comm.session().watch.as_ref();
        let watching = watch.map(|it| it.start(&format_args!("{}: {self}", self.rank()), &awaited));
        let traced = trace::enter(Kind::Wait, self.name, Some(self.location));
        awaited.trace(self.comm);
        (watching, traced)
    }

    #[cold]
    pub fn name(self, error: Error) -> Error {
        error.context(self).on_rank(self.rank())
    }

    fn rank(self) -> Rank {
        Rank { in_world: self.comm.session().rank, in_communicator: self.comm.rank() }
    }
}

impl Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}:{}", self.name, self.location.file(), self.location.line())
    }
}
