//! Which files belong to the workspace, what has changed among them, and their bytes.
//!
//! `docs/workspace.md` has the rules and the promise. This layer knows nothing of what the files say.

mod file_set;
#[cfg(test)]
mod fuzz;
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
use self::rules::{RULE_FILES, Rules, Verdict};
pub use self::tracker::{Changes, Tracker};
use crate::location::GitDirs;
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

/// The workspace's files, from one walk and with no watcher.
pub struct Listing {
    /// Sorted.
    pub files: Vec<(RelPath, Stamp)>,
    /// What a limit has kept out, if anything.
    pub shortfall: Option<String>,
}

pub fn list(root: &Path, max_files: usize) -> Result<Listing> {
    let mut set = file_set::FileSet::new(root, max_files);
    set.rescan(&mut |_| {})?;
    Ok(Listing { files: set.take_changes().written, shortfall: set.shortfall() })
}

/// Whether the ignore rules cover `folder` or a folder above it. It lists nothing and runs no git.
pub fn is_ignored(root: &Path, folder: &RelPath) -> bool {
    let mut way: Vec<RelPath> = folder.folders().filter_map(RelPath::new).collect();
    way.reverse();
    let mut rules = Rules::default();
    way.iter().chain([folder]).any(|step| {
        let name = |name: &&str| RelPath::new(format!("{}/{name}", step.folder()).trim_start_matches('/'));
        let files: Vec<RelPath> = RULE_FILES[1..].iter().filter_map(name).collect();
        let excludes = GitDirs::of(&walk::path_of(root, step.folder())).as_ref().map(repositories::usual_excludes);
        rules = rules.enter(root, step.folder(), &files.iter().collect::<Vec<_>>(), excludes.as_deref());
        rules.judge(step, true) != Verdict::Included
    })
}
