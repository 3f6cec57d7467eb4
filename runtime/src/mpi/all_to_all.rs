//! All-to-all with equal shares, which is the form that inner loops use.

use std::mem::MaybeUninit;

use super::format::Format;
use super::sys::Region;
use super::sys::collective::{self, Pattern};
use super::uninit::as_uninit;
use super::{Comm, agreement};
use crate::datatype::pack;
use crate::error::{Result, ensure, error};
use crate::{Buffer, BufferMut, Datatype};

/// Shares of up to this many bytes in all can travel with the notes that ranks compare.
const WITH_NOTES: usize = 4096;
/// Shares are packed about this many bytes at a time, so that the staging stays in cache.
const PIECE: usize = 1 << 18;
/// The least that is worth a message to each rank.
const LEAST_PIECE: usize = 1 << 15;

/// What a rank tells each of the others about its call.
#[derive(Clone, Copy, PartialEq)]
struct Note {
    /// `UNFIT` if the rank's own buffers are wrong.
    len: u64,
    /// The size of an element, and whether it goes in one piece.
    element: u64,
}

const UNFIT: u64 = u64::MAX;

/// A communicator's memory for the notes that go out and those that come in.
///
/// After each note is the room that a share took in the last call, if that was little. All ranks
/// know it, so sizes cannot differ, and yet a loop of small calls takes one exchange each.
#[derive(Default)]
pub(super) struct Notes {
    room: usize,
    slots: Vec<u8>,
}

impl Comm {
    /// Sends each rank an equal share of `data`, and fills `buffer` with theirs (`MPI_Alltoall`).
    ///
    /// Both have one length on all ranks. This is the fastest form: a loop of such calls allocates
    /// nothing. If a rank sends invalid elements, `buffer` may hold part of the result.
    #[track_caller]
    pub fn all_to_all_into<B, C>(&self, data: &B, buffer: &mut C) -> Result<()>
    where
        B: Buffer + ?Sized,
        C: BufferMut<Element = B::Element> + ?Sized,
    {
        self.call("all_to_all_into").collective::<B::Element, _>(None, |_| {
            data.with_slice(|from| {
                // SAFETY: receiving writes only valid elements.
                buffer.with_slice_mut(|to| self.swap_shares(from, unsafe { as_uninit(to) }))
            })
        })
    }

    #[inline]
    fn swap_shares<T: Datatype>(&self, from: &[T], to: &mut [MaybeUninit<T>]) -> Result<()> {
        let format = Format::<T>::of_collective(self)?;
        let whole = !format.is_packed() || format.receives_in_place();
        let share = from.len() / self.size();
        let fits = from.len() == to.len() && from.len() == share * self.size();
        let len = if fits { from.len() as u64 } else { UNFIT };
        let note = Note { len, element: (T::LAYOUT.packed_size as u64) << 1 | u64::from(whole) };

        let (bytes, notes) = (share * T::LAYOUT.packed_size, &mut *self.notes.borrow_mut());
        let along = if fits && bytes <= notes.room { share } else { 0 };
        self.compare_notes(notes, note, from, to, along)?;
        match whole {
            _ if along == share => Ok(()),
            true => self.move_equal_shares(Pattern::AllToAll, share, from, to),
            false => self.swap_in_pieces(share, from, to),
        }
    }

