//! Lets a test mount file systems that no other process sees.

use std::path::Path;
use std::process::Command;

use super::run_with_input;

const INSIDE: &str = "BRAINBOX_TEST_HAS_OWN_MOUNTS";

/// Runs `body` in a copy of the test `name` that has a mount namespace of its own, where the system allows that.
pub fn with_own_mounts(name: &str, body: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--user", "--map-root-user", "--mount"]);
        command
    };
    let probe = unshare().args(["mount", "-t", "tmpfs", "none"]).arg(std::env::temp_dir()).output();
    if !probe.is_ok_and(|output| output.status.success()) {
        return eprintln!("skipped: this system lets no test mount anything");
    }
    let mut copy = unshare();
    copy.arg(std::env::current_exe().unwrap()).args(["--exact", name]).env(INSIDE, "1");
    let output = run_with_input(&mut copy, "");
    assert!(output.stdout.contains("ok. 1 passed"), "{}{}", output.stdout, output.stderr);
}

/// A mount, which ends on drop so that its folder can be deleted.
pub struct Mount<'a>(&'a Path);

impl<'a> Mount<'a> {
    #[track_caller]
    pub fn new(args: &[&str], folder: &'a Path) -> Self {
        run_with_input(Command::new("mount").args(args).arg(folder), "").exits(0);
        Self(folder)
    }
}

impl Drop for Mount<'_> {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(self.0).output();
    }
}
