//! Tells use from noise in what the watcher sees: a save teaches, an undoing unteaches, a move is followed, and a
//! sweep or a program's output is ignored.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::reverts::Reverts;
use super::{moves, output};
use crate::base::logs;
use crate::base::rel_path::RelPath;
use crate::engine::indexer::ChangeSet;
use crate::git::commit_index::CommitIndex;
use crate::index::{FileId, Index, IndexedDefinition, Role};
use crate::protocol::Lines;

/// A write waits this long for a client to report it, or for a burst to show itself. A query ends the wait.
const HOLD: Duration = Duration::from_millis(750);
/// A client's report of an edit also covers the saves that follow it within this time.
const REPORT_COVERS: Duration = Duration::from_secs(30);
/// More files than this, written with no pause, are a program's work.
const BURST_FILES: usize = 5;
const BURST_PAUSE: Duration = Duration::from_secs(1);

pub struct Observer {
    root: PathBuf,
    held: Vec<Write>,
    reported: FxHashMap<RelPath, Instant>,
    /// When the current run of writes was last added to, and its first few files.
    run: Option<(Instant, Vec<RelPath>)>,
    reverts: Reverts,
}

pub struct Write {
    pub path: RelPath,
    pub effect: Effect,
    seen: Instant,
}

pub enum Effect {
    /// With the lines of the definition that changed.
    Edit(Option<Lines>),
    /// With the digest that the file has again.
    Revert(u64),
}

impl Write {
    fn is_edit(&self) -> bool {
        matches!(self.effect, Effect::Edit(_))
    }
}

impl Observer {
    pub fn new(root: PathBuf) -> Self {
        Self { reverts: Reverts::new(root.clone()), root, held: Vec::new(), reported: FxHashMap::default(), run: None }
    }

    /// Holds the writes that may be use, and returns the moves.
    pub fn observe(
        &mut self,
        mut changes: ChangeSet,
        after: &Index,
        commits: Option<&CommitIndex>,
    ) -> Vec<(RelPath, RelPath)> {
        let (before, now) = (&changes.before, Instant::now());
        let moves = moves::find(&changes, after);
        changes.written.sort_by_key(|(_, stamp)| stamp.mtime_ns);
        let arrivals: FxHashSet<&RelPath> = moves.iter().map(|(_, to)| to).collect();
        for (path, _) in changes.written.iter().filter(|(path, _)| !arrivals.contains(path)) {
            let Some(new) = after.id_of(path.as_str()) else { continue };
            let old = before.id_of(path.as_str());
            let (old_info, info) = (old.map(|old| before.file(old)), after.file(new));
            if old_info.is_some_and(|old| old.digest == info.digest) {
                continue;
            }
            self.held.retain(|write| write.path != *path || write.is_edit());
            if self.reverts.is_undone(path, info.digest) {
                self.hold(path, Effect::Revert(info.digest), now);
                continue;
            }
            if !changes.is_use || logs::is_named_like_log(path) || before.has_grown(path) {
                continue;
            }
            // The test reads the file, which a burst has no need of.
            if !self.is_in_burst(now) && old.is_some_and(|old| output::is_appended(&self.root, before, old, commits)) {
                continue;
            }
            self.join_run(path, now);
            let is_reported = self.reported.get(path).is_some_and(|when| now - *when < REPORT_COVERS);
            let role = after.role(new);
            let is_written_by_hand = !role.is(Role::FOREIGN) || role.is(Role::SOURCE_LANGUAGE);
            let is_save = !self.is_in_burst(now) && info.contents.is_text() && is_written_by_hand;
            if let Some(old) = old_info
                && (is_reported || is_save)
            {
                self.reverts.note_edit(path, old.digest);
            }
            if is_save && !is_reported {
                let lines = old.and_then(|old| changed_definition(before, old, after, new));
                self.hold(path, Effect::Edit(lines), now);
            }
        }
        moves
    }

    /// A client has told of an edit to this file, so the watcher's word on it is not needed.
    pub fn reported(&mut self, path: &RelPath) {
        // An edit that undoes an earlier one is reported as any other, so that much is still the watcher's to tell.
        self.held.retain(|write| write.path != *path || !write.is_edit());
        self.reported.retain(|_, when| when.elapsed() < REPORT_COVERS);
        self.reported.insert(path.clone(), Instant::now());
    }

    /// A client has told that this file's edits were undone.
    pub fn reported_revert(&mut self, path: &RelPath) {
        self.held.retain(|write| write.path != *path);
        self.reverts.forget(path);
        self.reported(path);
    }

    pub fn begin_task(&mut self) {
        self.reverts.begin_task();
    }

    /// A new question has been answered, and a save that follows it is news even if an earlier one was reported.
    pub fn forget_reports_of(&mut self, paths: &[RelPath]) {
        self.reported.retain(|path, _| !paths.contains(path));
        self.run = None;
    }

    /// The writes that have waited long enough.
    pub fn release_due(&mut self) -> Vec<Write> {
        let due = self.held.extract_if(.., |write| write.seen.elapsed() >= HOLD).collect();
        self.release(due)
    }

    pub fn release_all(&mut self) -> Vec<Write> {
        let all = std::mem::take(&mut self.held);
        self.release(all)
    }

    pub fn next_release(&self) -> Option<Instant> {
        self.held.iter().map(|write| write.seen + HOLD).min()
    }

    fn hold(&mut self, path: &RelPath, effect: Effect, seen: Instant) {
        self.held.retain(|write| write.path != *path);
        self.held.push(Write { path: path.clone(), effect, seen });
    }

    /// Git moves HEAD after it has written the files, so what looked like a revert may have been a switch of branch.
    fn release(&mut self, mut writes: Vec<Write>) -> Vec<Write> {
        writes.retain(|write| match write.effect {
            Effect::Edit(_) => true,
            Effect::Revert(digest) => self.reverts.is_undone(&write.path, digest),
        });
        for write in &writes {
            if let Effect::Revert(digest) = write.effect {
                self.reverts.settle(&write.path, digest);
            }
        }
        writes
    }

    fn join_run(&mut self, path: &RelPath, now: Instant) {
        let mut files = self.run.take().filter(|(last, _)| now - *last < BURST_PAUSE).map_or(Vec::new(), |run| run.1);
        if files.len() <= BURST_FILES && !files.contains(path) {
            files.push(path.clone());
        }
        if files.len() > BURST_FILES {
            self.held.retain(|write| !write.is_edit());
        }
        self.run = Some((now, files));
    }

    fn is_in_burst(&self, now: Instant) -> bool {
        self.run.as_ref().is_some_and(|(last, files)| now - *last < BURST_PAUSE && files.len() > BURST_FILES)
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
