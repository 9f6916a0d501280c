//! Boils the stream of file system events down to a bounded note of where to look.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::git_locks::{ByOrder, ByTimes, Hold};
use super::spelling::folded;
use crate::base::platform::habits;
use crate::base::rel_path::RelPath;
use crate::base::version_control::is_reserved_name;

/// Past this many paths a walk is cheaper than looking at each, and the note stops growing.
const MAX_TOUCHED: usize = 50_000;

/// The paths that had events, and whether one of those was a write.
pub type Touched = FxHashMap<RelPath, bool>;

/// What an event did to its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Appeared,
    Vanished,
    Wrote,
    /// Windows says no more of a write. It says the same of a folder, along with each entry that is made in it.
    Changed,
    Other,
}

/// The events between two barriers.
#[derive(Default)]
pub struct WatchBatch {
    pub touched: Touched,
    /// Why only a full walk will do.
    pub rescan: Option<&'static str>,
    pub git_operation: bool,
    /// A file that was written in one of these times makes it git's operation too.
    pub git_holds: Vec<Hold>,
}

pub struct Inbox {
    root: PathBuf,
    git_dirs: FxHashSet<PathBuf>,
    locks: Locks,
    /// Under a watch of the whole tree: the hashes of the folders that have been listed. The others are ignored ones.
    heeded: Option<FxHashSet<u64>>,
    batch: WatchBatch,
    announced: bool,
    /// Their events are noted, but wake nobody and are never taken for git's.
    pub muted: FxHashSet<RelPath>,
}

enum Locks {
    ByOrder(ByOrder),
    ByTimes(ByTimes),
}

impl Inbox {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            git_dirs: FxHashSet::default(),
            locks: match habits().events_keep_order {
                true => Locks::ByOrder(ByOrder::default()),
                false => Locks::ByTimes(ByTimes::default()),
            },
            heeded: habits().watches_whole_trees.then(FxHashSet::default),
            batch: WatchBatch::default(),
            announced: false,
            muted: FxHashSet::default(),
        }
    }

    /// Under a watch of the whole tree, this takes the place of watching the folders.
    pub fn heed(&mut self, folders: &[PathBuf]) {
        let names = folders.iter().filter_map(|folder| RelPath::below(&self.root, folder));
        self.heeded.get_or_insert_default().extend(names.map(|name| folder_hash(name.as_str())));
    }

    pub fn add_git_dir(&mut self, git_dir: &Path, locked_since: Option<SystemTime>) {
        self.git_dirs.insert(git_dir.to_owned());
        if let (Locks::ByOrder(locks), Some(since)) = (&mut self.locks, locked_since) {
            locks.lock(git_dir, since);
        }
    }

    pub fn has_git_dir(&self, git_dir: &Path) -> bool {
        self.git_dirs.contains(git_dir)
    }

    /// Returns whether this is the batch's first news, so that a burst wakes the owner once.
    pub fn note(&mut self, path: &Path, action: Action) -> bool {
        if action == Action::Vanished && self.git_dirs.remove(path) {
            self.note_git_file(path, Some("index.lock"), action);
        }
        if let Some(git_dir) = path.parent().filter(|parent| self.git_dirs.contains(*parent)) {
            return self.note_git_file(git_dir, path.file_name().and_then(OsStr::to_str), action);
        }
        if path == self.root {
            return self.ask_for_rescan("the root folder changed");
        }
        let Some(path) = RelPath::below(&self.root, path).filter(|path| self.is_heeded(path.folder())) else {
            return false;
        };
        if action == Action::Changed && path.to_path(&self.root).is_dir() {
            return false;
        }
        let is_write = matches!(action, Action::Wrote | Action::Changed | Action::Appeared);
        if self.muted.contains(&path) {
            *self.batch.touched.entry(path).or_default() |= is_write;
            return false;
        }
        if let Locks::ByOrder(locks) = &mut self.locks {
            locks.note_write();
        }
        if self.batch.touched.len() >= MAX_TOUCHED {
            return self.ask_for_rescan("very many files changed at once");
        }
        *self.batch.touched.entry(path).or_default() |= is_write;
        self.announce()
    }

    /// Has the path looked at with the next batch, whether or not its event has come by then.
    pub fn expect(&mut self, path: RelPath) {
        if self.is_heeded(path.folder()) {
            self.batch.touched.entry(path).or_default();
        }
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
        self.announced = false;
        match &mut self.locks {
            Locks::ByOrder(locks) => self.batch.git_operation |= locks.end_batch(),
            Locks::ByTimes(_) if self.batch.touched.is_empty() => {}
            Locks::ByTimes(locks) => self.batch.git_holds = locks.holds(self.git_dirs.iter()),
        }
        std::mem::take(&mut self.batch)
    }

    fn is_heeded(&self, folder: &str) -> bool {
        // Windows may report a folder by a short name such as `PROGRA~1`.
        let is_listed = |heeded: &FxHashSet<u64>| heeded.contains(&folder_hash(folder)) || folder.contains('~');
        !folder.split('/').any(is_reserved_name) && (folder.is_empty() || self.heeded.as_ref().is_none_or(is_listed))
    }

    fn note_git_file(&mut self, git_dir: &Path, name: Option<&str>, action: Action) -> bool {
        match (name, action, &mut self.locks) {
            (Some("index.lock"), Action::Appeared, Locks::ByOrder(locks)) => locks.lock(git_dir, SystemTime::now()),
            (Some("index.lock"), Action::Vanished, Locks::ByOrder(locks)) => locks.unlock(git_dir),
            (Some("index"), _, Locks::ByTimes(locks)) => locks.note_index(git_dir),
            (Some("HEAD"), ..) => self.batch.git_operation = true,
            _ => {}
        }
        matches!(name, Some("HEAD" | "index")) && self.announce()
    }

    fn announce(&mut self) -> bool {
        !std::mem::replace(&mut self.announced, true)
    }
}

/// An event may have the folder in the spelling of whoever wrote there.
fn folder_hash(folder: &str) -> u64 {
    xxh3_64(folded(folder).as_bytes())
}
