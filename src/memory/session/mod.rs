//! The fast, private half of the memory: what one agent or editor is doing right now.

pub mod episode;
pub mod question;

use serde::{Deserialize, Serialize};

use super::event::{Cue, Place};
use super::rates::{PRIMING, SAME_CONTEXT, SESSION_FADE, SESSION_HALF_LIFE_MILLIS};
use crate::base::rel_path::RelPath;
use crate::base::text::subject;
use crate::memory::bounded::push_bounded;
use crate::memory::keys::FileKey;
use crate::memory::recency::Recency;
use crate::memory::signature::Signature;
use crate::memory::tree_id::TreeId;
use episode::{Episode, Query};

const MAX_VISITS: usize = 1024;
const MAX_SEARCHES: usize = 8;
const MAX_FAILURES: usize = 4;
/// A message with fewer terms, such as "failed", could be any failure.
const MIN_FAILURE_TERMS: usize = 2;
const MAX_HINTED: usize = 256;
const MAX_PREVIOUS_FILES: usize = 3;
/// With more terms of its own than this, a prompt is a new task, whatever it refers to.
const MAX_FOLLOW_UP_TERMS: usize = 3;
/// What is left of an earlier prompt's answer at each new prompt.
const ANSWER_FADE: f32 = 0.6;
const MAX_EARLIER_ANSWERS: usize = 24;
/// A file that has faded to this is no longer active.
const MIN_ACTIVATION: f32 = 0.02;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session {
    pub last_time: i64,
    /// Of its last event.
    pub tree: TreeId,
    pub(in crate::memory) agent: Option<String>,
    pub task: Episode,
    /// The task has ended. It is kept, since a follow-up may yet continue it.
    pub ended: bool,
    /// It was ended by other sessions' clocks, and not by its own word.
    pub(in crate::memory) timed_out: bool,
    /// Its query is that of a `find`, so a `find` for something else is another task.
    pub(in crate::memory) began_with_find: bool,
    /// The files that the task's prompt pointed to, with their probabilities.
    pub likely: Vec<(RelPath, f32)>,
    /// The same for all its prompts, the older ones faded.
    pub earlier_answers: Vec<(RelPath, f32)>,
    /// How many turns it has begun.
    pub turn: u32,
    /// The last prompt took back what was done, and nothing has been edited since.
    pub(in crate::memory) is_correcting: bool,
    /// The task's searches and errors, newest last.
    pub searches: Vec<Cue>,
    /// The task's errors, each with the files that were edited since it last showed.
    pub(in crate::memory) failures: Vec<Episode>,
    /// Each file that the session has used, most recent last.
    pub visits: Vec<Visit>,
    /// The number of the task in hand.
    pub task_number: u32,
    /// The files that the task before this one worked on.
    pub previous_files: Vec<FileKey>,
    pub hinted: Vec<RelPath>,
    /// The latest predictions of `next`, and when it made them.
    primed: (Vec<RelPath>, i64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit {
    pub file: FileKey,
    pub time: i64,
    pub task_number: u32,
    pub edited: bool,
    pub count: u32,
    /// The lines last used, if they are known.
    pub lines: Option<(u32, u32)>,
    /// Over all the session's tasks, by its own turns.
    pub recency: Recency,
}

impl Session {
    /// The files that are still active, from 0 to 1, most recent first.
    pub fn activations(&self, now: i64) -> impl Iterator<Item = (FileKey, f32)> {
        let active =
            self.visits.iter().rev().zip(0..).map(move |(visit, files_since)| {
                (visit.file, SESSION_FADE.powi(files_since) * faded(now - visit.time))
            });
        active.take_while(|(_, activation)| *activation > MIN_ACTIVATION)
    }

    /// The files that `next` has pre-activated, best first.
    pub fn primings(&self, now: i64) -> impl Iterator<Item = (&RelPath, f32)> {
        let (paths, time) = &self.primed;
        paths.iter().zip(0..).map(move |(path, rank)| (path, PRIMING * SESSION_FADE.powi(rank) * faded(now - time)))
    }

    /// The visits of the task in hand, or of the one that has just ended, most recent first.
    pub fn task_visits(&self) -> impl Iterator<Item = &Visit> {
        self.visits.iter().rev().take_while(|visit| visit.task_number == self.task_number)
    }

    /// Whether a request would carry on the task in hand: it has no subject, or a small one that leans on the task's.
    pub fn is_followed_up_by(&self, cue: &Cue) -> bool {
        let own_terms = Signature::of(cue).subject().count();
        let leans = (own_terms <= MAX_FOLLOW_UP_TERMS && subject::refers_back(&cue.text))
            || (own_terms == 1 && subject::has_pronoun(&cue.text));
        own_terms == 0 || (leans && self.task.query.is_some())
    }

    /// The paths that it keeps by name.
    pub(in crate::memory) fn listed_paths(&self) -> impl Iterator<Item = &RelPath> {
        let answers = self.likely.iter().chain(&self.earlier_answers).map(|(path, _)| path);
        answers.chain(&self.hinted).chain(&self.primed.0)
    }

    /// Takes in the files that a new prompt points to.
    pub(in crate::memory) fn note_answer(&mut self, likely: Vec<(RelPath, f32)>) {
        self.earlier_answers.iter_mut().for_each(|(_, share)| *share *= ANSWER_FADE);
        for (path, share) in &likely {
            match self.earlier_answers.iter_mut().find(|(known, _)| known == path) {
                Some((_, earlier)) => *earlier += share,
                None => self.earlier_answers.push((path.clone(), *share)),
            }
        }
        self.earlier_answers.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.earlier_answers.truncate(MAX_EARLIER_ANSWERS);
        self.likely = likely;
    }

    pub(in crate::memory) fn begin_task(&mut self, task: Episode) {
        let edits = self.task.uses.iter().any(|used| used.edited);
        let worked_on = self.task.uses.iter().filter(|used| used.edited == edits).map(|used| used.file);
        if !self.task.uses.is_empty() {
            self.previous_files = worked_on.take(MAX_PREVIOUS_FILES).collect();
        }
        self.task = task;
        self.task_number += 1;
        self.began_with_find = false;
        self.is_correcting = false;
        self.ended = false;
        self.likely.clear();
        self.searches.clear();
    }

    pub(in crate::memory) fn visit(&mut self, file: FileKey, place: &Place, edited: bool, time: i64) {
        let earlier = self.visits.iter().rposition(|visit| visit.file == file).map(|at| self.visits.remove(at));
        let mut recency = earlier.as_ref().map(|visit| visit.recency).unwrap_or_default();
        let uses = if edited { &mut recency.edits } else { &mut recency.reads };
        uses.note(self.turn, time);
        let earlier = earlier.filter(|visit| visit.task_number == self.task_number);
        let (edited, count) = earlier.map_or((edited, 1), |visit| (edited || visit.edited, visit.count + 1));
        let lines = place.line.map(|line| (line, place.end_line.unwrap_or(line)));
        push_bounded(
            &mut self.visits,
            Visit { file, time, task_number: self.task_number, edited, count, lines, recency },
            MAX_VISITS,
        );
    }

    pub(in crate::memory) fn search(&mut self, cue: &Cue) {
        push_bounded(&mut self.searches, cue.clone(), MAX_SEARCHES);
    }

    /// An error that comes back was not fixed by the edits so far, so it starts anew.
    pub(in crate::memory) fn fail(&mut self, cue: &Cue) {
        let Some(query) = Query::of(cue).filter(|_| cue.terms.len() >= MIN_FAILURE_TERMS) else { return };
        let query = Query { is_error: true, ..query };
        self.failures.retain(|old| old.query.as_ref().is_some_and(|old| old.likeness(&query) < SAME_CONTEXT));
        push_bounded(&mut self.failures, Episode { query: Some(query), ..Episode::default() }, MAX_FAILURES);
    }

    pub(in crate::memory) fn hint(&mut self, paths: &[RelPath]) {
        paths.iter().for_each(|path| push_bounded(&mut self.hinted, path.clone(), MAX_HINTED));
    }

    pub(in crate::memory) fn prime(&mut self, paths: &[RelPath], time: i64) {
        self.primed = (paths.to_vec(), time);
    }
}

fn faded(millis: i64) -> f32 {
    0.5f32.powf(millis.max(0) as f32 / SESSION_HALF_LIFE_MILLIS as f32)
}
