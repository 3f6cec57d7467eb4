//! The pieces of one sender, which share a tag and come in the order of their letters.

use std::collections::VecDeque;

use crate::Result;
use crate::mpi::sys::message::{Envelope, Matched};

#[derive(Default)]
pub struct Stream {
    announced: u64,
    matched: u64,
    /// Those that were matched to get at later ones.
    skipped: VecDeque<(u64, Matched)>,
}

impl Stream {
    /// Returns the number of the first of these `pieces`.
    pub fn announce(&mut self, pieces: u64) -> u64 {
        let first = self.announced;
        self.announced = first.saturating_add(pieces);
        first
    }

    /// Matches the pieces up to the one with this `number`, and says whether that has come.
    pub fn reach(&mut self, from: Envelope, number: u64) -> Result<bool> {
        while self.matched <= number {
            let Some((piece, _)) = Matched::find(from)? else { return Ok(false) };
            self.skipped.push_back((self.matched, piece));
            self.matched += 1;
        }
        Ok(true)
    }

    pub fn take(&mut self, from: Envelope, number: u64) -> Result<Option<Matched>> {
        if self.matched == number {
            let piece = Matched::find(from)?.inspect(|_| self.matched += 1);
            return Ok(piece.map(|(piece, _)| piece));
        }
        self.reach(from, number)?;
        let index = self.skipped.binary_search_by_key(&number, |&(number, _)| number);
        Ok(index.ok().and_then(|index| self.skipped.remove(index)).map(|(_, piece)| piece))
    }
}
