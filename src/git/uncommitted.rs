//! The files that differ from HEAD: staged, unstaged, deleted and new.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::run::stream;
use super::{GitDirs, command, config};
use crate::base::rel_path::RelPath;

const STATUS: [&str; 6] =
    ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
/// Each entry opens with two letters of status and a space.
const STATUS_BYTES: usize = 3;

pub fn files(root: &Path) -> Result<Vec<RelPath>> {
    ensure!(GitDirs::of(root).is_some(), "{} is not a git work tree, so it has no uncommitted changes", root.display());
    let mut git = command(root);
    // To compare a file, git would run the filter that the repository sets for it. An empty value turns each off.
    let mut filters = config::list(root)?;
    filters.retain(|entry| entry.key.as_encoded_bytes().starts_with(b"filter."));
    for filter in filters {
        git.arg([b"--config-env=", filter.key.as_encoded_bytes(), b"=BRAINBOX_NO_FILTER"].concat().to_os_str_lossy());
    }
    stream(git.env("BRAINBOX_NO_FILTER", "").args(STATUS), "status", |printed| {
        let mut paths = Vec::new();
        for entry in printed.split(0) {
            paths.extend(entry?.get(STATUS_BYTES..).and_then(RelPath::from_bytes));
        }
        Ok(paths)
    })
}
