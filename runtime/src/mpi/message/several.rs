//! Starting and waiting for several requests, of one type in a slice or of any types in a tuple.

#![allow(missing_docs, reason = "the traits are sealed, and only their users are documented")]

use std::cell::RefCell;
use std::marker::PhantomData;
use std::panic::Location;
use std::rc::Rc;

use super::request::Request;
use crate::datatype::Sealed;
use crate::mpi::call::{Call, Caller};
use crate::mpi::wire::receipt::NO_PLACE;
use crate::mpi::{Comm, Pending};
use crate::{Datatype, Result, trace};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    UnderWay,
    /// It is over, which `wait_any` has not said before.
    Over,
    Reported,
}

impl Look {
    pub fn at(is_over: bool, is_reported: &mut bool) -> Self {
        match is_over {
            false => Self::UnderWay,
            true if std::mem::replace(is_reported, true) => Self::Reported,
            true => Self::Over,
        }
    }
}

/// Any kind of request.
pub trait Awaited: Sealed {
    fn comm(&self) -> &Comm;

    /// For `wait_any`, among whose requests it has this `index`. It serves no other request.
    fn look(&mut self, index: usize) -> Result<Look>;

    /// Fails if it can never end, and gives `None` if it has.
    fn check_hope(&self) -> Option<Result<()>>;
}

/// A request or a round that is waited for once.
pub trait Finish: Sealed {
    type Output;

    #[track_caller]
    fn finish(self) -> Result<Self::Output>;
}

/// A persistent request or collective.
pub trait Restart: Awaited {
    fn check_idle(&self) -> Result<()>;
    fn restart(&mut self) -> Result<()>;
    fn is_ready(&mut self, caller: Caller) -> Result<bool>;
    fn end_round(&mut self, caller: Caller) -> Result<()>;
}

impl<R: Awaited + ?Sized> Awaited for &mut R {
    fn comm(&self) -> &Comm {
        R::comm(self)
    }

    fn look(&mut self, index: usize) -> Result<Look> {
        R::look(self, index)
    }

    fn check_hope(&self) -> Option<Result<()>> {
        R::check_hope(self)
    }
}

impl<R: Restart> Restart for &mut R {
    fn check_idle(&self) -> Result<()> {
        R::check_idle(self)
    }

    #[inline]
    fn restart(&mut self) -> Result<()> {
        R::restart(self)
    }

    fn is_ready(&mut self, caller: Caller) -> Result<bool> {
        R::is_ready(self, caller)
    }

    #[inline]
    fn end_round(&mut self, caller: Caller) -> Result<()> {
        R::end_round(self, caller)
    }
}

/// Tells the tuples' implementations below from those of slices and iterators.
#[derive(Debug)]
pub struct Mixed;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a slice, an array or a tuple of persistent requests"
)]
pub trait ToStart<Item> {
    fn with<R>(&mut self, index: usize, work: impl FnOnce(&mut dyn Restart) -> R) -> Option<R>;
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not an iterator or a tuple of requests")]
pub trait AllOf<Item> {
    type Output;

    #[track_caller]
    fn finish_all(self) -> Result<Self::Output>;
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a slice or a tuple of requests")]
pub trait AnyOf {
    type Output;

    #[track_caller]
    fn next(&mut self) -> Result<Option<Self::Output>>;
}

impl<Item: Restart, List: AsMut<[Item]>> ToStart<Item> for List {
    #[inline]
    fn with<R>(&mut self, index: usize, work: impl FnOnce(&mut dyn Restart) -> R) -> Option<R> {
        self.as_mut().get_mut(index).map(|it| work(it))
    }
}

impl<Item: Finish, List: IntoIterator<Item = Item>> AllOf<Item> for List {
    type Output = Vec<Item::Output>;

    fn finish_all(self) -> Result<Self::Output> {
        // A lazy iterator would start each request only when the one before it is over.
        let requests = Vec::from_iter(self);
        let mut results = Vec::with_capacity(requests.len());
        for request in requests {
            results.push(request.finish()?);
        }
        Ok(results)
    }
}

/// What `wait_any` gives for one of a slice.
pub trait Listed: Awaited {
    type Output;

    #[track_caller]
    fn named(&mut self, index: usize) -> Result<Self::Output>;
}

impl<R: Restart> Listed for R {
    type Output = usize;

    fn named(&mut self, index: usize) -> Result<usize> {
        Ok(index)
    }
}

impl<R> Listed for Pending<'_, R> {
    type Output = usize;

    fn named(&mut self, index: usize) -> Result<usize> {
        Ok(index)
    }
}

impl<T: Datatype> Listed for Request<'_, T> {
    type Output = (usize, Vec<T>);

    fn named(&mut self, index: usize) -> Result<Self::Output> {
        Ok((index, self.take("wait_any")?))
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<R: Listed, $($generics)*> AnyOf for $type {
            type Output = R::Output;

            fn next(&mut self) -> Result<Option<R::Output>> {
                let Some(index) = next_over(&mut self[..])? else { return Ok(None) };
                self[index].named(index).map(Some)
            }
        }
    )*};
}

lists!([] [R], [] Vec<R>, [] Box<[R]>, [const N: usize] [R; N]);

impl<List: AnyOf + ?Sized> AnyOf for &mut List {
    type Output = List::Output;

    fn next(&mut self) -> Result<Option<List::Output>> {
        List::next(self)
    }
}

