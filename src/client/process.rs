//! The daemon as a process: starting it, and knowing which one is at the other end of a socket.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::process::Pid;

use crate::daemon::lock::Lock;

/// Starts a daemon that holds `lock`, and waits up to `patience` for it to be ready or to say why it cannot be.
pub fn start_daemon(root: &Path, lock: Lock, patience: Duration) -> Result<()> {
    let (mut messages, stderr) = UnixStream::pair().context("cannot make a socket")?;
    let mut command = Command::new(own_binary()?);
    command.args(["daemon", "--detached", "--root"]).arg(root).current_dir("/");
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

/// Who listens at the other end of a socket, as the kernel vouches for it.
pub struct Peer {
    pub user: u32,
    /// None when the process is in a namespace that this one cannot see.
    pub pid: Option<Pid>,
}

impl Peer {
    #[cfg(target_os = "linux")]
    pub fn of(stream: &UnixStream) -> io::Result<Self> {
        let blank = libc::ucred { pid: 0, uid: 0, gid: 0 };
        let peer = socket_option(stream, libc::SOL_SOCKET, libc::SO_PEERCRED, blank)?;
        Ok(Self { user: peer.uid, pid: Pid::from_raw(peer.pid) })
    }

    #[cfg(target_os = "macos")]
    pub fn of(stream: &UnixStream) -> io::Result<Self> {
        let (mut user, mut group) = (0, 0);
        // SAFETY: The descriptor is open, and both pointers lead to live integers.
        if unsafe { libc::getpeereid(stream.as_raw_fd(), &mut user, &mut group) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { user, pid: Pid::from_raw(socket_option(stream, libc::SOL_LOCAL, libc::LOCAL_PEERPID, 0)?) })
    }
}

/// Whether the process has ended. In a container nothing may ever reap it, so a zombie counts.
pub fn has_exited(pid: Pid) -> bool {
    let is_zombie = |status: String| status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n");
    rustix::process::test_kill_process(pid).is_err()
        || std::fs::read_to_string(format!("/proc/{}/status", pid.as_raw_pid())).is_ok_and(is_zombie)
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

/// After an update, Linux marks the path of a running program's old binary. The new one is at the plain path.
fn own_binary() -> Result<PathBuf> {
    let path = std::env::current_exe().context("cannot find brainbox's own binary")?;
    let plain = path.as_os_str().as_bytes().strip_suffix(b" (deleted)").map(|plain| OsStr::from_bytes(plain).into());
    Ok(plain.unwrap_or(path))
}

/// `value` must be plain integers, of the type that the option has.
fn socket_option<T: Copy>(stream: &UnixStream, level: i32, name: i32, mut value: T) -> io::Result<T> {
    let mut length = size_of::<T>() as libc::socklen_t;
    // SAFETY: The descriptor is open, and the kernel writes at most `length` bytes to `value`.
    match unsafe { libc::getsockopt(stream.as_raw_fd(), level, name, (&raw mut value).cast(), &mut length) } {
        0 => Ok(value),
        _ => Err(io::Error::last_os_error()),
    }
}
