//! Talks to git's long-running commands, which take object ids on stdin and answer on stdout.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};

use crate::git;

pub type Replies = BufReader<ChildStdout>;

/// A running git, ended on drop.
pub struct Plumbing {
    child: Child,
    pub replies: Replies,
}

impl Plumbing {
    pub fn start(root: &Path, args: &[&str]) -> Result<(Self, ChildStdin)> {
        let mut git = git::command(root);
        git.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn().context("cannot run git")?;
        let (requests, replies) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        Ok((Self { child, replies: BufReader::with_capacity(1 << 16, replies) }, requests))
    }

    /// Sends all `ids` while `read` takes the replies. Returns whether git got to the end.
    pub fn ask_all(
        root: &Path,
        args: &[&str],
        ids: &[&str],
        read: impl FnOnce(&mut Replies) -> Result<()>,
    ) -> Result<bool> {
        thread::scope(|scope| {
            // Made in the scope, so that a failure ends git before the writer is waited for.
            let (mut git, mut requests) = Self::start(root, args)?;
            let write = move || requests.write_all((ids.join("\n") + "\n").as_bytes());
            thread::Builder::new().name("git-input".into()).spawn_scoped(scope, write)?;
            read(&mut git.replies)?;
            Ok(git.child.wait()?.success())
        })
    }
}

impl Drop for Plumbing {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The first `max_bytes` of the next object from `cat-file --batch`, or `None` if git lacks it.
pub fn read_object(replies: &mut Replies, max_bytes: u64) -> Result<Option<Vec<u8>>> {
    let mut header = String::new();
    replies.read_line(&mut header)?;
    let size: u64 = match header.split_whitespace().collect::<Vec<_>>()[..] {
        [_id, _kind, size] => size.parse()?,
        [_id, "missing"] => return Ok(None),
        _ => bail!("git cat-file ended early"),
    };
    let mut object = Vec::new();
    replies.by_ref().take(size.min(max_bytes)).read_to_end(&mut object)?;
    // A newline follows each object.
    let rest = size - object.len() as u64 + 1;
    if io::copy(&mut replies.by_ref().take(rest), &mut io::sink())? != rest {
        bail!("git cat-file ended inside an object");
    }
    Ok(Some(object))
}
