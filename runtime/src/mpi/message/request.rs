//! One-shot requests.

use super::address::{Source, To};
use super::payload::copy_into;
use super::several::{Awaited, Finish, Look};
use super::transfer::{Address, Transfer};
use crate::datatype::Sealed;
use crate::error::{Result, ensure};
use crate::mpi::call::Call;
use crate::mpi::{Comm, Payload, Peer, Status, Tag};
use crate::{BufferMut, Datatype};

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
    is_reported: bool,
}

impl Comm {
    /// Starts to send `data` (`MPI_Isend`). A slice or a device's vector is copied first.
    #[track_caller]
    pub fn isend<T: Datatype>(
        &self,
        data: impl Payload<T>,
        to: impl Into<Peer>,
        tag: u32,
    ) -> Result<Request<'_, T>> {
        Request::start(self.call("isend"), data, Address::To(To(to.into(), tag)))
    }

    /// Starts to receive a message of at most `buffer`'s length (`MPI_Irecv`).
    #[track_caller]
    pub fn irecv<T: Datatype>(
        &self,
        buffer: impl Payload<T>,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<Request<'_, T>> {
        Request::start(self.call("irecv"), buffer, Address::From(Source(from.into(), tag.into())))
    }
}

impl<'comm, T: Datatype> Request<'comm, T> {
    fn start(call: Call<'comm>, buffer: impl Payload<T>, address: Address) -> Result<Self> {
        call.run(|| {
            let mut transfer = Transfer::new(call.comm, buffer.into_vec()?, address)?;
            transfer.start().map(|()| Self { transfer, spent: false, is_reported: false })
        })
    }

    /// Waits until the request is over, and gives back its buffer (`MPI_Wait`).
    ///
    /// A receive's buffer is cut to the length of the message.
    #[track_caller]
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.take("wait")
    }

    /// Like [`wait`](Self::wait), and says what a receive got.
    #[track_caller]
    pub fn wait_with_status(mut self) -> Result<(Vec<T>, Status)> {
        let buffer = self.take("wait_with_status")?;
        Ok((buffer, self.status().unwrap_or(Status::NOTHING)))
    }

    /// Like [`wait`](Self::wait), and copies the elements to the start of `buffer`, which may be on a device.
    #[track_caller]
    pub fn wait_into<B: BufferMut<Element = T> + ?Sized>(
        mut self,
        buffer: &mut B,
    ) -> Result<Status> {
        let (values, status) = (self.take("wait_into")?, self.status().unwrap_or(Status::NOTHING));
        self.transfer
            .comm
            .call("wait_into")
            .run(|| copy_into(&values[..status.len], buffer))
            .map(|()| status)
    }

    /// Whether the request is over, so that [`wait`](Self::wait) will return at once (`MPI_Test`).
    #[track_caller]
    pub fn test(&mut self) -> Result<bool> {
        self.transfer
            .comm
            .call("test")
            .run(|| self.transfer.test().inspect_err(|_| self.spent = true))
    }

    /// What a receive got, once [`test`](Self::test) or [`wait_any`](crate::mpi::wait_any) has found it to be over.
    pub fn status(&self) -> Option<Status> {
        self.transfer.status
    }

    #[track_caller]
    pub(super) fn take(&mut self, name: &'static str) -> Result<Vec<T>> {
        self.transfer.comm.call(name).wait(self.transfer.address, || {
            let was_spent = std::mem::replace(&mut self.spent, true);
            ensure!(!was_spent, InvalidInput, "the request has given its result already");
            self.transfer.wait().map(|()| self.transfer.take_buffer())
        })
    }
}

impl<T: Datatype> Sealed for Request<'_, T> {}

impl<T: Datatype> Awaited for Request<'_, T> {
    fn comm(&self) -> &Comm {
        self.transfer.comm
    }

    fn look(&mut self, index: usize) -> Result<Look> {
        if self.spent {
            return Ok(Look::Reported);
        }
        self.transfer.set_place(index);
        Ok(Look::at(
            self.transfer.poll().inspect_err(|_| self.spent = true)?,
            &mut self.is_reported,
        ))
    }

    fn check_hope(&self) -> Option<Result<()>> {
        (!self.spent && !self.is_reported).then(|| self.transfer.check_hope())
    }
}

impl<T: Datatype> Finish for Request<'_, T> {
    type Output = Vec<T>;

    fn finish(mut self) -> Result<Vec<T>> {
        if self.spent { Ok(Vec::new()) } else { self.take("wait_all") }
    }
}
