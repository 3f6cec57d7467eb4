//! The frame of a collective, in which the ranks find that they make the same call.

use std::any::Any;
use std::panic;

use super::disagreement::{self, Note};
use super::exchange::{DISAGREED, Key, Merge, Summary, join};
use crate::datatype::{Datatype, Layout, mix, pack};
use crate::error::{ErrorKind, Result, ensure};
use crate::mpi::call::Call;
use crate::mpi::sys::RawComm;
use crate::mpi::wire::channel::Channel;
use crate::mpi::wire::label::{fingerprint, read_words, write_words};
use crate::mpi::wire::staging::Staging;
use crate::mpi::{Comm, Wire};
use crate::ops::Builtin;

/// The key of a rank that has ended. Those of calls start with an odd word.
const ENDED: Key = [2, 0];

/// All that the ranks must agree on, but for lengths.
#[derive(Clone, Copy)]
pub struct Terms {
    pub name: &'static str,
    pub name_hash: u64,
    pub wire: Wire,
    pub element: &'static Layout,
    pub root: Option<usize>,
    /// That of a reduction, unless it is a closure.
    pub op: Option<Builtin>,
    /// Whether other code can match the call, which then goes without an exchange.
    pub is_open: bool,
    /// Whether the elements need no packing, in a call whose steps depend on that.
    pub is_in_place: bool,
}

impl Terms {
    /// A hash of all that decides the call's steps and sizes. It leaves out the type's fingerprint,
    /// which a program could choose so as to make two keys equal.
    #[inline(always)]
    pub fn key(self) -> u64 {
        let words = [
            self.wire as u64 | u64::from(self.is_in_place) << 1,
            self.element.packed_size as u64,
            self.root.map_or(0, |root| !root as u64),
            self.op.map_or(0, |op| op as u64 + 1),
        ];
        words.into_iter().fold(self.name_hash, mix)
    }

    /// Checks that all ranks gave the same number of elements, as this one gave `len`.
    #[inline(always)]
    pub fn check_lens(&self, &Summary { least, most, .. }: &Summary, len: usize) -> Result<()> {
        ensure!(
            least == most,
            Length,
            "every rank must pass as many `{}`s, but they pass from {least} to {most}, and this one {len}",
            self.element.name()
        );
        Ok(())
    }
}

