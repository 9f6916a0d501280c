//! The daemon's socket, in a private folder of its own.
//!
//! A socket's path may have only about a hundred bytes, which a repository's can exceed. So it goes in the first
//! temporary folder where it fits, under a random name that no other user can claim first.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const FOLDER_PREFIX: &str = "brainbox-";
const FILE_NAME: &str = "socket";

/// The socket's entry in the file system, which is removed on drop.
pub struct SocketFile(PathBuf);

impl SocketFile {
    pub fn bind(state_dir: &Path) -> Result<(Self, UnixListener)> {
        Self::bind_in(&std::env::temp_dir())
            .or_else(|_| Self::bind_in(Path::new("/tmp")))
            .or_else(|error| Self::bind_in(state_dir).map_err(|_| error))
            .context("cannot make a socket")
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    fn bind_in(parent: &Path) -> Result<(Self, UnixListener)> {
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent.canonicalize()?)?;
        let listener = UnixListener::bind(folder.path().join(FILE_NAME))?;
        listener.set_nonblocking(true)?;
        Ok((Self(folder.keep().join(FILE_NAME)), listener))
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        remove(&self.0);
    }
}

/// Removes a daemon's socket and its folder, and nothing that does not look like them.
pub fn remove(socket: &Path) {
    let Some(folder) = socket.parent() else { return };
    if folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes())) {
        if socket.symlink_metadata().is_ok_and(|found| found.file_type().is_socket()) {
            let _ = fs::remove_file(socket);
        }
        let _ = fs::remove_dir(folder);
    }
}
