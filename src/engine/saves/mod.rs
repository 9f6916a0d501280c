//! Carries what happened to a work tree's files from its indexer to the recorder: saves that nobody reported, reverts
//! and moves.

mod moves;
mod observer;
mod output;
mod reverts;

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::indexer::ChangeSet;
use super::repository::Repository;
use crate::base::rel_path::RelPath;
use crate::base::worker::State;
use crate::git::commit_index::CommitIndex;
use crate::index::{Checkout, Index};
use crate::memory::TreeId;
use crate::memory::event::EventKind;
use crate::protocol::Asker;
use crate::rank;
use observer::{Effect, Observer, Write};

pub struct Saves {
    root: PathBuf,
    tree: TreeId,
    repository: Arc<Repository>,
    observer: Observer,
    /// As the last changes left it.
    index: Arc<Index>,
    /// The history whose moves the memory has been told of.
    followed: Weak<CommitIndex>,
}

impl State for Saves {
    fn next_due(&self) -> Option<Instant> {
        self.observer.next_release()
    }

    fn do_due_work(&mut self) {
        let writes = self.observer.release_due();
        self.record_writes(writes);
    }
}

impl Saves {
    pub fn new(root: PathBuf, tree: TreeId, repository: Arc<Repository>) -> Self {
        let observer = Observer::new(root.clone());
        Self { root, tree, repository, observer, index: Arc::default(), followed: Weak::new() }
    }

    pub fn observe(&mut self, changes: ChangeSet, after: Arc<Index>) {
        let moves = self.observer.observe(changes, &after, self.followed.upgrade().as_deref());
        self.index = after;
        self.record_moves(moves);
    }

    /// A client has told of these edits, so the watcher's word on them is not needed.
    pub fn claim(&mut self, paths: &[RelPath]) {
        paths.iter().for_each(|path| self.observer.reported(path));
    }

    pub fn claim_revert(&mut self, path: &RelPath) {
        self.observer.reported_revert(path);
    }

    pub fn note_prompt(&mut self) {
        self.observer.begin_task();
    }

    /// A question with no session is a person's, and begins a task as a prompt does.
    pub fn note_answer(&mut self, results: &[RelPath], asker: &Asker) {
        if asker.session.is_none() {
            self.observer.begin_task();
        }
        self.observer.forget_reports_of(results);
    }

    /// Records the writes that are still held back.
    pub fn release_all(&mut self) {
        let writes = self.observer.release_all();
        self.record_writes(writes);
    }

    /// Once for each HEAD, renames the remembered files that are gone and that a commit has moved. The watcher knows a
    /// move by its contents, so it misses one that came with a rewrite.
    pub fn follow_commits(&mut self, index: &Index, commit_index: &Arc<CommitIndex>) {
        let newest = Arc::downgrade(commit_index);
        if self.followed.ptr_eq(&newest) {
            return;
        }
        self.followed = newest;
        let network = self.repository.network();
        let names = network.weights().filter_map(|(key, _)| network.names(key).next());
        let gone = names.filter(|name| index.id_of(name.as_str()).is_none());
        let moves = gone.filter_map(|name| Some((name.clone(), commit_index.file(name.as_str())?.path.clone())));
        let is_new = |to: &str| index.id_of(to).is_some() && network.key(to).is_none();
        self.record_moves(moves.filter(|(_, to)| is_new(to.as_str())).collect());
    }

    fn record_writes(&self, writes: Vec<Write>) {
        for write in writes {
            let kind = match write.effect {
                Effect::Edit(lines) => {
                    EventKind::Write(rank::place_of(write.path, lines, &self.index, &Checkout(&self.root)))
                }
                Effect::Revert(_) => EventKind::Revert { path: write.path },
            };
            self.repository.log(self.tree, &Asker::default(), kind);
        }
    }

    fn record_moves(&self, moves: Vec<(RelPath, RelPath)>) {
        if moves.is_empty() {
            return;
        }
        let network = self.repository.network();
        for (from, to) in moves.into_iter().filter(|(from, _)| network.key(from.as_str()).is_some()) {
            self.repository.log(self.tree, &Asker::default(), EventKind::Rename { from, to });
        }
    }
}
