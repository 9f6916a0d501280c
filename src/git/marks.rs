//! The traces that git leaves when it puts the work tree's changes somewhere, read without running it.

use std::path::Path;

use super::dirs::GitDirs;
use super::history::HeadStamp;
use crate::base::read::read;
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;

const MAX_REF_BYTES: u64 = 128;

/// Differs after a commit, a switch of branch or a stash, and is the same again once the stash is popped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    head: HeadStamp,
    /// HEAD is as it was after a commit on another branch and a switch back.
    last_commit: Option<i64>,
    stash: Option<Vec<u8>>,
}

impl Position {
    pub fn read(root: &Path) -> Self {
        let stash = || read(&GitDirs::of(root)?.common_dir, &RelPath::new("refs/stash")?, MAX_REF_BYTES).ok();
        Self { head: HeadStamp::read(root), last_commit: last_commit_time(root), stash: stash() }
    }
}

/// When `git commit` last ran in this work tree, in Unix nanoseconds.
pub fn last_commit_time(root: &Path) -> Option<i64> {
    Some(Stamp::at(&GitDirs::of(root)?.git_dir.join("COMMIT_EDITMSG"))?.mtime_ns)
}
