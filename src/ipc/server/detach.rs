//! Cuts a daemon loose from the client that started it, so that nothing which waits on the client waits on it.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, RawFd};

/// Closes what the client's own parent left open, such as a pipe that is read until every writer has gone.
///
/// Call it before this process opens anything.
pub fn close_inherited_files() {
    let Ok(open) = fs::read_dir("/dev/fd") else { return };
    let descriptors: Vec<RawFd> = open.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    for descriptor in descriptors.into_iter().filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        // SAFETY: No value in this process owns a descriptor yet. The listing's own is closed, which is harmless.
        unsafe { libc::close(descriptor) };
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
