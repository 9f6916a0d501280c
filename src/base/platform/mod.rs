//! All that differs between systems. Each file here gives the same names; the rest of the crate needs only POSIX.

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("brainbox runs on Linux and macOS. Windows is not supported yet: use it under WSL 2.");

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use rustix::process::Pid;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;

/// Who listens at the other end of a socket, as the kernel vouches for it.
pub struct Peer {
    pub user: u32,
    /// None when the process is in a namespace that this one cannot see.
    pub pid: Option<Pid>,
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
