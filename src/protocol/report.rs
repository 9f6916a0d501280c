//! What a client tells brainbox has happened. The engine cleans a report before any of it is stored.

use serde::{Deserialize, Serialize};

use crate::base::rel_path::RelPath;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub session: Option<String>,
    pub agent: Option<String>,
    /// Unix milliseconds, or none for now.
    pub time: Option<i64>,
    pub kind: ReportKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReportKind {
    /// The user's request, which starts a task unless it is a follow-up.
    Prompt {
        text: String,
    },
    /// A search. The first one of a task that has no prompt is that task's query.
    Search {
        text: String,
    },
    /// A pattern grepped for on the way: evidence for ranking, and never a task's query.
    Grep {
        text: String,
    },
    /// The message of a failure.
    Error {
        text: String,
    },
    /// An editor loaded the file, which is little proof that anyone looked at it.
    Open {
        path: RelPath,
    },
    Read {
        path: RelPath,
        lines: Option<Lines>,
    },
    Edit {
        path: RelPath,
        lines: Option<Lines>,
    },
    /// The file's edits were undone.
    Revert {
        path: RelPath,
    },
    /// All that was not committed was undone, in this folder or else in the whole work tree.
    RevertAll {
        within: Option<RelPath>,
    },
    /// The user picked this result for this query.
    Choice {
        query: String,
        path: RelPath,
        lines: Option<Lines>,
    },
    /// This file was, or was not, the answer to this query. With no query, it is the one that last led to the file.
    Feedback {
        verdict: ReportedVerdict,
        path: RelPath,
        lines: Option<Lines>,
        query: Option<String>,
    },
    /// What is known of this file is to be kept from fading, or no longer.
    Pin {
        path: RelPath,
        pinned: bool,
    },
    /// A file or folder was moved.
    Rename {
        from: RelPath,
        to: RelPath,
    },
    /// The task is over.
    End,
}

impl ReportKind {
    /// The file or folder that it is about. That of a move is where it went.
    pub fn path(&self) -> Option<&RelPath> {
        match self {
            Self::Open { path }
            | Self::Read { path, .. }
            | Self::Edit { path, .. }
            | Self::Revert { path }
            | Self::Choice { path, .. }
            | Self::Feedback { path, .. }
            | Self::Pin { path, .. }
            | Self::Rename { to: path, .. } => Some(path),
            Self::RevertAll { within } => within.as_ref(),
            Self::Prompt { .. } | Self::Search { .. } | Self::Grep { .. } | Self::Error { .. } | Self::End => None,
        }
    }

    /// Whether it does not say which repository it is about.
    pub fn is_unplaced(&self) -> bool {
        self.path().is_none() && !matches!(self, Self::RevertAll { .. })
    }
}

/// Where the client that makes a report is working.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    Inside,
    /// In a folder that holds this work tree and perhaps others, so its words may be about those.
    Above,
}

/// Whether a file was the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ReportedVerdict {
    Good,
    Bad,
}

/// A range of lines, counted from 1, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn count(self) -> u32 {
        self.last.saturating_sub(self.first).saturating_add(1)
    }

    pub fn holds(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}
