//! The commits that one HEAD can reach, as episodes: their words, their files and their age.
//!
//! This is a cache of git. It is never part of the log, and it never makes a wormhole.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::history::{ChangeKind, Commit};
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::base::text::{TermHash, term_hash};
use crate::protocol::Gap;

/// How far back the history is read.
pub const MAX_COMMITS: usize = 6000;
/// A larger commit is a sweep, which says nothing about any one of its files.
const MAX_COMMIT_FILES: usize = 40;
/// A commit that only adds files, as the first one does, is a sweep much sooner.
const MAX_IMPORTED_FILES: usize = 5;
/// What a term of a commit's body counts, beside 1 for one of its subject.
const BODY_WEIGHT: f32 = 0.3;
/// The half-lives, in days, of a commit's part in a file's `year` and `week`.
const YEAR: f32 = 365.0;
const WEEK: f32 = 7.0;
/// What the last week's work counts in a file's recent work, beside 1 for the last year's.
const WEEK_WEIGHT: f32 = 4.0;
/// Keeps a message with only common terms from matching every query that has one of them.
const MIN_NORM: f32 = 0.1;
/// Rarity is worked out as if there were this many more commits, so that it means something in a short history.
const IMAGINED_COMMITS: f32 = 8.0;
const SECONDS_PER_DAY: f32 = 86_400.0;

#[derive(Default)]
pub struct CommitIndex {
    /// Newest first.
    pub commits: Vec<PastCommit>,
    pub files: Vec<FileHistory>,
    /// By today's names and by former ones.
    numbers: FxHashMap<RelPath, u32>,
    by_term: FxHashMap<TermHash, Vec<(u32, f32)>>,
    folders: FxHashMap<String, f32>,
    /// The files with the most recent work, busiest first.
    pub busiest: Vec<u32>,
    /// Of the newest commit, in Unix seconds.
    pub head_time: i64,
    /// Set if it is empty because git failed.
    pub gap: Option<Gap>,
}

pub struct PastCommit {
    /// As git has it, with the names of its time.
    pub source: Arc<Commit>,
    /// Days before HEAD, so that an old checkout forgets nothing.
    pub age: f32,
    /// From 1 at HEAD, halving each year.
    pub freshness: f32,
    pub files: Vec<u32>,
    /// What it says of each of its files: less, the more it has.
    pub share: f32,
    /// The length of its vector of terms.
    pub norm: f32,
}

pub struct FileHistory {
    /// Its newest name.
    pub path: RelPath,
    /// Newest first.
    pub commits: Vec<u32>,
    /// Its share of all commits, of those of about the last year, and of about the last week.
    pub ever: f32,
    pub year: f32,
    pub week: f32,
    /// Days since it was added, if that is in view.
    pub born: Option<f32>,
}

/// Commits' terms, kept from one HEAD to the next because stemming them is most of the work.
#[derive(Default)]
pub struct CommitTerms(FxHashMap<String, Vec<(TermHash, f32)>>);

impl FileHistory {
    pub fn recent_work(&self) -> f32 {
        self.year + WEEK_WEIGHT * self.week
    }
}

impl CommitTerms {
    /// Starts afresh once it mostly holds commits of other branches than one with this many.
    fn make_room(&mut self, commits: usize) {
        if self.0.len() > 4 * commits.max(1000) {
            self.0.clear();
        }
    }

    fn of(&mut self, commit: &Commit) -> &[(TermHash, f32)] {
        if !self.0.contains_key(&commit.id) {
            self.0.insert(commit.id.clone(), terms_of(commit));
        }
        &self.0[&commit.id]
    }
}

impl CommitIndex {
    pub fn new(commits: &[Arc<Commit>], known: &mut CommitTerms) -> Self {
        let head_time = commits.iter().map(|commit| commit.time).max().unwrap_or(0);
        Self::build(commits, known, |commit| head_time.saturating_sub(commit.time) as f32 / SECONDS_PER_DAY)
    }

    /// As if every commit were as fresh as HEAD.
    pub fn without_decay(commits: &[Arc<Commit>], known: &mut CommitTerms) -> Self {
        Self::build(commits, known, |_| 0.0)
    }

    pub fn unreadable(gap: Option<Gap>) -> Self {
        Self { gap, ..Self::default() }
    }

