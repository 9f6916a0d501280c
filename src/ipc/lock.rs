//! The file that makes one process a repository's daemon, and tells clients where it listens.
//!
//! The lock is the operating system's, so it ends with its holder, and nobody deletes the file. The address in it
//! names the file's own inode: in a copy of the state folder it is void, and leads nobody to the original's daemon.
//! A newline ends it only while the daemon serves, which tells one that is out of reach from one that is on its way.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::workspace::location::state_file_options as options;

const FILE_NAME: &str = "daemon.lock";

/// The held lock.
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Makes the state folder, private, and takes its lock. None means that another process holds it.
    pub fn try_acquire(state_dir: &Path) -> Result<Option<Self>> {
        let (file, path) = (create(state_dir, FILE_NAME)?, state_dir.join(FILE_NAME));
        match file.try_lock() {
            Ok(()) => {
                let lock = Self { file, path };
                lock.clear_up_after_the_last();
                Ok(Some(lock))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    /// Hands the lock to a child as its stdin, with no moment in which a third process could take it.
    pub fn into_stdin(self) -> Stdio {
        self.file.into()
    }

    /// Receives what `into_stdin` handed over.
    pub fn from_stdin(state_dir: &Path) -> Result<Self> {
        let lock = Self { file: io::stdin().as_fd().try_clone_to_owned()?.into(), path: state_dir.join(FILE_NAME) };
        ensure!(lock.is_in_place() && lock.file.try_lock().is_ok(), "the state folder changed as the daemon started");
        Ok(lock)
    }

    /// False once the state folder has been deleted, moved or replaced.
    pub fn is_in_place(&self) -> bool {
        match (self.file.metadata(), self.path.symlink_metadata()) {
            (Ok(held), Ok(there)) => identity(&held) == identity(&there),
            _ => false,
        }
    }

    /// Notes the socket, so that the next daemon can remove it if this one is killed.
    pub fn reserve(&self, socket: &Path) -> Result<()> {
        self.append(|file| [identity(file).as_bytes(), socket.as_os_str().as_bytes()].concat())
    }

    /// Tells clients that the daemon listens at the reserved socket.
    pub fn publish(&self) -> Result<()> {
        self.append(|_| b"\n".to_vec())
    }

    /// Tells clients to wait for the next daemon.
    pub fn withdraw(&self) {
        let _ = self.file.set_len(0);
    }

    fn append(&self, bytes: impl FnOnce(&Metadata) -> Vec<u8>) -> Result<()> {
        let written = self.file.metadata().and_then(|file| self.file.write_all_at(&bytes(&file), file.len()));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn clear_up_after_the_last(&self) {
        let left_behind = address_in(&self.file);
        self.withdraw();
        if let Some((socket, _)) = left_behind {
            super::socket::remove(&socket);
        }
    }
}

/// Waits until no other process holds the lock `name` in the state folder. It lasts as long as the file is open.
pub fn take_turn(state_dir: &Path, name: &str) -> Result<File> {
    let file = create(state_dir, name)?;
    file.lock().with_context(|| format!("cannot lock {}", state_dir.join(name).display()))?;
    Ok(file)
}

/// The socket of a daemon that serves this state folder, or that did until it was killed.
pub fn published_socket(state_dir: &Path) -> Option<PathBuf> {
    let (socket, is_published) = address_in(&options().open(state_dir.join(FILE_NAME)).ok()?)?;
    is_published.then_some(socket)
}

/// Whether a daemon is starting, running or leaving. Creates nothing.
pub fn is_held(state_dir: &Path) -> Result<bool> {
    match options().open(state_dir.join(FILE_NAME)) {
        Ok(file) => Ok(matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", state_dir.display())),
    }
}

fn create(state_dir: &Path, name: &str) -> Result<File> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(state_dir)
        .and_then(|()| fs::set_permissions(state_dir, Permissions::from_mode(0o700)))
        .and_then(|()| options().write(true).create(true).mode(0o600).open(state_dir.join(name)))
        .with_context(|| format!("cannot write to {}", state_dir.display()))
}

/// The socket that the file names, and whether it is published.
fn address_in(file: &File) -> Option<(PathBuf, bool)> {
    let mut address = [0; 256];
    let length = file.read_at(&mut address, 0).ok()?;
    let rest = address[..length].strip_prefix(identity(&file.metadata().ok()?).as_bytes())?;
    let published = rest.strip_suffix(b"\n");
    Some((OsStr::from_bytes(published.unwrap_or(rest)).into(), published.is_some()))
}

fn identity(file: &Metadata) -> String {
    format!("{}:{} ", file.dev(), file.ino())
}
