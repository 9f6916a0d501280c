//! The Linux way: inotify and `/proc`.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};

use super::socket_option::socket_option;

pub const WATCH_LIMIT_ADVICE: &str = "raise fs.inotify.max_user_watches, or ignore large folders";

/// Call it first of all. To find a home directory without `HOME`, a static glibc would load the machine's modules for
/// user names, which are made for another glibc.
pub fn prepare_process() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const libc::c_char, services: *const libc::c_char) -> libc::c_int;
        }
        if std::env::var_os("HOME").is_none_or(|home| home.is_empty()) {
            // SAFETY: Both are C strings, and no other thread runs yet.
            unsafe { __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr()) };
        }
    }
}

/// Fails on kernels before 5.6.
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

/// The user at the other end, even if that end has been closed.
pub fn peer_user(socket: BorrowedFd) -> io::Result<u32> {
    Ok(peer(socket)?.uid)
}

/// None when the process is in a namespace that this one cannot see.
pub fn peer_process(socket: BorrowedFd) -> Option<i32> {
    Some(peer(socket).ok()?.pid).filter(|&pid| pid > 0)
}

fn peer(socket: BorrowedFd) -> io::Result<libc::ucred> {
    socket_option(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, libc::ucred { pid: 0, uid: 0, gid: 0 })
}

/// In a container nothing may ever reap a process that has ended.
pub fn is_zombie(pid: u32) -> bool {
    let says_so = |status: String| status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n");
    std::fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(says_so)
}

/// After an update, Linux marks the path of a running program's old binary. The new one is at the plain path.
pub fn own_binary() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    let plain = path.as_os_str().as_bytes().strip_suffix(b" (deleted)").map(|plain| OsStr::from_bytes(plain).into());
    Ok(plain.unwrap_or(path))
}
