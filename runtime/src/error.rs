//! The one error type of the crate.

use std::panic::{AssertUnwindSafe, Location};
use std::sync::Arc;
use std::{fmt, io};

/// The result of a call into hetero.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What was asked, what was found, and often what to do about it.
///
/// `Debug` prints the same text as `Display`, so an error that leaves `main` is readable. The
/// alternate form, `{:#}`, leaves out the rank in the world.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    rank: Option<Rank>,
    /// The algorithm that the program called, and where.
    call: Option<(&'static str, &'static Location<'static>)>,
    message: String,
    /// Nothing changes it, so a panic cannot leave it broken.
    cause: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

/// Where an error arose.
#[derive(Clone, Copy)]
pub(crate) struct Rank {
    pub in_world: usize,
    pub in_communicator: usize,
}

/// The broad cause of an [`Error`], for programs that recover from some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument or setting is out of range, or a request is in the wrong state.
    InvalidInput,
    /// Lengths that must agree do not, an index is past the end, or something is too long to fit.
    Length,
    /// Bytes from a peer or a device are not values of the expected type.
    InvalidData,
    /// Two ranks, or the host and a device, disagree about a type or a call, or a rank that is
    /// waited for has ended.
    Mismatch,
    /// No launcher, driver or device was found, or the device lacks something that is needed.
    Unavailable,
    /// The device's compiler refused a program.
    Build,
    /// An op divided by zero or indexed out of bounds, or a CUDA kernel has crashed.
    Fault,
    /// The MPI library, a device's driver or the operating system reported a failure.
    System,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            rank: None,
            call: None,
            message: message.to_string(),
            cause: None,
        }))
    }

    /// Puts what was being done in front of the message.
    #[cold]
    pub(crate) fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0);
        self.0.call = None;
        self
    }

    /// Names a call, in place of any that this one has made.
    #[cold]
    pub(crate) fn in_call(mut self, name: &'static str, location: &'static Location) -> Self {
        self.0.call = Some((name, location));
        self
    }

    pub(crate) fn on_rank(mut self, rank: Rank) -> Self {
        self.0.rank = Some(rank);
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.rank {
            Some(rank) if !f.alternate() => write!(f, "{rank}: ")?,
            Some(Rank { in_world, in_communicator }) if in_world != in_communicator => {
                write!(f, "as rank {in_communicator} of this communicator: ")?;
            }
            _ => {}
        }
        self.0.fmt(f)
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, location)) = self.call {
            write!(f, "{name} at {}:{}: ", location.file(), location.line())?;
        }
        f.write_str(&self.message)
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {}", self.in_world)?;
        match self.in_communicator {
            rank if rank == self.in_world => Ok(()),
            rank => write!(f, " (rank {rank} of this communicator)"),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.cause.as_deref().map(|it| &it.0 as _)
    }
}

/// Its kind is [`System`](ErrorKind::System), and its `source` is the `io::Error`.
impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::System, &cause);
        error.0.cause = Some(Arc::new(AssertUnwindSafe(cause)));
        error
    }
}

/// Makes an [`Error`] of the named kind from format arguments.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// Returns an [`Error`] of the named kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
