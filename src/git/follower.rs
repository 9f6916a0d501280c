//! Keeps each work tree's commit index in step with its HEAD.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex};

use super::commit_index::{CommitIndex, CommitTerms, MAX_COMMITS};
use super::dirs::GitDirs;
use super::history::{CommitCache, HeadStamp};
use crate::base::access::Access;
use crate::base::worker::{State, Worker};

/// Answers do without a history that could not be read, as when git is missing, and it is tried again after this.
const RETRY: Duration = Duration::from_secs(30);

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
    failed: Option<Instant>,
}

impl TreeHistory {
    pub fn new(root: &Path, reader: Arc<HistoryReader>) -> Arc<Self> {
        Arc::new(Self { root: root.to_owned(), reader, latest: Mutex::default(), finished: Condvar::new() })
    }

    /// Has new commits read if HEAD has moved, and gives the commit index if that is done by the deadline. An older one
    /// is never given: it could hold commits that HEAD no longer reaches.
    pub fn follow_head(self: &Arc<Self>, deadline: Instant) -> Option<Arc<CommitIndex>> {
        loop {
            let head = HeadStamp::read(&self.root);
            let mut latest = self.latest.lock();
            if latest.head.as_ref() == Some(&head) && latest.failed.is_none_or(|when| when.elapsed() < RETRY) {
                return Some(latest.commit_index.clone());
            }
            if !latest.is_reading {
                latest.is_reading = true;
                self.reader.reads_under_way.fetch_add(1, Relaxed);
                let history = self.clone();
                self.reader.commits.send(move |commits| history.read(commits, head));
            }
            if self.finished.wait_until(&mut latest, deadline).timed_out() {
                return None;
            }
        }
    }

    pub fn commit_count(&self) -> usize {
        self.latest.lock().commit_index.commits.len()
    }

    fn read(&self, commits: &mut Commits, head: HeadStamp) {
        let read = catch_unwind(AssertUnwindSafe(|| commits.commit_index(&self.root)));
        let (commit_index, failed) = match read.unwrap_or_else(|_| Err(anyhow!("it met a bug"))) {
            Ok(commit_index) => (Arc::new(commit_index), None),
            Err(error) => {
                log::info!("no history: {error:#}");
                (Arc::default(), Some(Instant::now()))
            }
        };
        self.reader.reads_under_way.fetch_sub(1, Relaxed);
        let read = LatestRead { head: Some(head), commit_index, is_reading: false, failed };
        let previous = std::mem::replace(&mut *self.latest.lock(), read);
        self.finished.notify_all();
        if previous.head.is_none() {
            commits.save();
        }
    }
}
