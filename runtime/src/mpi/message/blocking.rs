//! Blocking messages between two ranks.

use std::mem::MaybeUninit;
use std::slice;

use super::address::{Source, To};
use super::reading::{Reading, find};
use crate::error::{Result, error};
use crate::mpi::call::Call;
use crate::mpi::sys::message::Envelope;
use crate::mpi::wire::channel::Channel;
use crate::mpi::wire::dispatch::{Dispatch, Hold};
use crate::mpi::wire::staging::filled;
use crate::mpi::wire::{direct, packed_size};
use crate::mpi::{Comm, Peer, Status, Tag};
use crate::{Buffer, BufferMut, Datatype};

impl Comm {
    /// Sends `data`, and may wait until `to` receives it (`MPI_Send`).
    #[track_caller]
    pub fn send<B: Buffer + ?Sized>(&self, data: &B, to: impl Into<Peer>, tag: u32) -> Result<()> {
        self.call("send").send(data, To(to.into(), tag))
    }

    /// Sends one value.
    #[track_caller]
    pub fn send_value<T: Datatype>(&self, value: T, to: impl Into<Peer>, tag: u32) -> Result<()> {
        self.call("send_value").send(slice::from_ref(&value), To(to.into(), tag))
    }

    /// Waits for a message of any length (`MPI_Probe`, `MPI_Recv`).
    #[track_caller]
    pub fn recv<T: Datatype>(&self, from: impl Into<Peer>, tag: impl Into<Tag>) -> Result<Vec<T>> {
        let from = Source(from.into(), tag.into());
        self.call("recv").wait(from, || Ok(receive_vec(self, from.on(self)?)?.0))
    }

