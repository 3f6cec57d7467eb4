//! One collective as a task: the ranks agree, and then its long data moves.

use std::any::Any;
use std::mem;
use std::rc::Rc;

use super::agreement::{Terms, enter};
use super::combine::{Combiner, library_op};
use super::disagreement::{self, Note};
use super::exchange::{DISAGREED, Merge, Summary, join, room_to_join};
use super::reduce::UNCOMBINED;
use super::shares::{end_to_end, total};
use super::tasks::until;
use crate::datatype::{Scalar, mix, pack};
use crate::error::{ErrorKind, Result, ensure};
use crate::mpi::sys::background::Action;
use crate::mpi::sys::message::{Envelope, RawRequest};
use crate::mpi::sys::{RawComm, Region, datatype};
use crate::mpi::wire::channel::Channel;
use crate::mpi::wire::label::fingerprint;
use crate::mpi::wire::staging::{Staging, filled};
use crate::mpi::wire::{SHORT, packed_size};
use crate::ops::{Builtin, Reduction};
use crate::{Datatype, Error};

/// Libraries work out offsets into a collective's buffer in an `int`.
const INT_MAX: usize = i32::MAX as usize;

pub enum Kind<T> {
    Broadcast,
    /// With the library's own op, if that would do.
    Reduce(Box<dyn Fn(T, T) -> T + Sync>, Option<(Builtin, Scalar)>),
    Gather,
    AllToAll,
}

impl<T: Datatype> Kind<T> {
    pub fn reduce<Op: Reduction<T> + 'static>(op: Op) -> Self {
        Self::Reduce(
            Box::new(move |left, right| op.combine(left, right)),
            library_op::<T, Op>(false),
        )
    }
}

/// A collective with all its memory. Its root, if it has one, is in its terms.
pub struct Round<T> {
    pub channel: Rc<Channel>,
    pub terms: Terms,
    kind: Kind<T>,
    pub input: Vec<T>,
    pub output: Vec<T>,
    /// What tells a persistent one from the others, and the library's own form of it.
    serial: u64,
    prepared: Option<RawRequest>,
    /// Packed bytes, which stay where they are for the library's persistent request.
    sent: Option<Staging>,
    received: Option<Staging>,
    pub panic: Option<Box<dyn Any + Send>>,
    is_in_step: bool,
}

impl<T: Datatype> Round<T> {
    pub fn new(channel: &Rc<Channel>, terms: Terms, kind: Kind<T>, input: Vec<T>) -> Self {
        let (channel, (output, serial, prepared, sent, received, panic)) =
            (Rc::clone(channel), Default::default());
        Self {
            channel,
            terms,
            kind,
            input,
            output,
            serial,
            prepared,
            sent,
            received,
            panic,
            is_in_step: false,
        }
    }

    /// Makes it persistent. The ranks have just agreed on its terms and its length.
    pub fn prepare(&mut self, comm: RawComm) -> Result<()> {
        self.serial = self.channel.next_persistent();
        let len = self.input.len();
        if !self.is_short(len)
            && let Some(action) = self.action(len)
        {
            let (share, to) = self.stage(len)?;
            // SAFETY: the staging has the agreed sizes, and outlasts the request.
            self.prepared = unsafe { action.prepare(comm, share, to)? };
        }
        Ok(())
    }

