//! One work tree: hands out fresh snapshots of its index, and runs the thread that does what a query cannot wait for.
//!
//! A query runs the barrier and reads a few changed files itself. Anything longer goes to the thread, which also
//! follows edits between queries, merges segments and saves.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex};

use super::indexer::tracked_index::Keeper;
use super::saves::Observer;
use super::{Access, Shared};
use crate::git::commit_index::CommitIndex;
use crate::git::follower::TreeHistory;
use crate::index::{Changed, Index, IndexWriter, MergedSegment, Work};
use crate::protocol::{Progress, Status};

/// The most that a query reads itself: about a tenth of a second's work. With no daemon it is a second's.
const INLINE_BYTES: u64 = 4 << 20;
const READ_ONLY_INLINE_BYTES: u64 = 64 << 20;
/// More than any machine indexes while a query waits.
const HOPELESS_BYTES: u64 = 400 << 20;
/// Lets a save or a checkout finish before its files are read.
const SETTLE: Duration = Duration::from_millis(100);
/// A merge that failed, most likely on a full disk, would otherwise be tried again after every edit.
const MERGE_RETRY: Duration = Duration::from_secs(600);
const SAVE_DELAY: Duration = Duration::from_secs(60);

pub struct WorkTree {
    pub root: PathBuf,
    pub(super) shared: Arc<Shared>,
    pub(super) observer: Mutex<Observer>,
    /// Held by the one query at a time that scans for want of an index.
    pub(super) scouting: Mutex<()>,
    /// Held by the one merge at a time. It has when the last one failed.
    merging: Mutex<Option<Instant>>,
    /// The history whose moves the memory has been told of.
    pub(super) followed: Mutex<Weak<CommitIndex>>,
    /// None until the first walk, and an error if that failed.
    keeper: Mutex<Option<Result<Keeper, String>>>,
    published: Mutex<Published>,
    republished: Condvar,
    shortfall: Mutex<Option<String>>,
    history: Arc<TreeHistory>,
    work: Work,
    calls: Sender<Call>,
    thread: Mutex<Option<JoinHandle<()>>>,
    last_request: Mutex<Instant>,
}

#[derive(Default)]
struct Published {
    index: Arc<Index>,
    /// Set while the thread reads a backlog: the files that the index has wrong or lacks.
    unread: Option<Arc<Vec<Changed>>>,
    is_loaded: bool,
    watcher: String,
}

enum Call {
    Changed,
    Hurry,
    Tidy,
    Close,
}

/// What a query works on.
pub struct View {
    pub index: Arc<Index>,
    pub commit_index: Arc<CommitIndex>,
    /// False if some write may be missing from the index.
    pub is_fresh: bool,
    pub has_history: bool,
    /// Set when a part of the memory that an answer needed could not be read.
    pub met_damage: AtomicBool,
}

impl View {
    pub fn is_behind(&self) -> bool {
        !self.is_fresh || !self.has_history
    }
}

impl WorkTree {
    pub(super) fn open(root: &Path, shared: Arc<Shared>) -> Result<Arc<Self>> {
        let (calls, called) = mpsc::channel();
        let tree = Arc::new(Self {
            root: root.to_owned(),
            history: TreeHistory::new(root, shared.archive.clone()),
            shared,
            observer: Mutex::default(),
            scouting: Mutex::default(),
            merging: Mutex::default(),
            followed: Mutex::default(),
            keeper: Mutex::default(),
            published: Mutex::default(),
            republished: Condvar::new(),
            shortfall: Mutex::default(),
            work: Work::default(),
            calls,
            thread: Mutex::default(),
            last_request: Mutex::new(Instant::now()),
        });
        if tree.shared.access == Access::Owner {
            let own = tree.clone();
            *tree.thread.lock() =
                Some(std::thread::Builder::new().name("keeper".into()).spawn(move || own.run(&called))?);
        }
        Ok(tree)
    }

    /// The index with every write so far, if that can be had within `patience`, and otherwise the last one.
    pub fn view(&self, patience: Duration, with_history: bool) -> Result<View> {
        let deadline = Instant::now() + patience;
        let early = with_history.then(|| self.history.current(Instant::now())).flatten();
        let is_fresh = self.catch_up(deadline)?;
        self.release_writes(true);
        let commit_index =
            if with_history { early.or_else(|| self.history.current(deadline)) } else { Some(Arc::default()) };
        let has_history = commit_index.is_some();
        let index = if is_fresh { self.last_index() } else { self.last_index_if_intact() };
        let view = View {
            index,
            is_fresh,
            has_history,
            met_damage: false.into(),
            commit_index: commit_index.unwrap_or_default(),
        };
        if with_history && !view.is_behind() {
            self.follow_commits(&view);
        }
        Ok(view)
    }