/// A collective call that is under way. Its body must agree once, unless it fails before that.
pub struct Collective<'a> {
    pub comm: &'a Comm,
    pub terms: Terms,
    stage: Stage,
    /// What a closure of the user's has raised, which waits until the ranks are in step.
    pub panic: Option<Box<dyn Any + Send>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Before,
    Within,
    After,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn terms<T: Datatype>(self, root: Option<usize>) -> Terms {
        let (name, wire) = (self.name, self.comm.wire());
        // Eight letters at a time, which the optimiser works out beforehand.
        let word = |letters: &[u8]| letters.iter().fold(0, |word, &it| word << 8 | u64::from(it));
        let (name_hash, element) = (name.as_bytes().chunks(8).map(word).fold(0, mix), T::LAYOUT);
        Terms { name, name_hash, wire, element, root, op: None, is_open: false, is_in_place: false }
    }

    /// Runs `body` as a collective on `T`s.
    #[inline(always)]
    pub fn collective<T: Datatype, R>(
        self,
        root: Option<usize>,
        body: impl FnOnce(&mut Collective<'a>) -> Result<R>,
    ) -> Result<R> {
        self.collective_on(self.terms::<T>(root), body)
    }

    /// Like [`collective`](Self::collective), for a call that other code may be matching.
    #[inline(always)]
    pub fn open_if<T: Datatype, R>(
        self,
        is_open: bool,
        root: Option<usize>,
        body: impl FnOnce(&mut Collective<'a>) -> Result<R>,
    ) -> Result<R> {
        self.collective_on(Terms { is_open, ..self.terms::<T>(root) }, body)
    }

    #[inline(always)]
    pub fn collective_on<R>(
        self,
        terms: Terms,
        body: impl FnOnce(&mut Collective<'a>) -> Result<R>,
    ) -> Result<R> {
        self.wait("the other ranks to make this call", || {
            let (comm, channel) = (self.comm, &*self.comm.channel);
            if channel.tasks.get() > 0 {
                channel.session.finish_tasks(Some(channel))?;
            }
            enter(channel)?;
            let stage = if terms.is_open { Stage::After } else { Stage::Before };
            let mut call = Collective { comm, terms, stage, panic: None };
            let root = terms.root.map_or(Ok(0), |root| comm.check_rank(root));
            let outcome = root.and_then(|_| body(&mut call));
            let is_in_step = match (&outcome, call.stage) {
                (Ok(_), _) => true,
                // Otherwise the others would take this rank's next call for this one.
                (Err(error), Stage::Before) => call.report(Note::failed(error)).is_ok(),
                (Err(error), stage) => stage == Stage::After && error.kind() != ErrorKind::System,
            };
            channel.is_out_of_step.set(!is_in_step);
            call.panic.map_or(outcome, |panic| panic::resume_unwind(panic))
        })
    }
}

#[inline(always)]
pub fn enter(channel: &Channel) -> Result<()> {
    ensure!(
        !channel.is_out_of_step.replace(true),
        InvalidInput,
        "an earlier collective failed, and left this rank out of step with the others\n\
         help: end the job, or go on with another communicator"
    );
    Ok(())
}

impl Collective<'_> {
    /// Checks that all ranks are in this call, and merges the packed `values` that they give. The
    /// summary also has the range of their `number`s, which a trace takes for counts of `T`s.
    #[inline(always)]
    pub fn merge<T: Datatype>(
        &mut self,
        number: usize,
        values: &[&[T]],
        merge: impl Merge,
    ) -> Result<Summary> {
        let channel = &*self.comm.channel;
        let mut data = channel.session.pool.small(0);
        for values in values {
            let len = data.len();
            data.set_len(len + values.len() * T::LAYOUT.packed_size);
            pack::pack(values, &mut data[len..]);
        }
        let key = [self.terms.key() | 1, fingerprint(self.terms.element) ^ channel.unchecked.get()];
        let mut summary = Summary { key, least: number, most: number, data };
        let bytes = number.saturating_mul(T::LAYOUT.packed_size).max(summary.data.len());
        self.stage = Stage::Within;
        summary.exchange(channel, false, Some((self.terms.element, bytes)), merge)?;
        if summary.key == DISAGREED {
            let error = disagreement::explain(channel, Note::of(self.terms))?;
            self.stage = Stage::After;
            return Err(error);
        }
        self.stage = Stage::After;
        Ok(summary)
    }

    /// Like [`merge`](Self::merge), and joins the values in rank order.
    #[inline(always)]
    pub fn join<T: Datatype>(&mut self, number: usize, values: &[T]) -> Result<Summary> {
        self.merge(number, &[values], join)
    }

    /// Like [`merge`](Self::merge), with no values.
    #[inline(always)]
    pub fn agree(&mut self, number: usize) -> Result<Summary> {
        self.join::<()>(number, &[])
    }

    /// The communicator for long data, once the ranks have agreed.
    #[inline]
    pub fn hidden(&self) -> RawComm {
        let hidden = self.comm.channel.hidden().filter(|_| self.stage == Stage::After);
        hidden.expect("the ranks have agreed")
    }

    /// The program's own communicator, if the call is open.
    #[inline(always)]
    pub fn open(&self) -> Option<RawComm> {
        let channel = &self.comm.channel;
        if self.terms.is_open && !self.comm.trusts_ranks.get() {
            let key = self.terms.key() ^ fingerprint(self.terms.element);
            channel.unchecked.set(mix(channel.unchecked.get(), key));
        }
        self.terms.is_open.then(|| channel.live())
    }

    /// Fails the call on the other ranks.
    #[cold]
    fn report(&mut self, note: Note) -> Result<()> {
        let channel = &*self.comm.channel;
        let data = channel.session.pool.small(0);
        Summary { key: DISAGREED, least: 0, most: 0, data }.exchange(channel, false, None, join)?;
        disagreement::explain(channel, note).map(drop)
    }
}

/// Waits until all ranks have ended, and adds up their `counts`. Each collective that the others
/// make meanwhile fails.
pub fn sum_at_end<const N: usize>(world: &Channel, counts: [i64; N]) -> Result<[i64; N]> {
    enter(world)?;
    let read = |bytes: &[u8]| read_words::<N>(bytes).unwrap_or([0; N]);
    loop {
        let mut data = world.session.pool.small(size_of_val(&counts));
        write_words(counts.map(i64::cast_unsigned), &mut data);
        let mut summary = Summary { key: ENDED, least: 0, most: 0, data };
        summary.exchange(world, true, None, |ours: &mut Staging, theirs: &[u8], _| {
            let (left, right) = (read(ours), read(theirs));
            write_words::<N>(std::array::from_fn(|it| left[it].wrapping_add(right[it])), ours);
        })?;
        if summary.key == ENDED {
            world.is_out_of_step.set(false);
            return Ok(read(&summary.data).map(u64::cast_signed));
        }
        disagreement::explain(world, Note::ENDED)?;
    }
}