    /// Like [`recv`](Self::recv), and says who sent the message, and with which tag.
    #[track_caller]
    pub fn recv_with_status<T: Datatype>(
        &self,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<(Vec<T>, Status)> {
        let from = Source(from.into(), tag.into());
        self.call("recv_with_status").wait(from, || receive_vec(self, from.on(self)?))
    }

    /// Waits for a message of exactly one value.
    #[track_caller]
    pub fn recv_value<T: Datatype>(&self, from: impl Into<Peer>, tag: impl Into<Tag>) -> Result<T> {
        let from = Source(from.into(), tag.into());
        self.call("recv_value").wait(from, || {
            let reading = from.on(self)?.map(|from| Reading::<T>::start(self, from, 1));
            let Some(reading) = reading.transpose()?.filter(|it| it.status.len == 1) else {
                let name = T::LAYOUT.name();
                return Err(error!(Length, "expected one `{name}` in {from}, but got none"));
            };
            let mut value = MaybeUninit::uninit();
            reading.finish(slice::from_mut(&mut value))?;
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
        let from = Source(from.into(), tag.into());
        self.call("recv_into").wait(from, || receive_into(self, from.on(self)?, buffer))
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
        let (to, from) = (To(to.into(), tag), Source(from.into(), tag.into()));
        self.call("send_recv").send_while(data, to, from, |from| Ok(receive_vec(self, from)?.0))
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
        let (to, from) = (To(to.into(), tag), Source(from.into(), tag.into()));
        self.call("send_recv_into")
            .send_while(data, to, from, |from| receive_into(self, from, buffer))
    }

    /// Waits for a message of `T`s, and describes it without receiving it (`MPI_Probe`).
    #[track_caller]
    pub fn probe<T: Datatype>(&self, from: impl Into<Peer>, tag: impl Into<Tag>) -> Result<Status> {
        let status = self.call("probe").probe::<T>(Source(from.into(), tag.into()), true)?;
        Ok(status.unwrap_or(Status::NOTHING))
    }

    /// Like [`probe`](Self::probe), but gives `None` if no message is there yet (`MPI_Iprobe`).
    #[track_caller]
    pub fn try_probe<T: Datatype>(
        &self,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<Option<Status>> {
        self.call("try_probe").probe::<T>(Source(from.into(), tag.into()), false)
    }
}

#[inline(always)]
pub fn receive_vec<T: Datatype>(comm: &Comm, from: Option<Envelope>) -> Result<(Vec<T>, Status)> {
    let Some(from) = from else { return Ok((Vec::new(), Status::NOTHING)) };
    let reading = Reading::start(comm, from, usize::MAX)?;
    let status = reading.status;
    // SAFETY: a reading that finishes has written all its elements.
    unsafe { filled(status.len, |values| reading.finish(values)) }.map(|values| (values, status))
}

#[inline(always)]
fn receive_into<B: BufferMut + ?Sized>(
    comm: &Comm,
    from: Option<Envelope>,
    buffer: &mut B,
) -> Result<Status> {
    let Some(from) = from else { return Ok(Status::NOTHING) };
    let reading = Reading::start(comm, from, buffer.element_count())?;
    let status = reading.status;
    if let Some(values) = direct::exposed(comm.session(), buffer, status.len)?
        && reading.has_yet_to_land()
    {
        // SAFETY: the buffer is ours, has room for the elements, and takes any bytes.
        return unsafe { reading.finish_exposed(&values) }.map(|()| status);
    }
    // SAFETY: a reading writes only valid elements, and all of them if it finishes.
    unsafe { buffer.overwrite(status.len, |values| reading.finish(values)) }.map(|()| status)
}

/// A send of borrowed memory, which MPI must let go before the borrow ends, even in a panic.
struct Sending<'a>(&'a Channel, Dispatch);

impl Drop for Sending<'_> {
    #[inline]
    fn drop(&mut self) {
        self.1.hand_over(self.0, None);
    }
}

impl Call<'_> {
    #[inline(always)]
    pub fn send<B: Buffer + ?Sized>(self, data: &B, to: To) -> Result<()> {
        self.wait(to, || self.send_during(data, to, || Ok(())))
    }

    #[inline(always)]
    fn send_while<B: Buffer + ?Sized, R>(
        self,
        data: &B,
        to: To,
        from: Source,
        receive: impl FnOnce(Option<Envelope>) -> Result<R>,
    ) -> Result<R> {
        self.wait(format_args!("{from}, and for {to}"), || {
            let from = from.on(self.comm)?;
            self.send_during(data, to, || receive(from))
        })
    }

    #[inline(always)]
    fn send_during<B: Buffer + ?Sized, R>(
        self,
        data: &B,
        to: To,
        meanwhile: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        let Some(to) = to.on(self.comm)? else { return meanwhile() };
        let (channel, len) = (&*self.comm.channel, data.element_count());
        let finish = |mut sending: Sending| {
            let (outcome, bytes) = (meanwhile(), len * packed_size::<B::Element>());
            let is_over = || Ok(sending.1.poll(channel, to, bytes, || None)?.then_some(()));
            channel.session.wait(None, is_over, || Ok(())).and(outcome)
        };
        if let Some(values) = direct::exposed(channel.session, data, len)? {
            let mut sending = Sending(channel, Dispatch::default());
            // SAFETY: the dispatch is new, and is handed over while `values` are still exposed.
            unsafe { sending.1.start_exposed::<B::Element>(channel, &values, len, to)? };
            return finish(sending);
        }
        data.with_slice(|values| {
            let mut sending = Sending(channel, Dispatch::default());
            // SAFETY: the dispatch is new, and is handed over before the borrow of `values` ends.
            unsafe { sending.1.start(channel, values, to, Hold::Borrowed)? };
            finish(sending)
        })
    }

    fn probe<T: Datatype>(self, from: Source, waits: bool) -> Result<Option<Status>> {
        self.wait(from, || {
            let Some(from) = from.on(self.comm)? else { return Ok(Some(Status::NOTHING)) };
            find::<T>(self.comm, from, waits)
        })
    }
}
