//! Blocking messages between two ranks.

use std::mem::MaybeUninit;
use std::slice;

use super::address::Address;
use super::comm::Call;
use super::format::{Format, from_sender};
use super::sys::Region;
use super::sys::message::{self, Direction, Envelope, Matched, RawRequest};
use super::uninit::{as_uninit, filled};
use super::{Comm, Peer, Status, Tag, landing};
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

    fn receive_vec<T: Datatype>(&self, from: Option<Envelope>) -> Result<(Vec<T>, Status)> {
        let Some(from) = from else { return Ok((Vec::new(), Status::NOTHING)) };
        let (format, message) = (Format::of_message(self)?, Matched::wait_for(from)?);
        let len = format.status(message.arrival, usize::MAX).map_or(0, |status| status.len);
        let mut status = Status::NOTHING;
        // SAFETY: a message that is received without error has `len` elements.
        let values = unsafe {
            filled(len, |values| self.accept(format, message, values).map(|it| status = it))?
        };
        Ok((values, status))
    }

    #[inline(always)]
    fn receive_over<B: BufferMut + ?Sized>(
        &self,
        from: Option<Envelope>,
        buffer: &mut B,
    ) -> Result<Status> {
        // SAFETY: receiving writes only valid elements.
        buffer.with_slice_mut(|values| self.receive_into(from, unsafe { as_uninit(values) }))
    }

    /// Initialises as many of `values` as the status says, and only with valid elements.
    #[inline(always)]
    fn receive_into<T: Datatype>(
        &self,
        from: Option<Envelope>,
        values: &mut [MaybeUninit<T>],
    ) -> Result<Status> {
        let Some(from) = from else { return Ok(Status::NOTHING) };
        let format = Format::of_message(self)?;
        if !format.is_packed() || format.span(values.len()) > landing::SMALL {
            return self.accept(format, Matched::wait_for(from)?, values);
        }
        let landing = &self.session.landing;
        let mut area = landing.shared();
        format.prepare(&mut area);
        // SAFETY: the region is the landing area, which is safe from an overrun.
        let arrival =
            unsafe { message::receive(landing.area(area.as_mut_ptr(), area.len()), from)? };
        format.deliver(arrival, &area, values)
    }

    /// Receives `message` whether it fits or not, so that its sender does not wait for ever.
    #[inline(never)]
    fn accept<T: Datatype>(
        &self,
        format: Format<T>,
        message: Matched,
        values: &mut [MaybeUninit<T>],
    ) -> Result<Status> {
        let arrival = message.arrival;
        let status = format.status(arrival, values.len());
        if let (Ok(status), false) = (&status, format.is_labelled()) {
            // SAFETY: the region has the message's length, and a fence takes what it does.
            let post = |region| unsafe { message.receive(region) };
            let landing = &self.session.landing;
            let receive = |region| match format.is_packed() && landing.is_faster_fenced(region) {
                true => landing.fence(region, post),
                false => post(region),
            };
            let received = format.incoming(&mut values[..status.len], receive);
            return received.map(|()| *status).map_err(|error| from_sender(error, arrival));
        }
        let mut staging = self.session.pool.take(arrival.bytes)?;
        let region = Region::bytes(staging.start(), arrival.bytes);
        // SAFETY: the region is `staging`, which has the message's size.
        unsafe { message.receive(region)? };
        format.deliver(arrival, &staging, values)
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
