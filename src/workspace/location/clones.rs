//! Tells a folder of repositories from a folder that happens to have one in it, with a glance at two levels.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::platform::paths::canonical;

/// A folder with more entries is judged by the first so many.
const MAX_ENTRIES: usize = 200;
/// One in so many of its folders has to be a clone, or hold one.
const FOLDERS_PER_CLONE: usize = 3;

pub fn is_folder_of_clones(folder: &Path) -> bool {
    // Anyone may leave a clone there.
    if canonical(std::env::temp_dir()).is_ok_and(|temp| temp == folder) {
        return false;
    }
    let is_clone = |folder: &PathBuf| folder.join(".git").exists();
    let folders = subfolders(folder);
    let with_clones = folders.iter().filter(|folder| is_clone(folder) || subfolders(folder).iter().any(is_clone));
    with_clones.count() * FOLDERS_PER_CLONE >= folders.len().max(1)
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES);
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    visible.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()).collect()
}
