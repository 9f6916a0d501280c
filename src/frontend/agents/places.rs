//! Where agents keep their folders and programs on this machine, and how a message names such a place.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::platform::paths::slashed;
use crate::base::text::printable;

pub fn home() -> Result<PathBuf> {
    env::home_dir().context("cannot find the home directory: set HOME")
}

/// The folder that `variable` names, or else `usual` in the home directory.
pub fn dir_from(variable: &str, usual: &str) -> Result<PathBuf> {
    match env::var_os(variable).filter(|dir| !dir.is_empty()) {
        Some(dir) => Ok(dir.into()),
        None => Ok(home()?.join(usual)),
    }
}

/// The file that a shell would run for `name`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

/// A path for a message: relative to `root` or to `~` where it can be.
pub fn shown(path: &Path, root: Option<&Path>) -> String {
    let in_project = root.and_then(|root| path.strip_prefix(root).ok()).map(Path::to_owned);
    let in_home = || Some(Path::new("~").join(path.strip_prefix(env::home_dir()?).ok()?));
    let short = in_project.or_else(in_home).unwrap_or_else(|| path.to_owned());
    printable(slashed(short).as_os_str().as_encoded_bytes())
}
