//! Works out the features that come from use: the session's, all sessions', and those of similar queries.

use rustc_hash::FxHashMap;

use super::{Table, Usage};
use crate::base::rel_path::RelPath;
use crate::base::text::{self, subject};
use crate::index::{FileId, Role};
use crate::memory::Uses;
use crate::memory::rates::MINUTE;
use crate::rank::lessons::Lessons;
use crate::rank::query::matches::Matches;
use crate::rank::query::{Form, Term};
use crate::rank::request::Asked;
use crate::rank::working_set::{Scores, WorkingSet};
use crate::rank::{Scope, flag, saturate};

/// The probability that stands for a file that the first stage has not seen.
const MIN_PROBABILITY: f32 = 1e-4;
/// A use counts half after this long: the session's own, and anyone's.
const SESSION_MILLIS: i64 = 30 * MINUTE;
const SHARED_MILLIS: i64 = 6 * 60 * MINUTE;

pub struct Evidence<'a> {
    pub asked: &'a Asked<'a>,
    /// Of the request's own words.
    pub matches: &'a Matches<'a>,
    /// The first stage's candidates with their probabilities, best first.
    pub content: &'a [(FileId, f32)],
    pub task_breadth: f32,
    pub working_set: &'a WorkingSet<'a>,
    pub lessons: &'a Lessons,
    /// Synapses from the first stage's best files.
    pub wired_to_best: &'a Scores,
}

pub fn describe(scope: &Scope, evidence: &Evidence, table: &mut Table<Usage>) {
    describe_words(scope, evidence, table);
    describe_session(scope, evidence, table);
    describe_shared(scope, table);
    let Evidence { asked, lessons, working_set, .. } = *evidence;
    let mut fill = |feature: Usage, scores: &Scores, half: f32| {
        table.fill(feature, |file| saturate(scores.get(&file).copied().unwrap_or(0.0), half));
    };
    fill(Usage::SimilarQueries, &lessons.similar, 0.3);
    fill(Usage::WiredToBest, evidence.wired_to_best, 0.2);
    fill(Usage::NamedByDocument, &working_set.named_by_documents, 0.2);
    fill(Usage::EarlierAnswers, &working_set.earlier_answers, 0.2);
    fill(Usage::Primed, &working_set.primed, 0.1);
    fill(Usage::WiredToSession, &working_set.wired, 0.3);
    fill(Usage::ChangesWithSession, &working_set.co_changed, 0.3);
    let lesson = |file: FileId| lessons.all.iter().find(|lesson| lesson.member.file == file);
    table.fill(Usage::BestLesson, |file| lesson(file).map_or(0.0, |lesson| lesson.strength()));
    for (feature, role) in [(Usage::IsCode, Role::CODE), (Usage::IsTest, Role::TEST), (Usage::IsDoc, Role::DOC)] {
        table.fill(feature, |file| flag(scope.index.role(file).is(role)));
    }
    table.fill(Usage::Length, |file| scope.index.relative_length(file).ln_1p() / 3.0);

    let facts = [
        (Usage::SessionHasFiles, asked.session_has_files()),
        (Usage::SessionIsEditing, asked.session_is_editing()),
        (Usage::IsMidTurn, flag(asked.is_mid_turn)),
        (Usage::HasSubject, asked.subject_weight()),
        (Usage::IsFollowUp, flag(asked.is_follow_up())),
        (Usage::RefersBack, flag(asked.is_follow_up() && subject::refers_back(asked.own.text))),
        (Usage::QueryLength, (asked.own.terms.len() as f32).ln_1p() / 4.0),
        (Usage::TaskBreadth, evidence.task_breadth),
        (Usage::BestContent, evidence.content.first().map_or(0.0, |&(_, probability)| probability)),
    ];
    for (feature, value) in facts {
        table.fill(feature, |_| value);
    }
}

fn describe_words(scope: &Scope, Evidence { asked, matches, content, .. }: &Evidence, table: &mut Table<Usage>) {
    // Files that tie share a rank, so that use decides between them.
    let rank = |probability: f32| content.partition_point(|&(_, other)| other > probability);
    let ranks: FxHashMap<FileId, (usize, f32)> =
        content.iter().map(|&(file, probability)| (file, (rank(probability), probability))).collect();
    for row in 0..table.candidates.len() {
        let file = table.candidates[row];
        let mut set = |feature: Usage, value: f32| table[(row, feature)] = value;
        if let Some(&(rank, probability)) = ranks.get(&file) {
            set(Usage::ContentLog, (probability / MIN_PROBABILITY).ln_1p() / 4.0);
            set(Usage::Content, probability.sqrt());
            set(Usage::ContentRank, 1.0 / (1.0 + rank as f32).sqrt());
        }
        set(Usage::OwnWords, matches.relative(file));
        set(
            Usage::Named,
            asked.mentions.files.get(&file).map_or(0.0, |mention| mention.as_path.max(mention.as_module)),
        );
        let path = text::terms(scope.path(file).as_str());
        let (own, task) = asked.query().terms.split_at(asked.own.terms.len());
        set(Usage::OwnWordsInPath, share_in(own, &path));
        set(Usage::BothInPath, (share_in(own, &path) * share_in(task, &path)).sqrt());
    }
}

