//! Persistent requests.

use std::panic::Location;

use super::address::{Source, To};
use super::payload::copy_into;
use super::several::{Awaited, Finish, Look, Restart};
use super::transfer::{Address, Transfer};
use crate::datatype::Sealed;
use crate::mpi::call::{Call, Caller};
use crate::mpi::{Comm, Payload, Peer, Status, Tag};
use crate::{Buffer, BufferMut, Datatype, Result};

const UNDER_WAY: &str = "the buffer is in use, since the request was started and not waited for";

/// A send or receive that is set up once and started many times. A round allocates nothing.
///
/// Dropping one that is under way does what dropping a [`Request`](crate::mpi::Request) does.
#[derive(Debug)]
pub struct Persistent<'comm, T: Datatype> {
    transfer: Transfer<'comm, T>,
    /// Whether `wait_any` has nothing new to say of it.
    is_reported: bool,
}

/// A round of a [`Persistent`] request. It borrows the request, and so its buffer, until it is
/// waited for.
#[derive(Debug)]
#[must_use = "the request stays under way until it is waited for"]
pub struct Started<'request, 'comm, T: Datatype>(&'request mut Persistent<'comm, T>);

impl Comm {
    /// Sets up repeated sends of `buffer`, whose contents may change (`MPI_Send_init`).
    #[track_caller]
    pub fn send_init<T: Datatype>(
        &self,
        buffer: impl Payload<T>,
        to: impl Into<Peer>,
        tag: u32,
    ) -> Result<Persistent<'_, T>> {
        Persistent::new(self.call("send_init"), buffer, Address::To(To(to.into(), tag)))
    }

    /// Sets up repeated receives into the start of `buffer` (`MPI_Recv_init`).
    #[track_caller]
    pub fn recv_init<T: Datatype>(
        &self,
        buffer: impl Payload<T>,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<Persistent<'_, T>> {
        Persistent::new(
            self.call("recv_init"),
            buffer,
            Address::From(Source(from.into(), tag.into())),
        )
    }
}

impl<'comm, T: Datatype> Persistent<'comm, T> {
    fn new(call: Call<'comm>, buffer: impl Payload<T>, address: Address) -> Result<Self> {
        let transfer = call.run(|| Transfer::persistent(call.comm, buffer.into_vec()?, address))?;
        Ok(Self { transfer, is_reported: true })
    }

    /// Starts a round (`MPI_Start`). It is an error if the last one was not waited for.
    #[track_caller]
    #[inline]
    pub fn start(&mut self) -> Result<Started<'_, 'comm, T>> {
        self.transfer.comm.call("start").run(|| self.restart())?;
        Ok(Started(self))
    }

    /// Waits for a round whose [`Started`] was dropped, as it must be to keep a request under way
    /// from one turn of a loop to the next. An idle request returns at once.
    #[track_caller]
    #[inline]
    pub fn wait(&mut self) -> Result<Status> {
        self.end_round(Location::caller())?;
        Ok(self.status().unwrap_or(Status::NOTHING))
    }

    /// Whether [`wait`](Self::wait) will return at once (`MPI_Test`).
    #[track_caller]
    pub fn test(&mut self) -> Result<bool> {
        self.is_ready(Location::caller())
    }

    /// Fills the start of the buffer for the next round, from the host or a device.
    #[track_caller]
    pub fn copy_from<B: Buffer<Element = T> + ?Sized>(&mut self, values: &B) -> Result<()> {
        self.transfer.comm.call("copy_from").run(|| {
            self.check_idle()?;
            values.with_slice(|values| copy_into(values, self.buffer_mut()))
        })
    }

    /// Copies what the last round received to the start of `buffer`, on the host or a device.
    #[track_caller]
    pub fn copy_into<B: BufferMut<Element = T> + ?Sized>(&self, buffer: &mut B) -> Result<()> {
        self.transfer.comm.call("copy_into").run(|| {
            self.check_idle()?;
            copy_into(&self.buffer()[..self.status().map_or(0, |it| it.len)], buffer)
        })
    }

    /// What the last round received, once it is over.
    pub fn status(&self) -> Option<Status> {
        self.transfer.status
    }

    /// The buffer.
    ///
    /// # Panics
    ///
    /// If this is a receive that was started and not waited for.
    #[track_caller]
    #[inline]
    pub fn buffer(&self) -> &[T] {
        self.transfer.buffer().expect(UNDER_WAY)
    }

    /// The buffer, to fill for the next round.
    ///
    /// # Panics
    ///
    /// If the request was started and not waited for.
    #[track_caller]
    #[inline]
    pub fn buffer_mut(&mut self) -> &mut [T] {
        self.transfer.buffer_mut().expect(UNDER_WAY)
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
        self.0.test()
    }
}

impl<T: Datatype> Sealed for Persistent<'_, T> {}

impl<T: Datatype> Awaited for Persistent<'_, T> {
    fn comm(&self) -> &Comm {
        self.transfer.comm
    }

    fn look(&mut self, index: usize) -> Result<Look> {
        self.transfer.set_place(index);
        let is_over = self.transfer.poll().inspect_err(|_| self.is_reported = true)?;
        self.transfer.release();
        Ok(Look::at(is_over, &mut self.is_reported))
    }

    fn check_hope(&self) -> Option<Result<()>> {
        (!self.is_reported).then(|| self.transfer.check_hope())
    }
}

impl<T: Datatype> Restart for Persistent<'_, T> {
    #[inline]
    fn check_idle(&self) -> Result<()> {
        self.transfer.check_idle()
    }

    #[inline]
    fn restart(&mut self) -> Result<()> {
        self.is_reported = false;
        self.transfer.start()
    }

    fn is_ready(&mut self, caller: Caller) -> Result<bool> {
        let is_over = Call::at(self.transfer.comm, "test", caller).run(|| self.transfer.test())?;
        self.transfer.release();
        Ok(is_over)
    }

    #[inline]
    fn end_round(&mut self, caller: Caller) -> Result<()> {
        let transfer = &mut self.transfer;
        self.is_reported = true;
        Call::at(transfer.comm, "wait", caller).wait(transfer.address, || transfer.wait())?;
        transfer.release();
        Ok(())
    }
}

impl<T: Datatype> Sealed for Started<'_, '_, T> {}

impl<T: Datatype> Awaited for Started<'_, '_, T> {
    fn comm(&self) -> &Comm {
        self.0.comm()
    }

    fn look(&mut self, index: usize) -> Result<Look> {
        self.0.look(index)
    }

    fn check_hope(&self) -> Option<Result<()>> {
        self.0.check_hope()
    }
}

impl<T: Datatype> Finish for Started<'_, '_, T> {
    type Output = Status;

    fn finish(self) -> Result<Status> {
        self.wait()
    }
}