    fn build(commits: &[Arc<Commit>], known: &mut CommitTerms, age_in_days: impl Fn(&Commit) -> f32) -> Self {
        let head_time = commits.iter().map(|commit| commit.time).max().unwrap_or(0);
        let mut commit_index = Self { head_time, ..Self::default() };
        known.make_room(commits.len());
        for commit in commits {
            commit_index.add(commit, age_in_days(commit), known.of(commit));
        }
        for postings in commit_index.by_term.values() {
            let rarity = rarity(commit_index.commits.len(), postings.len());
            for &(commit, weight) in postings {
                commit_index.commits[commit as usize].norm += (weight * rarity).powi(2);
            }
        }
        commit_index.commits.iter_mut().for_each(|commit| commit.norm = commit.norm.sqrt().max(MIN_NORM));
        for file in &commit_index.files {
            *commit_index.folders.entry(file.path.folder().to_owned()).or_default() += file.year;
        }
        let mut busiest: Vec<u32> = (0..commit_index.files.len() as u32).collect();
        let work = |file: &u32| commit_index.files[*file as usize].recent_work();
        busiest.sort_by(|a, b| work(b).total_cmp(&work(a)));
        commit_index.busiest = busiest;
        commit_index
    }

    pub fn number(&self, path: &str) -> Option<u32> {
        self.numbers.get(path).copied()
    }

    pub fn file(&self, path: &str) -> Option<&FileHistory> {
        self.number(path).map(|number| &self.files[number as usize])
    }

    pub fn folder_work(&self, folder: &str) -> f32 {
        self.folders.get(folder).copied().unwrap_or(0.0)
    }

    /// The commits whose messages hold a term, each with the term's weight in it, and the term's rarity from 0 to 1.
    pub fn mentions(&self, term: TermHash) -> (&[(u32, f32)], f32) {
        let postings = self.by_term.get(&term).map_or(&[][..], Vec::as_slice);
        (postings, rarity(self.commits.len(), postings.len()))
    }

    fn add(&mut self, commit: &Arc<Commit>, age: f32, terms: &[(TermHash, f32)]) {
        let number = self.commits.len() as u32;
        let only_adds = commit.changes.iter().all(|change| change.kind == ChangeKind::Added);
        let is_episode = commit.changes.len() <= if only_adds { MAX_IMPORTED_FILES } else { MAX_COMMIT_FILES };
        let share = 1.0 / (commit.changes.len() as f32).sqrt();
        let freshness = 0.5f32.powf(age / YEAR);
        let mut files = Vec::new();
        for change in commit.changes.iter().filter(|change| !matches!(change.kind, ChangeKind::Deleted)) {
            if !is_episode && matches!(change.kind, ChangeKind::Modified) {
                continue;
            }
            let file = self.number_of(&change.path);
            let history = &mut self.files[file as usize];
            match &change.kind {
                // The walk goes back in time, so from here on the old name means this file.
                ChangeKind::Renamed { from } => drop(self.numbers.entry(from.clone()).or_insert(file)),
                ChangeKind::Added => history.born = Some(age),
                ChangeKind::Modified | ChangeKind::Deleted => {}
            }
            if is_episode {
                history.commits.push(number);
                history.ever += share;
                history.year += share * freshness;
                history.week += share * 0.5f32.powf(age / WEEK);
                files.push(file);
            }
        }
        if !files.is_empty() {
            terms.iter().for_each(|&(term, weight)| self.by_term.entry(term).or_default().push((number, weight)));
            self.commits.push(PastCommit { source: commit.clone(), age, freshness, files, share, norm: 0.0 });
        }
    }

    fn number_of(&mut self, path: &RelPath) -> u32 {
        *self.numbers.entry(path.clone()).or_insert_with(|| {
            let (path, commits) = (path.clone(), Vec::new());
            self.files.push(FileHistory { path, commits, ever: 0.0, year: 0.0, week: 0.0, born: None });
            self.files.len() as u32 - 1
        })
    }
}

fn rarity(commits: usize, mentions: usize) -> f32 {
    let idf = |mentions: usize| ((commits as f32 + IMAGINED_COMMITS) / (mentions as f32 + 0.5)).ln();
    idf(mentions.max(1)) / idf(1)
}

fn terms_of(commit: &Commit) -> Vec<(TermHash, f32)> {
    let mut terms = Vec::new();
    for (text, weight) in [(&commit.subject, 1.0), (&commit.body, BODY_WEIGHT)] {
        for (_, word) in text::words(text) {
            text::spellings(word, |spelling, _| {
                if !text::is_filler(spelling) {
                    terms.push((term_hash(&text::stem(spelling)), weight));
                }
            });
        }
    }
    terms.sort_by_key(|&(term, _)| term);
    terms.dedup_by_key(|&mut (term, _)| term);
    terms
}