    /// What there is, without a barrier and without waiting.
    pub fn glance(&self) -> View {
        let commit_index = self.history.current(Instant::now());
        View {
            index: self.last_index_if_intact(),
            is_fresh: false,
            met_damage: false.into(),
            has_history: commit_index.is_some(),
            commit_index: commit_index.unwrap_or_default(),
        }
    }

    /// The files that the last index has wrong or lacks, or none if even that is not known yet.
    pub fn unread(&self) -> Option<Arc<Vec<Changed>>> {
        let published = self.published.lock();
        published.is_loaded.then(|| published.unread.clone().unwrap_or_default())
    }

    /// How much of `patience` is worth spending on a view: none if a large tree has only begun to be indexed. It may
    /// spend some itself, on the first walk.
    pub fn patience_left(&self, patience: Duration) -> Duration {
        let (began, mut published) = (Instant::now(), self.published.lock());
        if !published.is_loaded && self.shared.access == Access::Owner {
            self.republished.wait_for(&mut published, patience);
        }
        let is_hopeless = published.unread.as_ref().is_some_and(|unread| {
            let left = unread.iter().skip(self.progress().done as usize);
            published.index.len() == 0 && left.map(|(_, stamp)| IndexWriter::cost(stamp)).sum::<u64>() > HOPELESS_BYTES
        });
        if is_hopeless { Duration::ZERO } else { patience.saturating_sub(began.elapsed()) }
    }

    /// The files on disk, for a query that cannot wait for the index.
    pub fn list_files(&self) -> Result<Vec<Changed>> {
        let listing = crate::workspace::list(&self.root, self.shared.max_files)?;
        *self.shortfall.lock() = listing.shortfall;
        Ok(listing.files)
    }

    /// What a limit kept out at the last look, if anything.
    pub fn shortfall(&self) -> Option<String> {
        self.shortfall.lock().clone()
    }

    pub fn progress(&self) -> Progress {
        Progress { done: self.work.done.load(Relaxed), total: self.work.total.load(Relaxed) }
    }

    pub fn status(&self) -> Status {
        let published = self.published.lock();
        Status {
            files: published.index.len() as u64,
            indexing: (!published.is_loaded || published.unread.is_some()).then(|| self.progress()),
            commits: self.history.commit_count() as u64,
            watcher: published.watcher.clone(),
            ..Status::default()
        }
    }

    /// Merges the segments that are due. Saves an index that has never been saved, so that a process with no daemon
    /// finds one, and one that a large merge has rewritten, which frees the space of its old segments.
    pub fn tidy(&self) -> Result<()> {
        if !self.shared.library.has_manifest(&self.root) {
            self.save()?;
        }
        let mut failed = self.merging.lock();
        while failed.is_none_or(|when| when.elapsed() > MERGE_RETRY)
            && let Some(merge) = self.with_keeper(|keeper| keeper.writer.due_merge()).flatten()
        {
            let is_large = merge.is_large();
            match merge.run(&self.work.cancelled) {
                Ok(merged) => self.finish_merge(&merged),
                Err(error) => {
                    log::info!("the segments stay as they are: {error:#}");
                    *failed = Some(Instant::now());
                }
            }
            if is_large {
                self.save()?;
            }
        }
        Ok(())
    }

    pub fn touch(&self) {
        *self.last_request.lock() = Instant::now();
    }

    pub fn idle_for(&self) -> Duration {
        self.last_request.lock().elapsed()
    }

    pub fn close(&self) {
        // A save just before the end is still use, which the next start could not tell.
        if let Some(mut keeper) = self.keeper.try_lock_for(SETTLE)
            && self.shared.access == Access::Owner
            && keeper.is_some()
            && let Err(error) = self.refresh(&mut keeper, INLINE_BYTES)
        {
            log::info!("no last look at {}: {error:#}", self.root.display());
        }
        self.work.cancelled.store(true, Relaxed);
        let _ = self.calls.send(Call::Close);
        if let Some(thread) = self.thread.lock().take() {
            let _ = thread.join();
        }
    }

    fn last_index(&self) -> Arc<Index> {
        self.published.lock().index.clone()
    }

    /// For those who do without the keeper's look, which would have noticed damage.
    fn last_index_if_intact(&self) -> Arc<Index> {
        Some(self.last_index()).filter(|index| index.is_intact()).unwrap_or_else(|| {
            let _ = self.calls.send(Call::Hurry);
            Arc::default()
        })
    }

