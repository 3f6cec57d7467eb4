//! Why an op stopped, where plain Rust would have panicked.

use std::fmt;

use crate::Error;
use crate::error::error;

/// What went wrong, and where.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub(crate) cause: Cause,
    pub(crate) index: u64,
    pub(crate) len: u64,
    /// The index of the element that was being computed.
    pub(crate) element: Option<u64>,
    pub(crate) site: Option<&'static Site>,
}

/// An expression that can fail.
#[derive(Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are those of a `Location`")]
pub struct Site {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
    /// What an assertion says.
    pub message: &'static str,
}

/// `kernel.cl` repeats these.
#[crate::datatype]
#[derive(Debug, PartialEq)]
#[repr(u32)]
pub(crate) enum Cause {
    None,
    DivisionByZero,
    DivisionOverflow,
    Index,
    Domain,
    Inconsistent,
    CutShort,
    Assertion,
    /// The host has been asked for an element that is on a device.
    OnDevice,
}

impl Fault {
    /// A failed `assert!`, or a `panic!`.
    pub fn assertion(site: &'static Site) -> Self {
        Self::from(Cause::Assertion).at(site)
    }

    pub(crate) fn index(index: u64, len: usize) -> Self {
        Self { index, len: len as u64, ..Cause::Index.into() }
    }

    /// Says where it arose, unless a function that was called there has said so.
    #[inline(always)]
    pub fn at(self, site: &'static Site) -> Self {
        Self { site: self.site.or(Some(site)), ..self }
    }

    #[inline(always)]
    pub(crate) fn in_element(self, element: usize) -> Self {
        Self { element: self.element.or(Some(element as u64)), ..self }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { cause, index: 0, len: 0, element: None, site: None }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl From<Fault> for Error {
    #[cold]
    fn from(Fault { cause, index, len, element, site }: Fault) -> Self {
        let error = match cause {
            Cause::DivisionByZero => error!(Fault, "an op divided by zero"),
            Cause::DivisionOverflow => {
                error!(Fault, "an op divided its type's least integer by -1")
            }
            // A negative index has wrapped.
            Cause::Index => {
                error!(Fault, "index {} is out of range for length {len}", index as i64)
            }
            Cause::Inconsistent => {
                error!(Fault, "the comparator does not put the elements in one order")
            }
            Cause::CutShort => error!(
                Unavailable,
                "the device's driver cut a long loop short\nhelp: choose another device with HETERO_DEVICE"
            ),
            Cause::Assertion => error!(Fault, "{}", site.map_or("", |it| it.message)),
            Cause::OnDevice => error!(
                InvalidInput,
                "an op that runs on the host reads a device's vector\nhelp: read a copy from `to_vec`"
            ),
            Cause::Domain | Cause::None => error!(
                Fault,
                "an op gave `clamp`, `ilog2`, `isqrt` or `step_by` a value that it does not take"
            ),
        };
        match (site, element) {
            (Some(site), Some(element)) => {
                error.context(format_args!("{site}, for element {element}"))
            }
            (Some(site), None) => error.context(site),
            (None, Some(element)) => error.context(format_args!("for element {element}")),
            (None, None) => error,
        }
    }
}
