//! Judges each prediction in the log by the file that was used next.
//!
//! The log shows what was used, and not what would have been without the prediction, so nothing here is a saving.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tasks::Tasks;
use crate::base::rel_path::RelPath;
use crate::memory::event::{Event, EventKind};
use crate::memory::rates::{CONFIRMATION_MILLIS, TASK_IDLE_MILLIS};
use crate::memory::{Origin, Query, TreeId};
use crate::protocol::insight::LedgerLine;

const SOURCES: [&str; 5] = ["wormhole", "hybrid", "search", "next", "hint"];
/// Of more predictions than this with no use in between, the oldest go unjudged.
const MAX_OPEN: usize = 64;
const MAX_REVOCABLE: usize = 256;
/// An agent's report of an edit can come this long after the watcher's.
const REPORT_LAG_MILLIS: i64 = 30_000;

#[derive(Default)]
pub struct Ledger {
    lines: [LedgerLine; SOURCES.len()],
    open: Vec<Prediction>,
    tasks: Tasks,
    /// The files of each session's task in hand.
    used: FxHashMap<(TreeId, Option<String>), FxHashSet<RelPath>>,
    /// The latest, which are not in `lines` yet, since a revert or an agent's report can still change them.
    judged: VecDeque<Judgement>,
}

struct Prediction {
    source: usize,
    asker: Origin,
    results: Vec<RelPath>,
    /// Only `find` has these two.
    query: Option<Query>,
    confidence: Option<f32>,
}

/// A prediction with the file that was used next.
struct Judgement {
    prediction: Prediction,
    path: RelPath,
    user: Origin,
    is_reverted: bool,
}

impl Ledger {
    /// Takes the log's events in order.
    pub fn enter(&mut self, event: &Event) {
        self.tasks.enter(event);
        match &event.kind {
            EventKind::Answer { results, confidence, tier, .. } => {
                self.predict(event, tier, results, Some(*confidence))
            }
            EventKind::Prediction { results } => self.predict(event, "next", results, None),
            EventKind::Hint { results } => self.predict(event, "hint", results, None),
            EventKind::Edit(place) => {
                self.reopen(event, &place.path);
                self.judge(event, &place.path);
            }
            EventKind::Read(place) | EventKind::Write(place) | EventKind::Choice { place, .. } => {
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

    pub fn lines(mut self) -> Vec<LedgerLine> {
        self.count_all_but(0);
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
        if self.open.len() >= MAX_OPEN {
            self.open.remove(0);
        }
        let query = event.kind.cue().and_then(Query::of);
        self.open.push(Prediction { source, asker: Origin::of(event), results: results.to_vec(), query, confidence });
    }

    fn judge(&mut self, event: &Event, path: &RelPath) {
        let is_new = self.used.entry((event.tree, event.session.clone())).or_default().insert(path.clone());
        self.open.retain(|prediction| event.time - prediction.asker.time <= CONFIRMATION_MILLIS);
        // `next` and hints speak of files that the task has not reached yet.
        let is_its_outcome = |prediction: &mut Prediction| {
            prediction.may_lead_to(event, &self.tasks) && (is_new || prediction.confidence.is_some())
        };
        for prediction in self.open.extract_if(.., is_its_outcome) {
            let (path, user) = (path.clone(), Origin::of(event));
            self.judged.push_back(Judgement { prediction, path, user, is_reverted: false });
        }
        self.count_all_but(MAX_REVOCABLE);
    }

    /// A save that the watcher saw judges nothing if it turns out to be this edit, by someone at other work.
    fn reopen(&mut self, edit: &Event, path: &RelPath) {
        let is_mistaken = |Judgement { prediction, path: saved, user, .. }: &Judgement| {
            let is_same_save = saved == path && user.session.is_none() && user.tree == edit.tree;
            is_same_save && edit.time - user.time <= REPORT_LAG_MILLIS && !prediction.may_lead_to(edit, &self.tasks)
        };
        while let Some(mistaken) = self.judged.iter().position(is_mistaken).and_then(|at| self.judged.remove(at)) {
            self.open.push(mistaken.prediction);
        }
    }

    /// A prediction whose file was put back as it was stays judged, as a miss.
    fn revoke(&mut self, event: &Event, path: &RelPath) {
        for Judgement { path: used, user, is_reverted, .. } in &mut self.judged {
            *is_reverted |= used == path && user.tree == event.tree && event.time - user.time <= TASK_IDLE_MILLIS;
        }
    }

    fn count_all_but(&mut self, latest: usize) {
        let settled = self.judged.len().saturating_sub(latest);
        for Judgement { prediction, path, is_reverted, .. } in self.judged.drain(..settled) {
            let line = &mut self.lines[prediction.source];
            line.judged += 1;
            line.confidence = prediction.confidence.map(|stated| line.confidence.unwrap_or(0.0) + f64::from(stated));
            if !is_reverted {
                line.first += u64::from(prediction.results.first() == Some(&path));
                line.listed += u64::from(prediction.results.contains(&path));
            }
        }
    }
}

impl Prediction {
    /// Whether this use of a file may be the asker's.
    fn may_lead_to(&self, event: &Event, tasks: &Tasks) -> bool {
        if !self.asker.may_share_session(&Origin::of(event)) {
            return false;
        }
        // Where either has no session, a read may be anyone's, and only an edit or a choice is evidence.
        self.asker.session == event.session
            || !(matches!(event.kind, EventKind::Read(_)) || tasks.is_elsewhere(event, self.query.as_ref()))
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
    fn a_session_with_another_task_judges_nothing_until_it_asks_the_same() {
        let answer = json!({"kind": "answer", "session": null, "terms": {"quota": 40}});
        let prompt = json!({"kind": "prompt", "terms": {"licenc": 40}});
        let (edit, unjudged) = (json!({"kind": "edit", "path": "a"}), ("hybrid", [1, 0, 0, 0]));
        check(json!([prompt, answer, edit]), unjudged);
        check(json!([prompt, answer, {"kind": "write", "path": "a", "session": null}, edit]), unjudged);
        check(json!([prompt, {"kind": "end"}, {"kind": "prompt"}, answer, edit]), unjudged);
        check(json!([prompt, answer, {"kind": "search", "terms": {"quota": 40}}, edit]), ("hybrid", [1, 1, 1, 1]));
        check(json!([prompt, {"kind": "end"}, answer, edit]), ("hybrid", [1, 1, 1, 1]));
    }

    #[test]
    fn next_is_judged_by_the_next_new_file() {
        let events = json!([
            {"kind": "read", "path": "c"}, {"kind": "prediction"}, {"kind": "edit", "path": "c"}, {"kind": "read", "path": "b"},
        ]);
        check(events, ("next", [1, 1, 0, 1]));
    }
}
