//! What a communicator remembers of its collectives.
//!
//! Ranks that disagree about a short call can leave a message behind and not notice. Each later
//! call would then take the message of the one before it, whatever its size.

use std::cell::Cell;

use crate::datatype::mix;
use crate::error::{Error, ErrorKind, Result, ensure};

#[derive(Default)]
pub(super) struct History {
    /// A hash of the calls that went without an agreement, for the next one to compare.
    unchecked: Cell<u64>,
    /// Whether this rank has left a collective halfway.
    is_out_of_step: Cell<bool>,
}

impl History {
    pub fn hash(&self) -> u64 {
        self.unchecked.get()
    }

    #[inline]
    pub fn add_unchecked(&self, key: u64) {
        self.unchecked.set(mix(self.hash(), key));
    }

    /// Other errors are found before any data moves, or after all of it has.
    #[cold]
    pub fn add_failure(&self, error: &Error) {
        if error.kind() == ErrorKind::System {
            self.is_out_of_step.set(true);
        }
    }

    #[inline]
    pub fn check_in_step(&self) -> Result<()> {
        ensure!(
            !self.is_out_of_step.get(),
            InvalidInput,
            "an earlier collective failed, and left this rank out of step with the others\n\
             help: end the job, or go on with another communicator"
        );
        Ok(())
    }
}
