//! Runs `git` so that a repository's own configuration can neither start a program nor fetch.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fmt, thread};

use anyhow::{Context, Result, ensure};

use crate::base::platform::paths::NULL_DEVICE;
use crate::base::platform::process::SYSTEM_PATH;
use crate::base::text::size;

/// Settings through which a repository could run a program, and what disarms each.
const DISARMED: [&str; 5] =
    ["core.fsmonitor=false", "log.showSignature=false", "diff.external=", "gc.auto=0", "maintenance.auto=false"];

/// Variables that a calling git leaves behind, and that would point git at another repository or change its view of
/// this one.
const INHERITED: [&str; 20] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_CEILING_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// About what a list of two million files takes.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
const MAX_MESSAGE_BYTES: u64 = 64 << 10;

/// Git printed more than is ever read.
#[derive(Debug)]
pub(super) struct TooMuchOutput;

impl fmt::Display for TooMuchOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "git's list is longer than {}", size(MAX_OUTPUT_BYTES))
    }
}

/// For a process that outlives its caller. It keeps the user's own configuration, but not that of one `git -c`.
pub fn disinherit(process: &mut Command) {
    for variable in INHERITED.into_iter().chain(["GIT_CONFIG_PARAMETERS"]) {
        process.env_remove(variable);
    }
}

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
    git.args(["-c", &format!("core.hooksPath={NULL_DEVICE}")]);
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
    stream(command(root).args(args), args.first().unwrap_or(&""), |printed| {
        let mut bytes = Vec::new();
        printed.read_to_end(&mut bytes).map(|_| bytes)
    })
}

/// Runs `git`, whose subcommand is `name`, while `read` takes all that it prints.
pub(super) fn stream<T>(
    git: &mut Command,
    name: &str,
    read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
) -> Result<T> {
    let mut child = git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().context("cannot run git")?;
    let (stdout, mut stderr) = child.stdout.take().zip(child.stderr.take()).context("git has no pipes")?;
    // Git stalls if its messages fill their pipe.
    let messages = thread::Builder::new().name("git-messages".into()).spawn(move || {
        let mut message = Vec::new();
        let _ = stderr.by_ref().take(MAX_MESSAGE_BYTES).read_to_end(&mut message);
        let _ = io::copy(&mut stderr, &mut io::sink());
        message
    });
    let mut printed = BufReader::with_capacity(1 << 16, stdout.take(MAX_OUTPUT_BYTES));
    let value = read(&mut printed);
    let is_whole = printed.into_inner().limit() > 0;
    // The pipe is closed by now, which ends a git that has more to print.
    let status = child.wait()?;
    ensure!(is_whole, TooMuchOutput);
    let message = messages?.join().unwrap_or_default();
    ensure!(status.success(), "git {name} failed: {}", String::from_utf8_lossy(&message).trim());
    Ok(value?)
}

pub(super) fn is_git_missing(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound)
}
