//! Blocking messages between two ranks.

use std::mem::MaybeUninit;
use std::slice;

use super::address::Address;
use super::comm::Call;
use super::format::Format;
use super::sys::message::{self, Direction, Envelope, RawRequest};
use super::{Comm, Peer, Status, Tag};
use crate::error::{Result, ensure};
use crate::{Buffer, BufferMut, Datatype};

impl Comm {
    /// Sends `data`, and may wait until `to` receives it (`MPI_Send`).
    #[track_caller]
    pub fn send<B: Buffer + ?Sized>(&self, data: &B, to: impl Into<Peer>, tag: u32) -> Result<()> {
        self.call("send").send(data, Address::to(to, tag))
    }

    /// Sends one value.
    #[track_caller]
    pub fn send_value<T: Datatype>(&self, value: T, to: impl Into<Peer>, tag: u32) -> Result<()> {
        self.call("send_value").send(slice::from_ref(&value), Address::to(to, tag))
    }

    /// Waits for a message of any length (`MPI_Mprobe`, `MPI_Mrecv`).
    #[track_caller]
    pub fn recv<T: Datatype>(&self, from: impl Into<Peer>, tag: impl Into<Tag>) -> Result<Vec<T>> {
        let from = Address::from(from, tag);
        self.call("recv").wait(from, || Ok(self.receive_vec(from.on(self)?)?.0))
    }

    /// Like [`recv`](Self::recv), and says who sent the message, and with which tag.
    #[track_caller]
    pub fn recv_with_status<T: Datatype>(
        &self,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<(Vec<T>, Status)> {
        let from = Address::from(from, tag);
        self.call("recv_with_status").wait(from, || self.receive_vec(from.on(self)?))
    }

    /// Waits for a message of exactly one value.
    #[track_caller]
    pub fn recv_value<T: Datatype>(&self, from: impl Into<Peer>, tag: impl Into<Tag>) -> Result<T> {
        let from = Address::from(from, tag);
        self.call("recv_value").wait(from, || {
            let (mut value, envelope) = (MaybeUninit::uninit(), from.on(self)?);
            let Status { len, .. } = self.receive_into(envelope, slice::from_mut(&mut value))?;
            ensure!(
                len == 1,
                Length,
                "expected one `{}` in {from}, but got none",
                T::LAYOUT.name()
            );
            // SAFETY: one element was received.
            Ok(unsafe { value.assume_init() })
        })
    }

    /// Waits for a message, and puts it at the start of `buffer` (`MPI_Recv`).
    ///
    /// A message that is too long or invalid is an error. It is used up, and `buffer` is unchanged.
    #[track_caller]
    pub fn recv_into<B: BufferMut + ?Sized>(
        &self,
        buffer: &mut B,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<Status> {
        let from = Address::from(from, tag);
        self.call("recv_into").wait(from, || self.receive_over(from.on(self)?, buffer))
    }

    /// Sends `data` while it receives a message of any length, so a ring cannot deadlock.
    #[track_caller]
    pub fn send_recv<B: Buffer + ?Sized>(
        &self,
        data: &B,
        to: impl Into<Peer>,
        from: impl Into<Peer>,
        tag: u32,
    ) -> Result<Vec<B::Element>> {
        let (to, from) = (Address::to(to, tag), Address::from(from, tag));
        self.call("send_recv").send_while(data, to, from, |from| Ok(self.receive_vec(from)?.0))
    }

    /// Like [`send_recv`](Self::send_recv), but receives as [`recv_into`](Self::recv_into) does.
    #[track_caller]
    pub fn send_recv_into<B: Buffer + ?Sized, C: BufferMut + ?Sized>(
        &self,
        data: &B,
        to: impl Into<Peer>,
        buffer: &mut C,
        from: impl Into<Peer>,
        tag: u32,
    ) -> Result<Status> {
        let (to, from) = (Address::to(to, tag), Address::from(from, tag));
        self.call("send_recv_into")
            .send_while(data, to, from, |from| self.receive_over(from, buffer))
    }

    /// Waits for a message of `T`s, and describes it without receiving it (`MPI_Probe`).
    #[track_caller]
    pub fn probe<T: Datatype>(&self, from: impl Into<Peer>, tag: impl Into<Tag>) -> Result<Status> {
        let status = self.call("probe").probe::<T>(Address::from(from, tag), true)?;
        Ok(status.unwrap_or(Status::NOTHING))
    }

    /// Like [`probe`](Self::probe), but gives `None` if no message is there yet (`MPI_Iprobe`).
    #[track_caller]
    pub fn try_probe<T: Datatype>(
        &self,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<Option<Status>> {
        self.call("try_probe").probe::<T>(Address::from(from, tag), false)
    }
}

impl Call<'_> {
    #[inline(always)]
    fn send<B: Buffer + ?Sized>(self, data: &B, to: Address) -> Result<()> {
        self.wait(to, || {
            let Some(envelope) = to.on(self.comm)? else { return Ok(()) };
            data.with_slice(|values| {
                let outgoing = Format::of_message(self.comm)?.outgoing(values)?;
                // SAFETY: `outgoing` keeps its region readable.
                unsafe { message::send(outgoing.region, envelope) }
            })
        })
    }

    fn send_while<B: Buffer + ?Sized, R>(
        self,
        data: &B,
        to: Address,
        from: Address,
        receive: impl FnOnce(Option<Envelope>) -> Result<R>,
    ) -> Result<R> {
        /// A send of borrowed memory, which must end before the borrow does, even in a panic.
        struct Sending(RawRequest);

        impl Drop for Sending {
            fn drop(&mut self) {
                let _ = self.0.finish_send(true);
            }
        }

        self.wait(format_args!("{from}, and for {to}"), || {
            let (to, from) = (to.on(self.comm)?, from.on(self.comm)?);
            let Some(to) = to else { return receive(from) };
            data.with_slice(|values| {
                let outgoing = Format::of_message(self.comm)?.outgoing(values)?;
                // SAFETY: `sending` is dropped, and so waited for, before `outgoing` is.
                let mut sending = Sending(unsafe {
                    RawRequest::new(Direction::Send, false, outgoing.region, to)?
                });
                let received = receive(from)?;
                sending.0.finish_send(true).map(|_| received)
            })
        })
    }

    fn probe<T: Datatype>(self, from: Address, wait: bool) -> Result<Option<Status>> {
        self.wait(from, || {
            let Some(from) = from.on(self.comm)? else { return Ok(Some(Status::NOTHING)) };
            let format = Format::<T>::of_message(self.comm)?;
            message::probe(from, wait)?.map(|it| format.status(it, usize::MAX)).transpose()
        })
    }
}
