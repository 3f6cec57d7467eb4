//! Huge pages for large buffers, which make random access and the first write faster.

const HUGE_PAGE: usize = 2 << 20;

/// The least bytes that are sure to span a huge page.
pub const LARGE: usize = 2 * HUGE_PAGE;

/// Asks Linux to back these bytes with huge pages, once they are touched.
pub fn prefer_huge(start: *mut u8, len: usize) {
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let (_first, whole) = (start.wrapping_add(skipped), len.saturating_sub(skipped) / HUGE_PAGE);
    if whole > 0 {
        // SAFETY: this advice changes no contents, and a range that is not mapped is only an error.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(_first.cast(), whole * HUGE_PAGE, libc::MADV_HUGEPAGE);
        }
    }
}