    /// Runs it, or makes it fail on all ranks because of `refusal`.
    pub async fn run(&mut self, refusal: Option<Error>) -> Result<()> {
        enter(&self.channel)?;
        self.is_in_step = false;
        let outcome = self.move_all(refusal).await;
        let has_broken = outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::System);
        if has_broken {
            // A collective that fails can leave requests posted.
            mem::forget((self.sent.take(), self.received.take(), self.prepared.take()));
        }
        self.channel.is_out_of_step.set(!self.is_in_step || has_broken);
        outcome
    }

    fn gets_result(&self) -> bool {
        matches!(self.kind, Kind::Broadcast)
            || self.terms.root.is_none_or(|root| root == self.channel.rank)
    }

    /// Whether so many elements of each rank travel in the exchange.
    fn is_short(&self, len: usize) -> bool {
        let is_joined = matches!(self.kind, Kind::Gather | Kind::AllToAll);
        len <= if is_joined { room_to_join(self.channel.size) } else { SHORT } / packed_size::<T>()
    }

    async fn move_all(&mut self, refusal: Option<Error>) -> Result<()> {
        let (channel, is_broadcast) =
            (Rc::clone(&self.channel), matches!(self.kind, Kind::Broadcast));
        let is_silent = is_broadcast && self.terms.root != Some(channel.rank);
        let own = if is_silent { &[] } else { &self.input[..] };
        let shown = if self.is_short(own.len()) { own } else { &[] };
        let mut data = channel.session.pool.small(shown.len() * packed_size::<T>());
        pack::pack(shown, &mut data);
        let key = [
            mix(self.terms.key(), self.serial) | 1,
            fingerprint(T::LAYOUT) ^ channel.unchecked.get(),
        ];
        let key = if refusal.is_some() { DISAGREED } else { key };
        let mut all = Summary { key, least: own.len(), most: own.len(), data };
        if let Kind::Reduce(op, _) = &self.kind {
            let mut combiner = Combiner::new(op);
            all.exchange_later(&channel, reducing(&mut combiner)).await?;
            self.panic = combiner.into_panic();
        } else {
            all.exchange_later(&channel, join).await?;
        }
        if all.key == DISAGREED {
            let note = refusal.as_ref().map_or(Note::of(self.terms), Note::failed);
            let error = disagreement::explain(&channel, note)?;
            self.is_in_step = true;
            return Err(refusal.unwrap_or(error));
        }
        self.is_in_step = true;

        let (len, ranks, is_even) = (all.most, channel.size, is_broadcast || all.least == all.most);
        if !matches!(self.kind, Kind::Gather) && !is_even {
            self.terms.check_lens(&all, self.input.len())?;
        }
        let is_all_to_all = matches!(self.kind, Kind::AllToAll);
        ensure!(
            !is_all_to_all || len % ranks == 0,
            Length,
            "{len} elements do not divide among {ranks} ranks"
        );
        if self.is_short(len) {
            let (bytes, share) = (len * packed_size::<T>(), len / ranks * packed_size::<T>());
            ensure!(
                !matches!(self.kind, Kind::Reduce(..)) || all.data.len() == bytes,
                InvalidData,
                "{UNCOMBINED}"
            );
            let own = |source| &all.data[source * bytes + channel.rank * share..][..share];
            return match is_all_to_all {
                true => self.deliver(&Vec::from_iter((0..ranks).map(own)).concat()),
                false => self.deliver(&all.data),
            };
        }
        match self.action(len).filter(|_| is_even) {
            Some(action) => self.by_library(action, len).await?,
            None if matches!(self.kind, Kind::Reduce(..)) => self.reduce_in_steps(len).await?,
            None => self.by_messages(is_even, len).await?,
        }
        let received = self.received.take();
        let outcome = self.deliver(received.as_deref().unwrap_or_default());
        self.received = received;
        outcome
    }

    fn deliver(&mut self, packed: &[u8]) -> Result<()> {
        let packed = if self.gets_result() { packed } else { &[] };
        let len = packed.len() / packed_size::<T>();
        // SAFETY: unpacking writes only valid elements, and all of them if it succeeds.
        unsafe {
            match self.output.len() == len {
                true => crate::BufferMut::overwrite(&mut self.output, len, |to| {
                    pack::unpack(packed, to)
                }),
                false => filled(len, |to| pack::unpack(packed, to)).map(|it| self.output = it),
            }
        }
    }

    /// The library's call for `len` elements of each rank, if it has one that is right.
    fn action(&self, len: usize) -> Option<Action> {
        let (root, bytes) = (self.terms.root, len * packed_size::<T>());
        match self.kind {
            Kind::Broadcast => root.map(|root| Action::Broadcast { root }),
            Kind::Reduce(_, op) => {
                op.filter(|_| bytes <= INT_MAX).map(|(op, _)| Action::Reduce { root, op })
            }
            Kind::Gather => (bytes.saturating_mul(self.channel.size) <= INT_MAX)
                .then_some(Action::Gather { root }),
            Kind::AllToAll => (bytes <= INT_MAX).then_some(Action::AllToAll),
        }
    }

    /// Packs the input, and makes room for the result of `len` elements of each rank. Gives the
    /// first share to send, and the start of the room.
    fn stage(&mut self, len: usize) -> Result<(Region, *mut u8)> {
        let (bytes, ranks) = (len * packed_size::<T>(), self.channel.size);
        let shares =
            if let Kind::Gather = self.kind { ranks * usize::from(self.gets_result()) } else { 1 };
        let to = room(&self.channel, &mut self.received, shares * bytes)?;
        if let Kind::Broadcast = self.kind {
            if self.terms.root == Some(self.channel.rank) {
                pack::pack(&self.input, to);
            }
            return Ok((Region::bytes(to.start(), bytes), to.start()));
        }
        let (to, from) = (to.start(), self.packed_input()?);
        let share = match self.kind {
            Kind::Reduce(_, Some((_, scalar))) => {
                Region::new(from, bytes / scalar.size(), datatype::scalar(scalar))
            }
            Kind::AllToAll => Region::bytes(from, bytes / ranks),
            _ => Region::bytes(from, bytes),
        };
        Ok((share, to))
    }

    fn packed_input(&mut self) -> Result<*mut u8> {
        let from = room(&self.channel, &mut self.sent, self.input.len() * packed_size::<T>())?;
        pack::pack(&self.input, from);
        Ok(from.start())
    }

    async fn by_library(&mut self, action: Action, len: usize) -> Result<()> {
        let (share, to) = self.stage(len)?;
        let mut started;
        // SAFETY: the staging has the agreed sizes, and is kept until the request is over.
        let request = unsafe {
            match &mut self.prepared {
                Some(prepared) => prepared.restart().map(|()| prepared)?,
                None => {
                    started = action.start(self.channel.agreed(), share, to)?;
                    &mut started
                }
            }
        };
        complete(&self.channel, std::slice::from_mut(request)).await
    }

    /// A gather or an all-to-all whose shares differ, or are too long for the library's.
    async fn by_messages(&mut self, is_even: bool, len: usize) -> Result<()> {
        let (channel, size) = (Rc::clone(&self.channel), packed_size::<T>());
        let is_all_to_all = matches!(self.kind, Kind::AllToAll);
        let own = self.input.len() * size / if is_all_to_all { channel.size } else { 1 };
        let mut lens = vec![if is_all_to_all { own } else { len * size }; channel.size];
        if !is_even {
            let from = room(&channel, &mut self.sent, size_of::<usize>())?;
            from.copy_from_slice(&own.to_ne_bytes());
            let to = room(&channel, &mut self.received, size_of_val(&*lens))?;
            let share = Region::bytes(from.start(), from.len());
            // SAFETY: there is room for a length of each rank, which is kept.
            let request = unsafe {
                Action::Gather { root: None }.start(channel.agreed(), share, to.start())?
            };
            complete(&channel, &mut [request]).await?;
            lens = to.as_chunks().0.iter().map(|&it| usize::from_ne_bytes(it)).collect();
        }
        lens.truncate(if self.gets_result() { channel.size } else { 0 });
        let (from, to) =
            (self.packed_input()?, room(&channel, &mut self.received, total(&lens))?.start());
        let targets = self.terms.root.map_or(0..channel.size, |root| root..root + 1);
        let sent = targets.map(|rank| {
            (
                rank,
                Region::bytes(from.wrapping_add(if is_all_to_all { rank * own } else { 0 }), own),
            )
        });
        let received =
            end_to_end(&lens).map(|(start, len)| Region::bytes(to.wrapping_add(start), len));
        // SAFETY: the ranks have told each other these lengths, and the staging is kept.
        unsafe { trade(&channel, sent, received.enumerate()) }.await
    }

    /// Takes the steps of the exchange again, with all the elements.
    async fn reduce_in_steps(&mut self, len: usize) -> Result<()> {
        let (channel, bytes) = (Rc::clone(&self.channel), len * packed_size::<T>());
        let ours = Region::bytes(self.packed_input()?, bytes);
        let theirs = Region::bytes(room(&channel, &mut self.received, bytes)?.start(), bytes);
        let (Kind::Reduce(op, _), Some(sent), Some(received)) =
            (&self.kind, &mut self.sent, &self.received)
        else {
            unreachable!("this is a reduction, which has been staged")
        };
        let mut combiner = Combiner::new(op);
        for (source, targets) in channel.steps().iter().cloned() {
            // SAFETY: all ranks have this length, and the staging is kept.
            unsafe {
                trade(&channel, targets.map(|it| (it, ours)), [(source, theirs)].into_iter())
            }
            .await?;
            combiner.merge(sent, received, source < channel.rank);
        }
        let failures = usize::from(combiner.has_failed());
        self.panic = combiner.into_panic();
        mem::swap(&mut self.sent, &mut self.received);
        let mut all =
            Summary { key: [1; 2], least: 0, most: failures, data: channel.session.pool.small(0) };
        all.exchange_later(&channel, join).await?;
        ensure!(all.most == 0, InvalidData, "{UNCOMBINED}");
        Ok(())
    }
}

