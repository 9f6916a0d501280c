//! Keeps `sync` from acting on a repository's word alone.
//!
//! A clone brings no configuration, but an archive of a repository does. So what would run a program or open a file on
//! that configuration's word alone is refused until the user vouches for it.

use std::path::Path;

use anyhow::{Result, bail};

use crate::git::remote_settings;
use crate::workspace::location::{Location, stays_in};

const ADVICE: &str = "if that is your own doing, add --trust-config";

/// Fails if a sync with the remote `name` would run or open something that the repository itself has chosen.
pub fn check_trust(location: &Location, name: &str) -> Result<()> {
    if let Some(key) = remote_settings::key_that_needs_trust(&location.root)? {
        bail!("this repository's git configuration sets {key}, which can run a program or open a file; {ADVICE}");
    }
    // A push to a folder runs that folder's hooks.
    if remote_settings::local_folders(&location.root, name)?.iter().any(|folder| is_inside(location, folder)) {
        bail!("the remote lies inside this repository, whose hooks it would run; {ADVICE}");
    }
    Ok(())
}

fn is_inside(location: &Location, path: &Path) -> bool {
    // `/proc/self/cwd` is the root to git alone.
    let folders = [&location.root, location.repository(), Path::new("/proc")];
    path.starts_with("/proc") || folders.iter().any(|folder| stays_in(folder, path))
}
