//! How a process becomes a daemon.
//!
//! A lock here keeps others from reading what it covers, so it covers single bytes far beyond the file's end. A child
//! does not inherit it, so there are two: a client holds both, lets go of one for its daemon to take, and keeps other
//! clients away with the other until that daemon is ready.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::Command;
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{CloseHandle, ERROR_LOCK_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{LockFile, UnlockFile};
use windows_sys::Win32::System::Console::{GetStdHandle, STD_ERROR_HANDLE, SetStdHandle};

use super::calls::{checked, has_code};
use super::files::guarded_options;
use super::launch::launch;

/// The places of the two bytes, in units of 4 GiB.
const STARTING: u32 = 1;
const SERVING: u32 = 2;
/// Stands for the end of stderr, since the host of the daemon's console may have a copy of that.
const READY: u8 = 0;
/// A client that only looks whether the lock is held has it for a moment.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// A daemon's stderr, and the lock of the client that waits for its end.
struct Messages {
    pipe: PipeReader,
    lock: File,
}

impl Read for Messages {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.pipe.read(buffer)?;
        Ok(if buffer[..read] == [READY] { 0 } else { read })
    }
}

impl Drop for Messages {
    fn drop(&mut self) {
        unlock(&self.lock, STARTING);
    }
}

pub fn try_lock(file: &File) -> io::Result<bool> {
    if !lock(file, STARTING)? {
        return Ok(false);
    }
    let has_both = lock(file, SERVING)?;
    if !has_both {
        unlock(file, STARTING);
    }
    Ok(has_both)
}

pub fn is_locked(file: File) -> bool {
    let was_free = try_lock(&file).unwrap_or(true);
    // Closing the file would free them too, but in the system's own time.
    unlock(&file, SERVING);
    unlock(&file, STARTING);
    !was_free
}

pub fn start(command: Command, lock: File) -> io::Result<impl Read + Send + 'static> {
    let (pipe, stderr) = io::pipe()?;
    unlock(&lock, SERVING);
    let messages = Messages { pipe, lock };
    launch(&command, stderr).map(|()| messages)
}

pub fn receive_lock(path: &Path) -> io::Result<Option<File>> {
    let (file, began) = (guarded_options().write(true).open(path)?, Instant::now());
    while !lock(&file, SERVING)? {
        if began.elapsed() > LOCK_PATIENCE {
            return Ok(None);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(Some(file))
}

pub fn settle_in() {}

pub fn close_standard_streams() -> io::Result<()> {
    // The client may have given up.
    let _ = io::stderr().write_all(&[READY]);
    // SAFETY: The standard library asks for the handle at each write, and takes a null one for a stream to nowhere.
    unsafe {
        let stderr = GetStdHandle(STD_ERROR_HANDLE);
        checked(SetStdHandle(STD_ERROR_HANDLE, null_mut()))?;
        checked(CloseHandle(stderr))
    }
}

pub fn request_to_end() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut broken_off, mut closed) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = broken_off.recv() => {}
            _ = closed.recv() => {}
        }
    })
}

fn lock(file: &File, place: u32) -> io::Result<bool> {
    // SAFETY: The handle is open.
    match checked(unsafe { LockFile(file.as_raw_handle(), 0, place, 1, 0) }) {
        Err(error) if has_code(&error, &[ERROR_LOCK_VIOLATION]) => Ok(false),
        locked => locked.map(|()| true),
    }
}

fn unlock(file: &File, place: u32) {
    // SAFETY: The handle is open. The call fails, harmlessly, for a byte that it has not locked.
    unsafe { UnlockFile(file.as_raw_handle(), 0, place, 1, 0) };
}
