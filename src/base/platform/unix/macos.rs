//! The macOS way. `linux.rs` says what each function is for.

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::socket_option::socket_option;

pub const WATCH_LIMIT_ADVICE: &str = "raise the hard limit on open files, or use fewer work trees at once";

pub fn prepare_process() {}

pub fn open_without_links(path: &Path, flags: OFlags) -> rustix::io::Result<OwnedFd> {
    rustix::fs::open(path, flags | OFlags::from_bits_retain(libc::O_NOFOLLOW_ANY as u32), Mode::empty())
}

pub fn is_remote(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|fs| fs.f_flags & libc::MNT_LOCAL as u32 == 0)
}

pub fn yield_to_other_work() {
    // SAFETY: The call takes no pointer and changes only the calling thread.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
}

/// tokio's `peer_cred` asks for the process too, and so fails for a hook that has already left.
pub fn peer_user(socket: BorrowedFd) -> io::Result<u32> {
    let (mut user, mut group) = (0, 0);
    // SAFETY: The descriptor is open, and both pointers lead to live integers.
    match unsafe { libc::getpeereid(socket.as_raw_fd(), &mut user, &mut group) } {
        0 => Ok(user),
        _ => Err(io::Error::last_os_error()),
    }
}

pub fn peer_process(socket: BorrowedFd) -> Option<i32> {
    socket_option(socket, libc::SOL_LOCAL, libc::LOCAL_PEERPID, 0).ok().filter(|&pid| pid > 0)
}

/// launchd reaps a daemon at once.
pub fn is_zombie(_: u32) -> bool {
    false
}

pub fn own_binary() -> io::Result<PathBuf> {
    std::env::current_exe()
}
