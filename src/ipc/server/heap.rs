//! Decides when freed memory is worth giving back to the system.

use std::ffi::c_long;
use std::time::{Duration, Instant};

use crate::base::platform::heap;

/// Fewer new pages than this are not worth a walk over the heap.
const MIN_NEW_PAGES: c_long = 1000;
/// A trim holds requests up, but a daemon that is never quiet would otherwise keep the peak of every arena.
const BUSY_INTERVAL: Duration = Duration::from_secs(5);

pub struct Trimmer {
    pages_at_last_trim: c_long,
    last_trim: Instant,
}

impl Trimmer {
    pub fn new() -> Self {
        Self { pages_at_last_trim: 0, last_trim: Instant::now() }
    }

    /// It costs one system call unless the process has touched new memory.
    pub fn trim_if_due(&mut self, is_quiet: bool) {
        let pages = heap::pages_touched();
        if pages - self.pages_at_last_trim >= MIN_NEW_PAGES && (is_quiet || self.last_trim.elapsed() >= BUSY_INTERVAL) {
            (self.pages_at_last_trim, self.last_trim) = (pages, Instant::now());
            heap::trim();
        }
    }
}
