//! Tells use from noise in what the watcher sees: a save teaches, a move is followed, and a sweep is ignored.

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::moves;
use crate::base::rel_path::RelPath;
use crate::engine::indexer::ChangeSet;
use crate::index::{FileId, Index, IndexedDefinition, Role};
use crate::protocol::Lines;

/// A write waits this long for a client to report it, or for a burst to show itself. A query ends the wait.
const HOLD: Duration = Duration::from_millis(750);
/// A client's report of an edit also covers the saves that follow it within this time.
const REPORT_COVERS: Duration = Duration::from_secs(30);
/// More files than this, written with no pause, are a program's work.
const BURST_FILES: usize = 5;
const BURST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Observer {
    held: Vec<Write>,
    reported: FxHashMap<RelPath, Instant>,
    /// When the current run of writes was last added to, and its first few files.
    run: Option<(Instant, Vec<RelPath>)>,
}

pub struct Write {
    pub path: RelPath,
    /// Of the definition that changed.
    pub lines: Option<Lines>,
    seen: Instant,
}

impl Observer {
    /// Holds the writes that may be use, and returns the moves.
    pub fn observe(&mut self, mut changes: ChangeSet, after: &Index) -> Vec<(RelPath, RelPath)> {
        let (before, now) = (&changes.before, Instant::now());
        let moves = moves::find(&changes, after);
        if !changes.is_use {
            return moves;
        }
        changes.written.sort_by_key(|(_, stamp)| stamp.mtime_ns);
        let arrivals: FxHashSet<&RelPath> = moves.iter().map(|(_, to)| to).collect();
        for (path, _) in changes.written.iter().filter(|(path, _)| !arrivals.contains(path)) {
            let Some(new) = after.id_of(path.as_str()) else { continue };
            let (old, info) = (before.id_of(path.as_str()), after.file(new));
            if old.is_none_or(|old| before.file(old).digest != info.digest) && self.admits(path, now) {
                let is_handmade = info.contents.is_text() && !info.role.is(Role::FOREIGN);
                let lines = old.and_then(|old| changed_definition(before, old, after, new));
                self.held.retain(|write| write.path != *path);
                if is_handmade {
                    self.held.push(Write { path: path.clone(), lines, seen: now });
                }
            }
        }
        moves
    }

    /// A client has told of an edit to this file, so the watcher's word on it is not needed.
    pub fn reported(&mut self, path: &RelPath) {
        self.held.retain(|write| write.path != *path);
        self.reported.retain(|_, when| when.elapsed() < REPORT_COVERS);
        self.reported.insert(path.clone(), Instant::now());
    }

    /// A new question has been answered, and a save that follows it is news even if an earlier one was reported.
    pub fn forget_reports_of(&mut self, paths: &[RelPath]) {
        self.reported.retain(|path, _| !paths.contains(path));
        self.run = None;
    }

    /// The writes that have waited long enough.
    pub fn release_due(&mut self) -> Vec<Write> {
        self.held.extract_if(.., |write| write.seen.elapsed() >= HOLD).collect()
    }

    pub fn release_all(&mut self) -> Vec<Write> {
        std::mem::take(&mut self.held)
    }

    pub fn next_release(&self) -> Option<Instant> {
        self.held.iter().map(|write| write.seen + HOLD).min()
    }

    fn admits(&mut self, path: &RelPath, now: Instant) -> bool {
        let mut files = self.run.take().filter(|(last, _)| now - *last < BURST_PAUSE).map_or(Vec::new(), |run| run.1);
        if files.len() <= BURST_FILES && !files.contains(path) {
            files.push(path.clone());
        }
        let is_burst = files.len() > BURST_FILES;
        if is_burst {
            self.held.clear();
        }
        self.run = Some((now, files));
        !is_burst && self.reported.get(path).is_none_or(|when| now - *when >= REPORT_COVERS)
    }
}

/// The innermost definition that a save has changed. Adding a new one beside it changes none.
fn changed_definition(before: &Index, old: FileId, after: &Index, new: FileId) -> Option<Lines> {
    let (old, new) = (before.definitions(old), after.definitions(new));
    let (gone, come) = (leaves_not_in(&old, &new), leaves_not_in(&new, &old));
    let edited = come.iter().find(|definition| gone.iter().any(|was| was.has_name_like(definition)));
    // With no namesake, the definition was renamed.
    let renamed = if gone.is_empty() { None } else { come.first() };
    let definition = edited.or(renamed)?;
    Some(Lines { first: definition.line, last: definition.end_line })
}

/// The definitions that hold no other, and whose text none of `others` has.
fn leaves_not_in(definitions: &[IndexedDefinition], others: &[IndexedDefinition]) -> Vec<IndexedDefinition> {
    let known: FxHashSet<u32> = others.iter().map(|definition| definition.digest).collect();
    let definitions: Vec<&IndexedDefinition> = definitions.iter().filter(|definition| definition.digest != 0).collect();
    let is_leaf = |&(at, definition): &(usize, &&IndexedDefinition)| {
        definitions.get(at + 1).is_none_or(|next| !definition.holds(next.line))
    };
    definitions
        .iter()
        .enumerate()
        .filter(is_leaf)
        .map(|(_, definition)| **definition)
        .filter(|definition| !known.contains(&definition.digest))
        .collect()
}
