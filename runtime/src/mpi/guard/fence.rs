//! Memory for receives that are posted before the message's size is known.
//!
//! Open MPI's own transport copies a long message straight to a contiguous buffer without looking
//! at the buffer's size. It does look when the buffer has a gap, so such receives get one.

use std::cell::{Cell, OnceCell};
use std::io;
use std::ptr::null_mut;

use crate::error::{Result, error};
use crate::mpi::sys::Region;
use crate::mpi::sys::datatype::{self, OwnedType, RawType};
use crate::mpi::sys::environment::{self, Transport};
use crate::mpi::wire::staging::SMALL;

/// The contiguous bytes of a landing area. Its gap follows them.
pub const LANDING: usize = SMALL / 2 - 32;
/// The bytes before the dead end, which are whole pages on any system.
pub const DEAD_END: usize = 1 << 16;

pub struct Fence {
    pub transport: Transport,
    /// Half of a landing area.
    half: RawType,
    owner: Cell<Option<OwnedType>>,
    /// Where the first bytes that are too many go. Nothing reads them.
    sink: *mut u8,
    dead_end: OnceCell<*mut u8>,
}

/// A region that takes nothing beyond its end.
pub struct Fenced {
    pub region: Region,
    _datatype: Option<OwnedType>,
}

impl Fence {
    pub fn new() -> Result<Self> {
        let half = OwnedType::element(&[(0, LANDING, datatype::byte())], SMALL / 2)?;
        Ok(Self {
            transport: environment::transport(),
            half: half.raw(),
            owner: Cell::new(Some(half)),
            sink: Box::into_raw(Box::new([0_u8; 8])).cast(),
            dead_end: OnceCell::new(),
        })
    }

    /// A fenced region over a small buffer, whose first [`LANDING`] bytes are contiguous.
    #[inline(always)]
    pub fn landing(&self, area: &mut [u8]) -> Region {
        assert_eq!(area.len(), SMALL);
        match self.transport {
            Transport::Overruns => Region::new(area.as_mut_ptr(), 2, self.half),
            _ => Region::bytes(area.as_mut_ptr(), SMALL),
        }
    }

    pub fn around(&self, region: Region) -> Result<Fenced> {
        if self.transport != Transport::Overruns {
            return Ok(Fenced { region, _datatype: None });
        }
        // Two bytes apart make a gap wherever `region` is, and even if it is empty.
        let sink =
            (self.sink.expose_provenance() as isize).wrapping_sub(region.start.addr() as isize);
        let byte = datatype::byte();
        let blocks = [(0, region.count, region.datatype), (sink, 1, byte), (sink + 2, 1, byte)];
        let fenced = OwnedType::of_blocks(&blocks)?;
        Ok(Fenced { region: Region::new(region.start, 1, fenced.raw()), _datatype: Some(fenced) })
    }

    /// The start of `len` initialised bytes after which no memory can be written. A collective
    /// that C code matches must keep its datatype, and one scalar has no room for a gap.
    pub fn dead_end(&self, len: usize) -> Result<*mut u8> {
        assert!(len <= DEAD_END);
        if let Some(end) = self.dead_end.get() {
            return Ok(end.wrapping_sub(len));
        }
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the mapping is new, and only its first half is opened.
        let start = unsafe {
            let start = libc::mmap(null_mut(), 2 * DEAD_END, libc::PROT_NONE, flags, -1, 0);
            let open = || libc::mprotect(start, DEAD_END, libc::PROT_READ | libc::PROT_WRITE) == 0;
            (start != libc::MAP_FAILED && open()).then_some(start.cast::<u8>())
        };
        let start = start.ok_or_else(|| error!(System, "mmap: {}", io::Error::last_os_error()))?;
        Ok(self.dead_end.get_or_init(|| start.wrapping_add(DEAD_END)).wrapping_sub(len))
    }

    pub fn free(&self) {
        self.owner.take();
    }
}
