//! Notices the files that a program keeps writing, such as logs, so that their writes need not wake the indexer.

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::rel_path::RelPath;
use crate::index::{Changed, Role};

/// How often the indexer looks at busy files when no request asks it to. One that is unchanged by then is busy no more.
pub const REVISIT: Duration = Duration::from_secs(10);
/// A file is busy once so many looks have found it written, with no longer pause than this between them.
const BUSY_WRITES: usize = 8;
const PAUSE: Duration = Duration::from_secs(3);
/// More at once are a checkout or a build, which ends by itself.
const MAX_FILES: usize = 256;

#[derive(Default)]
pub struct BusyFiles(FxHashMap<RelPath, Run>);

struct Run {
    writes: usize,
    last: Instant,
}

impl BusyFiles {
    /// Takes what one look has found. Code is never busy, since each save of it may teach the memory.
    pub fn note(&mut self, written: &[Changed], now: Instant) {
        if written.len() <= MAX_FILES {
            for (path, _) in written.iter().filter(|(path, _)| !Role::of(path).is(Role::CODE)) {
                let run = self.0.entry(path.clone()).or_insert(Run { writes: 0, last: now });
                let goes_on = run.is_busy() || now - run.last < PAUSE;
                *run = Run { writes: if goes_on { run.writes + 1 } else { 1 }, last: now };
            }
        }
        self.0.retain(|_, run| now - run.last < REVISIT);
    }

    pub fn paths(&self) -> FxHashSet<RelPath> {
        self.0.iter().filter(|(_, run)| run.is_busy()).map(|(path, _)| path.clone()).collect()
    }

    pub fn has_any(&self) -> bool {
        self.0.values().any(Run::is_busy)
    }
}

impl Run {
    fn is_busy(&self) -> bool {
        self.writes >= BUSY_WRITES
    }
}
