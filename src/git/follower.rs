//! Keeps each work tree's commit index in step with its HEAD.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex};

use super::commit_index::{CommitIndex, CommitTerms, MAX_COMMITS};
use super::dirs::GitDirs;
use super::failure::Failure;
use super::history::{CommitCache, HeadStamp};
use crate::base::access::Access;
use crate::base::worker::{State, Worker};
use crate::protocol::Gap;

/// Reads commits for all of a repository's work trees, on a thread of its own.
pub struct HistoryReader {
    commits: Worker<Commits>,
    reads_under_way: AtomicUsize,
}

/// The commits that have been read.
struct Commits {
    file: PathBuf,
    access: Access,
    /// Loaded on first use.
    cache: Option<(CommitCache, CommitTerms)>,
}

impl State for Commits {}

impl HistoryReader {
    pub fn start(file: PathBuf, access: Access) -> Result<Self> {
        let commits = Worker::start("history", Commits { file, access, cache: None })?;
        Ok(Self { commits, reads_under_way: AtomicUsize::new(0) })
    }

    /// Saves the cache, unless it is being read into: that can take seconds, and nothing is lost by not waiting.
    pub fn save(&self) {
        if self.reads_under_way.load(Relaxed) == 0 {
            let _ = self.commits.ask(Commits::save);
        }
    }
}

impl Commits {
    fn save(&mut self) {
        if self.access.may_write()
            && let Some((cache, _)) = &mut self.cache
            && let Err(error) = cache.save()
        {
            log::warn!("cannot save the history: {error:#}");
        }
    }

    /// With no commit or no repository, the commit index is simply empty.
    fn commit_index(&mut self, root: &Path) -> Result<CommitIndex> {
        if GitDirs::of(root).is_none() {
            return Ok(CommitIndex::default());
        }
        let (commits, terms) =
            self.cache.get_or_insert_with(|| (CommitCache::load(Some(self.file.clone())), CommitTerms::default()));
        Ok(CommitIndex::new(&commits.reachable(root, "HEAD", MAX_COMMITS)?, terms))
    }
}

pub struct TreeHistory {
    root: PathBuf,
    reader: Arc<HistoryReader>,
    latest: Mutex<LatestRead>,
    finished: Condvar,
}

#[derive(Default)]
struct LatestRead {
    head: Option<HeadStamp>,
    commit_index: Arc<CommitIndex>,
    is_reading: bool,
    failure: Option<Failure>,
}

impl TreeHistory {
    pub fn new(root: &Path, reader: Arc<HistoryReader>) -> Arc<Self> {
        Arc::new(Self { root: root.to_owned(), reader, latest: Mutex::default(), finished: Condvar::new() })
    }

    /// Has new commits read if HEAD has moved, and gives the commit index if that is done by the deadline. An older one
    /// is never given: it could hold commits that HEAD no longer reaches. A read that has failed is tried again, and
    /// until that is over the failure stands.
    pub fn follow_head(self: &Arc<Self>, deadline: Instant) -> Option<Arc<CommitIndex>> {
        let asked = Instant::now();
        loop {
            let head = HeadStamp::read(&self.root);
            let mut latest = self.latest.lock();
            let known = if latest.head.as_ref() == Some(&head) { Some(latest.commit_index.clone()) } else { None };
            if known.is_some() && !latest.failure.as_ref().is_some_and(|failure| failure.is_retry_due(asked)) {
                return known;
            }
            if !latest.is_reading {
                latest.is_reading = true;
                self.reader.reads_under_way.fetch_add(1, Relaxed);
                let history = self.clone();
                self.reader.commits.send(move |commits| history.read(commits, head));
            }
            if self.finished.wait_until(&mut latest, deadline).timed_out() {
                return known;
            }
        }
    }

    pub fn commit_count(&self) -> usize {
        self.latest.lock().commit_index.commits.len()
    }

    /// As of the last read.
    pub fn gap(&self) -> Option<Gap> {
        self.latest.lock().commit_index.gap.clone()
    }

    fn read(&self, commits: &mut Commits, head: HeadStamp) {
        let began = Instant::now();
        let read = catch_unwind(AssertUnwindSafe(|| commits.commit_index(&self.root)));
        let (commit_index, failure) = match read.unwrap_or_else(|_| Err(anyhow!("it met a bug"))) {
            Ok(commit_index) => (Arc::new(commit_index), None),
            Err(error) => {
                if self.gap().is_none() {
                    log::info!("no history: {error:#}");
                }
                let failure = Failure::new(&error, began);
                (Arc::new(CommitIndex::unreadable(failure.gap("the git history"))), Some(failure))
            }
        };
        self.reader.reads_under_way.fetch_sub(1, Relaxed);
        let read = LatestRead { head: Some(head), commit_index, is_reading: false, failure };
        let previous = std::mem::replace(&mut *self.latest.lock(), read);
        self.finished.notify_all();
        if previous.head.is_none() {
            commits.save();
        }
    }
}