    /// Does what [`agreement`] does for other calls, and moves shares of `along` elements too.
    #[inline]
    fn compare_notes<T: Datatype>(
        &self,
        Notes { room, slots }: &mut Notes,
        note: Note,
        from: &[T],
        to: &mut [MaybeUninit<T>],
        along: usize,
    ) -> Result<()> {
        let (slot, bytes) = (Note::LEN + *room, along * T::LAYOUT.packed_size);
        slots.resize(2 * slot * self.size(), 0);
        let (sent, received) = slots.split_at_mut(slot * self.size());
        let elements = |rank| rank * along..(rank + 1) * along;
        for rank in self.others() {
            let (head, data) = sent[rank * slot..][..Note::LEN + bytes].split_at_mut(Note::LEN);
            head.copy_from_slice(&note.to_bytes());
            pack::pack(&from[elements(rank)], data);
        }
        self.swap_bytes(sent, received, slot)?;

        ensure!(note.len != UNFIT, Length, "{}", self.why_unfit(from.len(), to.len()));
        for rank in self.others() {
            let theirs = Note::read(&received[rank * slot..]);
            if theirs != note {
                return Err(note.disagreement::<T>(rank, theirs));
            }
        }
        // Every rank gets this far or none does, but only some may find invalid elements.
        let share = from.len() / self.size() * T::LAYOUT.packed_size;
        *room = if share * self.size() <= WITH_NOTES { share } else { 0 };
        to[elements(self.rank())].write_copy_of_slice(&from[elements(self.rank())]);
        self.others().try_for_each(|rank| {
            pack::unpack(&received[rank * slot + Note::LEN..][..bytes], &mut to[elements(rank)])
        })
    }

    #[inline]
    fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.size()).filter(|&rank| rank != self.rank())
    }

    fn swap_in_pieces<T: Datatype>(
        &self,
        share: usize,
        from: &[T],
        to: &mut [MaybeUninit<T>],
    ) -> Result<()> {
        let size = T::LAYOUT.packed_size;
        let piece = (PIECE / self.size()).max(LEAST_PIECE).div_ceil(size).min(share);
        let mut staging = self.session.pool.take(2 * piece * size * self.size())?;
        let (sent, received) = staging.split_at_mut(piece * size * self.size());
        let own = self.rank() * share..(self.rank() + 1) * share;
        to[own.clone()].write_copy_of_slice(&from[own]);
        // The other ranks go on after an invalid piece, so this one must too.
        let mut outcome = Ok(());
        for done in (0..share).step_by(piece) {
            let len = piece.min(share - done);
            let elements = |rank| rank * share + done..rank * share + done + len;
            let bytes = |rank| rank * len * size..(rank + 1) * len * size;
            for rank in self.others() {
                pack::pack(&from[elements(rank)], &mut sent[bytes(rank)]);
            }
            self.swap_bytes(sent, received, len * size)?;
            let unpack = |rank| pack::unpack(&received[bytes(rank)], &mut to[elements(rank)]);
            outcome = outcome.and_then(|()| self.others().try_for_each(unpack));
        }
        outcome
    }

    /// The ranks have agreed on `share`.
    #[inline]
    fn swap_bytes(&self, from: &[u8], to: &mut [u8], share: usize) -> Result<()> {
        assert!(from.len().min(to.len()) >= share * self.size());
        let first = Region::bytes(from.as_ptr(), share);
        // SAFETY: both sides have a share for each rank.
        unsafe { collective::equal_shares(self.raw, Pattern::AllToAll, first, to.as_mut_ptr()) }
    }

    #[cold]
    fn why_unfit(&self, len: usize, room: usize) -> String {
        match len == room {
            true => format!("{len} elements do not divide among {} ranks", self.size()),
            false => format!("{len} elements are sent, but the buffer holds {room}"),
        }
    }
}

impl Note {
    const LEN: usize = 16;

    #[inline]
    fn to_bytes(self) -> [u8; Self::LEN] {
        (u128::from(self.element) << 64 | u128::from(self.len)).to_le_bytes()
    }

    #[inline]
    fn read(slot: &[u8]) -> Self {
        let bits = u128::from_le_bytes(slot.first_chunk().copied().unwrap_or_default());
        Self { len: bits as u64, element: (bits >> 64) as u64 }
    }

    #[cold]
    fn disagreement<T: Datatype>(self, rank: usize, theirs: Self) -> crate::Error {
        match theirs.len {
            _ if theirs.element != self.element => agreement::mismatch(),
            UNFIT => error!(Length, "the buffers of rank {rank} do not fit this call"),
            len => error!(
                Length,
                "every rank must pass as many `{}`s, but rank {rank} passes {len}, and this one {}",
                T::LAYOUT.name(),
                self.len
            ),
        }
    }
}
