//! Point-to-point calls and their requests.

use std::ffi::c_int;
use std::mem::zeroed;

use mpi::ffi;

use super::{RawComm, Region, call, datatype, failure, status};
use crate::Result;

/// Where a message goes or comes from. `None` stands for any rank, or any tag.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub comm: RawComm,
    pub rank: Option<usize>,
    pub tag: Option<u32>,
}

impl Envelope {
    #[inline]
    fn parts(self) -> (c_int, c_int, RawComm) {
        // SAFETY: constants.
        let (any_rank, any_tag) = unsafe { (ffi::RSMPI_ANY_SOURCE, ffi::RSMPI_ANY_TAG) };
        let rank = self.rank.map_or(any_rank, |rank| rank as c_int);
        (rank, self.tag.map_or(any_tag, |tag| tag as c_int), self.comm)
    }
}

/// What MPI says of a message.
#[derive(Clone, Copy)]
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
    // SAFETY: each reads the status and writes one integer. The first is the faster, and gives a
    // negative count for what an `int` cannot hold.
    let bytes = unsafe {
        call!(MPI_Get_count(status, datatype::byte(), &mut count))?;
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

/// # Safety
///
/// The region must be readable.
#[inline(always)]
pub unsafe fn send(region: Region, to: Envelope) -> Result<()> {
    let (rank, tag, comm) = to.parts();
    // SAFETY: the caller's promise.
    region.pass(|at, count, kind| unsafe { call!(MPI_Send(at, count, kind, rank, tag, comm)) })
}

/// # Safety
///
/// The region must be writable, and safe from an overrun.
#[inline(always)]
pub unsafe fn receive(region: Region, from: Envelope) -> Result<Arrival> {
    let ((rank, tag, comm), mut status) = (from.parts(), blank_status());
    // SAFETY: the caller's promise.
    let code = region.pass(|at, count, kind| unsafe {
        Ok(status!(MPI_Recv(at, count, kind, rank, tag, comm, &mut status)))
    })?;
    arrival("MPI_Recv", code, &status)
}

/// Describes the next message without taking it. Unless told to `wait`, there may be none.
pub fn probe(from: Envelope, wait: bool) -> Result<Option<Arrival>> {
    let ((rank, tag, comm), mut status, mut found) = (from.parts(), blank_status(), 1);
    // SAFETY: each writes a status, and the second a flag.
    unsafe {
        match wait {
            true => call!(MPI_Probe(rank, tag, comm, &mut status))?,
            false => call!(MPI_Iprobe(rank, tag, comm, &mut found, &mut status))?,
        }
    }
    (found != 0).then(|| arrival("MPI_Probe", 0, &status)).transpose()
}

/// A message of known size, which no other receive can take.
pub struct Matched {
    handle: ffi::MPI_Message,
    pub arrival: Arrival,
}

impl Matched {
    #[inline]
    pub fn wait_for(from: Envelope) -> Result<Self> {
        let ((rank, tag, comm), mut status) = (from.parts(), blank_status());
        // SAFETY: it writes a handle and a status.
        unsafe {
            let mut handle = ffi::RSMPI_MESSAGE_NULL;
            call!(MPI_Mprobe(rank, tag, comm, &mut handle, &mut status))?;
            Ok(Self { handle, arrival: arrival("MPI_Mprobe", 0, &status)? })
        }
    }

    /// # Safety
    ///
    /// The region must be writable, and take the whole message.
    #[inline(always)]
    pub unsafe fn receive(mut self, region: Region) -> Result<()> {
        // SAFETY: the caller's promise.
        region.pass(|at, count, kind| unsafe {
            call!(MPI_Mrecv(at, count, kind, &mut self.handle, ffi::RSMPI_STATUS_IGNORE))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Send,
    Receive,
}

/// A request handle, freed when dropped. Freeing does not stop a request that is under way.
pub struct RawRequest(ffi::MPI_Request);

impl RawRequest {
    pub fn null() -> Self {
        // SAFETY: a constant.
        Self(unsafe { ffi::RSMPI_REQUEST_NULL })
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        // SAFETY: a constant.
        self.0 == unsafe { ffi::RSMPI_REQUEST_NULL }
    }

    /// Starts a one-shot request, or sets up a persistent one.
    ///
    /// # Safety
    ///
    /// While the request is under way the region must live, and be left alone as MPI requires.
    /// A region that receives must be safe from an overrun.
    pub unsafe fn new(
        direction: Direction,
        persistent: bool,
        region: Region,
        envelope: Envelope,
    ) -> Result<Self> {
        let ((rank, tag, comm), mut request) = (envelope.parts(), Self::null());
        let new = &mut request.0;
        // SAFETY: the caller's promise.
        region.pass(|at, n, kind| unsafe {
            match (direction, persistent) {
                (Direction::Send, false) => call!(MPI_Isend(at, n, kind, rank, tag, comm, new)),
                (Direction::Send, true) => call!(MPI_Send_init(at, n, kind, rank, tag, comm, new)),
                (Direction::Receive, false) => call!(MPI_Irecv(at, n, kind, rank, tag, comm, new)),
                (Direction::Receive, true) => {
                    call!(MPI_Recv_init(at, n, kind, rank, tag, comm, new))
                }
            }
        })?;
        Ok(request)
    }

    /// # Safety
    ///
    /// The request must be persistent and idle, which Open MPI does not check.
    #[inline]
    pub unsafe fn start(&mut self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(MPI_Start(&mut self.0)) }
    }

    /// Whether a send is over, after waiting for that if told to.
    #[inline(always)]
    pub fn finish_send(&mut self, wait: bool) -> Result<bool> {
        match self.finish(wait, &mut blank_status()) {
            None => Ok(false),
            Some(0) => Ok(true),
            Some(code) => Err(failure("MPI_Wait", code)),
        }
    }

    /// What a receive got, after waiting for it if told to.
    #[inline(always)]
    pub fn finish_receive(&mut self, wait: bool) -> Result<Option<Arrival>> {
        let mut status = blank_status();
        self.finish(wait, &mut status).map(|code| arrival("MPI_Wait", code, &status)).transpose()
    }

    /// Whether MPI is sure to be done with the request's memory.
    pub fn is_over(&mut self) -> bool {
        // A failed request is reported once, and is idle from then on.
        self.finish_send(false).or_else(|_| self.finish_send(false)).unwrap_or(false)
    }

    #[inline(always)]
    fn finish(&mut self, wait: bool, status: &mut ffi::MPI_Status) -> Option<c_int> {
        let mut over = 1;
        // SAFETY: both take any handle, even an idle or null one.
        let code = unsafe {
            match wait {
                true => status!(MPI_Wait(&mut self.0, status)),
                false => status!(MPI_Test(&mut self.0, &mut over, status)),
            }
        };
        (over != 0 || code != 0).then_some(code)
    }

    /// Asks MPI to drop a receive that is under way.
    pub fn cancel(&mut self) {
        // SAFETY: at worst this is an error, and the receive goes on.
        let _ = unsafe { call!(MPI_Cancel(&mut self.0)) };
    }
}

impl Drop for RawRequest {
    fn drop(&mut self) {
        if !self.is_null() {
            // SAFETY: this is the handle's only owner.
            let _ = unsafe { call!(MPI_Request_free(&mut self.0)) };
        }
    }
}
