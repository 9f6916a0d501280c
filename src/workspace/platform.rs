//! Everything in this layer that differs between Linux and macOS.

pub use os::*;

#[cfg(target_os = "linux")]
mod os {
    use std::os::fd::OwnedFd;
    use std::path::Path;

    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};

    /// inotify watches one folder at a time, which is what lets ignored folders go unwatched.
    pub const WATCHES_WHOLE_TREES: bool = false;

    /// inotify has one queue for all watches, and never merges a creation with a removal.
    pub const EVENTS_KEEP_ORDER: bool = true;

    pub const WATCH_LIMIT_ADVICE: &str = "raise fs.inotify.max_user_watches, or ignore large folders";

    /// Lowers the calling thread's priority for good. On Linux, niceness belongs to a thread.
    pub fn yield_to_other_work() {
        let _ = rustix::process::nice(5);
    }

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
        rustix::fs::statfs(path)
            .is_ok_and(|fs| [NFS, CIFS, SMB2, PLAN9, CEPH, VIRTUALBOX].contains(&(fs.f_type as u32)))
    }
}

#[cfg(target_os = "macos")]
mod os {
    use std::os::fd::OwnedFd;
    use std::path::Path;

    use rustix::fs::{Mode, OFlags};

    /// FSEvents covers a tree with one watch, and restarts its stream for each one added.
    pub const WATCHES_WHOLE_TREES: bool = true;

    /// FSEvents merges the events of one path.
    pub const EVENTS_KEEP_ORDER: bool = false;

    pub const WATCH_LIMIT_ADVICE: &str = "close other programs that watch files";

    /// Lowers the calling thread's priority for good.
    pub fn yield_to_other_work() {
        // SAFETY: the call takes no pointer and changes only the calling thread.
        unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
    }

    /// Opens `path` unless any part of it is a link.
    pub fn open_without_links(path: &Path, flags: OFlags) -> rustix::io::Result<OwnedFd> {
        rustix::fs::open(path, flags | OFlags::from_bits_retain(libc::O_NOFOLLOW_ANY as u32), Mode::empty())
    }

    /// Whether another machine can write to `path` without this kernel hearing of it.
    pub fn is_remote(path: &Path) -> bool {
        rustix::fs::statfs(path).is_ok_and(|fs| fs.f_flags & libc::MNT_LOCAL as u32 == 0)
    }
}
