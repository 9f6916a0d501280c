//! The Linux way: inotify, `/proc`, and glibc's allocator.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};
use rustix::process::Pid;

use super::{Peer, socket_option};

/// inotify watches one folder at a time, which is what lets ignored folders go unwatched.
pub const WATCHES_WHOLE_TREES: bool = false;

/// inotify has one queue for all watches, and never merges a creation with a removal.
pub const EVENTS_KEEP_ORDER: bool = true;

pub const WATCH_LIMIT_ADVICE: &str = "raise fs.inotify.max_user_watches, or ignore large folders";

/// Opens `path` unless any part of it is a link. Fails on kernels before 5.6.
pub fn open_without_links(path: &Path, flags: OFlags) -> rustix::io::Result<OwnedFd> {
    rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

/// Whether another machine can write to `path` without this kernel hearing of it.
pub fn is_remote(path: &Path) -> bool {
    const NFS: u32 = 0x6969;
    const CIFS: u32 = 0xFF53_4D42;
    const SMB2: u32 = 0xFE53_4D42;
    const PLAN9: u32 = 0x0102_1997;
    const CEPH: u32 = 0x00C3_6400;
    const VIRTUALBOX: u32 = 0x786F_4256;
    rustix::fs::statfs(path).is_ok_and(|fs| [NFS, CIFS, SMB2, PLAN9, CEPH, VIRTUALBOX].contains(&(fs.f_type as u32)))
}

/// Lowers the calling thread's priority for good. On Linux, niceness belongs to a thread.
pub fn yield_to_other_work() {
    let _ = rustix::process::nice(5);
}

pub fn peer_of(stream: &UnixStream) -> io::Result<Peer> {
    let blank = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let peer = socket_option(stream, libc::SOL_SOCKET, libc::SO_PEERCRED, blank)?;
    Ok(Peer { user: peer.uid, pid: Pid::from_raw(peer.pid) })
}

/// Whether the process has ended. In a container nothing may ever reap it, so a zombie counts.
pub fn has_exited(pid: Pid) -> bool {
    let is_zombie = |status: String| status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n");
    rustix::process::test_kill_process(pid).is_err()
        || std::fs::read_to_string(format!("/proc/{}/status", pid.as_raw_pid())).is_ok_and(is_zombie)
}

/// After an update, Linux marks the path of a running program's old binary. The new one is at the plain path.
pub fn own_binary() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    let plain = path.as_os_str().as_bytes().strip_suffix(b" (deleted)").map(|plain| OsStr::from_bytes(plain).into());
    Ok(plain.unwrap_or(path))
}

/// Call it before any thread starts. A trim cannot shorten a thread's own arena, which by default keeps up to 64 MB
/// free at its end, and there can be eight arenas for each core.
pub fn bound_heap() {
    #[cfg(target_env = "gnu")]
    for (setting, value) in
        [(libc::M_ARENA_MAX, 4), (libc::M_TRIM_THRESHOLD, 4 << 20), (libc::M_MMAP_THRESHOLD, 4 << 20)]
    {
        // SAFETY: It only sets one of the allocator's numbers.
        unsafe { libc::mallopt(setting, value) };
    }
}

/// The same for a server that holds next to nothing between requests. Its short-lived threads would go round the
/// arenas, and leave each as large as its largest request.
pub fn bound_server_heap() {
    #[cfg(target_env = "gnu")]
    for (setting, value) in [(libc::M_ARENA_MAX, 1), (libc::M_MMAP_THRESHOLD, 1 << 20)] {
        // SAFETY: It only sets one of the allocator's numbers.
        unsafe { libc::mallopt(setting, value) };
    }
}

/// Gives freed memory back to the system. glibc keeps it otherwise: two thirds of the heap, after a large index.
pub fn trim_heap() {
    // SAFETY: It takes the allocator's own locks, and touches only memory that is free.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0);
    }
}
