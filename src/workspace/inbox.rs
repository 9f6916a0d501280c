//! Boils the stream of file system events down to a bounded note of where to look. It does no I/O.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::platform;
use crate::base::rel_path::RelPath;
use crate::base::version_control::is_reserved_name;

/// Past this many paths a walk is cheaper than looking at each, and the note stops growing.
const MAX_TOUCHED: usize = 50_000;

/// A lock this old was left by a crash, or is held while someone writes a commit's message. A checkout that takes
/// longer shows itself as a burst, or by letting go of the lock just after its writes.
const LOCK_LIFE: Duration = Duration::from_secs(5);

/// The paths that had events, and whether one of those was a write.
pub type Touched = FxHashMap<RelPath, bool>;

/// What an event did to its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Appeared,
    Vanished,
    Wrote,
    Other,
}

/// The events between two barriers.
#[derive(Default)]
pub struct WatchBatch {
    pub touched: Touched,
    /// Why only a full walk will do.
    pub rescan: Option<&'static str>,
    pub git_operation: bool,
}

pub struct Inbox {
    root: PathBuf,
    git_dirs: FxHashSet<PathBuf>,
    /// The git folders that hold an `index.lock`, as of the last event, and since when.
    locked: FxHashMap<PathBuf, SystemTime>,
    /// Whether the batch has a write that came while any lock was there, however old.
    wrote_under_lock: bool,
    batch: WatchBatch,
    announced: bool,
    /// Their events are noted, but wake nobody and are never taken for git's.
    pub muted: FxHashSet<RelPath>,
}

impl Inbox {
    pub fn new(root: &Path) -> Self {
        let (git_dirs, locked) = Default::default();
        Self {
            root: root.to_owned(),
            git_dirs,
            locked,
            wrote_under_lock: false,
            batch: WatchBatch::default(),
            announced: false,
            muted: FxHashSet::default(),
        }
    }

    pub fn add_git_dir(&mut self, git_dir: &Path, locked_since: Option<SystemTime>) {
        self.git_dirs.insert(git_dir.to_owned());
        self.locked.extend(locked_since.map(|since| (git_dir.to_owned(), since)));
    }

    pub fn has_git_dir(&self, git_dir: &Path) -> bool {
        self.git_dirs.contains(git_dir)
    }

    /// Returns whether this is the batch's first news, so that a burst wakes the owner once.
    pub fn note(&mut self, path: &Path, action: Action) -> bool {
        if action == Action::Vanished && self.git_dirs.remove(path) {
            self.locked.remove(path);
        }
        if let Some(git_dir) = path.parent().filter(|parent| self.git_dirs.contains(*parent)) {
            return self.note_git_file(git_dir, path.file_name().and_then(OsStr::to_str), action);
        }
        if path == self.root {
            return self.ask_for_rescan("the root folder changed");
        }
        let Some(path) = RelPath::below(&self.root, path) else { return false };
        if path.folder().split('/').any(is_reserved_name) {
            return false;
        }
        let is_write = matches!(action, Action::Wrote | Action::Appeared);
        if self.muted.contains(&path) {
            *self.batch.touched.entry(path).or_default() |= is_write;
            return false;
        }
        // Git holds the lock while it writes the work tree. `git status` and `git add` take it too, but a person's
        // edit just before them falls outside it and still counts as use.
        self.batch.git_operation |= self.locked.values().any(|since| since.elapsed().is_ok_and(|age| age < LOCK_LIFE));
        self.wrote_under_lock |= !self.locked.is_empty();
        if self.batch.touched.len() >= MAX_TOUCHED {
            return self.ask_for_rescan("very many files changed at once");
        }
        *self.batch.touched.entry(path).or_default() |= is_write;
        self.announce()
    }

    /// Returns the same as [`Self::note`].
    pub fn ask_for_rescan(&mut self, reason: &'static str) -> bool {
        self.batch.rescan.get_or_insert(reason);
        self.announce()
    }

    pub fn needs_rescan(&self) -> bool {
        self.batch.rescan.is_some()
    }

    pub fn take(&mut self) -> WatchBatch {
        (self.announced, self.wrote_under_lock) = (false, false);
        if !platform::EVENTS_KEEP_ORDER {
            self.locked.clear();
        }
        std::mem::take(&mut self.batch)
    }

    fn note_git_file(&mut self, git_dir: &Path, name: Option<&str>, action: Action) -> bool {
        match (name, action) {
            (Some("index.lock"), _) if !platform::EVENTS_KEEP_ORDER => self.batch.git_operation = true,
            (Some("index.lock"), Action::Appeared) => drop(self.locked.insert(git_dir.to_owned(), SystemTime::now())),
            (Some("index.lock"), Action::Vanished) => {
                self.locked.remove(git_dir);
                self.batch.git_operation |= self.wrote_under_lock;
            }
            (Some("HEAD"), _) => {
                self.batch.git_operation = true;
                return self.announce();
            }
            (Some("index"), _) => return self.announce(),
            _ => {}
        }
        false
    }

    fn announce(&mut self) -> bool {
        !std::mem::replace(&mut self.announced, true)
    }
}
