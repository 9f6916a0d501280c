//! Why git could not be read, what to do about that, and when to try again.

use std::time::Instant;

use super::run::{TooMuchOutput, is_git_missing};
use crate::base::retry::Retry;
use crate::base::text::printable;
use crate::protocol::Gap;

const MAX_CAUSE_BYTES: usize = 300;
/// How the command starts that git suggests when it refuses a repository's owner.
const TRUSTING: &str = "git config --global --add safe.directory ";

pub struct Failure {
    pub cause: String,
    /// None if there is no git at all, which is a way of working and no fault.
    remedy: Option<String>,
    /// None if another try would only cost as much again.
    retry: Option<Retry>,
}

impl Failure {
    /// Of a try that has run from `began` until now.
    pub fn new(error: &anyhow::Error, began: Instant) -> Self {
        let message = format!("{error:#}");
        let is_too_much = error.is::<TooMuchOutput>();
        let remedy = if is_git_missing(error) {
            None
        } else if is_too_much {
            Some("track fewer files, or move some to a submodule".to_owned())
        } else if let Some(command) = message.lines().map(str::trim).find(|line| line.starts_with(TRUSTING)) {
            Some(format!("if you trust the repository's owner, run `{}`", printable(command.as_bytes())))
        } else {
            Some("mend what `git status` or `git fsck` reports".to_owned())
        };
        let retry = if is_too_much { None } else { Some(Retry::after_try(began)) };
        Self { cause: cause_in(&message), remedy, retry }
    }

    pub fn gap(&self, what: &str) -> Option<Gap> {
        Some(Gap { what: what.to_owned(), cause: self.cause.clone(), remedy: self.remedy.clone()? })
    }

    pub fn is_retry_due(&self, time: Instant) -> bool {
        self.retry.is_some_and(|retry| retry.is_due(time))
    }
}

/// Git's last word, which is the same whichever of its commands met the fault.
fn cause_in(message: &str) -> String {
    let cause = message.split_once("fatal: ").map_or(message, |(_, cause)| cause);
    let line = cause.lines().next().unwrap_or("");
    printable(&line.as_bytes()[..line.floor_char_boundary(MAX_CAUSE_BYTES)])
}
