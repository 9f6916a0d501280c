//! Starts the daemon as a process of its own.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::base::platform;
use crate::git;
use crate::ipc::lock::Lock;

/// Starts a daemon that holds `lock`, and waits up to `patience` for it to be ready or to say why it cannot be.
pub fn start_daemon(root: &Path, lock: Lock, patience: Duration) -> Result<()> {
    let (mut messages, stderr) = UnixStream::pair().context("cannot make a socket")?;
    let mut command = Command::new(platform::own_binary().context("cannot find brainbox's own binary")?);
    command.args(["daemon", "--detached", "--root"]).arg(root).current_dir("/");
    git::disinherit(&mut command);
    command.stdin(lock.into_stdin()).stdout(Stdio::null()).stderr(OwnedFd::from(stderr));
    // SAFETY: `orphan` makes only calls that are safe between fork and exec.
    unsafe { command.pre_exec(orphan) };
    command.status().context("cannot start the daemon")?;
    // It holds this process's copies of the lock and of the daemon's stderr.
    drop(command);

    let mut complaint = Vec::new();
    messages.set_read_timeout(Some(patience))?;
    // A daemon that is slow to start has not failed, and the caller keeps its own clock.
    let _ = messages.read_to_end(&mut complaint);
    if !complaint.is_empty() {
        bail!(
            "cannot start the daemon: {}",
            String::from_utf8_lossy(&complaint).trim().trim_start_matches("brainbox: ")
        );
    }
    Ok(())
}

/// Forks once more into a new session, so that the daemon is nobody's child: a client has nothing to reap, and an
/// agent that kills its own process tree or group leaves the shared daemon alone.
fn orphan() -> io::Result<()> {
    // SAFETY: This process is a fresh fork with one thread, and its part ends here.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(rustix::process::setsid().map(drop)?),
        _ => unsafe { libc::_exit(0) },
    }
}
