//! How a blocking call takes a message, whose size it does not know beforehand.

use std::mem::MaybeUninit;

use super::format::{Format, from_sender};
use super::staging::Staging;
use super::sys::Region;
use super::sys::message::{self, Arrival, Envelope, Matched};
use super::uninit::{as_uninit, filled};
use super::{Comm, Status, landing};
use crate::{BufferMut, Datatype, Result};

impl Comm {
    /// Takes the messages that nothing has received, with which some libraries cannot end.
    pub(super) fn discard_unreceived(&self) -> Result<()> {
        let anyone = Envelope { comm: self.raw, rank: None, tag: None };
        while let Some(Arrival { source, tag, .. }) = message::probe(anyone, false)? {
            if self.session.watch.is_some() {
                let rank = self.rank();
                eprintln!(
                    "rank {rank}: never received a message from rank {source} with tag {tag}"
                );
            }
            self.take_bytes(Matched::wait_for(anyone)?)?;
        }
        Ok(())
    }

    fn take_bytes(&self, message: Matched) -> Result<Staging> {
        let mut staging = self.session.pool.take(message.arrival.bytes)?;
        let region = Region::bytes(staging.start(), staging.len());
        // SAFETY: the region is `staging`, which has the message's size.
        unsafe { message.receive(region) }.map(|()| staging)
    }

    pub(super) fn receive_vec<T: Datatype>(
        &self,
        from: Option<Envelope>,
    ) -> Result<(Vec<T>, Status)> {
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
    pub(super) fn receive_over<B: BufferMut + ?Sized>(
        &self,
        from: Option<Envelope>,
        buffer: &mut B,
    ) -> Result<Status> {
        // SAFETY: receiving writes only valid elements.
        buffer.with_slice_mut(|values| self.receive_into(from, unsafe { as_uninit(values) }))
    }

    /// Initialises as many of `values` as the status says, and only with valid elements.
    #[inline(always)]
    pub(super) fn receive_into<T: Datatype>(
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
        format.deliver(arrival, &self.take_bytes(message)?, values)
    }
}
