//! When the allocator may use huge pages.
//!
//! Each one has to be cleared whole, which costs a usual run a tenth of its time. A large run gains more than that
//! from the page faults that they spare it.

use std::sync::atomic::{AtomicIsize, Ordering};

const BYTES_OF_A_USUAL_RUN: isize = 1024 * 1024;

/// The bytes still to be read before the run counts as large.
static LEFT: AtomicIsize = AtomicIsize::new(0);

/// For a program to call at its start. Without it, the library leaves the process as it is.
pub fn expect_a_small_run() {
    LEFT.store(BYTES_OF_A_USUAL_RUN, Ordering::Relaxed);
    allow_huge_pages(false);
}

pub fn note_read(bytes: usize) {
    let bytes = bytes.cast_signed();
    if LEFT.load(Ordering::Relaxed) > 0 && (1..=bytes).contains(&LEFT.fetch_sub(bytes, Ordering::Relaxed)) {
        allow_huge_pages(true);
    }
}

#[cfg(target_os = "linux")]
fn allow_huge_pages(is_allowed: bool) {
    _ = rustix::thread::disable_transparent_huge_pages(!is_allowed);
}

#[cfg(not(target_os = "linux"))]
fn allow_huge_pages(_: bool) {}
