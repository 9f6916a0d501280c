//! Tells whether a file has changed, without reading it.

use std::fs::Metadata;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::platform::files;

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;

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

    pub fn of(metadata: &Metadata) -> Self {
        let (mtime_ns, ctime_ns) = files::times(metadata);
        Self { size: metadata.len(), mtime_ns, ctime_ns, inode: files::inode(metadata) }
    }
}
