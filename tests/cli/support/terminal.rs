//! Runs a command as if a person were looking.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::process::{Command, Stdio};
use std::ptr::null_mut;

/// What `command` writes to a terminal that is both its stdout and its stderr.
pub fn run_on_terminal(command: Command) -> String {
    answer_on_terminal(command, "")
}

/// The same, with `typed` waiting on its stdin.
pub fn answer_on_terminal(mut command: Command, typed: &str) -> String {
    let (mut screen, mut device) = (0, 0);
    // SAFETY: `openpty` fills in two new descriptors, which nothing else owns.
    let (mut screen, device) = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut device, null_mut(), null_mut(), null_mut()), 0);
        for descriptor in [screen, device] {
            libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        }
        (File::from_raw_fd(screen), File::from_raw_fd(device))
    };
    screen.write_all(typed.as_bytes()).unwrap();
    let stdin = if typed.is_empty() { Stdio::null() } else { device.try_clone().unwrap().into() };
    command.env("TERM", "xterm").stdin(stdin).stdout(device.try_clone().unwrap()).stderr(device);
    let mut child = command.spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // On Linux the end of a terminal's output is an error.
    let _ = screen.read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8_lossy(&shown).replace("\r\n", "\n")
}
