//! What the packed wire puts around data: MPI's tags, labels, and the names of types.

use std::cell::RefCell;
use std::collections::HashMap;

use super::letter::Letter;
use super::staging::Staging;
use crate::datatype::{Layout, short_name};

/// The tags under which hetero's own traffic travels. A program's tag is in the label, so these
/// take none away from it. They are odd enough that other code is unlikely to choose one.
#[derive(Clone, Copy)]
pub struct Tags {
    pub max: u32,
    pub label: u32,
    pub piece: u32,
    pub signal: u32,
}

impl Tags {
    pub fn below(max: u32) -> Self {
        Self { max, label: max - 1237, piece: max - 1238, signal: max - 1239 }
    }

    pub fn is_reserved(self, tag: u32) -> bool {
        (self.signal..=self.label).contains(&tag)
    }
}

/// What the bytes before a label are.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Kind {
    /// A letter's data.
    Short = 0x7e7e_a401,
    /// The [`Extent`] of a letter whose pieces follow.
    Long,
    /// The extent of a letter whose one piece follows once the receiver has said `Go`.
    Offer,
    /// None. It answers the offer whose ticket stands in place of the fingerprint.
    Go,
    /// The name of the type with this fingerprint, which precedes the first letter of it.
    Name,
}

/// The end of each message that goes to an inbox. Data comes first so that it is aligned.
#[derive(Clone, Copy)]
pub struct Label {
    pub kind: Kind,
    pub tag: u32,
    pub fingerprint: u64,
}

impl Label {
    pub const LEN: usize = 16;

    /// Writes the label after the first `len` bytes of a small buffer.
    #[inline(always)]
    pub fn append(self, message: &mut Staging, len: usize) {
        message.set_len(len + Self::LEN);
        let kind_and_tag = (self.kind as u64) << 32 | u64::from(self.tag);
        write_words([kind_and_tag, self.fingerprint], &mut message[len..]);
    }

    /// The label of a message, if it has one, and how many bytes precede that.
    #[inline(always)]
    pub fn of(message: &[u8]) -> Option<(Self, usize)> {
        let len = message.len().checked_sub(Self::LEN)?;
        let [kind_and_tag, fingerprint] = read_words(&message[len..])?;
        let kinds = [Kind::Short, Kind::Long, Kind::Offer, Kind::Go, Kind::Name];
        let kind = kinds.into_iter().find(|&kind| kind as u64 == kind_and_tag >> 32)?;
        Some((Self { kind, tag: kind_and_tag as u32, fingerprint }, len))
    }
}

/// A long letter's bytes, its pieces, and a ticket that tells offers apart.
pub type Extent = [u64; 3];

#[inline(always)]
pub fn write_words<const N: usize>(words: [u64; N], bytes: &mut [u8]) {
    bytes.copy_from_slice(words.map(u64::to_ne_bytes).as_flattened());
}

#[inline(always)]
pub fn read_words<const N: usize>(bytes: &[u8]) -> Option<[u64; N]> {
    let (words, []) = bytes.as_chunks() else { return None };
    Some(<[[u8; 8]; N]>::try_from(words).ok()?.map(u64::from_ne_bytes))
}

/// The names of the types that other ranks have sent, by fingerprint.
pub struct Names(RefCell<HashMap<u64, Box<Letter>>>);

impl Names {
    pub fn new() -> Self {
        Self(RefCell::new(HashMap::with_capacity(32)))
    }

    pub fn learn(&self, fingerprint: u64, name: Box<Letter>) {
        self.0.borrow_mut().insert(fingerprint, name);
    }

    pub fn of(&self, fingerprint: u64) -> String {
        let names = self.0.borrow();
        names
            .get(&fingerprint)
            .map_or("?".into(), |it| short_name(&String::from_utf8_lossy(it.short_bytes())))
    }
}

/// Explains a mismatch that two names do not.
pub fn hint(theirs: &str, ours: &str) -> &'static str {
    if theirs == ours { ", which is defined in another way" } else { "" }
}

/// An array matches its elements, as it does in MPI.
pub const fn fingerprint(layout: &Layout) -> u64 {
    layout.innermost().fingerprint
}
