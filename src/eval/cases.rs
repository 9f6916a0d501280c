//! A question with its right answer, and how a repository's own commits become such cases.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::git::history::{ChangeKind, Commit, CommitCache};
use crate::index::Role;
use crate::protocol::{Lines, ReportKind};

/// A commit with more files, or a subject with fewer words, does not ask one clear question.
const MAX_FILES: usize = 12;
const MIN_WORDS: usize = 4;
/// How many commits are read for each case that is wanted, since many are not ordinary.
const COMMITS_PER_CASE: usize = 4;
/// Subjects about the repository's upkeep, which nobody would search for.
const CHORES: [&str; 6] = ["bump", "deps", "release", "changelog", "revert", "merge"];

#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The commit at which the question is asked: the one before its answer existed.
    pub commit: String,
    pub query: String,
    /// A turn of a session may have none.
    pub files: Vec<RelPath>,
    /// The lines of those files that the answer changed, where they are known.
    pub lines: BTreeMap<RelPath, Vec<Lines>>,
    /// The session that it is a turn of. Otherwise it has one of its own.
    pub session: Option<String>,
    /// In Unix milliseconds, if it was not just after its commit.
    pub time: Option<i64>,
    pub globs: Vec<String>,
    /// What was then done about it. The memory learns from these after the question, and `next` predicts them.
    pub steps: Vec<ReportKind>,
}

/// The newest `count` ordinary commits, oldest first: the subject asks, at the parent, for the files that it changed.
pub fn from_history(root: &Path, count: usize) -> Result<Vec<Case>> {
    let commits = CommitCache::load(None).reachable(root, "HEAD", count.saturating_mul(COMMITS_PER_CASE))?;
    let mut cases: Vec<Case> = commits.iter().filter_map(|commit| case_of(commit)).take(count).collect();
    cases.reverse();
    Ok(cases)
}

fn case_of(commit: &Commit) -> Option<Case> {
    let is_asked_for = |path: &RelPath| {
        let role = Role::of(path);
        role.is(Role::SOURCE_LANGUAGE) || !(role.is(Role::LEDGER) || role.is(Role::FOREIGN))
    };
    let modified = commit.changes.iter().filter(|change| change.kind == ChangeKind::Modified);
    let files: Vec<RelPath> = modified.map(|change| change.path.clone()).filter(is_asked_for).collect();
    let is_chore =
        text::words(&commit.subject).any(|(_, word)| CHORES.iter().any(|chore| word.eq_ignore_ascii_case(chore)));
    if is_chore || !(1..=MAX_FILES).contains(&files.len()) || commit.subject.split_whitespace().count() < MIN_WORDS {
        return None;
    }
    let case = Case { commit: format!("{}^", commit.id), query: commit.subject.clone(), files, ..Case::default() };
    Some(Case { steps: case.edits_and_a_search(), ..case })
}

impl Case {
    /// An edit of each of its files. Git's order is the alphabet's, so the commit's id picks the first file.
    pub fn edits(&self) -> Vec<ReportKind> {
        let lines = |path: &RelPath| self.lines.get(path)?.iter().copied().max_by_key(|lines| lines.count());
        let edit = |path: &RelPath| ReportKind::Edit { path: path.clone(), lines: lines(path) };
        let mut edits: Vec<ReportKind> = self.files.iter().map(edit).collect();
        let id = self.commit.trim_end_matches('^');
        edits.rotate_left(id.bytes().map(usize::from).sum::<usize>() % self.files.len().max(1));
        edits
    }

    /// The work as a session with no prompt would have shown it.
    pub fn edits_and_a_search(&self) -> Vec<ReportKind> {
        let mut steps = self.edits();
        steps.insert(steps.len().min(1), ReportKind::Grep { text: self.query.clone() });
        steps
    }
}
