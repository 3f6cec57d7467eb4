//! What check mode sends along to say which type a message holds.

use std::fmt;

use super::sys::message::Arrival;
use crate::datatype::Datatype;
use crate::error::{Result, ensure};

const MAGIC: [u8; 8] = *b"hetero\x00\x01";

/// The magic number, the type's fingerprint, and as much of its name as fits.
#[derive(Clone, Copy)]
pub(super) struct Label(pub [u8; Label::LEN]);

impl Label {
    pub const LEN: usize = 128;

    /// An array matches its elements, as it does in MPI.
    #[cold]
    pub fn of<T: Datatype>() -> Self {
        let mut label = [0; Self::LEN];
        label[..8].copy_from_slice(&MAGIC);
        label[8..16].copy_from_slice(&T::LAYOUT.innermost().fingerprint.to_le_bytes());
        write_text(&T::LAYOUT.name(), &mut label[16..]);
        Self(label)
    }

    /// The label that `message` starts with, if it has one.
    pub fn read(message: &[u8]) -> Option<Self> {
        message.first_chunk().filter(|label| label.starts_with(&MAGIC)).copied().map(Self)
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.0[..16] == other.0[..16]
    }

    /// Compares this, the receiver's, with the label of `message`.
    #[cold]
    pub fn check(&self, arrival: Arrival, message: &[u8]) -> Result<()> {
        let Arrival { source, tag, is_cut, .. } = arrival;
        let Some(theirs) = Self::read(message) else {
            ensure!(
                is_cut,
                Mismatch,
                "rank {source} sent a message with tag {tag} that does not name its type\n\
                 help: set HETERO_CHECK on every rank, or use `Wire::Typed` with other code"
            );
            return Ok(());
        };
        let hint = theirs.hint(self);
        ensure!(
            theirs.matches(self),
            Mismatch,
            "rank {source} sent {theirs} with tag {tag}, but this rank receives {self}{hint}"
        );
        Ok(())
    }

    /// Explains a mismatch that the names do not.
    pub fn hint(&self, other: &Self) -> &'static str {
        if self.0[16..] == other.0[16..] { ", which has other fields" } else { "" }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", read_text(&self.0[16..]))
    }
}

/// Writes as much of `text` as fits to a field of zeros.
pub(super) fn write_text(text: &str, field: &mut [u8]) {
    let len = text.floor_char_boundary(field.len());
    field[..len].copy_from_slice(&text.as_bytes()[..len]);
}

pub(super) fn read_text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).trim_end_matches('\0').to_owned()
}
