//! What a kernel leaves of its first fault.

use crate::ops::fault::{Cause, Fault, Site};

/// The number of the first site. Those below it say that no expression is to blame.
pub const FIRST_SITE: usize = 2;

/// `Fault` in `kernel.cl`.
#[crate::datatype]
pub struct Report {
    cause: Cause,
    site: u32,
    index: u64,
    len: u64,
    /// One more than its index, or 0.
    element: u64,
}

impl Report {
    pub const CLEAN: Self = Self { cause: Cause::None, site: 0, index: 0, len: 0, element: 0 };

    pub fn fault(self, sites: &[&'static Site]) -> Option<Fault> {
        let Self { cause, site, index, len, element } = self;
        let site = (site as usize).checked_sub(FIRST_SITE).and_then(|at| sites.get(at).copied());
        (cause != Cause::None).then(|| Fault {
            cause,
            index,
            len,
            element: element.checked_sub(1),
            site,
        })
    }
}
