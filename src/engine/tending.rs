//! `feedback` and `forget` for one work tree: puts what the user named into the memory's terms.

use anyhow::{Context, Result};

use super::intake::{self, clean_name};
use super::now;
use super::queries::PATIENCE;
use super::tree::WorkTree;
use crate::memory::Subject;
use crate::protocol::{Forget, Forgotten, MAX_QUERY_BYTES, Report};
use crate::recall::{self, Scope};
use crate::rel_path::RelPath;

const UNSTORABLE: &str = "the query cannot be cleared of secrets, so the memory never holds it";

impl WorkTree {
    /// Records a verdict durably, and returns the query that it was taken to be about.
    pub fn feedback(&self, report: Report) -> Result<Option<String>> {
        let (memory, view) = (self.shared.memory()?, self.view(PATIENCE, true)?);
        let event = self.recall(&view, true, |scope| intake::event_of(scope, report)).context(UNSTORABLE)?;
        let query = event.action.cue().filter(|cue| !cue.terms.is_empty()).map(|cue| cue.text.clone());
        memory.record(vec![event], now())?;
        memory.flush().map(|()| query)
    }

    pub fn forget(&self, what: Forget) -> Result<Forgotten> {
        // The view also hands over the writes and moves that the watcher still holds.
        let (memory, view) = (self.shared.memory()?, self.view(PATIENCE, true)?);
        let subject = match what {
            Forget::Path(path) => Subject::Paths(self.recall(&view, true, |scope| with_names_in_git(scope, path))),
            Forget::Query(text) => {
                let cue = recall::cue_of(&text[..text.floor_char_boundary(MAX_QUERY_BYTES)], &view.index);
                Subject::Query(cue.context(UNSTORABLE)?)
            }
            Forget::Agent(name) => Subject::Agent(clean_name(&Some(name)).context("the agent's name is empty")?),
            Forget::All => Subject::All,
        };
        Ok(Forgotten { events: memory.forget(subject, now())?, untouched: memory.set_aside() })
    }
}

/// The log does not know of a move that only git saw, and has the file under its old name.
fn with_names_in_git(scope: &Scope, path: RelPath) -> Vec<RelPath> {
    let leads_there = |key| scope.resolve(key).is_some_and(|id| scope.index.file(id).path.is_within(path.as_str()));
    let keys = scope.network.weights().map(|(key, _)| key).filter(|&key| leads_there(key));
    let former = keys.filter_map(|key| scope.network.names(key).next()).filter(|name| !name.is_within(path.as_str()));
    former.chain([&path]).cloned().collect()
}
