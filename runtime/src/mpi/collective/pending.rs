//! Collectives that do not block.

use std::cell::Cell;
use std::rc::Rc;
use std::{fmt, panic};

use super::agreement::Terms;
use super::round::{Kind, Round};
use crate::datatype::Sealed;
use crate::mpi::call::Call;
use crate::mpi::message::several::{Awaited, Finish, Look};
use crate::mpi::{Comm, Payload};
use crate::ops::Reduction;
use crate::{Datatype, Error, Result};

pub(super) const AWAITED: &str = "the other ranks to make this call";

/// Where a task leaves its round and its outcome.
pub(super) type Outbox<T> = Rc<Cell<Option<(Round<T>, Result<()>)>>>;

/// A collective that is under way, and whose result is an `R`.
///
/// It goes on whenever this rank waits or tests, in any call. One that is dropped still takes its part.
#[must_use = "the result and any error are lost unless it is waited for"]
pub struct Pending<'comm, R> {
    call: Call<'comm>,
    take: Box<dyn FnMut() -> Option<Result<R>>>,
    result: Option<Result<R>>,
    is_reported: bool,
}

impl Comm {
    /// Starts a [`barrier`](Self::barrier).
    #[track_caller]
    pub fn ibarrier(&self) -> Result<Pending<'_, ()>> {
        let call = self.call("ibarrier");
        call.start(call.terms::<u8>(None), Kind::Gather, Ok(Vec::<u8>::new()), drop)
    }

    /// Starts a [`broadcast`](Self::broadcast).
    #[track_caller]
    pub fn ibroadcast<T: Datatype>(
        &self,
        data: impl Payload<T>,
        root: usize,
    ) -> Result<Pending<'_, Vec<T>>> {
        let call = self.call("ibroadcast");
        call.start(call.terms::<T>(Some(root)), Kind::Broadcast, data.into_vec(), |all| all)
    }

    /// Starts a [`gather`](Self::gather).
    #[track_caller]
    pub fn igather<T: Datatype>(
        &self,
        data: impl Payload<T>,
        root: usize,
    ) -> Result<Pending<'_, Option<Vec<T>>>> {
        let (call, is_root) = (self.call("igather"), self.rank() == root);
        call.start(call.terms::<T>(Some(root)), Kind::Gather, data.into_vec(), move |all| {
            is_root.then_some(all)
        })
    }

    /// Starts an [`all_gather`](Self::all_gather).
    #[track_caller]
    pub fn iall_gather<T: Datatype>(&self, data: impl Payload<T>) -> Result<Pending<'_, Vec<T>>> {
        let call = self.call("iall_gather");
        call.start(call.terms::<T>(None), Kind::Gather, data.into_vec(), |all| all)
    }

    /// Starts to send each rank an equal share of `data`, as [`all_to_all_into`](Self::all_to_all_into) does.
    #[track_caller]
    pub fn iall_to_all<T: Datatype>(&self, data: impl Payload<T>) -> Result<Pending<'_, Vec<T>>> {
        let call = self.call("iall_to_all");
        call.start(call.terms::<T>(None), Kind::AllToAll, data.into_vec(), |all| all)
    }

    /// Starts an [`all_reduce`](Self::all_reduce).
    #[track_caller]
    pub fn iall_reduce<T: Datatype>(
        &self,
        value: T,
        op: impl Reduction<T> + 'static,
    ) -> Result<Pending<'_, T>> {
        self.call("iall_reduce").start_reduction(None, Ok(vec![value]), op, |all| all[0])
    }

    /// Starts a [`reduce`](Self::reduce).
    #[track_caller]
    pub fn ireduce<T: Datatype>(
        &self,
        value: T,
        op: impl Reduction<T> + 'static,
        root: usize,
    ) -> Result<Pending<'_, Option<T>>> {
        self.call("ireduce")
            .start_reduction(Some(root), Ok(vec![value]), op, |all| all.first().copied())
    }

    /// Starts an [`all_reduce_each`](Self::all_reduce_each).
    #[track_caller]
    pub fn iall_reduce_each<T: Datatype>(
        &self,
        data: impl Payload<T>,
        op: impl Reduction<T> + 'static,
    ) -> Result<Pending<'_, Vec<T>>> {
        self.call("iall_reduce_each").start_reduction(None, data.into_vec(), op, |all| all)
    }

    /// Starts a [`reduce_each`](Self::reduce_each), whose result is `None` but on `root`.
    #[track_caller]
    pub fn ireduce_each<T: Datatype>(
        &self,
        data: impl Payload<T>,
        op: impl Reduction<T> + 'static,
        root: usize,
    ) -> Result<Pending<'_, Option<Vec<T>>>> {
        let is_root = self.rank() == root;
        self.call("ireduce_each")
            .start_reduction(Some(root), data.into_vec(), op, move |all| is_root.then_some(all))
    }
}

