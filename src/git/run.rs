//! Runs `git` so that a repository's own configuration can neither start a program nor fetch.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// Settings through which a repository could run a program, and what disarms each.
const DISARMED: [&str; 6] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "diff.external=",
    "gc.auto=0",
    "maintenance.auto=false",
];

/// Variables that a calling git hook leaves behind, and that would point git at another repository.
const INHERITED: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// Where programs are looked for when the `PATH` names no absolute folder.
const SYSTEM_PATH: &str = "/usr/bin:/bin";

/// A `git` command in the work tree at `root` that can reach no remote.
pub fn command(root: &Path) -> Command {
    let mut git = disarmed(root);
    // An empty list of protocols stops a partial clone's lazy fetch in versions that predate `GIT_NO_LAZY_FETCH`.
    git.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_OPTIONAL_LOCKS", "0"), ("LC_ALL", "C")]);
    git
}

/// The same with remotes still in reach, which is for `sync` alone.
pub(super) fn disarmed(root: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(root).arg("--no-pager").stdin(Stdio::null());
    for setting in DISARMED {
        git.args(["-c", setting]);
    }
    for variable in INHERITED {
        git.env_remove(variable);
    }
    // A relative entry of the `PATH`, such as `bin` or an empty one, would find the repository's own `git` or `ssh`.
    let path = env::var_os("PATH").unwrap_or_else(|| SYSTEM_PATH.into());
    if env::split_paths(&path).any(|folder| folder.is_relative()) {
        let absolute = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute()));
        git.env("PATH", absolute.ok().filter(|path| !path.is_empty()).unwrap_or_else(|| SYSTEM_PATH.into()));
    }
    git
}

/// What `git ARGS` prints. A failure carries git's own message.
pub(super) fn output(root: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let done = command(root).args(args).output().context("cannot run git")?;
    if !done.status.success() {
        bail!("git {} failed: {}", args.first().unwrap_or(&""), String::from_utf8_lossy(&done.stderr).trim());
    }
    Ok(done.stdout)
}
