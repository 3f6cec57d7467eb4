//! Point-to-point calls and their requests.

use std::ffi::{c_int, c_void};
use std::mem::zeroed;

use mpi::ffi;

use super::datatype::{self, RawType};
use super::{RawComm, Region, call, failure, status};
use crate::Result;

/// Where a message goes or comes from. `None` stands for any rank, or any tag.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub comm: RawComm,
    pub rank: Option<usize>,
    pub tag: Option<u32>,
}

impl Envelope {
    #[inline(always)]
    pub fn admits(self, source: usize, tag: u32) -> bool {
        self.rank.is_none_or(|it| it == source) && self.tag.is_none_or(|it| it == tag)
    }

    #[inline]
    fn parts(self) -> (c_int, c_int, RawComm) {
        // SAFETY: constants.
        let (any_rank, any_tag) = unsafe { (ffi::RSMPI_ANY_SOURCE, ffi::RSMPI_ANY_TAG) };
        let rank = self.rank.map_or(any_rank, |rank| rank as c_int);
        (rank, self.tag.map_or(any_tag, |tag| tag as c_int), self.comm)
    }
}

/// What MPI says of a message.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    pub source: usize,
    pub tag: u32,
    pub bytes: usize,
    /// Whether it did not fit. `bytes` is then its size only with some libraries and transports.
    pub is_cut: bool,
}

/// The outcome of a receive. A truncated message is an arrival, for the caller to describe.
#[inline(always)]
fn arrival(function: &str, code: c_int, status: &ffi::MPI_Status) -> Result<Arrival> {
    let (mut class, mut count) = (0, 0);
    if code != 0 {
        // SAFETY: it writes one `int`.
        unsafe { ffi::MPI_Error_class(code, &mut class) };
        if class != ffi::MPI_ERR_TRUNCATE as c_int {
            return Err(failure(function, code));
        }
    }
    // SAFETY: each reads the status and writes one integer. The first is the faster, cannot fail, and
    // gives a negative count for what an `int` cannot hold.
    let bytes = unsafe {
        ffi::MPI_Get_count(status, datatype::byte(), &mut count);
        let mut bytes = count as ffi::MPI_Count;
        if bytes < 0 {
            call!(MPI_Get_elements_x(status, datatype::byte(), &mut bytes))?;
        }
        bytes as usize
    };
    let (source, tag) = (status.MPI_SOURCE as usize, status.MPI_TAG as u32);
    Ok(Arrival { source, tag, bytes, is_cut: code != 0 })
}

#[inline]
fn blank_status() -> ffi::MPI_Status {
    // SAFETY: a status is a struct of integers.
    unsafe { zeroed() }
}

/// Describes the next message without taking it, if one has come.
pub fn probe(from: Envelope) -> Result<Option<Arrival>> {
    let ((rank, tag, comm), mut status, mut found) = (from.parts(), blank_status(), 0);
    // SAFETY: it writes a flag and a status.
    unsafe { call!(MPI_Iprobe(rank, tag, comm, &mut found, &mut status))? };
    (found != 0).then(|| arrival("MPI_Iprobe", 0, &status)).transpose()
}

/// A message of known size, which no other receive can take.
pub struct Matched {
    handle: ffi::MPI_Message,
    pub bytes: usize,
}

impl Matched {
    #[inline]
    pub fn find(from: Envelope) -> Result<Option<(Self, Arrival)>> {
        let ((rank, tag, comm), mut status, mut found) = (from.parts(), blank_status(), 0);
        // SAFETY: it writes a flag, a handle and a status.
        unsafe {
            let mut handle = ffi::RSMPI_MESSAGE_NULL;
            call!(MPI_Improbe(rank, tag, comm, &mut found, &mut handle, &mut status))?;
            let arrival = (found != 0).then(|| arrival("MPI_Improbe", 0, &status)).transpose()?;
            Ok(arrival.map(|arrival| (Self { handle, bytes: arrival.bytes }, arrival)))
        }
    }

