//! A receive that is posted for a short message, and survives a long one.

use std::mem;

use super::letter::Letter;
use crate::Error;
use crate::error::{Result, error};
use crate::mpi::guard::fence::LANDING;
use crate::mpi::session::Session;
use crate::mpi::sys::message::{Arrival, Envelope, RawRequest};

/// The polls in a row of a rank that has no requests to serve.
pub const SPIN: u32 = 128;

#[derive(Default)]
pub struct Inbox {
    request: RawRequest,
    /// The one in whose area the message lands, while the receive is posted.
    letter: Option<Box<Letter>>,
}

impl Inbox {
    /// The next message, if it comes within so many `polls`. The receive is posted only now, which
    /// is while the answer to this rank's last message is still on its way.
    #[inline(always)]
    pub fn poll(
        &mut self,
        session: &'static Session,
        from: Envelope,
        polls: u32,
    ) -> Result<Option<Box<Letter>>> {
        if self.request.is_null() {
            let letter = self.letter.insert(session.letters.take());
            // SAFETY: the region is fenced, and the letter is kept until the request is over.
            self.request =
                unsafe { RawRequest::receive(session.fence.landing(&mut letter.area), from)? };
        }
        for _ in 0..polls {
            let Some(arrival) = self.request.poll_receive()? else { continue };
            if arrival.is_cut || arrival.bytes > LANDING {
                return Err(foreign(arrival));
            }
            return Ok(self.letter.take().map(|letter| letter.in_area(arrival)));
        }
        Ok(None)
    }
}

impl Drop for Inbox {
    #[inline]
    fn drop(&mut self) {
        if self.request.cancel().is_err() {
            mem::forget(self.letter.take());
        }
    }
}

#[cold]
pub fn foreign(Arrival { source, tag, .. }: Arrival) -> Error {
    error!(
        Mismatch,
        "other code on rank {source} sent a message with tag {tag}, which hetero keeps for itself\n\
         help: use another tag, or lend a duplicate of the communicator"
    )
}
