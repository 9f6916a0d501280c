//! Lets a test mount file systems that no other process sees.

use std::path::Path;
use std::process::Command;

use super::run_with_input;

const INSIDE: &str = "BRAINBOX_TEST_HAS_OWN_MOUNTS";

/// Runs `body` in a copy of the test `name` that has a mount namespace of its own. It fails where the system
/// allows none, so such a test is marked `#[ignore]`.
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
    let may_mount = probe.as_ref().is_ok_and(|output| output.status.success());
    assert!(may_mount, "this needs a user namespace in which it may mount: {probe:?}");
    let mut copy = unshare();
    copy.arg(std::env::current_exe().unwrap()).args(["--include-ignored", "--exact", name]).env(INSIDE, "1");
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
