//! Finds the prompts in a log, and what each one's session then edited.

use rustc_hash::FxHashMap;

use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::memory::TreeId;
use crate::memory::event::{Cue, Event, EventKind};
use crate::memory::rates::TASK_IDLE_MILLIS;
use crate::rank::MAX_CUE_BYTES;

pub struct Turn {
    /// Of its prompt, among the events.
    pub position: usize,
    pub query: String,
    /// The files whose edits stood.
    pub files: Vec<RelPath>,
    pub has_revert: bool,
}

/// A turn lasts until its session's next prompt, its end, or a long silence. The events are in the order of time.
pub fn turns(events: &[Event]) -> Vec<Turn> {
    let mut turns: Vec<Turn> = Vec::new();
    // Each session's turn in hand, and the time of its last event.
    let mut open: FxHashMap<(TreeId, Option<&str>), (usize, i64)> = FxHashMap::default();
    // The turns that have edited a file, and when.
    let mut edits: FxHashMap<(TreeId, &RelPath), Vec<(usize, i64)>> = FxHashMap::default();
    for (position, event) in events.iter().enumerate() {
        let session = session_of(event);
        let is_recent = |time: i64| event.time - time <= TASK_IDLE_MILLIS;
        let mut in_hand = open.remove(&session).filter(|&(_, time)| is_recent(time)).map(|(turn, _)| turn);
        match (&event.kind, in_hand) {
            (EventKind::Prompt { cue, .. }, _) => {
                in_hand = Some(turns.len());
                turns.push(Turn { position, query: query_of(cue), files: Vec::new(), has_revert: false });
            }
            (EventKind::End, _) => in_hand = None,
            (EventKind::Edit(place), Some(turn)) => {
                edits.entry((event.tree, &place.path)).or_default().push((turn, event.time));
                if !turns[turn].files.contains(&place.path) {
                    turns[turn].files.push(place.path.clone());
                }
            }
            // The log does not say how far back a revert went, so it takes every recent edit, as it does in `stats`.
            (EventKind::Revert { path }, _) => {
                let undone = edits.remove(&(event.tree, path)).unwrap_or_default();
                for (turn, _) in undone.into_iter().filter(|&(_, time)| is_recent(time)) {
                    turns[turn].files.retain(|file| file != path);
                    turns[turn].has_revert = true;
                }
            }
            _ => {}
        }
        if let Some(turn) = in_hand {
            open.insert(session, (turn, event.time));
        }
    }
    turns
}

/// A named session may move between a clone's work trees.
fn session_of(event: &Event) -> (TreeId, Option<&str>) {
    match &event.session {
        Some(name) => (TreeId { tree: 0, ..event.tree }, Some(name)),
        None => (event.tree, None),
    }
}

/// An imported text that could not be cleaned is empty.
pub fn may_be_cut(cue: &Cue) -> bool {
    cue.text.is_empty() || cue.text.len() + char::MAX.len_utf8() > MAX_CUE_BYTES
}

/// The start of the prompt. If that is not all of it, the terms that were kept of the rest follow, heaviest first.
fn query_of(cue: &Cue) -> String {
    if !may_be_cut(cue) {
        return cue.text.clone();
    }
    let said = text::terms(&cue.text);
    // Terms with no weight are a template's.
    let mut rest: Vec<_> = cue.terms.iter().filter(|(term, weight)| **weight > 0 && !said.contains(term)).collect();
    rest.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
    let rest: Vec<String> = rest.into_iter().map(|(term, _)| word_for(term)).collect();
    format!("{}\n{}", cue.text, rest.join(" ")).trim().to_owned()
}

/// A word that has this stem. The stem itself may not do, since stemming "warehous" again shortens it.
fn word_for(stem: &str) -> String {
    let mut words = ["", "e", "ed", "al"].into_iter().map(|ending| format!("{stem}{ending}"));
    words.find(|word| text::stem(word) == stem).unwrap_or_else(|| stem.to_owned())
}
