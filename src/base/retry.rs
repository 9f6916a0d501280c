//! When to try again something that has failed.

use std::time::{Duration, Instant};

/// The pause after a failed try, in lengths of that try.
const PAUSE: u32 = 20;
/// On a busy machine any try is slow, and whoever has mended the fault should not have to wait for long.
const MAX_PAUSE: Duration = Duration::from_secs(5);

/// What fails quickly is tried again almost at once, and trying takes a small share of the time.
#[derive(Clone, Copy)]
pub struct Retry {
    due: Instant,
}

impl Retry {
    /// After a try that has run from `began` until now.
    pub fn after_try(began: Instant) -> Self {
        Self { due: Instant::now() + MAX_PAUSE.min(began.elapsed() * PAUSE) }
    }

    pub fn is_due(self, time: Instant) -> bool {
        self.due < time
    }
}
