//! A throwaway copy of the tree with a home directory of its own, and the running of programs in it.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::filler::Filler;

pub struct Checkout {
    pub root: PathBuf,
    pub binary: PathBuf,
    home: PathBuf,
    /// It has one in so many of the tree's files.
    stride: usize,
    /// What it has beside them, which git does not track.
    pub filler: Filler,
}

/// A finished process.
pub struct Run {
    pub time: Duration,
    pub output: Vec<u8>,
}

impl Checkout {
    /// A clone borrows the tree's objects and keeps its own state, so the tree's memory is neither used nor taught.
    pub fn copy_of(tree: &Path, stride: usize, scratch: &Path, binary: &Path) -> Result<Self> {
        let real = |path: &Path| std::fs::canonicalize(path).with_context(|| format!("cannot find {}", path.display()));
        let (tree, home) = (real(tree)?, real(scratch)?);
        let checkout = Self { root: home.join("tree"), binary: real(binary)?, home, stride, filler: Filler::default() };
        std::fs::create_dir(&checkout.root)?;
        let git = |args: &[&str]| checkout.command("git", args);
        if tree.join(".git").exists() {
            run(git(&["clone", "--quiet", "--shared", "--no-checkout"]).arg(&tree).arg("."), b"")?;
        } else {
            run(&mut git(&["init", "--quiet"]), b"")?;
            run(git(&["-c", "core.compression=0", "add", "--all"]).env("GIT_WORK_TREE", &tree), b"")?;
            let settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
            run(git(&settings).args(["commit", "--quiet", "--message=The tree"]), b"")?;
        }
        checkout.fill()?;
        Ok(checkout)
    }

    pub fn multiply_files(&mut self, factor: usize) -> Result<()> {
        self.filler = Filler::write(&self.root, (factor - 1) * self.files()?.len())?;
        run(&mut self.command("sync", &[]), b"").map(drop)
    }

    pub fn second_work_tree(&self) -> Result<Self> {
        let root = self.home.join("second");
        run(self.command("git", &["worktree", "add", "--quiet", "--detach", "--no-checkout"]).arg(&root), b"")?;
        let second = Self { root, binary: self.binary.clone(), home: self.home.clone(), ..*self };
        second.fill()?;
        Ok(second)
    }

    pub fn command(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.root).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        command
    }

    pub fn brainbox(&self, args: &[&str], input: &str) -> Result<Run> {
        run(&mut self.command(&self.binary, args), input.as_bytes())
    }

    pub fn find(&self, query: &str) -> Result<(Duration, Value)> {
        self.find_with(query, &[])
    }

    pub fn find_with(&self, query: &str, flags: &[&str]) -> Result<(Duration, Value)> {
        let Run { time, output } = self.brainbox(&[&["find", "--json"], flags, &["-"]].concat(), query)?;
        Ok((time, serde_json::from_slice(&output)?))
    }

    pub fn status(&self) -> Result<Value> {
        Ok(serde_json::from_slice(&self.brainbox(&["status", "--json"], "")?.output)?)
    }

    pub fn state_dir(&self) -> PathBuf {
        self.root.join(".git/brainbox")
    }

    /// The regular files that have plain names, each with its size.
    pub fn files(&self) -> Result<Vec<(String, u64)>> {
        let listing = run(&mut self.command("git", &["ls-files"]), b"")?.output;
        let sized = |name: &str| {
            let metadata = self.root.join(name).symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
            Some((name.to_owned(), metadata.len()))
        };
        Ok(String::from_utf8_lossy(&listing).lines().filter_map(sized).collect())
    }

    fn fill(&self) -> Result<()> {
        let git = |args: &[&str], input: &[u8]| run(&mut self.command("git", args), input);
        let listing = git(&["ls-tree", "-r", "-z", "HEAD"], b"")?.output;
        let entries: Vec<&[u8]> = listing.split_inclusive(|&byte| byte == 0).step_by(self.stride).collect();
        git(&["read-tree", "--empty"], b"")?;
        git(&["update-index", "-z", "--index-info"], &entries.concat())?;
        git(&["checkout-index", "--all", "--index"], b"")?;
        // Otherwise the copy would be written back to the disk in the middle of some row.
        run(&mut self.command("sync", &[]), b"").map(drop)
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        let _ = self.brainbox(&["stop"], "");
    }
}

/// Times a process from its start to its exit. Status 1 means that nothing was found, which is no failure.
pub fn run(command: &mut Command, input: &[u8]) -> Result<Run> {
    if !input.is_empty() {
        command.stdin(Stdio::piped());
    }
    let began = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input))?;
    let done = child.wait_with_output()?;
    let time = began.elapsed();
    let may_find_nothing = command.get_program() != "git";
    ensure!(done.status.success() || may_find_nothing && done.status.code() == Some(1), "{command:?} failed");
    Ok(Run { time, output: done.stdout })
}

pub fn median(times: impl IntoIterator<Item = Result<Duration>>) -> Result<Duration> {
    let mut times = times.into_iter().collect::<Result<Vec<_>>>()?;
    times.sort();
    times.get(times.len() / 2).copied().context("the tree gives nothing to time for this row")
}
