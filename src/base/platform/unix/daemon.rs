//! How a process becomes a daemon: it gets the lock, and is cut loose from the client that started it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::fs::Mode;
use rustix::process::{Resource, Rlimit};
use tokio::signal::unix::{SignalKind, signal};

/// The most that every version of macOS grants.
const OPEN_FILES: u64 = 10_240;

/// Takes the lock on a file, which others can still read. It lasts until the file is closed. False if it is held.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

pub fn is_locked(file: File) -> bool {
    matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
}

/// Starts `command` as nobody's child, and hands it the lock with no moment in which another client could take that.
/// Gives what it writes to stderr.
pub fn start(mut command: Command, lock: File) -> io::Result<impl Read + Send + 'static> {
    let (messages, stderr) = io::pipe()?;
    command.current_dir("/").stdin(lock).stdout(Stdio::null()).stderr(stderr);
    // SAFETY: `orphan` makes only calls that are safe between fork and exec.
    unsafe { command.pre_exec(orphan) };
    command.status()?;
    Ok(messages)
}

/// Receives the lock that `start` handed over. None if another daemon has it. Call it before anything is opened.
pub fn receive_lock(_: &Path) -> io::Result<Option<File>> {
    close_inherited_files();
    let file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    Ok(try_lock(&file)?.then_some(file))
}

/// Makes new files private, and raises the limit on open ones. On macOS that is 256, and allows only 21 watches.
pub fn settle_in() {
    rustix::process::umask(Mode::RWXG | Mode::RWXO);
    let limit = rustix::process::getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(OPEN_FILES, |most| most.min(OPEN_FILES));
    if limit.current.is_some_and(|current| current < wanted) {
        let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}

/// Points the standard streams at nothing. The client takes the end of stderr as the sign that the daemon is ready.
pub fn close_standard_streams() -> io::Result<()> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // SAFETY: Both descriptors are open, and the standard ones stay so.
        if unsafe { libc::dup2(null.as_raw_fd(), stream) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// From now on, the system's requests to end come through this, and do not end the process.
pub fn request_to_end() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// Forks once more into a new session: a client has nothing to reap, and an agent that kills its own process tree or
/// group leaves the shared daemon alone.
fn orphan() -> io::Result<()> {
    // SAFETY: This process is a fresh fork with one thread, and its part ends here.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(rustix::process::setsid().map(drop)?),
        _ => unsafe { libc::_exit(0) },
    }
}

/// Closes what the client's own parent left open, such as a pipe that is read until every writer has gone.
fn close_inherited_files() {
    let Ok(open) = fs::read_dir("/dev/fd") else { return };
    let descriptors: Vec<RawFd> = open.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    for descriptor in descriptors.into_iter().filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        // SAFETY: No value in this process owns a descriptor yet. The listing's own is closed, which is harmless.
        unsafe { libc::close(descriptor) };
    }
}
