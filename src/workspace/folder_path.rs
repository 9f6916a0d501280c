//! Spells a folder of the workspace, which may be the root, as the file system does.

use std::path::{Path, PathBuf};

use crate::base::rel_path::RelPath;

/// `folder` is spelled like a [`RelPath`], or empty for the root.
pub fn path_of(root: &Path, folder: &str) -> PathBuf {
    RelPath::new(folder).map_or_else(|| root.to_owned(), |folder| folder.to_path(root))
}

/// What the names in `folder` start with, as the file system spells it.
pub fn bytes_prefix(folder: &str) -> Vec<u8> {
    RelPath::new(folder).map_or_else(Vec::new, |folder| [&folder.to_bytes()[..], b"/"].concat())
}