/// The share of some terms' subject that a path holds.
fn share_in(terms: &[Term], path: &[String]) -> f32 {
    let subject = terms.iter().filter(|term| term.form != Form::Joined && subject::is_subject(&term.text));
    let (held, all) = subject.fold((0.0, 1e-6), |(held, all), term| {
        (held + term.weight * flag(path.contains(&term.text)), all + term.weight)
    });
    held / all
}

fn describe_session(scope: &Scope, Evidence { asked, working_set, .. }: &Evidence, table: &mut Table<Usage>) {
    let Some(session) = asked.session else { return };
    let anchors = working_set.anchors.iter().map(|&(anchor, level)| (anchor, level, bare_name(scope.path(anchor))));
    let anchors: Vec<(FileId, f32, Vec<String>)> = anchors.collect();
    for row in 0..table.candidates.len() {
        let file = table.candidates[row];
        let mut set = |feature: Usage, value: f32| table[(row, feature)] = value;
        let (folder, name) = (scope.path(file).folder(), bare_name(scope.path(file)));
        let others = anchors.iter().filter(|(anchor, ..)| *anchor != file);
        let beside = others.clone().filter(|(anchor, ..)| scope.path(*anchor).folder() == folder);
        set(Usage::SameFolder, beside.map(|(_, level, _)| *level).fold(0.0, f32::max));
        set(
            Usage::SameName,
            others.filter(|(.., theirs)| *theirs == name).map(|(_, level, _)| *level).fold(0.0, f32::max),
        );

        let Some(&(order, visit)) = working_set.visits.get(&file) else { continue };
        let (reads, edits) = (visit.recency.reads, visit.recency.edits);
        set(Usage::InSession, 1.0);
        set(Usage::SessionEdits, saturate(edits.count as f32, 1.0));
        set(Usage::SessionEditHeat, saturate(edits.heat(session.turn), 0.7));
        set(Usage::SessionReadHeat, saturate(reads.heat(session.turn), 0.7));
        set(Usage::EditedLastTurn, flag(edits.turns_ago(session.turn) == Some(0)));
        set(Usage::ReadLastTurn, flag(reads.turns_ago(session.turn) == Some(0)));
        set(Usage::SessionOrder, 1.0 / (1.0 + order as f32).sqrt());
        set(Usage::SessionClock, freshness(scope.now - visit.time, SESSION_MILLIS));
        set(Usage::InTask, flag(visit.task_number == session.task_number && asked.is_follow_up()));
    }
}

fn describe_shared(scope: &Scope, table: &mut Table<Usage>) {
    let (network, turn) = (scope.network, scope.network.turn());
    let by_clock = |uses: Uses| uses.last_time().map_or(0.0, |time| freshness(scope.now - time, SHARED_MILLIS));
    for row in 0..table.candidates.len() {
        let path = scope.path(table.candidates[row]);
        let mut set = |feature: Usage, value: f32| table[(row, feature)] = value;
        set(Usage::FolderWeight, saturate(network.folder_weight(path.folder()), 5.0));
        let Some(key) = network.key(path.as_str()) else { continue };
        let (reads, edits) = (network.recency(key).reads, network.recency(key).edits);
        set(Usage::Weight, saturate(network.file_weight(key), 5.0));
        set(Usage::Myelination, if scope.without.myelination { 0.0 } else { network.myelination(key).sqrt() });
        set(Usage::EditHeat, saturate(edits.heat(turn), 0.7));
        set(Usage::ReadHeat, saturate(reads.heat(turn), 0.7));
        set(Usage::EditOrder, edits.turns_ago(turn).map_or(0.0, |turns| 1.0 - saturate(turns as f32, 15.0)));
        set(Usage::EditClock, by_clock(edits));
        set(Usage::ReadClock, by_clock(reads));
        set(Usage::EditsPerUse, edits.count as f32 / (edits.count.max(reads.count) as f32 + 1.0));
    }
}

/// From 1 down, reaching a half at `half`.
fn freshness(millis: i64, half: i64) -> f32 {
    1.0 - saturate(millis.max(0) as f32, half as f32)
}

/// What a file's name has in common with its test's, or with its header's.
fn bare_name(path: &RelPath) -> Vec<String> {
    let mut parts = text::parts(path.stem());
    parts.retain(|part| !matches!(part.as_str(), "test" | "tests" | "spec"));
    parts
}
