//! How a blocking call takes a message: it learns the length first, and then names the memory.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::Datatype;
use crate::datatype::Exposed;
use crate::error::{Result, ensure};
use crate::mpi::sys::message::{self, Envelope};
use crate::mpi::wire::channel::Channel;
use crate::mpi::wire::lands_in_place;
use crate::mpi::wire::letter::Letter;
use crate::mpi::wire::receipt::Claim;
use crate::mpi::{Comm, Status, Wire};
use crate::trace::Kind;

/// A letter that holds valid `T`s. It is used up even if it is dropped.
pub(super) struct Reading<'a, T> {
    channel: &'a Channel,
    /// `None` only while it is dropped.
    letter: Option<Box<Letter>>,
    pub status: Status,
    element: PhantomData<T>,
}

impl<'a, T: Datatype> Reading<'a, T> {
    /// Waits for a message of at most `room` elements.
    #[inline(always)]
    pub fn start(comm: &'a Comm, from: Envelope, room: usize) -> Result<Self> {
        let channel = &*comm.channel;
        let letter = match comm.wire() {
            Wire::Packed if let Some(letter) = channel.mailbox.intercept(channel, from)? => letter,
            _ => wait_for_letter(comm, from)?,
        };
        let mut reading =
            Self { channel, letter: None, status: Status::NOTHING, element: PhantomData };
        let letter = reading.letter.insert(letter);
        reading.status = letter.check::<T>(channel.session, room)?;
        channel.trace_message(
            Kind::Received,
            letter.arrival.source,
            letter.arrival.tag,
            T::LAYOUT,
            reading.status.len,
        );
        if !T::LAYOUT.any_bits {
            letter.stage(channel)?;
            fill(channel, letter, |_| {})?;
            letter.validate::<T>(reading.status.len)?;
        }
        Ok(reading)
    }

    /// Writes all the elements to `values`, each piece as it lands.
    #[inline(always)]
    pub fn finish(mut self, values: &mut [MaybeUninit<T>]) -> Result<()> {
        assert_eq!(values.len(), self.status.len);
        let Some(letter) = &mut self.letter else { return Ok(()) };
        let room = if lands_in_place::<T>() { size_of_val(values) } else { 0 };
        let (start, mut done) = (values.as_mut_ptr().cast::<T>(), 0);
        // SAFETY: the room takes any bytes, and `self` is dropped before the borrow of it ends.
        unsafe { letter.settle(self.channel, start.cast(), room)? };
        // SAFETY: the letter was checked for this length, and validated if its type needs that.
        fill(self.channel, letter, |letter| done = unsafe { letter.unpack(start, done, true) })
    }

    /// Whether MPI can still be told where to put the bytes.
    pub fn has_yet_to_land(&self) -> bool {
        self.letter.as_ref().is_some_and(|it| !it.is_settled())
    }

    /// Has MPI write all the elements to a device.
    ///
    /// # Safety
    ///
    /// They must [have yet to land](Self::has_yet_to_land), and `values` must take their bytes.
    pub unsafe fn finish_exposed(mut self, values: &Exposed) -> Result<()> {
        let Some(letter) = &mut self.letter else { return Ok(()) };
        // SAFETY: the caller's promise, and `self` is dropped before the borrow of `values` ends.
        unsafe { letter.settle(self.channel, values.start, letter.arrival.bytes)? };
        fill(self.channel, letter, |_| {})
    }
}

impl<T> Drop for Reading<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.letter.take() {
            Some(letter) if letter.is_whole() => self.channel.session.letters.recycle(letter),
            Some(mut letter) => {
                letter.move_out();
                Claim::drain(self.channel, letter);
            }
            None => {}
        }
    }
}

fn wait_for_letter(comm: &Comm, from: Envelope) -> Result<Box<Letter>> {
    let (channel, session, mut unseen) = (&*comm.channel, comm.session(), 0);
    let take = || match channel.mailbox.take(&mut unseen, |it| it.is_for(from, comm.wire())) {
        None if comm.wire() == Wire::Typed => {
            Ok(channel.find_typed(from)?.map(|message| session.letters.take().typed(message)))
        }
        letter => Ok(letter),
    };
    session.wait(listener(comm), take, || check_hope(channel, comm.wire(), from))
}

/// Waits until a settled letter is whole, and shows it to `landed` each time that it has grown.
#[inline(always)]
fn fill(channel: &Channel, letter: &mut Letter, mut landed: impl FnMut(&mut Letter)) -> Result<()> {
    #[inline(never)]
    fn wait_for_piece(channel: &Channel, letter: &mut Letter) -> Result<()> {
        channel.session.wait(None, || Ok(letter.advance(channel)?.then_some(())), || Ok(()))
    }
    loop {
        landed(letter);
        if letter.is_whole() {
            return Ok(());
        }
        wait_for_piece(channel, letter)?;
    }
}

/// Describes the next message of `T`s, and leaves it. Unless it `waits`, there may be none.
pub(super) fn find<T: Datatype>(
    comm: &Comm,
    from: Envelope,
    waits: bool,
) -> Result<Option<Status>> {
    let (channel, session, mut unseen) = (&*comm.channel, comm.session(), 0);
    let describe = || {
        if let Some(letter) = channel.mailbox.take(&mut unseen, |it| it.is_for(from, comm.wire())) {
            let status = letter.check::<T>(session, usize::MAX);
            channel.mailbox.deliver(channel, letter);
            return status.map(Some);
        }
        let arrival =
            (comm.wire() == Wire::Typed).then(|| channel.probe_typed(from)).transpose()?;
        let check = |arrival| {
            let mut letter = Letter::default();
            letter.arrival = arrival;
            letter.check::<T>(session, usize::MAX)
        };
        arrival.flatten().map(check).transpose()
    };
    let check_hope = || check_hope(channel, comm.wire(), from);
    match waits {
        true => session.wait(listener(comm), describe, check_hope).map(Some),
        false => session.test(listener(comm), describe),
    }
}

#[inline(always)]
fn listener(comm: &Comm) -> Option<&Channel> {
    (comm.wire() == Wire::Packed).then_some(&*comm.channel)
}

/// Fails a receive that has waited long, if its sender is gone or speaks the other wire.
#[cold]
pub(super) fn check_hope(channel: &Channel, wire: Wire, from: Envelope) -> Result<()> {
    // A message of other code is no sign of a mistake where other code may yet receive it.
    if wire == Wire::Packed
        && !channel.is_lent.get()
        && let Some(message::Arrival { source, tag, .. }) = message::probe(from)?
    {
        ensure!(
            channel.session.tags.is_reserved(tag),
            Mismatch,
            "rank {source} sent a message with tag {tag} that is not on the packed wire\n\
             help: use `Wire::Typed` on every rank of a communicator that other code sends on"
        );
    }
    channel.check_present(from.rank)
}
