//! What the owner tells the memory outright: `feedback` and `forget`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{old_secrets, record};
use crate::base::clock;
use crate::base::rel_path::RelPath;
use crate::engine::intake;
use crate::engine::snapshot::Draws;
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::memory::Subject;
use crate::memory::event::clean_name;
use crate::protocol::{Forget, Forgotten, MAX_QUERY_BYTES, Report};
use crate::rank::{self, MAX_CUE_BYTES, Scope};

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
        Forget::Path(path) => {
            let paths = with_former_names(&snapshot.scope(), path);
            Subject::Paths { aliases: aliases(&snapshot.scope(), snapshot.root(), &paths), paths }
        }
        Forget::Query(text) => {
            let (text, index) = (&text[..text.floor_char_boundary(MAX_QUERY_BYTES)], &snapshot.files.index);
            // A prompt is kept without its template, once that is known for one.
            let cues = [
                rank::cue_of_request(&snapshot.scope(), text),
                rank::cue_of(text, index),
                rank::cue_as_typed(text, index),
            ];
            Subject::Query(cues.into_iter().collect::<Option<_>>().context(UNSTORABLE)?)
        }
        Forget::Text(words) => {
            let words = words.trim();
            ensure!(words.contains(char::is_alphanumeric), "--text needs a letter or a digit");
            ensure!(words.len() <= MAX_CUE_BYTES, "no stored text is over {MAX_CUE_BYTES} bytes; give fewer words");
            Subject::Text(words.to_owned())
        }
        Forget::Agent(name) => Subject::Agent(clean_name(Some(&name)).context("the agent's name is empty")?),
        Forget::All => Subject::All,
        Forget::Secrets => Subject::Events(old_secrets::to_erase(tree)?),
    };
    drop(snapshot);
    let merged = recorder.forget(subject, clock::now())?;
    Ok(Forgotten { events: merged.erased, lessons: merged.erased_lessons, untouched: recorder.set_aside()? })
}

/// The log has no rename for a move that has passed the horizon, or for a file that was used under its new name before
/// its move was known.
fn with_former_names(scope: &Scope, path: RelPath) -> Vec<RelPath> {
    let (network, is_meant) = (scope.network, |name: &RelPath| name.is_within(path.as_str()));
    let leads_there = |key| match scope.resolve(key) {
        Some(id) => is_meant(&scope.index.file(id).path),
        None => network.names(key).next().is_some_and(is_meant),
    };
    let keys = network.weights().map(|(key, _)| key).filter(|&key| leads_there(key));
    // A name that another file has taken is that file's now.
    let own_names = |key| {
        let is_free = move |name: &&RelPath| {
            network.key(name.as_str()) == Some(key) && scope.index.id_of(name.as_str()).is_none()
        };
        network.names(key).filter(is_free)
    };
    keys.flat_map(own_names).filter(|name| !is_meant(name)).chain([&path]).cloned().collect()
}

/// What a text may call these paths besides, where no other file can be meant: by a file's name alone, or below the
/// name of the workspace's folder.
fn aliases(scope: &Scope, root: &Path, paths: &[RelPath]) -> Vec<String> {
    let remembered = scope.network.weights().flat_map(|(key, _)| scope.network.names(key));
    let known = scope.index.files().map(|(_, file)| &file.path).chain(remembered);
    let (meant, others): (Vec<&RelPath>, Vec<&RelPath>) =
        known.partition(|known| paths.iter().any(|path| known.is_within(path.as_str())));
    let others: Vec<String> = others.into_iter().map(|other| other.as_str().to_lowercase()).collect();
    let is_unambiguous = |alias: &String| {
        let alias = alias.to_lowercase();
        let starts_name = |other: &str, at: usize| !other[..at].ends_with(char::is_alphanumeric);
        !others.iter().any(|other| other.match_indices(&alias).any(|(at, _)| starts_name(other, at)))
    };
    let folder = root.file_name().unwrap_or_default().to_string_lossy();
    let is_named_file = |path: &&RelPath| meant.contains(path) && path.name().contains('.');
    let names = paths.iter().filter(is_named_file).map(|path| path.name().to_owned());
    names.chain(paths.iter().map(|path| format!("{folder}/{}", path.as_str()))).filter(is_unambiguous).collect()
}
