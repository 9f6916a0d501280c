//! The state folder: where it goes, and what may be trusted in it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::platform::files;
use crate::base::platform::paths::canonical;

/// Holds the states that are not in a git folder.
const STATES_IN_HOME: &str = ".local/state/brainbox";

/// The state's usual place, unless it cannot be made or is a link or another user's.
pub fn state_in_git(common_dir: &Path) -> Option<PathBuf> {
    let state_dir = common_dir.join("brainbox");
    let usable = match state_dir.symlink_metadata() {
        Ok(found) => found.is_dir() && files::is_ours(&state_dir),
        // A folder that root left in a user's repository would lock its owner out.
        Err(_) => files::is_ours(common_dir) && files::may_write_in(common_dir),
    };
    usable.then_some(state_dir)
}

/// The place depends on `HOME` alone, since an agent gives its hooks and its servers different `XDG_*` variables.
pub fn state_in_home(home: Option<&Path>, repository: &Path) -> Result<PathBuf> {
    let home = home.context("there is nowhere to keep the state: set HOME to a directory that exists")?;
    let key = xxhash_rust::xxh3::xxh3_128(repository.as_os_str().as_encoded_bytes());
    Ok(home.join(PathBuf::from_iter(Path::new(STATES_IN_HOME))).join(format!("{key:032x}")))
}

/// Whether `folder`, which is canonical, is where the home directory keeps states.
pub fn holds_states(folder: &Path) -> bool {
    let states = || canonical(std::env::home_dir()?.join(STATES_IN_HOME)).ok();
    folder.file_name() == Path::new(STATES_IN_HOME).file_name() && states().is_some_and(|states| states == folder)
}

/// Refuses a state folder that holds a link, a pipe or a device. brainbox makes none, and one that came in an archive
/// would have it read or overwrite a file elsewhere.
pub fn check_state(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(kind) = entry.file_type() else { continue };
        if kind.is_dir() {
            check_state(&entry.path())?;
        } else {
            let is_plain = kind.is_file() || files::is_socket(kind);
            ensure!(
                is_plain,
                "{} is a link or a special file, which brainbox never makes: delete it",
                entry.path().display()
            );
        }
    }
    Ok(())
}
