//! Tells whether a write came while git held `index.lock`, as it does when it changes the work tree.
//!
//! `git status` and `git add` take that lock too, but a person's edit just before them falls outside it.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxHashMap;

/// A lock this old was left by a crash, or is held while someone writes a commit's message. A checkout that takes
/// longer shows itself as a burst, or by letting go of the lock just after its writes.
const LOCK_LIFE: Duration = Duration::from_secs(5);
/// `git stash pop` and its like take the lock again at once, and the first `index` may be gone before its event comes.
const EARLIER_HOLD: Duration = Duration::from_millis(100);
/// Enough for the commands that can follow a checkout before its writes are looked at.
const MAX_HOLDS: usize = 16;

/// A time in which git held the lock, in Unix nanoseconds.
pub type Hold = RangeInclusive<i64>;

/// Goes by the order of events.
#[derive(Default)]
pub struct ByOrder {
    /// The git folders that hold the lock, as of the last event, and since when.
    locked: FxHashMap<PathBuf, SystemTime>,
    /// Whether the batch has a write that came while any lock was there, however old.
    wrote_under_lock: bool,
    wrote_as_git: bool,
}

impl ByOrder {
    pub fn lock(&mut self, git_dir: &Path, since: SystemTime) {
        self.locked.insert(git_dir.to_owned(), since);
    }

    pub fn unlock(&mut self, git_dir: &Path) {
        self.locked.remove(git_dir);
        self.wrote_as_git |= self.wrote_under_lock;
    }

    pub fn note_write(&mut self) {
        self.wrote_as_git |= self.locked.values().any(|since| since.elapsed().is_ok_and(|age| age < LOCK_LIFE));
        self.wrote_under_lock |= !self.locked.is_empty();
    }

    /// Whether any write since the last call was git's.
    pub fn end_batch(&mut self) -> bool {
        self.wrote_under_lock = false;
        std::mem::take(&mut self.wrote_as_git)
    }
}

/// Goes by the times of files, where events keep no order. Git lets go of its lock by renaming it to `index`, so that
/// file was made as the hold began and last written as it ended.
#[derive(Default)]
pub struct ByTimes(VecDeque<Hold>);

impl ByTimes {
    /// Call it on each event for `index`, since the next command may replace that.
    pub fn note_index(&mut self, git_dir: &Path) {
        if let Some(hold) = last_hold(git_dir).filter(|hold| !self.0.contains(hold)) {
            self.0.push_front(hold);
            self.0.truncate(MAX_HOLDS);
        }
    }

    /// The latest holds, with those that are under way or whose events have yet to come.
    pub fn holds<'a>(&self, git_dirs: impl Iterator<Item = &'a PathBuf>) -> Vec<Hold> {
        let unheard = git_dirs.flat_map(|git_dir| [current_hold(git_dir), last_hold(git_dir)]).flatten();
        unheard.chain(self.0.iter().cloned()).collect()
    }
}

fn current_hold(git_dir: &Path) -> Option<Hold> {
    let began = git_dir.join("index.lock").metadata().ok()?.created().ok()?;
    hold(began, began + LOCK_LIFE)
}

fn last_hold(git_dir: &Path) -> Option<Hold> {
    let index = git_dir.join("index").metadata().ok()?;
    hold(index.created().ok()?.checked_sub(EARLIER_HOLD)?, index.modified().ok()?)
}

fn hold(began: SystemTime, ended: SystemTime) -> Option<Hold> {
    let nanos = |time: SystemTime| time.duration_since(UNIX_EPOCH).ok().map(|since| since.as_nanos() as i64);
    Some(nanos(began)?..=nanos(ended)?)
}
