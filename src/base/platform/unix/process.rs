//! Another process, known by its id.

use std::io;
use std::path::PathBuf;

use rustix::process::{Pid, Signal};

use super::system;

/// Where programs are looked for when the `PATH` names no absolute folder.
pub const SYSTEM_PATH: &str = "/usr/bin:/bin";

pub fn own_binary() -> io::Result<PathBuf> {
    system::own_binary()
}

pub fn has_exited(pid: u32) -> bool {
    Pid::from_raw(pid as i32).is_none_or(|pid| rustix::process::test_kill_process(pid).is_err())
        || system::is_zombie(pid)
}

/// Lets it go on, if it was suspended.
pub fn resume(pid: u32) {
    signal(pid, Signal::CONT);
}

pub fn kill(pid: u32) {
    signal(pid, Signal::KILL);
}

fn signal(pid: u32, signal: Signal) {
    if let Some(pid) = Pid::from_raw(pid as i32) {
        let _ = rustix::process::kill_process(pid, signal);
    }
}
