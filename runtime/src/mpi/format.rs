//! How the elements of a buffer become a message, and a message becomes elements.

use std::marker::PhantomData;
use std::mem::{self, MaybeUninit};
use std::ptr;

use super::label::Label;
use super::staging::{Pool, Staging};
use super::sys::datatype::RawType;
use super::sys::message::Arrival;
use super::sys::{OVERRUNS_BUFFERS, Region};
use super::{Comm, Status, derived};
use crate::datatype::{Datatype, pack};
use crate::error::{Result, error};

/// How values travel between ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wire {
    /// As bytes, packed by generated code, which is several times faster than MPI's own packing.
    /// This is the default.
    Packed,
    /// By the type's MPI datatype, for communicators shared with C, Fortran or the `mpi` crate.
    /// This is the default for adopted communicators, and `HETERO_WIRE=typed` selects it for the
    /// world.
    Typed,
}

/// The way of `T`s on one communicator.
///
/// Elements go *in place* when MPI can use the buffer itself. Otherwise they are *staged*: packed,
/// behind a label in check mode, or on the typed wire laid out as in memory, to be validated.
#[derive(Clone, Copy)]
pub(super) struct Format<T> {
    typed: Option<RawType>,
    label_len: usize,
    pool: &'static Pool,
    element: PhantomData<T>,
}

/// Elements that are ready for MPI to read.
pub(super) struct Outgoing<'a> {
    pub region: Region,
    _staging: Option<Staging>,
    _values: PhantomData<&'a [u8]>,
}

impl<T: Datatype> Format<T> {
    /// For point-to-point messages.
    #[inline(always)]
    pub fn of_message(comm: &Comm) -> Result<Self> {
        let label_len = if comm.compares_types() { Label::LEN } else { 0 };
        Ok(Self { label_len, ..Self::of_collective(comm)? })
    }

    /// For collectives, which compare types beforehand.
    #[inline(always)]
    pub fn of_collective(comm: &Comm) -> Result<Self> {
        const {
            let has_data = T::LAYOUT.packed_size > 0;
            assert!(has_data, "elements with no data cannot be counted on arrival: send a number");
        }
        let typed = (comm.wire() == Wire::Typed).then(derived::of::<T>).transpose()?;
        Ok(Self { typed, label_len: 0, pool: &comm.session.pool, element: PhantomData })
    }

    #[inline]
    pub fn is_packed(&self) -> bool {
        self.typed.is_none()
    }

    #[inline]
    pub fn is_labelled(&self) -> bool {
        self.label_len > 0
    }

    #[inline]
    pub fn sends_in_place(&self) -> bool {
        !self.is_packed() || (T::LAYOUT.dense && !self.is_labelled())
    }

    #[inline]
    pub fn receives_in_place(&self) -> bool {
        T::LAYOUT.any_bits && self.sends_in_place()
    }

    /// The bytes that `len` elements span, whether in place or staged.
    #[inline]
    pub fn span(&self, len: usize) -> usize {
        let stride = if self.is_packed() { T::LAYOUT.packed_size } else { size_of::<T>() };
        len.saturating_mul(stride).saturating_add(self.label_len)
    }

    /// The region of `len` elements, whether in place or staged.
    #[inline]
    pub fn region(&self, start: *const u8, len: usize) -> Region {
        match self.typed {
            Some(datatype) => Region::new(start, len, datatype),
            None => Region::bytes(start, self.span(len)),
        }
    }

    #[inline]
    pub fn staging(&self, len: usize) -> Result<Staging> {
        self.pool.take(self.span(len))
    }

    /// Stages elements that do not go in place.
    #[inline]
    pub fn encode(&self, values: &[T], staging: &mut [u8]) {
        let (label, data) = staging.split_at_mut(self.label_len);
        if !label.is_empty() {
            label.copy_from_slice(&Label::of::<T>().0);
        }
        pack::pack(values, data);
    }

