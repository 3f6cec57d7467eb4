//! Receives that are posted before the message's size is known, and survive one that is too long.
//!
//! Open MPI copies a long message straight to a contiguous buffer without looking at the buffer's
//! size. It does look when the buffer has a gap, so such receives get one, past their real end.

use std::cell::{RefCell, RefMut};

use super::derived::{self, Key};
use super::sys::datatype::{self, OwnedType, RawType};
use super::sys::{OVERRUNS_BUFFERS, Region};
use crate::Result;
use crate::host::settings;

/// A message of up to this many bytes lands in an area with room to spare, and is copied from
/// there. That is faster than probing for its size, or making a datatype for its buffer.
pub(super) const SMALL: usize = 4096;
/// A landing area is slots of `SMALL` bytes, this far apart.
const SLOT: usize = SMALL + 64;
/// The bytes that a request needs for a landing area of its own.
pub(super) const OWN_AREA: usize = 2 * SLOT;
/// MPICH tells a message's size only if it fits. Pages that are never written cost nothing.
const SHARED_AREA: usize = 4096 * SLOT;

pub(super) struct Landing {
    slot: RawType,
    shared: RefCell<Vec<u8>>,
    /// Where the first bytes that are too many go. Nothing reads them.
    sink: *mut u8,
    /// Whether receives need a gap, which keeps a network from writing straight to the buffer.
    needs_gap: bool,
    /// Whether Open MPI has put the whole job on this host.
    is_one_host: bool,
}

impl Landing {
    pub fn new(world_size: usize) -> Result<Self> {
        let slot = derived::cached(Key::LandingSlot, || {
            OwnedType::element(&[(0, SMALL, datatype::byte())], SLOT)
        })?;
        let sink = Box::into_raw(Box::new([0_u8; 8])).cast();
        let on_this_host = settings::text("OMPI_COMM_WORLD_LOCAL_SIZE");
        let is_one_host = on_this_host == Some(world_size.to_string());
        // UCX looks at the size. Only the user's choice of it shows that it is in use.
        let is_ucx = settings::text("OMPI_MCA_pml").is_some_and(|layer| layer == "ucx");
        let (shared, needs_gap) = (RefCell::new(vec![0; SHARED_AREA]), OVERRUNS_BUFFERS && !is_ucx);
        Ok(Self { slot, shared, sink, needs_gap, is_one_host })
    }

    /// The area for blocking receives.
    #[inline]
    pub fn shared(&self) -> RefMut<'_, Vec<u8>> {
        self.shared.borrow_mut()
    }

    /// A region over the `len` bytes of a landing area, whose first `SMALL` are contiguous.
    #[inline]
    pub fn area(&self, start: *mut u8, len: usize) -> Region {
        match self.needs_gap {
            true => Region { start, count: len / SLOT, datatype: self.slot },
            false => Region::bytes(start, len),
        }
    }

    /// Whether to fence packed bytes that need no fence. Through shared memory, a gap makes both
    /// ranks copy at once, which takes 0.3 to 0.7 of the time that the kernel takes to copy alone.
    /// On a network it would add a copy.
    #[inline]
    pub fn is_faster_fenced(&self, bytes: Region) -> bool {
        self.is_one_host && bytes.count > SMALL
    }

    /// Passes on a region that takes what `region` does, and nothing beyond it.
    pub fn fence<R>(&self, region: Region, post: impl FnOnce(Region) -> Result<R>) -> Result<R> {
        if !self.needs_gap {
            return post(region);
        }
        // Two bytes apart make a gap wherever `region` is, and even if it is empty.
        let sink =
            (self.sink.expose_provenance() as isize).wrapping_sub(region.start.addr() as isize);
        let byte = datatype::byte();
        let blocks = [(0, region.count, region.datatype), (sink, 1, byte), (sink + 2, 1, byte)];
        let fenced = OwnedType::of_blocks(&blocks)?;
        post(Region { start: region.start, count: 1, datatype: fenced.raw() })
    }
}
