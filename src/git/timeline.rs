//! Which commit was checked out at a time in the past.

use std::path::Path;

use anyhow::Result;

pub struct Timeline {
    /// Commits, each with the Unix second from which it held, newest first.
    entries: Vec<(i64, String)>,
}

impl Timeline {
    /// The reflog knows branches that have since been squashed or rebased. Before it begins, HEAD's first parents
    /// stand in.
    pub fn read(root: &Path) -> Result<Self> {
        let moves = super::output(root, &["log", "--walk-reflogs", "--date=unix", "--format=%gd %H", "HEAD", "--"])?;
        let commits = super::output(root, &["rev-list", "--first-parent", "--timestamp", "HEAD", "--"])?;
        let mut entries = parse(&moves);
        let reflog_start = entries.last().map_or(i64::MAX, |(second, _)| *second);
        entries.extend(parse(&commits).into_iter().filter(|(second, _)| *second <= reflog_start));
        Ok(Self { entries })
    }

    /// Git counts in seconds, and a commit of the very same second may have come later, so that one is passed over.
    pub fn before(&self, millis: i64) -> Option<&str> {
        let entry = self.entries.iter().find(|(second, _)| *second < millis.div_euclid(1000));
        entry.map(|(_, commit)| commit.as_str())
    }

    /// The oldest commit, with its time in Unix milliseconds.
    pub fn start(&self) -> Option<(i64, &str)> {
        self.entries.last().map(|(second, commit)| (second.saturating_mul(1000), commit.as_str()))
    }
}

/// Lines of `SECOND COMMIT` or `HEAD@{SECOND} COMMIT`.
fn parse(listing: &[u8]) -> Vec<(i64, String)> {
    let entry = |line: &str| {
        let (time, commit) = line.split_once(' ')?;
        Some((time.trim_start_matches("HEAD@{").trim_end_matches('}').parse().ok()?, commit.to_owned()))
    };
    String::from_utf8_lossy(listing).lines().filter_map(entry).collect()
}
