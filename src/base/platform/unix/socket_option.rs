//! Asks the kernel about a socket.

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};

/// `value` must be plain integers, of the type that the option has.
pub fn socket_option<T: Copy>(socket: BorrowedFd, level: i32, name: i32, mut value: T) -> io::Result<T> {
    let mut length = size_of::<T>() as libc::socklen_t;
    // SAFETY: The descriptor is open, and the kernel writes at most `length` bytes to `value`.
    match unsafe { libc::getsockopt(socket.as_raw_fd(), level, name, (&raw mut value).cast(), &mut length) } {
        0 => Ok(value),
        _ => Err(io::Error::last_os_error()),
    }
}
