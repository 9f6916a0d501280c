//! The macOS way. `linux.rs` says what each function is for.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::process::Pid;

use super::{Peer, socket_option};

/// FSEvents covers a tree with one watch, and restarts its stream for each one added.
pub const WATCHES_WHOLE_TREES: bool = true;

/// FSEvents merges the events of one path.
pub const EVENTS_KEEP_ORDER: bool = false;

pub const WATCH_LIMIT_ADVICE: &str = "close other programs that watch files";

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

pub fn peer_of(stream: &UnixStream) -> io::Result<Peer> {
    let (mut user, mut group) = (0, 0);
    // SAFETY: The descriptor is open, and both pointers lead to live integers.
    if unsafe { libc::getpeereid(stream.as_raw_fd(), &mut user, &mut group) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(Peer { user, pid: Pid::from_raw(socket_option(stream, libc::SOL_LOCAL, libc::LOCAL_PEERPID, 0)?) })
}

/// launchd reaps a daemon at once, so it leaves no zombie.
pub fn has_exited(pid: Pid) -> bool {
    rustix::process::test_kill_process(pid).is_err()
}

pub fn own_binary() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// The system's allocator has no such settings.
pub fn bound_heap() {}

pub fn bound_server_heap() {}

/// The system's allocator hands free pages back by itself.
pub fn trim_heap() {}
