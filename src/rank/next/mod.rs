//! "What comes next?": the same machine as `find`, with a session's task, searches and files as the query.

mod evidence;
mod files;
mod situation;

use super::features::{Next, Table};
use super::query::Query;
use super::ranking::{Lead, Member, Ranking};
use super::{Scope, flag, spans};
use crate::index::FileId;
use crate::memory::FileKey;
use crate::memory::rates::STRONG_SYNAPSE;
use crate::protocol::{Answer, NextRequest};
use evidence::{Scores, candidates, raise};
use situation::Situation;

const MAX_REASONS: usize = 3;
const MAX_MEMBERS: usize = 8;

pub fn next(scope: &Scope, request: &NextRequest) -> Answer {
    let situation = Situation::of(scope, request);
    let table = candidates(scope, &situation, request.limit);
    let mut ranking = Ranking::scored(&table, &scope.models.next, |_| {}, request.explain);
    for entry in &mut ranking.entries {
        let holds =
            |&&(feature, least, _): &&(Next, f32, &str)| entry.row.is_some_and(|row| table[(row, feature)] > least);
        entry.why = REASONS.iter().filter(holds).take(MAX_REASONS).map(|(_, _, reason)| (*reason).to_owned()).collect();
    }
    for lead in [habitual(scope, &situation), sequels(scope, &situation)].into_iter().flatten() {
        ranking.blend(scope, lead);
    }
    let terms = situation.task.map_or(Vec::new(), |cue| Query::recalled(cue, scope.index).terms);
    let candidates = ranking.entries.len();
    let top = ranking.top(scope, request.limit).into_iter();
    let hits: Vec<_> = top.map(|entry| spans::hit(scope, entry, &terms, request.explain)).collect();
    let confidence = hits.first().map_or(0.0, |hit| hit.confidence);
    Answer { tier: None, confidence, more: candidates - hits.len(), hits, note: None, absent: Vec::new() }
}

/// The table that `next` would score, for the trainer.
pub fn next_candidates(scope: &Scope, request: &NextRequest) -> Table<Next> {
    candidates(scope, &Situation::of(scope, request), 0)
}

/// Each is given when its feature is above the number.
const REASONS: [(Next, f32, &str); 9] = [
    (Next::WiredToAny, 0.15, "used with these files before"),
    (Next::ChangesWithAny, 0.3, "changes with these files"),
    (Next::CounterpartOfAny, 0.0, "the test or source of one of these files"),
    (Next::Likely, 0.3, "fits the task"),
    (Next::Task, 0.6, "has the task's words"),
    (Next::Searches, 0.6, "matches a search"),
    (Next::ImportedByAny, 0.0, "imported by these files"),
    (Next::ImportsLast, 0.0, "imports the last file"),
    (Next::SameFolderAsAny, 0.0, "in the same folder"),
];

/// The last file's strong partners. The fit has seen few synapses that strong, so it cannot be left to value them.
fn habitual(scope: &Scope, situation: &Situation) -> Option<Lead> {
    let last =
        scope.network.key(scope.path(*situation.anchors.first()?).as_str()).filter(|_| !scope.without.spreading)?;
    let strong = scope.network.partners(last).filter(|&(_, weight)| weight > STRONG_SYNAPSE);
    synapse_lead(scope, situation, strong, 0.4, "used with these files before")
}

/// Once a task has ended: the files that the next one has begun with before.
fn sequels(scope: &Scope, situation: &Situation) -> Option<Lead> {
    let session = situation.session.filter(|session| session.ended)?;
    let sequels = session.task_visits().flat_map(|visit| scope.network.sequels(visit.file));
    synapse_lead(scope, situation, sequels, 0.9, "usually follows this task").map(Lead::in_own_order)
}

fn synapse_lead(
    scope: &Scope,
    situation: &Situation,
    synapses: impl Iterator<Item = (FileKey, f32)>,
    most: f32,
    why: &str,
) -> Option<Lead> {
    let mut weights = Scores::default();
    for (file, weight) in synapses.filter_map(|(key, weight)| Some((scope.resolve(key)?, weight))) {
        raise(&mut weights, file, weight * flag(!situation.used.contains(&file)));
    }
    let best = scope.best(weights, MAX_MEMBERS);
    let member = |&(file, weight): &(FileId, f32)| {
        let route = Some(format!("session -> synapse {weight:.2} -> {}", scope.path(file)));
        Member { route, ..Member::new(file, weight * weight, why) }
    };
    Lead::new(most * best.first()?.1.sqrt(), best.iter().map(member).collect())
}
