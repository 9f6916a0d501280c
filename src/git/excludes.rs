//! Where git keeps the ignore rules that are not in the work tree.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ignore::gitignore::gitconfig_excludes_path;

use super::GitDirs;
use super::run::output;

/// The repository's own list, which is not committed.
pub fn own_file(dirs: &GitDirs) -> PathBuf {
    dirs.common_dir.join("info/exclude")
}

/// The user's global list and then the repository's own, which overrules it.
pub fn files(work_tree: &Path, dirs: &GitDirs) -> Vec<PathBuf> {
    let global = match output(work_tree, &["config", "--path", "--get", "core.excludesFile"]) {
        Ok(line) => Some(work_tree.join(OsStr::from_bytes(line.trim_ascii_end()))),
        Err(_) => gitconfig_excludes_path(),
    };
    global.into_iter().chain([own_file(dirs)]).collect()
}

/// The same without asking git, and so without a `core.excludesFile` of the repository's own.
pub fn usual_files(dirs: &GitDirs) -> Vec<PathBuf> {
    gitconfig_excludes_path().into_iter().chain([own_file(dirs)]).collect()
}

/// The configuration files in which a change can alter what [`files`] gives.
pub fn config_files(dirs: &GitDirs) -> Vec<PathBuf> {
    let users = std::env::home_dir().map(|home| home.join(".gitconfig"));
    [dirs.common_dir.join("config")].into_iter().chain(users).collect()
}