    fn catch_up(&self, deadline: Instant) -> Result<bool> {
        if self.shared.access == Access::ReadOnly {
            return self.refresh(&mut self.keeper.lock(), READ_ONLY_INLINE_BYTES);
        }
        let mut has_called = false;
        while let Some(mut keeper) = self.keeper.try_lock_until(deadline) {
            // The first walk is the thread's, since nobody knows how long it takes.
            if keeper.is_some() && self.refresh(&mut keeper, INLINE_BYTES)? {
                return Ok(true);
            }
            drop(keeper);
            if !std::mem::replace(&mut has_called, true) {
                let _ = self.calls.send(Call::Hurry);
            }
            if Instant::now() >= deadline {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(false)
    }

    /// Brings the index up to date, unless that means reading more than `most_bytes`. Returns whether it has.
    fn refresh(&self, slot: &mut Option<Result<Keeper, String>>, most_bytes: u64) -> Result<bool> {
        let has_changed = match slot {
            Some(Ok(keeper)) => keeper.look()?,
            _ => {
                let calls = self.calls.clone();
                let loaded = Keeper::load(&self.root, &self.shared, Box::new(move || drop(calls.send(Call::Changed))));
                *slot = Some(loaded.map_err(|error| format!("{error:#}")));
                true
            }
        };
        let keeper = slot.as_mut().expect("it was just loaded").as_mut().map_err(|reason| anyhow!("{reason}"))?;
        *self.shortfall.lock() = keeper.shortfall();
        let bytes = keeper.backlog_bytes();
        if has_changed && bytes > INLINE_BYTES {
            // Others answer from this while the backlog is read, and it has no deleted file.
            self.publish(keeper, Some(keeper.backlog().to_vec()));
        }
        if bytes > most_bytes {
            return Ok(false);
        }
        if let Some(upheaval) = keeper.absorb(&self.root, &self.work)? {
            self.publish(keeper, None);
            let moves = self.observer.lock().observe(upheaval, keeper.index());
            self.follow_moves(moves);
            let _ = self.calls.send(Call::Tidy);
        } else {
            self.published.lock().watcher = keeper.describe();
        }
        Ok(true)
    }

    fn publish(&self, keeper: &Keeper, unread: Option<Vec<Changed>>) {
        let (index, unread) = (Arc::new(keeper.index().clone()), unread.map(Arc::new));
        *self.published.lock() = Published { index, unread, is_loaded: true, watcher: keeper.describe() };
        self.republished.notify_all();
    }

    /// The thread's loop. It sleeps with no timer unless a write is held or a save is due.
    fn run(&self, calls: &Receiver<Call>) {
        self.history.current(Instant::now());
        let (mut refresh_at, mut save_at) = (Some(Instant::now()), None);
        loop {
            let due = [refresh_at, save_at, self.observer.lock().next_release()].into_iter().flatten().min();
            let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
            let is_due = |at: &mut Instant| *at <= Instant::now();
            let step = || -> Result<bool> {
                match calls.recv_timeout(wait) {
                    Ok(Call::Close) | Err(RecvTimeoutError::Disconnected) => return Ok(false),
                    Ok(Call::Changed) => refresh_at = refresh_at.or(Some(Instant::now() + SETTLE)),
                    Ok(Call::Hurry) => refresh_at = Some(Instant::now()),
                    Ok(Call::Tidy) => {
                        save_at.get_or_insert(Instant::now() + SAVE_DELAY);
                        self.tidy()?;
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if refresh_at.take_if(is_due).is_some() {
                    self.refresh(&mut self.keeper.lock(), u64::MAX)?;
                }
                self.release_writes(false);
                if save_at.take_if(is_due).is_some() {
                    self.save()?;
                    // A query may still have held the old segments when a merge was saved.
                    self.shared.library.sweep();
                }
                Ok(true)
            };
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(step)) {
                Ok(Ok(true)) | Err(_) => {}
                Ok(Ok(false)) => break,
                Ok(Err(error)) => log::warn!("{}: {error:#}", self.root.display()),
            }
        }
        self.release_writes(true);
        if let Err(error) = self.save() {
            log::warn!("cannot save the index: {error:#}");
        }
        // This stops the watcher, which would otherwise live as long as any query holds the tree.
        *self.keeper.lock() = None;
    }

    fn finish_merge(&self, merged: &MergedSegment) {
        self.with_keeper(|keeper| {
            keeper.writer.finish_merge(merged);
            keeper.unsaved = true;
            // Otherwise the reading of the backlog publishes it.
            if keeper.backlog().is_empty() {
                self.publish(keeper, None);
            }
        });
    }

    fn save(&self) -> Result<()> {
        let is_new = !self.shared.library.has_manifest(&self.root);
        let is_due = |keeper: &mut Keeper| (std::mem::take(&mut keeper.unsaved) || is_new) && self.root.is_dir();
        let saved = self.with_keeper(|keeper| is_due(keeper).then(|| keeper.writer.prepare_save(&self.root))).flatten();
        saved.map_or(Ok(()), |save| save()).inspect_err(|_| {
            self.with_keeper(|keeper| keeper.unsaved = true);
        })
    }

    fn with_keeper<T>(&self, action: impl FnOnce(&mut Keeper) -> T) -> Option<T> {
        self.keeper.lock().as_mut()?.as_mut().ok().map(action)
    }
}
