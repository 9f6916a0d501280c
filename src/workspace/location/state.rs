//! The state folder: where it goes, and what may be trusted in it.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::Access;

/// Holds the states that are not in a git folder.
const STATES_IN_HOME: &str = ".local/state/brainbox";

/// The state's usual place, unless it cannot be made or is a link or another user's.
pub fn state_in_git(common_dir: &Path) -> Option<PathBuf> {
    let state_dir = common_dir.join("brainbox");
    let usable = match state_dir.symlink_metadata() {
        Ok(found) => found.is_dir() && is_ours(&found),
        // A folder that root left in a user's repository would lock its owner out.
        Err(_) => {
            common_dir.metadata().is_ok_and(|found| is_ours(&found))
                && rustix::fs::access(common_dir, Access::WRITE_OK).is_ok()
        }
    };
    usable.then_some(state_dir)
}

/// The place depends on `HOME` alone, since an agent gives its hooks and its servers different `XDG_*` variables.
pub fn state_in_home(home: Option<&Path>, repository: &Path) -> Result<PathBuf> {
    let home = home.context("there is nowhere to keep the state: set HOME to a directory that exists")?;
    let key = xxhash_rust::xxh3::xxh3_128(repository.as_os_str().as_bytes());
    Ok(home.join(STATES_IN_HOME).join(format!("{key:032x}")))
}

/// Whether `folder`, which is canonical, is where the home directory keeps states.
pub fn holds_states(folder: &Path) -> bool {
    let states = || std::env::home_dir()?.join(STATES_IN_HOME).canonicalize().ok();
    folder.file_name() == Path::new(STATES_IN_HOME).file_name() && states().is_some_and(|states| states == folder)
}

/// Opens a file of the state folder for reading, and for whatever else the caller adds. The folder may have come out of
/// an archive, so a link is not followed and a pipe is not waited for.
pub fn state_file_options() -> fs::OpenOptions {
    let mut options = File::options();
    options.read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options
}

/// Refuses a state folder that holds a link, a pipe or a device. brainbox makes none, and one that came in an archive
/// would have it read or overwrite a file elsewhere.
pub fn check_state(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(kind) = entry.file_type() else { continue };
        if kind.is_dir() {
            check_state(&entry.path())?;
        } else {
            let is_plain = kind.is_file() || kind.is_socket();
            ensure!(
                is_plain,
                "{} is a link or a special file, which brainbox never makes: delete it",
                entry.path().display()
            );
        }
    }
    Ok(())
}

fn is_ours(found: &fs::Metadata) -> bool {
    found.uid() == rustix::process::geteuid().as_raw()
}
