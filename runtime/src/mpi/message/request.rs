//! One-shot requests.

use std::cell::RefCell;

use super::address::{Source, To};
use super::transfer::{Address, Transfer};
use crate::Datatype;
use crate::error::{Result, ensure};
use crate::mpi::call::Call;
use crate::mpi::wire::receipt::NO_PLACE;
use crate::mpi::{Comm, Peer, Status, Tag};

/// A send or receive that is under way. It holds its buffer until it is waited for.
///
/// Dropping one loses no message. What a receive has matched goes to the next receive that wants
/// it, and a send goes on by itself.
#[derive(Debug)]
#[must_use = "a request that is dropped is never waited for"]
pub struct Request<'comm, T: Datatype> {
    transfer: Transfer<'comm, T>,
    /// Whether its buffer or its error has been handed out.
    spent: bool,
}

impl Comm {
    /// Starts to send `data` (`MPI_Isend`). A slice is copied first.
    #[track_caller]
    pub fn isend<T: Datatype>(
        &self,
        data: impl Into<Vec<T>>,
        to: impl Into<Peer>,
        tag: u32,
    ) -> Result<Request<'_, T>> {
        Request::start(self.call("isend"), data.into(), Address::To(To(to.into(), tag)))
    }

    /// Starts to receive a message of at most `buffer`'s length (`MPI_Irecv`).
    #[track_caller]
    pub fn irecv<T: Datatype>(
        &self,
        buffer: impl Into<Vec<T>>,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<Request<'_, T>> {
        Request::start(
            self.call("irecv"),
            buffer.into(),
            Address::From(Source(from.into(), tag.into())),
        )
    }
}

impl<'comm, T: Datatype> Request<'comm, T> {
    fn start(call: Call<'comm>, buffer: Vec<T>, address: Address) -> Result<Self> {
        call.run(|| {
            let mut transfer = Transfer::new(call.comm, buffer, address)?;
            transfer.start().map(|()| Self { transfer, spent: false })
        })
    }

    /// Waits until the request is over, and gives back its buffer (`MPI_Wait`).
    ///
    /// A receive's buffer is cut to the length of the message.
    #[track_caller]
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.take(self.transfer.comm.call("wait"))
    }

    /// Like [`wait`](Self::wait), and says what a receive got.
    #[track_caller]
    pub fn wait_with_status(mut self) -> Result<(Vec<T>, Status)> {
        let buffer = self.take(self.transfer.comm.call("wait_with_status"))?;
        Ok((buffer, self.status().unwrap_or(Status::NOTHING)))
    }

    /// Whether the request is over, so that [`wait`](Self::wait) will return at once (`MPI_Test`).
    #[track_caller]
    pub fn test(&mut self) -> Result<bool> {
        self.transfer
            .comm
            .call("test")
            .run(|| self.transfer.test().inspect_err(|_| self.spent = true))
    }

    /// What a receive got, once [`test`](Self::test) or [`wait_any`] has found it to be over.
    pub fn status(&self) -> Option<Status> {
        self.transfer.status
    }

    /// For `wait_any`, in whose slice this request has the `index`.
    fn is_ready(&mut self, index: usize) -> Result<bool> {
        self.transfer.set_place(index);
        let is_ready = if self.spent { Ok(false) } else { self.transfer.poll() };
        is_ready.map_err(|error| {
            self.spent = true;
            error.context(format_args!("request {index}"))
        })
    }

    fn take(&mut self, call: Call) -> Result<Vec<T>> {
        call.wait(self.transfer.address, || {
            let was_spent = std::mem::replace(&mut self.spent, true);
            ensure!(!was_spent, InvalidInput, "the request has given its result already");
            self.transfer.wait().map(|()| self.transfer.take_buffer())
        })
    }
}

/// Waits for all `requests`, and gives back their buffers in order.
#[track_caller]
pub fn wait_all<'comm, T: Datatype>(
    requests: impl IntoIterator<Item = Request<'comm, T>>,
) -> Result<Vec<Vec<T>>> {
    // A lazy iterator would start each request only when the one before it is over.
    let requests: Vec<_> = requests.into_iter().collect();
    let mut buffers = Vec::with_capacity(requests.len());
    for mut request in requests {
        buffers.push(request.take(request.transfer.comm.call("wait_all"))?);
    }
    Ok(buffers)
}

/// Waits until one more of `requests` is over, and gives its index and its buffer.
///
/// Each request is given once and keeps its place. After the last, the result is `None`.
#[track_caller]
pub fn wait_any<T: Datatype>(requests: &mut [Request<'_, T>]) -> Result<Option<(usize, Vec<T>)>> {
    let Some(first) = requests.first() else { return Ok(None) };
    let (call, len) = (first.transfer.comm.call("wait_any"), requests.len());
    // One request is polled in each turn, starting with the one that last got a message. So taking
    // all of n requests takes time in proportion to n.
    let last_place = &call.comm.session().last_place;
    let (mut next, mut spent) = (last_place.get() % len, 0);
    let address = requests[next].transfer.address;
    let requests = RefCell::new(requests);
    let ready = || {
        let mut requests = requests.borrow_mut();
        let hinted = Some(last_place.replace(NO_PLACE)).filter(|&index| index < len);
        while requests[next].spent {
            (next, spent) = ((next + 1) % len, spent + 1);
            if spent == len {
                return Ok(Some(None));
            }
        }
        for index in hinted.into_iter().chain([next]) {
            if requests[index].is_ready(index)? {
                last_place.set(index);
                return Ok(Some(Some(index)));
            }
        }
        (next, spent) = ((next + 1) % len, 0);
        Ok(None)
    };
    let check_hope = || {
        let requests = requests.borrow();
        let hopes = requests.iter().filter(|it| !it.spent).map(|it| it.transfer.check_hope());
        hopes.reduce(Result::or).unwrap_or(Ok(()))
    };
    let awaited = format_args!("{address}, or for any other request");
    let index = call.wait(awaited, || call.comm.session().wait(None, ready, check_hope))?;
    index.map(|index| Ok((index, requests.into_inner()[index].take(call)?))).transpose()
}
