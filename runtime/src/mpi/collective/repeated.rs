//! Persistent collectives.

use std::fmt;
use std::panic::Location;

use super::agreement::Terms;
use super::pending::{AWAITED, Outbox, collect, launch};
use super::round::{Kind, Round};
use crate::Datatype;
use crate::datatype::Sealed;
use crate::error::{Result, ensure};
use crate::mpi::call::{Call, Caller};
use crate::mpi::message::several::{AllStarted, Awaited, Look, Restart, start_all};
use crate::mpi::{Comm, Payload};
use crate::ops::Reduction;

const UNDER_WAY: &str = "the collective was started and not waited for";

/// A collective that is set up once and started many times, with equally long buffers on all ranks.
///
/// Each round is a collective call, and fails on all ranks if they start different ones.
pub struct PersistentCollective<'comm, T: Datatype> {
    comm: &'comm Comm,
    /// It is with its task while it is under way.
    round: Option<Round<T>>,
    outbox: Outbox<T>,
    /// That of a round that is over, until it is waited for.
    outcome: Option<Result<()>>,
    is_reported: bool,
}

impl Comm {
    /// Sets up repeated barriers.
    #[track_caller]
    pub fn barrier_init(&self) -> Result<PersistentCollective<'_, u8>> {
        let call = self.call("barrier_init");
        call.prepare(call.terms::<u8>(None), Kind::Gather, Ok(Vec::new()))
    }

    /// Sets up repeated broadcasts of the `buffer` of `root`.
    #[track_caller]
    pub fn broadcast_init<T: Datatype>(
        &self,
        buffer: impl Payload<T>,
        root: usize,
    ) -> Result<PersistentCollective<'_, T>> {
        let call = self.call("broadcast_init");
        call.prepare(call.terms::<T>(Some(root)), Kind::Broadcast, buffer.into_vec())
    }

    /// Sets up repeated gathers to `root`.
    #[track_caller]
    pub fn gather_init<T: Datatype>(
        &self,
        buffer: impl Payload<T>,
        root: usize,
    ) -> Result<PersistentCollective<'_, T>> {
        let call = self.call("gather_init");
        call.prepare(call.terms::<T>(Some(root)), Kind::Gather, buffer.into_vec())
    }

    /// Sets up repeated gathers to all ranks.
    #[track_caller]
    pub fn all_gather_init<T: Datatype>(
        &self,
        buffer: impl Payload<T>,
    ) -> Result<PersistentCollective<'_, T>> {
        let call = self.call("all_gather_init");
        call.prepare(call.terms::<T>(None), Kind::Gather, buffer.into_vec())
    }

    /// Sets up repeated sends of an equal share of `buffer` to each rank.
    #[track_caller]
    pub fn all_to_all_init<T: Datatype>(
        &self,
        buffer: impl Payload<T>,
    ) -> Result<PersistentCollective<'_, T>> {
        let call = self.call("all_to_all_init");
        call.prepare(call.terms::<T>(None), Kind::AllToAll, buffer.into_vec())
    }

    /// Sets up repeated reductions of each element, to `root`.
    #[track_caller]
    pub fn reduce_init<T: Datatype, Op: Reduction<T> + 'static>(
        &self,
        buffer: impl Payload<T>,
        op: Op,
        root: usize,
    ) -> Result<PersistentCollective<'_, T>> {
        let call = self.call("reduce_init");
        call.prepare(
            Terms { op: Op::BUILTIN, ..call.terms::<T>(Some(root)) },
            Kind::reduce(op),
            buffer.into_vec(),
        )
    }

    /// Sets up repeated reductions of each element, to all ranks.
    #[track_caller]
    pub fn all_reduce_init<T: Datatype, Op: Reduction<T> + 'static>(
        &self,
        buffer: impl Payload<T>,
        op: Op,
    ) -> Result<PersistentCollective<'_, T>> {
        let call = self.call("all_reduce_init");
        call.prepare(
            Terms { op: Op::BUILTIN, ..call.terms::<T>(None) },
            Kind::reduce(op),
            buffer.into_vec(),
        )
    }
}

