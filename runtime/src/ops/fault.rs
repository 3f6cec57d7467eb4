//! Why an op stopped, where plain Rust would have panicked.

use crate::Error;
use crate::error::error;

/// What went wrong. Devices report it in this layout, which `scalars.cl` repeats.
#[crate::datatype]
#[derive(Debug)]
pub struct Fault {
    pub(crate) cause: Cause,
    pub(crate) index: u64,
    pub(crate) len: u64,
}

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
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { cause, index: 0, len: 0 }
    }
}

impl From<Fault> for Error {
    #[cold]
    fn from(Fault { cause, index, len }: Fault) -> Self {
        match cause {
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
            Cause::Domain | Cause::None => error!(
                Fault,
                "an op gave `clamp`, `ilog2`, `isqrt` or `step_by` a value that it does not take"
            ),
        }
    }
}
