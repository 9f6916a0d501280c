//! Finds a work tree's git directories from git's own files, without running git.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::base::platform::paths::canonical;

/// A work tree's git directories, both canonical. They differ only in a linked work tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitDirs {
    /// Holds this work tree's `HEAD` and `index`.
    pub git_dir: PathBuf,
    /// Holds what all work trees share: objects, refs and `info/exclude`.
    pub common_dir: PathBuf,
}

impl GitDirs {
    /// The directories of the work tree whose top is exactly `root`, if it is one.
    pub fn of(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = if fs::metadata(&dot_git).ok()?.is_dir() {
            canonical(dot_git).ok()?
        } else {
            follow_pointer(&dot_git, b"gitdir:")?
        };
        git_dir.join("HEAD").symlink_metadata().ok()?;
        let common_dir = follow_pointer(&git_dir.join("commondir"), b"").unwrap_or_else(|| git_dir.clone());
        common_dir.join("objects").is_dir().then_some(Self { git_dir, common_dir })
    }
}

/// Reads one of git's files that name a directory, after `prefix` and relative to the file's own.
fn follow_pointer(file: &Path, prefix: &[u8]) -> Option<PathBuf> {
    const MAX_BYTES: u64 = 8192;
    // Opening a pipe would block.
    if !file.is_file() {
        return None;
    }
    let mut text = Vec::new();
    File::open(file).ok()?.take(MAX_BYTES).read_to_end(&mut text).ok()?;
    let target = text.strip_prefix(prefix)?.trim_ascii().to_path_lossy();
    canonical(file.parent()?.join(target)).ok()
}