    /// # Safety
    ///
    /// `start` must take the message's bytes, and be left alone until the request is over.
    #[inline]
    pub unsafe fn receive(mut self, start: *mut u8) -> Result<RawRequest> {
        // Open MPI over libfabric would not unpack a datatype with gaps here.
        let region = Region::bytes(start, self.bytes);
        // SAFETY: the caller's promise.
        RawRequest::start(region, |at, count, kind, new| unsafe {
            call!(MPI_Imrecv(at, count, kind, &mut self.handle, new))
        })
    }
}

/// A request handle, which is null once it is over. Dropping it does not stop the request.
pub struct RawRequest(pub(super) ffi::MPI_Request);

impl Default for RawRequest {
    #[inline]
    fn default() -> Self {
        // SAFETY: a constant.
        Self(unsafe { ffi::RSMPI_REQUEST_NULL })
    }
}

impl RawRequest {
    #[inline]
    pub fn is_null(&self) -> bool {
        // SAFETY: a constant.
        self.0 == unsafe { ffi::RSMPI_REQUEST_NULL }
    }

    #[inline(always)]
    fn start(
        region: Region,
        call: impl FnOnce(*mut c_void, c_int, RawType, &mut ffi::MPI_Request) -> Result<()>,
    ) -> Result<Self> {
        let mut request = Self::default();
        let (count, kind, _whole) = region.counted()?;
        call(region.start.cast(), count, kind, &mut request.0).map(|()| request)
    }

    /// # Safety
    ///
    /// The region must be readable and unchanged until the request is over.
    #[inline(always)]
    pub unsafe fn send(region: Region, to: Envelope) -> Result<Self> {
        let (rank, tag, comm) = to.parts();
        // SAFETY: the caller's promise.
        Self::start(
            region,
            #[inline(always)]
            |at, count, kind, new| unsafe {
                call!(MPI_Isend(at, count, kind, rank, tag, comm, new))
            },
        )
    }

    /// # Safety
    ///
    /// The region must be writable, fenced, and left alone until the request is over.
    #[inline(always)]
    pub unsafe fn receive(region: Region, from: Envelope) -> Result<Self> {
        let (rank, tag, comm) = from.parts();
        // SAFETY: the caller's promise.
        Self::start(
            region,
            #[inline(always)]
            |at, count, kind, new| unsafe {
                call!(MPI_Irecv(at, count, kind, rank, tag, comm, new))
            },
        )
    }

    /// Whether the request is over.
    #[inline(always)]
    pub fn poll(&mut self) -> Result<bool> {
        let mut over = 0;
        // SAFETY: it takes any handle, even the null one.
        unsafe { call!(MPI_Test(&mut self.0, &mut over, ffi::RSMPI_STATUS_IGNORE))? };
        Ok(over != 0)
    }

    /// What a receive that was under way got, if it is over.
    #[inline(always)]
    pub fn poll_receive(&mut self) -> Result<Option<Arrival>> {
        let (mut over, mut status) = (0, blank_status());
        // SAFETY: it writes a flag and a status.
        let code = unsafe { status!(MPI_Test(&mut self.0, &mut over, &mut status)) };
        (over != 0 || code != 0).then(|| arrival("MPI_Test", code, &status)).transpose()
    }

    /// Returns when MPI is done with the request's memory, whether it failed or not.
    pub fn wait(&mut self) {
        // SAFETY: it takes any handle, even the null one.
        let _ = unsafe { call!(MPI_Wait(&mut self.0, ffi::RSMPI_STATUS_IGNORE)) };
    }

    /// Ends a receive, and says what it got if that was too late.
    #[inline]
    pub fn cancel(&mut self) -> Result<Option<Arrival>> {
        if self.is_null() {
            return Ok(None);
        }
        let (mut cancelled, mut status) = (0, blank_status());
        // SAFETY: the request is under way, and the wait fills the status that is then read.
        unsafe {
            call!(MPI_Cancel(&mut self.0))?;
            let code = status!(MPI_Wait(&mut self.0, &mut status));
            call!(MPI_Test_cancelled(&status, &mut cancelled))?;
            (cancelled == 0).then(|| arrival("MPI_Wait", code, &status)).transpose()
        }
    }
}

impl Drop for RawRequest {
    #[inline]
    fn drop(&mut self) {
        if !self.is_null() {
            // SAFETY: this is the handle's only owner.
            let _ = unsafe { call!(MPI_Request_free(&mut self.0)) };
        }
    }
}