    /// Fills `values` from the start of `staging`. An error changes nothing.
    #[inline(always)]
    pub fn decode(&self, staging: &[u8], values: &mut [MaybeUninit<T>]) -> Result<()> {
        let data = &staging[self.label_len..self.span(values.len())];
        if self.is_packed() {
            return pack::unpack(data, values);
        }
        // SAFETY: `data` and `values` are the same size, and only valid elements are copied.
        unsafe {
            pack::validate::<T, false>(data.as_ptr(), values.len())?;
            ptr::copy_nonoverlapping(data.as_ptr(), values.as_mut_ptr().cast(), data.len());
        }
        Ok(())
    }

    #[inline(always)]
    pub fn outgoing<'a>(&self, values: &'a [T]) -> Result<Outgoing<'a>> {
        let (mut start, mut staging) = (values.as_ptr().cast(), None);
        if !self.sends_in_place() {
            let staging = staging.insert(self.staging(values.len())?);
            self.encode(values, staging);
            start = staging.start();
        }
        let region = self.region(start, values.len());
        Ok(Outgoing { region, _staging: staging, _values: PhantomData })
    }

    /// Has `receive` fill a region of `values.len()` elements, and makes `values` of it. Only
    /// valid elements are ever written to `values`.
    #[inline]
    pub fn incoming(
        &self,
        values: &mut [MaybeUninit<T>],
        receive: impl FnOnce(Region) -> Result<()>,
    ) -> Result<()> {
        if self.receives_in_place() {
            return receive(self.region(values.as_mut_ptr().cast(), values.len()));
        }
        let mut staging = self.staging(values.len())?;
        if let Err(error) = receive(self.region(staging.start(), values.len())) {
            // A collective that fails can leave receives posted.
            mem::forget(staging);
            return Err(error);
        }
        self.decode(&staging, values)
    }

    /// Describes a message that should be whole elements, and at most `room` of them.
    #[inline(always)]
    pub fn status(&self, arrival: Arrival, room: usize) -> Result<Status> {
        let (Arrival { source, tag, bytes, is_cut }, size) = (arrival, T::LAYOUT.packed_size);
        match bytes.checked_sub(self.label_len) {
            Some(bytes) if !is_cut && bytes % size == 0 && bytes / size <= room => {
                Ok(Status { source: Some(source), tag, len: bytes / size })
            }
            _ => Err(self.misfit(arrival, room)),
        }
    }

    #[cold]
    fn misfit(&self, arrival: Arrival, room: usize) -> crate::Error {
        let Arrival { source, tag, bytes, is_cut } = arrival;
        let (name, size) = (T::LAYOUT.name(), T::LAYOUT.packed_size);
        let bytes = bytes.saturating_sub(self.label_len);
        let is_known = !is_cut || (OVERRUNS_BUFFERS && bytes / size > room);
        let count = match is_known.then_some(bytes) {
            Some(bytes) if bytes % size != 0 || bytes == 0 => {
                return error!(
                    Length,
                    "rank {source} sent {bytes} bytes with tag {tag}, which is not a whole number \
                     of `{name}`s of {size} bytes"
                );
            }
            Some(bytes) => (bytes / size).to_string(),
            None => format!("more than {room}"),
        };
        error!(
            Length,
            "rank {source} sent {count} `{name}`s with tag {tag}, but the buffer holds {room}\n\
             help: use `recv`, which sizes the buffer for you"
        )
    }

    /// Wipes an earlier message's label, which one that is too long might not overwrite.
    #[inline]
    pub fn prepare(&self, staging: &mut [u8]) {
        if self.is_labelled() {
            staging[..Label::LEN].fill(0);
        }
    }

    /// Checks and decodes a staged message, into the start of `values`.
    #[inline(always)]
    pub fn deliver(
        &self,
        arrival: Arrival,
        message: &[u8],
        values: &mut [MaybeUninit<T>],
    ) -> Result<Status> {
        if self.is_labelled() {
            Label::of::<T>().check(arrival, message)?;
        }
        let status = self.status(arrival, values.len())?;
        self.decode(message, &mut values[..status.len])
            .map_err(|error| from_sender(error, arrival))?;
        Ok(status)
    }
}

#[cold]
pub(super) fn from_sender(error: crate::Error, arrival: Arrival) -> crate::Error {
    error.context(format_args!("from rank {} with tag {}", arrival.source, arrival.tag))
}