/// A rank that cannot combine passes on no data.
fn reducing<T: Datatype>(combiner: &mut Combiner<T, impl Reduction<T>>) -> impl Merge {
    |ours: &mut Staging, theirs: &[u8], are_earlier| {
        if theirs.len() != ours.len() || !combiner.merge(ours, theirs, are_earlier) {
            ours.set_len(0);
        }
    }
}

/// The staging, which is replaced only if it has another length.
fn room<'a>(
    channel: &Channel,
    staging: &'a mut Option<Staging>,
    bytes: usize,
) -> Result<&'a mut Staging> {
    let kept = staging.take().filter(|it| it.len() == bytes);
    Ok(staging.insert(kept.map_or_else(|| channel.session.pool.take(bytes), Ok)?))
}

/// # Safety
///
/// The regions must have the sizes that their ranks expect, and be kept until this ends well.
async unsafe fn trade(
    channel: &Channel,
    sent: impl Iterator<Item = (usize, Region)>,
    received: impl Iterator<Item = (usize, Region)>,
) -> Result<()> {
    let with = |rank| Envelope { comm: channel.agreed(), rank: Some(rank), tag: Some(1) };
    // SAFETY: the caller's promise.
    let receives =
        received.map(|(rank, region)| unsafe { RawRequest::receive(region, with(rank)) });
    // SAFETY: as above.
    let sends = sent.map(|(rank, region)| unsafe { RawRequest::send(region, with(rank)) });
    complete(channel, &mut receives.chain(sends).collect::<Result<Vec<_>>>()?).await
}

/// The ranks have agreed, so none leaves before it has done its part.
async fn complete(channel: &Channel, requests: &mut [RawRequest]) -> Result<()> {
    for request in requests {
        until(channel, channel.rank, || Ok(request.poll()?.then_some(()))).await?;
    }
    Ok(())
}
