//! Keeps the memory true for one work tree: `feedback`, `forget`, and the moves that only git knows of.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::queries::PATIENCE;
use crate::base::rel_path::RelPath;
use crate::engine::tree::{View, WorkTree};
use crate::engine::{intake, now};
use crate::memory::Subject;
use crate::memory::event::clean_name;
use crate::protocol::{Forget, Forgotten, MAX_QUERY_BYTES, Report};
use crate::rank::{self, Scope};

const UNSTORABLE: &str = "the query cannot be cleared of secrets, so the memory never holds it";

impl WorkTree {
    /// Records a verdict durably, and returns the query that it was taken to be about.
    pub fn feedback(&self, report: Report) -> Result<Option<String>> {
        let (memory, view) = (self.shared.memory()?, self.view(PATIENCE, true)?);
        let event = self.recall(&view, true, |scope| intake::event_of(scope, report)).context(UNSTORABLE)?;
        let query = event.kind.cue().filter(|cue| !cue.terms.is_empty()).map(|cue| cue.text.clone());
        memory.record(vec![event], now())?;
        memory.flush().map(|()| query)
    }

    pub fn forget(&self, what: Forget) -> Result<Forgotten> {
        // The view also hands over the writes and moves that the watcher still holds.
        let (memory, view) = (self.shared.memory()?, self.view(PATIENCE, true)?);
        let subject = match what {
            Forget::Path(path) => Subject::Paths(self.recall(&view, true, |scope| with_names_in_git(scope, path))),
            Forget::Query(text) => {
                let cue = rank::cue_of(&text[..text.floor_char_boundary(MAX_QUERY_BYTES)], &view.index);
                Subject::Query(cue.context(UNSTORABLE)?)
            }
            Forget::Agent(name) => Subject::Agent(clean_name(Some(&name)).context("the agent's name is empty")?),
            Forget::All => Subject::All,
        };
        Ok(Forgotten { events: memory.forget(subject, now())?, untouched: memory.set_aside() })
    }

    /// Once for each HEAD, renames the remembered files that are gone and that a commit has moved. The watcher knows a
    /// move by its contents, so it misses one that came with a rewrite.
    pub fn follow_commits(&self, view: &View) {
        let commit_index = Arc::downgrade(&view.commit_index);
        if std::mem::replace(&mut *self.followed.lock(), commit_index.clone()).ptr_eq(&commit_index) {
            return;
        }
        self.follow_moves(self.recall(view, true, |scope| {
            let names = scope.network.weights().filter_map(|(key, _)| scope.network.names(key).next());
            let gone = names.filter(|name| scope.index.id_of(name.as_str()).is_none());
            let moves =
                gone.filter_map(|name| Some((name.clone(), scope.commit_index.file(name.as_str())?.path.clone())));
            let is_new = |to: &str| scope.index.id_of(to).is_some() && scope.network.key(to).is_none();
            moves.filter(|(_, to)| is_new(to.as_str())).collect()
        }));
    }
}

/// A file that was used under its new name before its move was known has two neurons, and no rename joins them.
fn with_names_in_git(scope: &Scope, path: RelPath) -> Vec<RelPath> {
    let leads_there = |key| scope.resolve(key).is_some_and(|id| scope.index.file(id).path.is_within(path.as_str()));
    let keys = scope.network.weights().map(|(key, _)| key).filter(|&key| leads_there(key));
    let former = keys.filter_map(|key| scope.network.names(key).next()).filter(|name| !name.is_within(path.as_str()));
    former.chain([&path]).cloned().collect()
}
