//! "What comes next?": the same machine as `find`, with a session's task, searches and files as the query.

mod evidence;
mod files;
mod situation;
mod unfinished;

use super::features::{Claim, Next, Table};
use super::lead::{Lead, Member};
use super::query::Query;
use super::ranking::{Entry, Ranking};
use super::spans::{self, Wanted};
use super::{Scope, flag};
use crate::index::{FileId, module_name};
use crate::protocol::{Answer, Hit, NextRequest};
use evidence::{Scores, candidates, raise};
use situation::Situation;

const MAX_REASONS: usize = 3;
const MAX_SEQUELS: usize = 8;
/// From this strength, a synapse is a reason to name a file.
const WIRED: f32 = 0.15;
/// What a file's share of like commits adds to the model's probability, and how sure the sum may be. With these it was
/// about as often right as it said, on halves of real commits.
const SHARE_WEIGHT: f32 = 0.7;
const MAX_MISSING: f32 = 0.9;
const CHANGES_WITH: &str = "changes with these files";
/// How many of the names that the last file defines are looked for in the next.
const MAX_NAMES: usize = 12;

pub fn next(scope: &Scope, request: &NextRequest) -> Answer {
    let mut entries = rank_files(scope, request).entries;
    let more = entries.len().saturating_sub(request.limit);
    entries.truncate(request.limit);
    let hits = with_places(scope, request, entries);
    let confidence = hits.first().map_or(0.0, |hit| hit.confidence);
    Answer { confidence, more, hits, ..Answer::default() }
}

/// Sorted.
pub fn rank_files(scope: &Scope, request: &NextRequest) -> Ranking {
    let situation = Situation::of(scope, request);
    let table = candidates(scope, &situation, request.limit);
    let mut ranking = Ranking::new(request.explain);
    ranking.score(&table, &scope.models.next);
    for (row, entry) in ranking.entries.iter_mut().enumerate() {
        let holding = REASONS.iter().filter(|&&(feature, least, _)| table[(row, feature)] > least);
        entry.why = holding.take(MAX_REASONS).map(|(_, _, reason)| (*reason).to_owned()).collect();
    }
    if request.is_change {
        keep_missing(scope, request, &table, &mut ranking);
    } else if let Some(lead) = sequels(scope, &situation) {
        ranking.blend(scope, lead);
    }
    ranking.sort(scope);
    ranking
}

/// The model says what is opened next. A change lacks only what commits, use or a test's name tie to it.
fn keep_missing(scope: &Scope, request: &NextRequest, table: &Table<Next>, ranking: &mut Ranking) {
    let is_tied = |row: usize| table[(row, Next::CounterpartOfAny)] > 0.0 || table[(row, Next::WiredToAny)] > WIRED;
    let mut missing: Vec<FileId> =
        (0..table.candidates.len()).filter(|&row| is_tied(row)).map(|row| table.candidates[row]).collect();
    for (file, share) in unfinished::missing(scope, &request.paths) {
        let entry = ranking.entry(file);
        entry.probability = (entry.probability + SHARE_WEIGHT * share).min(MAX_MISSING);
        if !entry.why.iter().any(|why| why == CHANGES_WITH) {
            entry.why.insert(0, CHANGES_WITH.to_owned());
        }
        missing.push(file);
    }
    ranking.entries.retain(|entry| missing.contains(&entry.file));
}

/// The place in each file is the one that has most to do with the task, its last search, and the file used last.
pub fn with_places(scope: &Scope, request: &NextRequest, entries: Vec<Entry>) -> Vec<Hit> {
    let situation = Situation::of(scope, request);
    let mut words: Vec<String> =
        situation.anchors.first().map_or(Vec::new(), |&last| names_in_hand(scope, &situation, last));
    words.extend(situation.session.and_then(|session| session.searches.last()).map(|search| search.text.clone()));
    let text = format!("{}\n{}", situation.task.map_or("", |task| &task.text), words.join(" "));
    let mut query = Query::parse(&text, scope.index);
    if let Some(task) = situation.task {
        query.add_terms_of(task, 1.0, scope.index);
    }
    spans::hits(scope, entries, &Wanted::of(&query))
}

/// A file's own name, and what it defines in the lines that were used, or else anywhere.
fn names_in_hand(scope: &Scope, situation: &Situation, file: FileId) -> Vec<String> {
    let visit = situation.session.and_then(|session| session.task_visits().next());
    let lines = visit.filter(|visit| scope.resolve(visit.file) == Some(file)).and_then(|visit| visit.lines);
    let (first, last) = lines.unwrap_or((1, u32::MAX));
    let (info, names) = (scope.index.file(file), scope.index.names(file));
    let definitions = scope.index.definitions(file).into_iter().enumerate();
    let used = definitions.filter(|(_, one)| one.kind.defines() && one.line <= last && one.end_line >= first);
    let defined = used.filter_map(|(position, _)| names.get(position)).take(MAX_NAMES);
    defined.chain([module_name(&info.path, info.role).to_owned()]).collect()
}

/// The table that `next` would score, for the trainer.
pub fn next_candidates(scope: &Scope, request: &NextRequest) -> Table<Next> {
    candidates(scope, &Situation::of(scope, request), 0)
}

/// Each is given when its feature is above the number.
const REASONS: [(Next, f32, &str); 9] = [
    (Next::WiredToAny, WIRED, "used with these files before"),
    (Next::ChangesWithAny, 0.3, CHANGES_WITH),
    (Next::CounterpartOfAny, 0.0, "the test or source of one of these files"),
    (Next::Likely, 0.3, "fits the task"),
    (Next::Task, 0.6, "has the task's words"),
    (Next::Searches, 0.6, "matches a search"),
    (Next::ImportedByAny, 0.0, "imported by these files"),
    (Next::ImportsLast, 0.0, "imports the last file"),
    (Next::SameFolderAsAny, 0.0, "in the same folder"),
];

/// Once a task has ended: the files that the next one has begun with before.
fn sequels(scope: &Scope, situation: &Situation) -> Option<Lead> {
    let session = situation.session.filter(|session| session.ended)?;
    let mut weights = Scores::default();
    for (key, weight) in session.task_visits().flat_map(|visit| scope.network.sequels(visit.file)) {
        if let Some(file) = scope.resolve(key) {
            raise(&mut weights, file, weight * flag(!situation.used.contains(&file)));
        }
    }
    let best = scope.best(weights, MAX_SEQUELS);
    let member = |&(file, weight): &(FileId, f32)| {
        let route = Some(format!("session -> synapse {weight:.2} -> {}", scope.path(file)));
        Member { route, ..Member::new(file, weight * weight, "usually follows this task") }
    };
    let &(_, strength) = best.first()?;
    let lead = Lead::new(Claim::IsSequel, best.iter().map(member).collect())?;
    Some(lead.in_own_order().with([(Claim::SequelStrength, strength)]))
}
