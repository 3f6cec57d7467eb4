//! The frame that every call on a communicator runs in.

use std::fmt::{self, Display};
use std::panic::Location;

use super::Comm;
use crate::error::{Error, Rank, Result};

pub(super) use crate::trace::Caller;
use crate::trace::{self, Kind};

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
        self.run_as(Kind::Call, body)
    }

    #[inline(always)]
    fn run_as<R>(self, kind: Kind, body: impl FnOnce() -> Result<R>) -> Result<R> {
        let _traced = trace::enter(kind, self.name, Some(self.location));
        body().map_err(|error| self.name(error))
    }

    /// Runs a `body` that may block. In check mode, a long wait says what it is for.
    #[inline(always)]
    pub fn wait<R>(self, awaited: impl Display, body: impl FnOnce() -> Result<R>) -> Result<R> {
        let watch = self.comm.session().watch.as_ref();
        let _watching =
            watch.map(|it| it.start(&format_args!("{}: {self}", self.rank()), &awaited));
        self.run_as(Kind::Wait, body)
    }

    #[cold]
    fn name(self, error: Error) -> Error {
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
