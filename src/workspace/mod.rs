//! Which files belong to the workspace, what has changed among them, and their bytes.
//!
//! `docs/workspace.md` has the rules and the promise. This layer knows nothing of what the files say.

mod file_set;
mod git_index;
mod inbox;
mod read;
mod repositories;
mod rules;
#[cfg(test)]
mod tests;
mod tracker;
mod walk;
mod watcher;

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::read::{is_exhaustion, read};
pub use self::tracker::{Changes, Tracker};
use crate::rel_path::RelPath;

const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// What the file system says about a file's version. A link has the stamp of its target.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub mtime_ns: i64,
    pub ctime_ns: i64,
    pub inode: u64,
}

impl Stamp {
    /// The stamp of whatever `path` leads to, if it leads anywhere.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    fn of(metadata: &Metadata) -> Self {
        let nanos = |seconds: i64, fraction: i64| seconds.wrapping_mul(NANOS_PER_SECOND).wrapping_add(fraction);
        Self {
            size: metadata.len(),
            mtime_ns: nanos(metadata.mtime(), metadata.mtime_nsec()),
            ctime_ns: nanos(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
        }
    }
}

/// The workspace's files, sorted, from one walk and with no watcher.
pub fn list(root: &Path) -> Result<Vec<(RelPath, Stamp)>> {
    let mut set = file_set::FileSet::new(root);
    set.rescan(&mut |_| {})?;
    Ok(set.take_changes().written)
}
