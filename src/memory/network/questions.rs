//! What the answers of `find` teach: the asker's edit confirms one, an edit elsewhere counts against it, and a sure
//! search that is repeated becomes a habit.

use std::sync::Arc;

use super::Network;
use super::context::Habit;
use crate::base::logs;
use crate::base::rel_path::RelPath;
use crate::memory::bounded::push_bounded;
use crate::memory::event::{Cue, EventId, Place};
use crate::memory::keys::FileKey;
use crate::memory::origin::Origin;
use crate::memory::rates::{IGNORED, MINUTE, WINNER_GAIN};
use crate::memory::session::Session;
use crate::memory::session::episode::{Episode, Query};
use crate::memory::session::question::Question;

const MAX_QUESTIONS: usize = 32;
const MAX_HABITS: usize = 256;
/// What an edit of each result is worth. Far down a list, a file is as likely to be edited for another reason, so from
/// the fourth on it takes two edits to make a wormhole.
const CREDIT_BY_RANK: [f32; 6] = [1.0, 1.0, 1.0, 0.7, 0.7, 0.5];
/// A file is still being worked on for this long after an edit.
const IN_HAND_MILLIS: i64 = 15 * MINUTE;
/// An agent's report of an edit can come this long after the watcher's.
const REPORT_LAG_MILLIS: i64 = 30_000;

impl Network {
    pub(in crate::memory) fn await_confirmation(&mut self, by: &Origin, cue: &Cue, results: &[RelPath]) {
        let episode = Episode::for_request(cue);
        self.close_questions(|old| old.asker.tree == by.tree && old.episode.is_about(&episode.query));
        if self.questions.len() >= MAX_QUESTIONS {
            let oldest = self.questions.remove(0);
            self.close(&oldest);
        }
        let woken = episode.query.iter().flat_map(|query| self.contexts.like(query));
        let woken: Vec<_> =
            woken.filter(|&(.., likeness)| likeness >= self.rates.hybrid_strength).map(|(id, ..)| id).collect();
        woken.into_iter().for_each(|id| self.contexts.note_activity(id, by.day(), EventId::default()));
        let in_hand = results.iter().skip(1).filter(|path| self.is_in_hand(path, by.time)).cloned().collect();
        self.questions.push(Question {
            asker: by.clone(),
            results: results.into(),
            in_hand,
            episode,
            is_ignored: false,
        });
    }

    fn is_in_hand(&self, path: &RelPath, now: i64) -> bool {
        let last_edit = self.key(path.as_str()).and_then(|file| self.recency(file).edits.last_time());
        last_edit.is_some_and(|time| now - time <= IN_HAND_MILLIS)
    }

    /// The asker's edit confirms the latest answer that offered the file, and earlier ones that had it first.
    pub(in crate::memory) fn confirm(&mut self, session: &Session, by: &Origin, file: FileKey, place: &Place) {
        if logs::is_named_like_log(&place.path) {
            return;
        }
        let mut is_latest = true;
        for question in self.questions.iter_mut().rev().filter(|question| question.is_open_to(by)) {
            let Some(rank) = question.rank_of(&place.path) else { continue };
            if has_other_task(session, by, question) {
                let last_use = &question.episode.origin;
                if last_use.session.is_none() && by.time - last_use.time <= REPORT_LAG_MILLIS {
                    // The save that the watcher saw was this edit.
                    question.episode.uses.retain(|used| used.file != file);
                }
                continue;
            }
            let was_latest = std::mem::take(&mut is_latest);
            if (!was_latest && rank > 0) || question.in_hand.contains(&place.path) {
                continue;
            }
            // Where the question is the task's own query, the task teaches this lesson, even if the watcher saw it first.
            if question.episode.is_about(&session.task.query) {
                question.episode.uses.retain(|used| used.file != file);
                continue;
            }
            let credit = CREDIT_BY_RANK[rank.min(CREDIT_BY_RANK.len() - 1)];
            let episode = &mut question.episode;
            episode.credit = if episode.uses.is_empty() { credit } else { credit.max(episode.credit) };
            episode.note(file, place, true, by);
        }
        // A session's own task tells what it passed over. This is for a person at a terminal.
        if by.session.is_none()
            && let Some(last) = self.questions.iter_mut().rfind(|question| question.asker.tree == by.tree)
            && last.asker.session.is_none()
        {
            last.is_ignored = last.is_open_to(by) && is_latest && last.episode.uses.is_empty();
        }
    }

    /// An edit that was undone confirms none of the questions that are still open.
    pub(in crate::memory) fn withdraw_confirmations(&mut self, by: &Origin, path: &RelPath) {
        let Some(file) = self.files.key(path.as_str()) else { return };
        for question in self.questions.iter_mut().filter(|question| question.episode.origin.tree == by.tree) {
            question.episode.uses.retain(|used| used.file != file);
        }
    }

    pub(in crate::memory) fn close_questions(&mut self, is_over: impl Fn(&Question) -> bool) {
        let over: Vec<Question> = self.questions.extract_if(.., |question| is_over(question)).collect();
        over.iter().for_each(|question| self.close(question));
    }

    pub(in crate::memory) fn reinforce_winner(&mut self, cue: &Cue, index: &str, winner: &RelPath, confidence: f32) {
        let habits = Arc::make_mut(&mut self.habits);
        let earlier = habits.iter().position(|(text, _)| *text == cue.text).map(|at| habits.remove(at).1);
        let mut habit = earlier
            .filter(|habit| habit.index == index && habit.winner == *winner)
            .unwrap_or_else(|| Habit { index: index.to_owned(), confidence, winner: winner.clone(), weight: 0.0 });
        habit.weight = (habit.weight + WINNER_GAIN).min(1.0);
        push_bounded(habits, (cue.text.clone(), habit), MAX_HABITS);
    }

    fn close(&mut self, question: &Question) {
        self.teach(&question.episode);
        if question.is_ignored
            && question.episode.uses.is_empty()
            && let Some(offered) = question.results.first().and_then(|path| self.files.key(path.as_str()))
            && let Some(id) = question.episode.query.as_ref().and_then(|query| self.contexts.same_as(query))
        {
            self.change_context(id, |context, around| context.weaken(offered, IGNORED, around));
        }
    }
}

/// Whether a session is at work on something else than a question that was asked with no session. An agent that runs
/// `brainbox find` in its shell asks in that way, and its hook then reports the search.
fn has_other_task(session: &Session, by: &Origin, question: &Question) -> bool {
    let is_question = |cue: &Cue| question.episode.is_about(&Query::of(cue));
    by.session.is_some()
        && question.asker.session.is_none()
        && session.task.query.is_some()
        && !question.episode.is_about(&session.task.query)
        && !session.searches.iter().any(is_question)
}
