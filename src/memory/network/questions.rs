//! What the answers of `find` teach: an edit confirms one, an edit elsewhere counts against it, and a sure search that
//! is repeated becomes a habit.

use std::sync::Arc;

use super::Network;
use super::context::Habit;
use super::pattern::Pattern;
use crate::base::rel_path::RelPath;
use crate::memory::bounded::push_bounded;
use crate::memory::event::{Cue, EventId, Place};
use crate::memory::keys::FileKey;
use crate::memory::origin::Origin;
use crate::memory::rates::{IGNORED, WINNER_GAINS, WINNER_PATTERN_GAIN};
use crate::memory::session::Session;
use crate::memory::session::episode::Episode;
use crate::memory::session::question::Question;

const MAX_QUESTIONS: usize = 32;
const MAX_HABITS: usize = 256;

impl Network {
    pub(in crate::memory) fn await_confirmation(&mut self, by: &Origin, cue: &Cue, results: &[RelPath]) {
        let episode = Episode::about(cue);
        self.close_questions(|old| old.episode.is_about(&episode.query));
        if self.questions.len() >= MAX_QUESTIONS {
            let oldest = self.questions.remove(0);
            self.close(&oldest);
        }
        let woken = episode.query.iter().flat_map(|query| self.contexts.like(query));
        let woken: Vec<_> =
            woken.filter(|&(.., likeness)| likeness >= self.rates.hybrid_strength).map(|(id, ..)| id).collect();
        woken.into_iter().for_each(|id| self.contexts.note_activity(id, by.day(), EventId::default()));
        let (session, time, results) = (by.session.clone(), by.time, results.into());
        self.questions.push(Question { session, time, results, episode, is_ignored: false });
    }

    /// An edit confirms the latest answer that offered the file, and earlier ones that had it first.
    pub(in crate::memory) fn confirm(&mut self, session: &Session, by: &Origin, file: FileKey, place: &Place) {
        let mut is_latest = true;
        for question in self.questions.iter_mut().rev() {
            let Some(rank) = question.results.iter().position(|path| *path == place.path) else { continue };
            if !question.is_open_to(by.session.as_deref(), by.time) || !(std::mem::take(&mut is_latest) || rank == 0) {
                continue;
            }
            // Where the question is the task's own query, the task teaches this lesson, even if the watcher saw it first.
            if question.episode.is_about(&session.task.query) {
                question.episode.uses.retain(|used| used.file != file);
            } else {
                question.episode.note(file, place, true, by);
            }
        }
        // A session's own task tells what it passed over. This is for a person at a terminal.
        if let Some(last) = self.questions.last_mut().filter(|last| last.session.is_none() && by.session.is_none()) {
            last.is_ignored = last.is_open_to(None, by.time) && is_latest && last.episode.uses.is_empty();
        }
    }

    pub(in crate::memory) fn close_questions(&mut self, is_over: impl Fn(&Question) -> bool) {
        let over: Vec<Question> = self.questions.extract_if(.., |question| is_over(question)).collect();
        over.iter().for_each(|question| self.close(question));
    }

    pub(in crate::memory) fn reinforce_winners(
        &mut self,
        cue: &Cue,
        index: &str,
        results: &[RelPath],
        confidence: f32,
    ) {
        let habits = Arc::make_mut(&mut self.habits);
        let earlier = habits.iter().position(|(text, _)| *text == cue.text).map(|at| habits.remove(at).1);
        let holds =
            |habit: &Habit| habit.index == index && habit.winners.first().map(|(path, _)| path) == results.first();
        let mut habit = earlier.filter(holds).unwrap_or_else(|| Habit {
            index: index.to_owned(),
            confidence,
            winners: results.iter().take(WINNER_GAINS.len()).map(|path| (path.clone(), 0.0)).collect(),
            pattern: results.first_chunk().and_then(|[a, b]| Pattern::shared_by(a, b)).map(|pattern| (pattern, 0.0)),
        });
        let winners = habit.winners.iter_mut().map(|(_, weight)| weight).zip(WINNER_GAINS);
        for (weight, gain) in winners.chain(habit.pattern.as_mut().map(|(_, weight)| (weight, WINNER_PATTERN_GAIN))) {
            *weight = (*weight + gain).min(1.0);
        }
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
