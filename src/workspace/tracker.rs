//! Keeps the file set current: by events where they can be trusted, and by walking where they cannot.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::changes::Changes;
use super::file_set::FileSet;
use super::gaps::Gaps;
use super::inbox::WatchBatch;
use super::watcher::{Wake, Watcher};
use crate::base::platform::files;
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::protocol::Nested;

/// After a failure the watcher is tried again: at once, and then at intervals that double up to the longest.
const MIN_RETRY: Duration = Duration::from_secs(2);
const MAX_RETRY: Duration = Duration::from_secs(300);

pub struct Tracker {
    set: FileSet,
    watch: Watch,
    /// Tells the root from another folder that has taken its name, which sends no event if a parent was moved.
    root_identity: Option<(u64, u64)>,
    /// Set while a rescan is owed.
    owed_rescan: Option<String>,
    last_rescan: String,
}

/// The watcher, or why there is none.
struct Watch {
    watcher: Result<Watcher, String>,
    marker_dir: PathBuf,
    wake: Wake,
    retry_at: Instant,
    retry_delay: Duration,
}

impl Tracker {
    /// Nothing is walked or watched before the first [`Self::changes`]. After each, `wake` is called once when there
    /// is something new to pick up. It runs on the watcher's thread, and must not wait for the tracker.
    pub fn new(root: &Path, marker_dir: &Path, max_files: usize, wake: Box<dyn Fn() + Send + Sync>) -> Self {
        // Made here alone, so that a deleted repository is not brought back. A failure shows when the watcher starts.
        let _ = files::make_private_folder(marker_dir);
        let watch = Watch {
            watcher: Err("the first walk has not run yet".into()),
            marker_dir: marker_dir.to_owned(),
            wake: wake.into(),
            retry_at: Instant::now(),
            retry_delay: Duration::ZERO,
        };
        let owed_rescan = Some("start-up".into());
        Self {
            set: FileSet::new(root, max_files),
            watch,
            root_identity: None,
            owed_rescan,
            last_rescan: "none yet".into(),
        }
    }

    /// Everything since the last call, including every write that finished before this one. The first call reports
    /// every file. What a failed call had found is reported by the next. `after_barrier` is called when the wait for
    /// the system is over.
    pub fn changes(&mut self, after_barrier: impl FnOnce()) -> Result<Changes> {
        let batch = self.watch.catch_up();
        after_barrier();
        let (git_operation, git_holds) =
            batch.as_ref().map(|batch| (batch.git_operation, batch.git_holds.clone())).unwrap_or_default();
        let root_identity = files::identity_at(self.set.root()).ok();
        let root_was_replaced = std::mem::replace(&mut self.root_identity, root_identity) != root_identity;
        // Should this call fail halfway, the batch is lost and the next call must walk.
        let rescan = match (self.owed_rescan.replace("an update failed".into()), batch) {
            (Some(reason), _) | (_, Err(reason)) => Some(reason),
            _ if root_was_replaced => Some("the root folder was replaced".into()),
            (_, Ok(WatchBatch { rescan: Some(reason), .. })) => Some(reason.into()),
            (_, Ok(batch)) => self.follow(&batch)?,
        };
        if let Some(reason) = &rescan {
            self.last_rescan.clone_from(reason);
            self.watch.restart(self.set.root());
            self.set.rescan(&mut |folders| self.watch.with(|watcher| watcher.watch_folders(folders)))?;
        }
        for git_dir in self.set.repositories().git_dirs() {
            self.watch.with(|watcher| watcher.watch_git_dir(git_dir));
        }
        self.owed_rescan = None;
        let changes = self.set.take_changes();
        let is_by_git = |(_, stamp): &(RelPath, Stamp)| git_holds.iter().any(|hold| hold.contains(&stamp.ctime_ns));
        let git_operation = git_operation || changes.written.iter().any(is_by_git);
        Ok(Changes { rescanned: changes.rescanned || rescan.is_some(), git_operation, ..changes })
    }

