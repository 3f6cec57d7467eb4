//! One-shot requests.

use super::address::Address;
use super::comm::Call;
use super::transfer::Transfer;
use super::{Comm, Peer, Status, Tag};
use crate::Datatype;
use crate::error::{Result, error};

/// A send or receive that is under way. It holds its buffer until it is waited for.
///
/// Dropping a receive cancels it. Dropping a send does not: the message can still be received,
/// and its buffer is kept until then.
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
        Request::start(self.call("isend"), data.into(), Address::to(to, tag))
    }

    /// Starts to receive a message of at most `buffer`'s length (`MPI_Irecv`).
    #[track_caller]
    pub fn irecv<T: Datatype>(
        &self,
        buffer: impl Into<Vec<T>>,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<Request<'_, T>> {
        Request::start(self.call("irecv"), buffer.into(), Address::from(from, tag))
    }
}

impl<'comm, T: Datatype> Request<'comm, T> {
    fn start(call: Call<'comm>, buffer: Vec<T>, address: Address) -> Result<Self> {
        call.run(|| {
            let mut transfer = Transfer::new(call.comm, buffer, address, false)?;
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
        self.transfer.comm.call("test").run(|| self.poll())
    }

    /// What a receive got, once [`test`](Self::test) or [`wait_any`] has found it to be over.
    pub fn status(&self) -> Option<Status> {
        self.transfer.status
    }

    fn poll(&mut self) -> Result<bool> {
        self.transfer.finish(false).inspect_err(|_| self.spent = true)
    }

    fn take(&mut self, call: Call) -> Result<Vec<T>> {
        call.wait(self.transfer.address, || {
            let was_spent = std::mem::replace(&mut self.spent, true);
            self.transfer.finish(true)?;
            let buffer = self.transfer.take_buffer().filter(|_| !was_spent);
            buffer.ok_or_else(|| error!(InvalidInput, "the request has given its result already"))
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
    let Some(first) = requests.iter().find(|request| !request.spent) else { return Ok(None) };
    let (call, address) = (first.transfer.comm.call("wait_any"), first.transfer.address);
    let index = call.wait(format_args!("{address}, or for any other request"), || {
        loop {
            for (index, request) in requests.iter_mut().enumerate() {
                let name = |error: crate::Error| error.context(format_args!("request {index}"));
                if !request.spent && request.poll().map_err(name)? {
                    return Ok(index);
                }
            }
        }
    })?;
    Ok(Some((index, requests[index].take(call)?)))
}
