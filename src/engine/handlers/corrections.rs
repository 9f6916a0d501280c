//! What the owner tells the memory outright: `feedback` and `forget`.

use anyhow::{Context, Result};

use super::record;
use crate::base::clock;
use crate::base::rel_path::RelPath;
use crate::engine::intake;
use crate::engine::snapshot::Draws;
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::memory::Subject;
use crate::memory::event::clean_name;
use crate::protocol::{Forget, Forgotten, MAX_QUERY_BYTES, Report};
use crate::rank::{self, Scope};

const UNSTORABLE: &str = "the query cannot be cleared of secrets, so the memory never holds it";

/// Records a verdict durably, and returns the query that it was taken to be about.
pub fn feedback(tree: &WorkTree, report: Report) -> Result<Option<String>> {
    let recorder = tree.repository.recorder()?;
    record::release(tree, report.session.as_deref())?;
    let event = intake::event_of(&tree.catch_up(PATIENCE, Draws::OnEverything)?.scope(), report);
    let event = event.context(UNSTORABLE)?;
    let query = event.kind.cue().filter(|cue| !cue.terms.is_empty()).map(|cue| cue.text.clone());
    recorder.record(vec![event], clock::now())?;
    recorder.flush()?;
    Ok(query)
}

pub fn forget(tree: &WorkTree, what: Forget) -> Result<Forgotten> {
    let recorder = tree.repository.recorder()?;
    // Catching up also hands over the writes and moves that the watcher still holds.
    let snapshot = tree.catch_up(PATIENCE, Draws::OnEverything)?;
    let subject = match what {
        Forget::Path(path) => Subject::Paths(with_names_in_git(&snapshot.scope(), path)),
        Forget::Query(text) => {
            let (text, index) = (&text[..text.floor_char_boundary(MAX_QUERY_BYTES)], &snapshot.files.index);
            // A prompt is kept without its template, once that is known for one.
            let cues = [
                rank::cue_as_typed(text, index),
                rank::cue_of(text, index),
                rank::cue_of_request(&snapshot.scope(), text),
            ];
            Subject::Query(cues.into_iter().collect::<Option<_>>().context(UNSTORABLE)?)
        }
        Forget::Agent(name) => Subject::Agent(clean_name(Some(&name)).context("the agent's name is empty")?),
        Forget::All => Subject::All,
    };
    drop(snapshot);
    Ok(Forgotten { events: recorder.forget(subject, clock::now())?, untouched: recorder.set_aside()? })
}

/// A file that was used under its new name before its move was known has two neurons, and no rename joins them.
fn with_names_in_git(scope: &Scope, path: RelPath) -> Vec<RelPath> {
    let leads_there = |key| scope.resolve(key).is_some_and(|id| scope.index.file(id).path.is_within(path.as_str()));
    let keys = scope.network.weights().map(|(key, _)| key).filter(|&key| leads_there(key));
    let former = keys.filter_map(|key| scope.network.names(key).next()).filter(|name| !name.is_within(path.as_str()));
    former.chain([&path]).cloned().collect()
}
