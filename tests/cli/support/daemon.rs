//! A sandbox's daemon, as a process.

use std::path::PathBuf;

use rustix::process::{Pid, Signal};

use super::{Sandbox, eventually};

pub struct Daemon {
    pub pid: i32,
    pub socket: PathBuf,
}

impl Daemon {
    /// The daemon of `repo`, started if need be, once it has indexed everything.
    #[track_caller]
    pub fn serving(repo: &Sandbox) -> Self {
        repo.run(&["index"]).exits(0);
        let address = repo.read(repo.state_dir().join("daemon.lock"));
        let socket = address.trim_end().split_once(' ').unwrap().1.into();
        Self { pid: repo.status()["pid"].as_i64().unwrap().try_into().unwrap(), socket }
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_raw(self.pid).unwrap(), signal).unwrap();
    }

    /// Kills it with no warning, and waits until it is gone.
    pub fn kill(&self) {
        // One that was leaving may be gone already.
        let _ = rustix::process::kill_process(Pid::from_raw(self.pid).unwrap(), Signal::KILL);
        eventually("the daemon has died", || !self.is_alive());
    }

    /// A process that has ended but that nothing has reaped is not alive.
    pub fn is_alive(&self) -> bool {
        let is_zombie = |status: String| status.contains("State:\tZ") && status.contains("Threads:\t1\n");
        rustix::process::test_kill_process(Pid::from_raw(self.pid).unwrap()).is_ok()
            && !std::fs::read_to_string(format!("/proc/{}/status", self.pid)).is_ok_and(is_zombie)
    }
}
