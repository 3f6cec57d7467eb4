//! How a letter's bytes become elements.

use std::mem::MaybeUninit;
use std::slice;

use super::label::{fingerprint, hint};
use super::letter::Letter;
use super::{SHORT, packed_size};
use crate::Error;
use crate::datatype::{Datatype, Layout, pack};
use crate::error::{Result, error};
use crate::mpi::Status;
use crate::mpi::session::Session;
use crate::mpi::sys::message::Arrival;
use crate::trace::{self, Kind};

impl Letter {
    /// Describes a letter that should be at most `room` whole `T`s.
    #[inline(always)]
    pub fn check<T: Datatype>(&self, session: &Session, room: usize) -> Result<Status> {
        let (Arrival { source, tag, bytes, is_cut }, size) = (self.arrival, packed_size::<T>());
        let is_ours = match self.fingerprint {
            Some(theirs) => theirs == const { fingerprint(T::LAYOUT) },
            None => !session.tags.is_reserved(tag),
        };
        match is_ours && !is_cut && bytes % size == 0 && bytes / size <= room {
            true => Ok(Status { source: Some(source), tag, len: bytes / size }),
            false => Err(self.misfit(session, T::LAYOUT, room)),
        }
    }

    #[cold]
    fn misfit(&self, session: &Session, element: &Layout, room: usize) -> Error {
        let Arrival { source, tag, bytes, is_cut } = self.arrival;
        let (name, size) = (element.name(), element.packed_size);
        if let Some(theirs) = self.fingerprint.filter(|&it| it != fingerprint(element)) {
            let theirs = session.names.of(theirs);
            let hint = hint(&theirs, &name);
            return error!(
                Mismatch,
                "rank {source} sent `{theirs}` with tag {tag}, but this rank receives `{name}`{hint}"
            );
        }
        if self.fingerprint.is_none() && session.tags.is_reserved(tag) {
            return error!(Mismatch, "rank {source} is on the packed wire, but this rank is not");
        }
        // Only some libraries tell the size of a message that they have cut.
        let count = if is_cut && bytes / size <= room {
            format!("more than {room}")
        } else if bytes % size == 0 {
            (bytes / size).to_string()
        } else {
            return error!(
                Length,
                "rank {source} sent {bytes} bytes with tag {tag}, which is not a whole number of \
                 `{name}`s of {size} bytes"
            );
        };
        error!(
            Length,
            "rank {source} sent {count} `{name}`s with tag {tag}, but the buffer holds {room}\n\
             help: use `recv`, which sizes the buffer for you"
        )
    }

    /// Checks the values of a whole letter of `len` `T`s.
    #[inline(always)]
    pub fn validate<T: Datatype>(&mut self, len: usize) -> Result<()> {
        let Arrival { source, tag, .. } = self.arrival;
        assert!(len * packed_size::<T>() <= self.landed);
        // SAFETY: that many bytes have landed.
        unsafe { pack::validate::<T, true>(self.start(), len) }
            .map_err(|error| error.context(format_args!("from rank {source} with tag {tag}")))
    }

    /// Unpacks the elements that have landed, from the one at `done` on. Returns the new `done`.
    /// A letter that this `spends` can go to no other receive.
    ///
    /// # Safety
    ///
    /// The letter must have passed its check for the room at `values`, and must be valid. No
    /// element from `done` on may have been spent.
    #[inline(always)]
    pub unsafe fn unpack<T: Datatype>(
        &mut self,
        values: *mut T,
        done: usize,
        spends: bool,
    ) -> usize {
        let (start, size) = (self.start(), packed_size::<T>());
        let len = self.landed / size - done;
        if start != values.cast() {
            let _traced = (len * size > SHORT).then(|| trace::enter(Kind::Packing, "unpack", None));
            // SAFETY: these bytes have landed, and the caller has the room for them.
            unsafe {
                let wire = slice::from_raw_parts(start.add(done * size - self.spent), len * size);
                let values = values.add(done).cast::<MaybeUninit<T>>();
                pack::unpack_valid(wire, slice::from_raw_parts_mut(values, len));
            }
            if spends {
                self.spend((done + len) * size);
            }
        }
        done + len
    }
}
