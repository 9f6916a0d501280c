//! The file that makes one process a repository's daemon, and tells clients where it listens.
//!
//! The lock is the operating system's, so it ends with its holder, and nobody deletes the file. The address in it
//! names the file's own identity: in a copy of the state folder it is void, and leads nobody to the original's daemon.
//! A newline ends it only while the daemon serves, which tells one that is out of reach from one that is on its way.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use crate::base::platform::files::{self, guarded_options as options};
use crate::base::platform::{channel, daemon};

const FILE_NAME: &str = "daemon.lock";
const MAX_BYTES: usize = 256;

/// The held lock.
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Makes the state folder, private, and takes its lock. None means that another process holds it.
    pub fn try_acquire(state_dir: &Path) -> Result<Option<Self>> {
        let (file, path) = (create(state_dir, FILE_NAME)?, state_dir.join(FILE_NAME));
        if !daemon::try_lock(&file).with_context(|| format!("cannot lock {}", path.display()))? {
            return Ok(None);
        }
        let lock = Self { file, path };
        lock.clear_up_after_the_last();
        Ok(Some(lock))
    }

    /// Starts the daemon that is to have it, and gives that one's stderr.
    pub fn hand_to(self, command: Command) -> io::Result<impl Read + Send + 'static> {
        daemon::start(command, self.file)
    }

    /// Receives what `hand_to` handed over. None if another daemon has got there first.
    pub fn receive(state_dir: &Path) -> Result<Option<Self>> {
        let path = state_dir.join(FILE_NAME);
        let lock = daemon::receive_lock(&path)?.map(|file| Self { file, path });
        ensure!(lock.as_ref().is_none_or(Self::is_in_place), "the state folder changed as the daemon started");
        Ok(lock)
    }

    /// False once the state folder has been deleted, moved or replaced.
    pub fn is_in_place(&self) -> bool {
        matches!((files::identity(&self.file), files::identity_at(&self.path)), (Ok(held), Ok(there)) if held == there)
    }

    /// Notes the address, so that the next daemon can clear it away if this one is killed.
    pub fn reserve(&self, address: &Path) -> Result<()> {
        self.withdraw();
        self.append(&[opening(&self.file)?.as_bytes(), address.as_os_str().as_encoded_bytes()].concat())
    }

    /// Tells clients that the daemon listens at the reserved address.
    pub fn publish(&self) -> Result<()> {
        self.append(b"\n")
    }

    /// Tells clients to wait for the next daemon.
    pub fn withdraw(&self) {
        let _ = self.file.set_len(0);
    }

    fn append(&self, bytes: &[u8]) -> Result<()> {
        let mut file = &self.file;
        let written = file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(bytes));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn clear_up_after_the_last(&self) {
        let left_behind = address_in(&self.file);
        self.withdraw();
        if let Some((address, _)) = left_behind {
            channel::remove(&address);
        }
    }
}

/// Waits until no other process holds the lock `name` in the state folder. It lasts as long as the file is open.
pub fn take_turn(state_dir: &Path, name: &str) -> Result<File> {
    let file = create(state_dir, name)?;
    file.lock().with_context(|| format!("cannot lock {}", state_dir.join(name).display()))?;
    Ok(file)
}

/// That of a daemon that serves this state folder, or that did until it was killed.
pub fn published_address(state_dir: &Path) -> Option<PathBuf> {
    let (address, is_published) = address_in(&options().open(state_dir.join(FILE_NAME)).ok()?)?;
    is_published.then_some(address)
}

/// Whether a daemon is starting, running or leaving. Creates nothing.
pub fn is_held(state_dir: &Path) -> Result<bool> {
    match options().open(state_dir.join(FILE_NAME)) {
        Ok(file) => Ok(daemon::is_locked(file)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", state_dir.display())),
    }
}

fn create(state_dir: &Path, name: &str) -> Result<File> {
    files::make_private_folder(state_dir)
        .and_then(|()| options().write(true).create(true).open(state_dir.join(name)))
        .with_context(|| format!("cannot write to {}", state_dir.display()))
}

/// The address that the file names, and whether it is published.
fn address_in(file: &File) -> Option<(PathBuf, bool)> {
    let mut text = Vec::with_capacity(MAX_BYTES);
    files::append_from(file, 0, &mut text).ok()?;
    let rest = text.strip_prefix(opening(file).ok()?.as_bytes())?;
    let published = rest.strip_suffix(b"\n");
    Some((published.unwrap_or(rest).to_path_lossy().into_owned(), published.is_some()))
}

fn opening(file: &File) -> io::Result<String> {
    files::identity(file).map(|(device, number)| format!("{device}:{number} "))
}
