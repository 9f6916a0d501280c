//! Keeps each work tree's commit index in step with its HEAD.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex};

use super::history::{CommitCache, HeadStamp};
use crate::git::GitDirs;
use crate::git::commit_index::{CommitIndex, CommitTerms, MAX_COMMITS};

/// Answers do without a history that could not be read, as when git is missing, and it is tried again after this.
const RETRY: Duration = Duration::from_secs(30);

/// The commits that have been read, for all work trees.
pub struct Archive {
    file: PathBuf,
    writable: bool,
    /// Loaded on first use.
    cache: Mutex<Option<(CommitCache, CommitTerms)>>,
}

impl Archive {
    pub fn new(file: PathBuf, writable: bool) -> Self {
        Self { file, writable, cache: Mutex::default() }
    }

    /// Saves the cache, unless it is being read into: that can take seconds, and nothing is lost by not waiting.
    pub fn save(&self) {
        if self.writable
            && let Some(Some((cache, _))) = self.cache.try_lock().as_deref_mut()
            && let Err(error) = cache.save()
        {
            log::warn!("cannot save the history: {error:#}");
        }
    }

    /// With no commit or no repository, the commit index is simply empty.
    fn commit_index(&self, root: &Path) -> Result<CommitIndex> {
        if GitDirs::of(root).is_none() {
            return Ok(CommitIndex::default());
        }
        let mut cache = self.cache.lock();
        let (commits, terms) =
            cache.get_or_insert_with(|| (CommitCache::load(Some(self.file.clone())), CommitTerms::default()));
        Ok(CommitIndex::new(&commits.reachable(root, "HEAD", MAX_COMMITS)?, terms))
    }
}

pub struct TreeHistory {
    root: PathBuf,
    archive: Arc<Archive>,
    state: Mutex<FollowerState>,
    finished: Condvar,
}

#[derive(Default)]
struct FollowerState {
    head: Option<HeadStamp>,
    commit_index: Arc<CommitIndex>,
    is_reading: bool,
    failed: Option<Instant>,
}

impl TreeHistory {
    pub fn new(root: &Path, archive: Arc<Archive>) -> Arc<Self> {
        Arc::new(Self { root: root.to_owned(), archive, state: Mutex::default(), finished: Condvar::new() })
    }

    /// The commit index of HEAD as it is now, if that can be had by the deadline. An older one is never given: it could
    /// hold commits that HEAD no longer reaches.
    pub fn current(self: &Arc<Self>, deadline: Instant) -> Option<Arc<CommitIndex>> {
        loop {
            let head = HeadStamp::read(&self.root);
            let mut state = self.state.lock();
            if state.head.as_ref() == Some(&head) && state.failed.is_none_or(|when| when.elapsed() < RETRY) {
                return Some(state.commit_index.clone());
            }
            if !state.is_reading {
                let history = self.clone();
                state.is_reading =
                    std::thread::Builder::new().name("historian".into()).spawn(move || history.read(head)).is_ok();
            }
            if self.finished.wait_until(&mut state, deadline).timed_out() {
                return None;
            }
        }
    }

    pub fn commit_count(&self) -> usize {
        self.state.lock().commit_index.commits.len()
    }

    fn read(&self, head: HeadStamp) {
        let read = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.archive.commit_index(&self.root)));
        let (commit_index, failed) = match read.unwrap_or_else(|_| Err(anyhow!("it met a bug"))) {
            Ok(commit_index) => (Arc::new(commit_index), None),
            Err(error) => {
                log::info!("no history: {error:#}");
                (Arc::default(), Some(Instant::now()))
            }
        };
        let previous = std::mem::replace(
            &mut *self.state.lock(),
            FollowerState { head: Some(head), commit_index, is_reading: false, failed },
        );
        self.finished.notify_all();
        if previous.head.is_none() {
            self.archive.save();
        }
    }
}