impl<'a> Call<'a> {
    fn start_reduction<T: Datatype, Op: Reduction<T> + 'static, R>(
        self,
        root: Option<usize>,
        input: Result<Vec<T>>,
        op: Op,
        finish: impl Fn(Vec<T>) -> R + 'static,
    ) -> Result<Pending<'a, R>> {
        self.start(
            Terms { op: Op::BUILTIN, ..self.terms::<T>(root) },
            Kind::reduce(op),
            input,
            finish,
        )
    }

    fn start<T: Datatype, R>(
        self,
        terms: Terms,
        kind: Kind<T>,
        input: Result<Vec<T>>,
        finish: impl Fn(Vec<T>) -> R + 'static,
    ) -> Result<Pending<'a, R>> {
        let input = terms.root.map_or(Ok(0), |root| self.comm.check_rank(root)).and(input);
        let refusal = input.as_ref().err().cloned();
        let round = Round::new(&self.comm.channel, terms, kind, input.unwrap_or_default());
        let outbox = self.run(|| launch(round, refusal.clone()))?;
        let take =
            move || collect(&outbox).map(|(round, outcome)| outcome.map(|()| finish(round.output)));
        self.run(|| refusal.map_or(Ok(()), Err))?;
        Ok(Pending { call: self, take: Box::new(take), result: None, is_reported: false })
    }
}

/// Hands a round to the session. With a `refusal`, it fails on all ranks.
pub(super) fn launch<T: Datatype>(
    mut round: Round<T>,
    refusal: Option<Error>,
) -> Result<Outbox<T>> {
    let (channel, outbox) = (Rc::clone(&round.channel), Outbox::default());
    channel.start_hidden()?;
    let own = Rc::clone(&outbox);
    channel.session.tasks.start(&channel, async move {
        let outcome = round.run(refusal).await;
        own.set(Some((round, outcome)));
    });
    Ok(outbox)
}

/// The round once it is over. A panic of its op goes on from here.
pub(super) fn collect<T>(outbox: &Outbox<T>) -> Option<(Round<T>, Result<()>)> {
    let (mut round, outcome) = outbox.take()?;
    round.panic.take().map_or(Some((round, outcome)), |panic| panic::resume_unwind(panic))
}

impl<R> Pending<'_, R> {
    /// Waits until it is over on this rank, and gives its result.
    pub fn wait(mut self) -> Result<R> {
        let session = self.call.comm.session();
        self.call.wait(AWAITED, || {
            session.wait(None, || self.result.take().or_else(&mut self.take).transpose(), || Ok(()))
        })
    }

    /// Whether it is over, so that [`wait`](Self::wait) will return at once.
    pub fn test(&mut self) -> Result<bool> {
        let session = self.call.comm.session();
        self.call.run(|| Ok(session.test(None, || Ok(self.is_over().then_some(())))?.is_some()))
    }

    fn is_over(&mut self) -> bool {
        self.result = self.result.take().or_else(&mut self.take);
        self.result.is_some()
    }
}

impl<R> Sealed for Pending<'_, R> {}

impl<R> Awaited for Pending<'_, R> {
    fn comm(&self) -> &Comm {
        self.call.comm
    }

    fn look(&mut self, _: usize) -> Result<Look> {
        Ok(Look::at(self.is_over(), &mut self.is_reported))
    }

    fn check_hope(&self) -> Option<Result<()>> {
        (!self.is_reported).then_some(Ok(()))
    }
}

impl<R> Finish for Pending<'_, R> {
    type Output = R;

    fn finish(self) -> Result<R> {
        self.wait()
    }
}

impl<R> fmt::Debug for Pending<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pending({})", self.call)
    }
}