    /// Has the next [`Self::changes`] look at these files, even if their events are late.
    pub fn expect(&mut self, paths: Vec<RelPath>) {
        if let Ok(watcher) = &mut self.watch.watcher {
            watcher.expect(paths);
        }
    }

    pub fn gaps(&self) -> Gaps {
        self.set.gaps()
    }

    /// Has the next [`Self::changes`] walk the whole tree.
    pub fn ask_for_rescan(&mut self, reason: &str) {
        self.owed_rescan = Some(reason.to_owned());
    }

    /// What a limit has kept out, if anything.
    pub fn shortfall(&self) -> Option<String> {
        self.set.shortfall()
    }

    pub fn nested(&self) -> Arc<Nested> {
        self.set.nested()
    }

    /// From now on these files, and no others, change with no call of `wake`. [`Self::changes`] still reports them.
    pub fn mute(&mut self, paths: FxHashSet<RelPath>) {
        if let Ok(watcher) = &mut self.watch.watcher {
            watcher.mute(paths);
        }
    }

    /// One line for `status`.
    pub fn describe(&self) -> String {
        let mut line = match (&self.watch.watcher, self.set.folder_count()) {
            (Ok(_), 1) => format!("watching 1 folder (last full scan: {})", self.last_rescan),
            (Ok(_), folders) => format!("watching {folders} folders (last full scan: {})", self.last_rescan),
            (Err(reason), _) => format!("rescanning before each answer, because {reason}"),
        };
        if let Some(failure) = self.set.repositories().failure() {
            line += &format!("; ignored files are left out even if tracked ({})", failure.cause);
        }
        line
    }

    /// Looks where the events point. Returns a reason instead if that is everywhere.
    fn follow(&mut self, batch: &WatchBatch) -> Result<Option<String>> {
        let suspects = self.set.suspects(&batch.touched);
        if suspects.contains("") {
            return Ok(Some("the ignore rules changed".into()));
        }
        // A watch follows its folder through a move, so the old ones all go before any new one is added.
        self.watch.with(|watcher| watcher.unwatch_folders(self.set.folders_within(&suspects)));
        let mut watch = |folders| self.watch.with(|watcher| watcher.watch_folders(folders));
        self.set.update(suspects, &batch.touched, &mut watch)?;
        Ok(if self.set.has_recovered() { Some("a folder can be read again".into()) } else { None })
    }
}

impl Watch {
    fn catch_up(&mut self) -> Result<WatchBatch, String> {
        let batch = self.watcher.as_mut().map_err(|reason| reason.clone())?.catch_up();
        match batch {
            Ok(batch) => {
                self.retry_delay = Duration::ZERO;
                Ok(batch)
            }
            Err(error) => Err(self.give_up(&error)),
        }
    }

    /// Starts afresh before a full walk: after lost events, nobody knows which folders the old watches are on.
    fn restart(&mut self, root: &Path) {
        if Instant::now() < self.retry_at {
            return;
        }
        // The old watcher goes first, since the new one takes over its marker folder and its share of the limit.
        self.watcher = Err(String::new());
        match Watcher::start(root, &self.marker_dir, self.wake.clone()) {
            Ok(watcher) => self.watcher = Ok(watcher),
            Err(error) => drop(self.give_up(&error)),
        }
    }

    /// A watcher that misses one folder proves nothing, so any failure ends it and frees its watches.
    fn with(&mut self, action: impl FnOnce(&mut Watcher) -> Result<()>) {
        if let Ok(Err(error)) = self.watcher.as_mut().map(action) {
            self.give_up(&error);
        }
    }

    fn give_up(&mut self, error: &anyhow::Error) -> String {
        let reason = format!("{error:#}");
        log::warn!("rescanning in place of watching, because {reason}");
        self.watcher = Err(reason.clone());
        self.retry_at = Instant::now() + self.retry_delay;
        self.retry_delay = (self.retry_delay * 2).clamp(MIN_RETRY, MAX_RETRY);
        reason
    }
}
