//! The files that use speaks for, whatever words they hold: those of the session, their neighbours, and those that any
//! session has had in hand lately.

use rustc_hash::FxHashMap;

use super::features::history;
use super::query::mentions::Mentions;
use super::request::Asked;
use super::{Scope, neighbours, saturate};
use crate::index::{FileId, Role};
use crate::memory::Visit;

/// How many files each source puts forward.
const BY_SESSION: usize = 24;
const BY_OTHER_SESSIONS: usize = 16;
const BY_NEIGHBOURHOOD: usize = 6;
/// How many of the session's files lift their neighbours.
const MAX_ANCHORS: usize = 4;
/// How many of the documents that a request names are read for the files that they name, and how much of each.
const MAX_DOCUMENTS: usize = 2;
const MAX_DOCUMENT_BYTES: usize = 32 << 10;

pub type Scores = FxHashMap<FileId, f32>;

#[derive(Default)]
pub struct WorkingSet<'a> {
    /// The session's files, each with how many others it has used since.
    pub visits: FxHashMap<FileId, (usize, &'a Visit)>,
    /// Those that it is working on, each with how much.
    pub anchors: Vec<(FileId, f32)>,
    pub earlier_answers: Scores,
    pub primed: Scores,
    /// One hop from the anchors, through synapses and through commits.
    pub wired: Scores,
    pub co_changed: Scores,
    pub named_by_documents: Scores,
    recent: Vec<FileId>,
}

impl<'a> WorkingSet<'a> {
    pub fn of(scope: &Scope, asked: &Asked<'a>) -> Self {
        let mut set = Self { named_by_documents: named_by_documents(scope, &asked.mentions), ..Self::default() };
        // Whoever names no session is asking a question, and not carrying on with the work.
        if asked.has_session {
            set.recent =
                scope.network.recent_files().filter_map(|key| scope.resolve(key)).take(BY_OTHER_SESSIONS).collect();
        }
        let Some(session) = asked.session else { return set };
        let visits = session.visits.iter().rev().filter_map(|visit| Some((scope.resolve(visit.file)?, visit)));
        set.visits = visits.enumerate().map(|(order, (file, visit))| (file, (order, visit))).collect();
        let heat =
            |visit: &Visit| visit.recency.edits.heat(session.turn) + 0.3 * visit.recency.reads.heat(session.turn);
        set.anchors =
            scope.best(set.visits.iter().map(|(&file, (_, visit))| (file, saturate(heat(visit), 0.5))), BY_SESSION);
        let in_index = |path: &str, level: f32| Some((scope.index.id_of(path)?, level));
        set.earlier_answers =
            session.earlier_answers.iter().filter_map(|(path, p)| in_index(path.as_str(), *p)).collect();
        if !scope.without.priming {
            set.primed =
                session.primings(scope.now).filter_map(|(path, level)| in_index(path.as_str(), level)).collect();
        }
        if !scope.without.spreading {
            set.spread(scope);
        }
        set
    }

    /// The files that are to be candidates.
    pub fn files(&self, scope: &Scope) -> Vec<FileId> {
        let mut files: Vec<FileId> =
            self.anchors.iter().map(|&(file, _)| file).chain(self.recent.iter().copied()).collect();
        for scores in [&self.earlier_answers, &self.primed, &self.wired, &self.co_changed, &self.named_by_documents] {
            let new =
                scores.iter().map(|(&file, &score)| (file, score)).filter(|(file, _)| !self.visits.contains_key(file));
            files.extend(scope.best(new, BY_NEIGHBOURHOOD).into_iter().map(|(file, _)| file));
        }
        files
            .extend(self.anchors.iter().take(MAX_ANCHORS).flat_map(|&(file, _)| neighbours::counterparts(scope, file)));
        files
    }

    fn spread(&mut self, scope: &Scope) {
        for &(anchor, level) in self.anchors.iter().take(MAX_ANCHORS) {
            for (file, weight) in partners(scope, anchor) {
                *self.wired.entry(file).or_default() += level * weight;
            }
            for (number, share) in history::co_changes(scope, anchor).into_iter().filter(|&(_, share)| share > 0.02) {
                if let Some(file) = scope.id_in_history(number) {
                    *self.co_changed.entry(file).or_default() += level * share;
                }
            }
        }
    }
}

/// The files that are used together with this one, with their synapses' weights.
pub fn partners(scope: &Scope, file: FileId) -> impl Iterator<Item = (FileId, f32)> {
    let partners = scope.network.key(scope.path(file).as_str()).into_iter().flat_map(|key| scope.network.partners(key));
    partners.filter_map(|(key, weight)| Some((scope.resolve(key)?, weight)))
}

/// "Do what @plan.md says" is about the files in the plan.
fn named_by_documents(scope: &Scope, mentions: &Mentions) -> Scores {
    let is_document = |file: FileId| scope.index.role(file).is(Role::DOC);
    let documents = mentions.files.iter().filter(|(file, _)| is_document(**file)).map(|(&file, m)| (file, m.as_path));
    let mut named = Scores::default();
    for (document, certainty) in scope.best(documents, MAX_DOCUMENTS) {
        let Some(text) = scope.text(document) else { continue };
        let inner = Mentions::of(&text[..text.floor_char_boundary(MAX_DOCUMENT_BYTES)], scope.index).files;
        let fan_out = (inner.len() as f32).sqrt();
        for (file, mention) in inner {
            *named.entry(file).or_default() += certainty * mention.as_path / fan_out;
        }
    }
    named
}
