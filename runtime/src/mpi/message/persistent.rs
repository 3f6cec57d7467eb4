//! Persistent requests.

use std::borrow::BorrowMut;
use std::marker::PhantomData;

use super::address::{Source, To};
use super::transfer::{Address, Transfer};
use crate::mpi::call::Call;
use crate::mpi::{Comm, Peer, Status, Tag};
use crate::{Datatype, Result};

/// How many labels a request may hold at once: a name's, this round's and the next's.
const LABELS: usize = 3;
const UNDER_WAY: &str = "the buffer is in use, since the request was started and not waited for";

/// A send or receive that is set up once and started many times. A round allocates nothing.
///
/// Dropping one that is under way does what dropping a [`Request`](crate::mpi::Request) does.
#[derive(Debug)]
pub struct Persistent<'comm, T: Datatype>(Transfer<'comm, T>);

/// A round of a [`Persistent`] request. It borrows the request, and so its buffer, until it is
/// waited for.
#[derive(Debug)]
#[must_use = "the request stays under way until it is waited for"]
pub struct Started<'request, 'comm, T: Datatype>(&'request mut Persistent<'comm, T>);

/// A round of several requests, from [`start_all`].
#[derive(Debug)]
#[must_use = "the requests stay under way until they are waited for"]
pub struct AllStarted<List, Item>(List, PhantomData<fn() -> Item>);

impl Comm {
    /// Sets up repeated sends of `buffer`, whose contents may change (`MPI_Send_init`).
    #[track_caller]
    pub fn send_init<T: Datatype>(
        &self,
        buffer: impl Into<Vec<T>>,
        to: impl Into<Peer>,
        tag: u32,
    ) -> Result<Persistent<'_, T>> {
        Persistent::new(self.call("send_init"), buffer.into(), Address::To(To(to.into(), tag)))
    }

    /// Sets up repeated receives into the start of `buffer` (`MPI_Recv_init`).
    #[track_caller]
    pub fn recv_init<T: Datatype>(
        &self,
        buffer: impl Into<Vec<T>>,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<Persistent<'_, T>> {
        Persistent::new(
            self.call("recv_init"),
            buffer.into(),
            Address::From(Source(from.into(), tag.into())),
        )
    }
}

impl<'comm, T: Datatype> Persistent<'comm, T> {
    fn new(call: Call<'comm>, buffer: Vec<T>, address: Address) -> Result<Self> {
        call.comm.session().pool.stock(LABELS);
        call.comm.session().letters.stock(LABELS);
        call.run(|| Transfer::new(call.comm, buffer, address)).map(Self)
    }

    /// Starts a round (`MPI_Start`). It is an error if the last one was not waited for.
    #[track_caller]
    #[inline]
    pub fn start(&mut self) -> Result<Started<'_, 'comm, T>> {
        self.0.comm.call("start").run(|| self.0.start())?;
        Ok(Started(self))
    }

    /// Waits for a round whose [`Started`] was dropped, as it must be to keep a request under way
    /// from one turn of a loop to the next. An idle request returns at once.
    #[track_caller]
    #[inline]
    pub fn wait(&mut self) -> Result<Status> {
        self.0.comm.call("wait").wait(self.0.address, || self.0.wait())?;
        self.0.release();
        Ok(self.status().unwrap_or(Status::NOTHING))
    }

    /// What the last round received, once it is over.
    pub fn status(&self) -> Option<Status> {
        self.0.status
    }

    /// The buffer.
    ///
    /// # Panics
    ///
    /// If this is a receive that was started and not waited for.
    #[track_caller]
    #[inline]
    pub fn buffer(&self) -> &[T] {
        self.0.buffer().expect(UNDER_WAY)
    }

    /// The buffer, to fill for the next round.
    ///
    /// # Panics
    ///
    /// If the request was started and not waited for.
    #[track_caller]
    #[inline]
    pub fn buffer_mut(&mut self) -> &mut [T] {
        self.0.buffer_mut().expect(UNDER_WAY)
    }
}

impl<T: Datatype> Started<'_, '_, T> {
    /// Waits until the round is over, and says what a receive got (`MPI_Wait`).
    #[track_caller]
    #[inline]
    pub fn wait(self) -> Result<Status> {
        self.0.wait()
    }

    /// Whether the round is over, so that [`wait`](Self::wait) will return at once (`MPI_Test`).
    #[track_caller]
    pub fn test(&mut self) -> Result<bool> {
        let transfer = &mut self.0.0;
        let is_over = transfer.comm.call("test").run(|| transfer.test())?;
        transfer.release();
        Ok(is_over)
    }
}

/// Starts a round of each request, in order, which `MPI_Startall` would not keep.
///
/// `requests` is a borrowed slice, array or `Vec` of requests, or an array of borrowed requests:
/// `start_all(&mut halos)` or `start_all([&mut inbox, &mut outbox])`. If one is still under way,
/// none is started.
#[track_caller]
pub fn start_all<'comm, T, List, Item>(mut requests: List) -> Result<AllStarted<List, Item>>
where
    T: Datatype,
    List: AsMut<[Item]>,
    Item: BorrowMut<Persistent<'comm, T>>,
{
    for request in requests.as_mut() {
        let Persistent(transfer) = request.borrow_mut();
        transfer.comm.call("start_all").run(|| transfer.check_idle())?;
    }
    for request in requests.as_mut() {
        let Persistent(transfer) = request.borrow_mut();
        transfer.comm.call("start_all").run(|| transfer.start())?;
    }
    Ok(AllStarted(requests, PhantomData))
}

impl<List: AsMut<[Item]>, Item> AllStarted<List, Item> {
    /// Waits until all rounds are over. After an error, the later requests are still under way.
    #[track_caller]
    pub fn wait<'comm, T: Datatype>(mut self) -> Result<()>
    where
        Item: BorrowMut<Persistent<'comm, T>>,
    {
        for request in self.0.as_mut() {
            request.borrow_mut().wait()?;
        }
        Ok(())
    }
}
