//! Judges each prediction in the log by the file that was used next.
//!
//! The log shows what was used, and not what would have been without the prediction, so nothing here is a saving.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::rel_path::RelPath;
use crate::memory::event::{Event, EventKind};
use crate::memory::rates::{CONFIRMATION_MILLIS, TASK_IDLE_MILLIS};
use crate::memory::{Origin, TreeId};
use crate::protocol::insight::LedgerLine;

const SOURCES: [&str; 5] = ["wormhole", "hybrid", "search", "next", "hint"];
/// Of more predictions than this with no use in between, the oldest go unjudged.
const MAX_OPEN: usize = 64;
const MAX_REVOCABLE: usize = 256;

#[derive(Default)]
pub struct Ledger {
    lines: [LedgerLine; SOURCES.len()],
    open: Vec<Prediction>,
    /// The files of each session's task in hand.
    used: FxHashMap<(TreeId, Option<String>), FxHashSet<RelPath>>,
    /// The latest, which a revert can still take back.
    hits: VecDeque<Listed>,
}

/// A prediction that listed the file which was used next.
struct Listed {
    source: usize,
    path: RelPath,
    is_first: bool,
    user: Origin,
}

struct Prediction {
    source: usize,
    asker: Origin,
    results: Vec<RelPath>,
    /// Only `find` states one.
    confidence: Option<f32>,
}

impl Ledger {
    /// Takes the log's events in order.
    pub fn enter(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Answer { results, confidence, tier, .. } => {
                self.predict(event, tier, results, Some(*confidence))
            }
            EventKind::Prediction { results } => self.predict(event, "next", results, None),
            EventKind::Hint { results } => self.predict(event, "hint", results, None),
            EventKind::Read(place)
            | EventKind::Edit(place)
            | EventKind::Write(place)
            | EventKind::Choice { place, .. } => {
                self.judge(event, &place.path);
            }
            EventKind::Revert { path } => self.revoke(event, path),
            EventKind::Prompt { cue, .. } if cue.terms.is_empty() => {}
            EventKind::Prompt { .. } | EventKind::End => {
                self.open.retain(|Prediction { asker, .. }| asker.session != event.session || asker.tree != event.tree);
                self.used.remove(&(event.tree, event.session.clone()));
            }
            _ => {}
        }
    }

    pub fn lines(self) -> Vec<LedgerLine> {
        let finished = |(line, source): (LedgerLine, &str)| LedgerLine {
            source: source.into(),
            confidence: line.confidence.map(|sum| sum / line.judged as f64),
            ..line
        };
        self.lines.into_iter().zip(SOURCES).map(finished).collect()
    }

    fn predict(&mut self, event: &Event, source: &str, results: &[RelPath], confidence: Option<f32>) {
        let Some(source) = SOURCES.iter().position(|known| *known == source) else { return };
        self.lines[source].given += 1;
        if self.open.len() == MAX_OPEN {
            self.open.remove(0);
        }
        self.open.push(Prediction { source, asker: Origin::of(event), results: results.to_vec(), confidence });
    }

    fn judge(&mut self, event: &Event, path: &RelPath) {
        let user = Origin::of(event);
        let is_new = self.used.entry((event.tree, event.session.clone())).or_default().insert(path.clone());
        self.open.retain(|prediction| event.time - prediction.asker.time <= CONFIRMATION_MILLIS);
        let is_its_outcome = |prediction: &mut Prediction| {
            // Where either has no session, a read may be anyone's, and only an edit or a choice is evidence.
            let is_anyones = prediction.asker.session != event.session && matches!(event.kind, EventKind::Read(_));
            let is_related = prediction.asker.may_share_session(&user) && !is_anyones;
            // `next` and hints speak of files that the task has not reached yet.
            is_related && (is_new || prediction.confidence.is_some())
        };
        for prediction in self.open.extract_if(.., is_its_outcome) {
            let line = &mut self.lines[prediction.source];
            line.judged += 1;
            if let Some(rank) = prediction.results.iter().position(|result| result == path) {
                let is_first = rank == 0;
                line.first += u64::from(is_first);
                line.listed += 1;
                self.hits.push_back(Listed {
                    source: prediction.source,
                    path: path.clone(),
                    is_first,
                    user: user.clone(),
                });
            }
            line.confidence = prediction.confidence.map(|stated| line.confidence.unwrap_or(0.0) + f64::from(stated));
        }
        self.hits.drain(..self.hits.len().saturating_sub(MAX_REVOCABLE));
    }

    /// A prediction whose file was put back as it was stays judged, as a miss.
    fn revoke(&mut self, event: &Event, path: &RelPath) {
        self.hits.retain(|hit| {
            let is_undone =
                hit.path == *path && hit.user.tree == event.tree && event.time - hit.user.time <= TASK_IDLE_MILLIS;
            if is_undone {
                self.lines[hit.source].first -= u64::from(hit.is_first);
                self.lines[hit.source].listed -= 1;
            }
            !is_undone
        });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Given, judged, first and listed, for the one source that has any.
    fn check(events: Value, expected: (&str, [u64; 4])) {
        let mut ledger = Ledger::default();
        for fields in events.as_array().unwrap() {
            let mut event = json!({
                "id": "1", "time": "2026-01-01T10:00:00Z", "session": "s",
                "text": "q", "results": ["a", "b"], "confidence": 0.5, "tier": "hybrid",
            });
            event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            ledger.enter(&serde_json::from_value(event).unwrap());
        }
        let line = ledger.lines().into_iter().find(|line| line.given > 0).unwrap();
        assert_eq!((line.source.as_str(), [line.given, line.judged, line.first, line.listed]), expected);
    }

    #[test]
    fn an_answer_is_judged_once_by_the_next_file_used() {
        for (path, expected) in [("a", [1, 1, 1, 1]), ("b", [1, 1, 0, 1]), ("c", [1, 1, 0, 0])] {
            let events = json!([{"kind": "answer"}, {"kind": "read", "path": path}, {"kind": "edit", "path": "a"}]);
            check(events, ("hybrid", expected));
        }
    }

    #[test]
    fn other_sessions_later_tasks_and_late_uses_judge_nothing() {
        let unjudged = ("hybrid", [1, 0, 0, 0]);
        check(json!([{"kind": "answer"}, {"kind": "edit", "path": "a", "session": "t"}]), unjudged);
        check(json!([{"kind": "answer"}, {"kind": "write", "path": "a", "session": null, "tree": "1-2"}]), unjudged);
        check(json!([{"kind": "answer"}, {"kind": "end"}, {"kind": "edit", "path": "a"}]), unjudged);
        check(json!([{"kind": "answer"}, {"kind": "edit", "path": "a", "time": "2026-01-01T11:00:00Z"}]), unjudged);
    }

    #[test]
    fn an_answer_with_no_session_waits_for_an_edit() {
        let events =
            json!([{"kind": "answer", "session": null}, {"kind": "read", "path": "c"}, {"kind": "edit", "path": "a"}]);
        check(events, ("hybrid", [1, 1, 1, 1]));
    }

    #[test]
    fn next_is_judged_by_the_next_new_file() {
        let events = json!([
            {"kind": "read", "path": "c"}, {"kind": "prediction"}, {"kind": "edit", "path": "c"}, {"kind": "read", "path": "b"},
        ]);
        check(events, ("next", [1, 1, 0, 1]));
    }
}
