//! What ranks settle before a collective moves their data.
//!
//! MPI leaves it undefined what happens when ranks disagree about a collective, and libraries do
//! write past buffers then. So before more than a few bytes move, the ranks compare notes.

use super::comm::Call;
use super::label::{Label, read_text, write_text};
use super::sys::collective::{self, Pattern};
use super::sys::reduction::{self, Operation, Scope};
use super::sys::{Region, datatype};
use crate::datatype::{Datatype, Scalar, mix, mix_text};
use crate::error::{Result, ensure, error};
use crate::ops::Builtin;

/// Libraries copy a message of up to this many bytes through a buffer of their own, with a check.
pub(super) const EAGER: usize = 256;
/// The same holds up to here for the transports that can overrun, with less to spare.
const EAGER_IN_ALL: usize = 2048;
/// The room for a call's name and root in check mode.
const CALL_LEN: usize = 48;

/// A collective call on `T`s that is under way.
#[derive(Clone, Copy)]
pub(super) struct Collective<'a> {
    call: Call<'a>,
    root: Option<usize>,
    element: &'static crate::datatype::Layout,
    /// Tells apart the ops of a reduction.
    op: u64,
}

impl<'a> Call<'a> {
    /// Runs `body` as a collective on `T`s.
    #[inline]
    pub fn collective<T: Datatype, R>(
        self,
        root: Option<usize>,
        body: impl FnOnce(Collective<'a>) -> Result<R>,
    ) -> Result<R> {
        self.wait("the other ranks to make this call", || {
            self.comm.history.check_in_step()?;
            root.map(|root| self.comm.check_rank(root)).transpose()?;
            let collective = Collective { call: self, root, element: T::LAYOUT, op: 0 };
            if self.comm.compares_types() {
                collective.compare(Label::of::<T>())?;
            }
            body(collective).inspect_err(|error| self.comm.history.add_failure(error))
        })
    }
}

impl Collective<'_> {
    #[inline]
    pub fn with_op(self, op: u64) -> Self {
        Self { op, ..self }
    }

    /// A hash of all that decides which messages the library sends, but for the lengths.
    #[inline(always)]
    fn key(self) -> u64 {
        let root = self.root.map_or(u64::MAX, |root| root as u64);
        let words = [root, self.element.packed_size as u64, self.op, self.call.comm.wire() as u64];
        words.into_iter().fold(mix_text(0, self.call.name), mix)
    }

    /// Checks that all ranks are in this call, and were in the same short ones before it. Returns
    /// the least and the greatest `number` that they passed.
    pub fn agree(self, number: usize) -> Result<(usize, usize)> {
        let (key, number) = (mix(self.key(), self.call.comm.history.hash()) as i64, number as i64);
        let (ours, mut most) = ([key, !key, number, !number], [0_i64; 4]);
        let ours = Region::new(ours.as_ptr().cast(), 4, datatype::scalar(Scalar::I64));
        let (comm, max) = (self.call.comm.raw, &mut Operation::Predefined(Builtin::Max));
        // SAFETY: both arrays have four elements, which is too few to overrun anything.
        unsafe { reduction::reduce(comm, Scope::All, ours, most.as_mut_ptr().cast(), max)? };
        if most[..2] != [key, !key] {
            return Err(mismatch());
        }
        Ok((!most[3] as usize, most[2] as usize))
    }

    /// Checks that all ranks pass `len` elements.
    pub fn agree_on_len(self, len: usize) -> Result<()> {
        let (least, most) = self.agree(len)?;
        ensure!(
            least == most,
            Length,
            "every rank must pass as many `{}`s, but they pass from {least} to {most}, and this one {len}",
            self.element.name()
        );
        Ok(())
    }

    /// Makes it safe for each rank to pass one element. A small one is left to a single MPI call,
    /// which is faster, and which a rank in another language can match.
    #[inline(always)]
    pub fn agree_on_value(self) -> Result<()> {
        self.agree_unless(self.element.packed_size <= EAGER, 1)
    }

    /// Like [`agree_on_value`](Self::agree_on_value), where one message may hold every rank's.
    #[inline]
    pub fn agree_on_values(self) -> Result<()> {
        let size = self.element.packed_size;
        self.agree_unless(size <= EAGER && size * self.call.comm.size() <= EAGER_IN_ALL, 1)
    }

    /// Like [`agree_on_len`](Self::agree_on_len), for a call that other code can match.
    #[inline(always)]
    pub fn agree_unless(self, is_short: bool, len: usize) -> Result<()> {
        let comm = self.call.comm;
        match (comm.trusts_ranks.get(), is_short) {
            (true, _) => {}
            (false, true) => comm.history.add_unchecked(self.key()),
            (false, false) => self.agree_on_len(len)?,
        }
        Ok(())
    }

    /// Compares the call and type with every other rank's, by name.
    #[cold]
    fn compare(self, label: Label) -> Result<()> {
        let call = match self.root {
            Some(root) => format!("`{}` with root {root}", self.call.name),
            None => format!("`{}`", self.call.name),
        };
        let mut ours = [0; Label::LEN + CALL_LEN];
        ours[..Label::LEN].copy_from_slice(&label.0);
        write_text(&call, &mut ours[Label::LEN..]);

        let comm = self.call.comm;
        let mut all = vec![[0; Label::LEN + CALL_LEN]; comm.size()];
        let share = Region::bytes(ours.as_ptr(), ours.len());
        // SAFETY: `all` has a share for each rank, and a share is too small to overrun anything.
        unsafe {
            collective::equal_shares(comm.raw, Pattern::AllGather, share, all.as_mut_ptr().cast())?;
        };

        for (rank, note) in all.iter().enumerate() {
            let theirs = Label::read(note)
                .ok_or_else(|| error!(Mismatch, "rank {rank} is not in check mode"))?;
            let (their_call, hint) = (read_text(&note[Label::LEN..]), theirs.hint(&label));
            ensure!(
                their_call == call,
                Mismatch,
                "rank {rank} is in {their_call}, but this rank is in {call}"
            );
            ensure!(
                theirs.matches(&label),
                Mismatch,
                "rank {rank} passes {theirs}, but this rank passes {label}{hint}"
            );
        }
        Ok(())
    }
}

#[cold]
pub(super) fn mismatch() -> crate::Error {
    error!(
        Mismatch,
        "the ranks differ in this collective or an earlier one: in the call, its root, its element \
         type, its op or the wire\n\
         help: run with HETERO_CHECK=1 to see which call, root or type"
    )
}