macro_rules! mixed {
    ($($index:tt $type:ident)*) => {
        impl<$($type: Restart),*> ToStart<Mixed> for ($($type,)*) {
            #[inline]
            fn with<R>(&mut self, index: usize, work: impl FnOnce(&mut dyn Restart) -> R) -> Option<R> {
                match index {
                    $($index => Some(work(&mut self.$index)),)*
                    _ => None,
                }
            }
        }

        impl<$($type: Finish),*> AllOf<Mixed> for ($($type,)*) {
            type Output = ($($type::Output,)*);

            fn finish_all(self) -> Result<Self::Output> {
                Ok(($(self.$index.finish()?,)*))
            }
        }

        impl<$($type: Awaited),*> AnyOf for ($($type,)*) {
            type Output = usize;

            fn next(&mut self) -> Result<Option<usize>> {
                next_over(&mut [$(&mut self.$index as &mut dyn Awaited),*])
            }
        }
    };
}

for_each_tuple!(mixed);

/// A round of several requests, from [`start_all`].
#[derive(Debug)]
#[must_use = "the requests stay under way until they are waited for"]
pub struct AllStarted<List, Item>(List, PhantomData<fn() -> Item>);

/// Starts a round of each persistent request or collective, in order, which `MPI_Startall` would not keep.
///
/// `requests` is a borrowed slice, array or `Vec` of them, or an array or a tuple of borrowed ones:
/// `start_all(&mut halos)` or `start_all((&mut inbox, &mut outbox))`. If one is still under way, none
/// is started.
#[track_caller]
pub fn start_all<List: ToStart<Item>, Item>(mut requests: List) -> Result<AllStarted<List, Item>> {
    let location = Location::caller();
    let _traced = trace::enter(trace::Kind::Call, "start_all", Some(location));
    let named = |it: &dyn Restart, outcome: Result<()>| {
        outcome.map_err(|error| Call::at(it.comm(), "start_all", location).name(error))
    };
    (0..)
        .map_while(|at| requests.with(at, |it| named(it, it.check_idle())))
        .collect::<Result<()>>()?;
    let start = |it: &mut dyn Restart| {
        let outcome = it.restart();
        named(it, outcome)
    };
    (0..).map_while(|at| requests.with(at, start)).collect::<Result<()>>()?;
    Ok(AllStarted(requests, PhantomData))
}

impl<List: ToStart<Item>, Item> AllStarted<List, Item> {
    /// Waits until all rounds are over. After an error, the later requests are still under way.
    #[track_caller]
    pub fn wait(mut self) -> Result<()> {
        let location = Location::caller();
        (0..).map_while(|at| self.0.with(at, |it| it.end_round(location))).collect()
    }

    /// Whether all rounds are over, so that [`wait`](Self::wait) will return at once.
    #[track_caller]
    pub fn test(&mut self) -> Result<bool> {
        let location = Location::caller();
        let mut looks = (0..).map_while(|at| self.0.with(at, |it| it.is_ready(location)));
        looks.try_fold(true, |all, is_ready| Ok(all & is_ready?))
    }
}

impl<List, Item> Sealed for AllStarted<List, Item> {}

impl<List: ToStart<Item>, Item> Finish for AllStarted<List, Item> {
    type Output = ();

    fn finish(self) -> Result<()> {
        self.wait()
    }
}

/// Waits for all `requests`, and gives their results in order.
///
/// They are an iterator of one type, or a tuple of any: requests, started rounds and collectives.
/// A request whose buffer [`wait_any`] has handed out gives an empty one.
#[track_caller]
pub fn wait_all<List: AllOf<Item>, Item>(requests: List) -> Result<List::Output> {
    requests.finish_all()
}

/// Waits until one more of `requests` is over. Each is named once, and after the last comes `None`.
///
/// For a slice of [`Request`]s, it gives the index and the buffer. For a slice of another kind,
/// or a tuple of any kinds, it gives the index, and that one's `wait` then returns at once.
#[track_caller]
pub fn wait_any<List: AnyOf + ?Sized>(requests: &mut List) -> Result<Option<List::Output>> {
    requests.next()
}

#[track_caller]
fn next_over(requests: &mut [impl Awaited]) -> Result<Option<usize>> {
    let Some(comm) =
        requests.first().map(|it| Comm::new(Rc::clone(&it.comm().channel), it.comm().wire()))
    else {
        return Ok(None);
    };
    // One request is polled in each turn, starting with the one that last got a message. So taking
    // all of n requests takes time in proportion to n.
    let (last_place, len) = (&comm.session().last_place, requests.len());
    let (mut next, requests) = (last_place.get() % len, RefCell::new(requests));
    let ready = || {
        let mut requests = requests.borrow_mut();
        let mut look = |index: usize| {
            requests[index]
                .look(index)
                .map_err(|error| error.context(format_args!("request {index}")))
        };
        let hinted = Some(last_place.replace(NO_PLACE)).filter(|&index| index < len);
        for (turn, index) in hinted.into_iter().chain((next..len).chain(0..next)).enumerate() {
            match look(index)? {
                Look::Over => {
                    last_place.set(index);
                    return Ok(Some(Some(index)));
                }
                Look::UnderWay if turn > 0 || hinted.is_none() => {
                    next = (index + 1) % len;
                    return Ok(None);
                }
                _ => {}
            }
        }
        Ok(Some(None))
    };
    let check_hope = || {
        requests
            .borrow()
            .iter()
            .filter_map(Awaited::check_hope)
            .reduce(Result::or)
            .unwrap_or(Ok(()))
    };
    comm.call("wait_any").wait(format_args!("any of {len} requests"), || {
        comm.session().wait(None, ready, check_hope)
    })
}