impl<'a> Call<'a> {
    fn prepare<T: Datatype>(
        self,
        terms: Terms,
        kind: Kind<T>,
        buffer: Result<Vec<T>>,
    ) -> Result<PersistentCollective<'a, T>> {
        self.collective_on(terms, |call| {
            let (buffer, ranks) = (buffer?, self.comm.size());
            let (len, is_shared_out) = (buffer.len(), matches!(kind, Kind::AllToAll));
            ensure!(
                !is_shared_out || len % ranks == 0,
                Length,
                "{len} elements do not divide among {ranks} ranks"
            );
            terms.check_lens(&call.agree(len)?, len)?;
            let mut round = Round::new(&self.comm.channel, terms, kind, buffer);
            round.prepare(call.hidden())?;
            let (outbox, outcome, is_reported) = (Outbox::default(), None, true);
            Ok(PersistentCollective {
                comm: self.comm,
                round: Some(round),
                outbox,
                outcome,
                is_reported,
            })
        })
    }
}

impl<T: Datatype> PersistentCollective<'_, T> {
    /// Starts a round. It is an error if the last one was not waited for.
    #[track_caller]
    pub fn start(&mut self) -> Result<AllStarted<[&mut Self; 1], &mut Self>> {
        start_all([self])
    }

    /// Waits for a round whose guard was dropped. An idle collective returns at once.
    #[track_caller]
    pub fn wait(&mut self) -> Result<()> {
        self.end_round(Location::caller())
    }

    /// Whether [`wait`](Self::wait) will return at once.
    #[track_caller]
    pub fn test(&mut self) -> Result<bool> {
        self.is_ready(Location::caller())
    }

    /// What this rank gives, to fill for the next round.
    ///
    /// # Panics
    ///
    /// If a round was started and not waited for.
    #[track_caller]
    pub fn buffer_mut(&mut self) -> &mut [T] {
        &mut self.round.as_mut().expect(UNDER_WAY).input
    }

    /// What the last round gave this rank, which is nothing if the result goes to another.
    ///
    /// # Panics
    ///
    /// If a round was started and not waited for.
    #[track_caller]
    pub fn result(&self) -> &[T] {
        &self.round.as_ref().expect(UNDER_WAY).output
    }

    fn is_over(&mut self) -> bool {
        if let Some((round, outcome)) = collect(&self.outbox) {
            (self.round, self.outcome) = (Some(round), Some(outcome));
        }
        // A round is lost if its op has panicked.
        self.round.is_some() || std::rc::Rc::strong_count(&self.outbox) == 1
    }
}

impl<T: Datatype> Sealed for PersistentCollective<'_, T> {}

impl<T: Datatype> Awaited for PersistentCollective<'_, T> {
    fn comm(&self) -> &Comm {
        self.comm
    }

    fn look(&mut self, _: usize) -> Result<Look> {
        Ok(Look::at(self.is_over(), &mut self.is_reported))
    }

    fn check_hope(&self) -> Option<Result<()>> {
        (!self.is_reported).then_some(Ok(()))
    }
}

impl<T: Datatype> Restart for PersistentCollective<'_, T> {
    fn check_idle(&self) -> Result<()> {
        let is_idle = self.round.is_some() && !matches!(self.outcome, Some(Err(_)));
        ensure!(is_idle, InvalidInput, "the collective is still under way: `wait` for it first");
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        self.check_idle()?;
        self.is_reported = false;
        self.round.take().map_or(Ok(()), |round| launch(round, None).map(|it| self.outbox = it))
    }

    fn is_ready(&mut self, caller: Caller) -> Result<bool> {
        let (call, session) = (Call::at(self.comm, "test", caller), self.comm.session());
        call.run(|| Ok(session.test(None, || Ok(self.is_over().then_some(())))?.is_some()))
    }

    fn end_round(&mut self, caller: Caller) -> Result<()> {
        let (call, session) = (Call::at(self.comm, "wait", caller), self.comm.session());
        call.wait(AWAITED, || {
            session.wait(None, || Ok(self.is_over().then_some(())), || Ok(()))?;
            self.is_reported = true;
            self.outcome.take().unwrap_or(Ok(()))
        })
    }
}

impl<T: Datatype> fmt::Debug for PersistentCollective<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.round.is_some() { "idle" } else { "under way" };
        write!(f, "a collective on `{}`s, {state}", T::LAYOUT.name())
    }
}
