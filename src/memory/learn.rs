//! The learning rules: how each event changes the network.

use super::context::Habit;
use super::episode::{Episode, Query};
use super::event::{Action, Cue, Event, Place};
use super::files::FileKey;
use super::network::{Network, Question};
use super::pattern::Pattern;
use super::plasticity::{Day, day_of};
use super::rates::*;
use super::session::{Session, push_bounded};
use crate::rel_path::RelPath;

/// The sessions of events that name none. No client can name these, since a session's name is never empty and holds no
/// control character. The watcher has its own, so that a stray write never answers someone's query.
const ANONYMOUS: &str = "";
const WATCHER: &str = "\0";

const MAX_QUESTIONS: usize = 32;
const MAX_HABITS: usize = 256;
const SWEEP_MILLIS: i64 = 5 * MINUTE;

impl Network {
    pub fn learn(&mut self, event: &Event) {
        self.last_id = self.last_id.max(event.id);
        self.calendar.mark(day_of(event.time));
        self.sweep(event.time);
        let unnamed = if matches!(event.action, Action::Write(_)) { WATCHER } else { ANONYMOUS };
        let name = event.session.as_deref().unwrap_or(unnamed);
        let (name, mut session) = self.sessions.remove_entry(name).unwrap_or_else(|| (name.into(), Session::default()));
        session.last_time = event.time;
        self.apply(&mut session, event);
        self.sessions.insert(name, session);
    }

    fn apply(&mut self, session: &mut Session, event: &Event) {
        let day = day_of(event.time);
        match &event.action {
            Action::Prompt { cue, .. } if cue.terms.is_empty() => session.ended = false,
            Action::Prompt { cue, likely } => {
                self.end_task(session);
                session.begin_task(Episode::about(cue, day));
                session.likely =
                    likely.iter().map(|(path, &share)| (path.clone(), f32::from(share) / 1000.0)).collect();
            }
            Action::Search(cue) => ask(session, cue, day),
            Action::Grep(cue) | Action::Error(cue) => {
                resume(session);
                session.search(cue);
            }
            Action::Open { path } => {
                let file = self.files.key_for_use(path);
                self.files.strengthen(file, None, OPEN_USE, day, &self.calendar);
            }
            // A hint's own suggestion, followed, would otherwise confirm itself for ever.
            Action::Read(place) if session.hinted.contains(&place.path) => {
                resume(session);
                session.visit(self.files.key_for_use(&place.path), place, false, event.time);
            }
            Action::Read(place) => drop(self.use_file(session, place, READ_USE, event.time)),
            Action::Edit(place) | Action::Write(place) => {
                let amount = if matches!(event.action, Action::Edit(_)) { EDIT_USE } else { WRITE_USE };
                let file = self.use_file(session, place, amount, event.time);
                self.confirm(session, event, file, place);
            }
            Action::Choice { cue, place } => {
                let file = self.use_file(session, place, READ_USE, event.time);
                let mut lesson = Episode::about(cue, day);
                lesson.note(file, place, true, day);
                self.contexts.learn(&lesson, &self.files, &self.calendar);
            }
            Action::Answer { cue, results, confidence, index, .. } => {
                if event.session.is_some() {
                    ask(session, cue, day);
                }
                self.await_confirmation(event, cue, results);
                if let Some(index) = index.as_ref().filter(|_| *confidence > SURE_SEARCH) {
                    self.reinforce_winners(cue, index, results, *confidence);
                }
            }
            Action::Prediction { results } => session.prime(results, event.time),
            Action::Hint { results } => session.hint(results),
            Action::Rename { from, to } => self.files.rename(from, to),
            Action::End => self.end_task(session),
        }
    }

    fn use_file(&mut self, session: &mut Session, place: &Place, amount: f32, time: i64) -> FileKey {
        let (file, day, edited) = (self.files.key_for_use(&place.path), day_of(time), amount > READ_USE);
        resume(session);
        self.files.strengthen(file, place.symbol.as_ref(), amount, day, &self.calendar);
        self.wire(session, file, time);
        if session.task.note(file, place, edited, day) {
            self.files[file].trace.myelinate();
            for &previous in session.previous_files.iter().filter(|&&previous| previous != file) {
                if session.task.uses.len() <= WIRING_FILES {
                    self.files[previous].sequels.entry(&file, &self.calendar).add(
                        SEQUEL_GAIN,
                        1.0,
                        day,
                        &self.calendar,
                    );
                }
            }
        }
        session.visit(file, place, edited, time);
        file
    }

    /// Fire together, wire together. Staying in one file wires nothing.
    fn wire(&mut self, session: &Session, file: FileKey, time: i64) {
        if session.task_visits().next().is_some_and(|last| last.file == file) {
            return;
        }
        let is_new = !session.task_visits().any(|visit| visit.file == file);
        let close = session.task_visits().take(WIRING_FILES).filter(|visit| time - visit.time <= WIRING_MILLIS);
        for other in close.map(|visit| visit.file).filter(|&other| other != file) {
            for (from, to) in [(file, other), (other, file)] {
                let synapse = self.files[from].partners.entry(&to, &self.calendar);
                synapse.add(WIRING_GAIN, 1.0, day_of(time), &self.calendar);
                if is_new {
                    synapse.myelinate();
                }
            }
        }
    }

    fn end_task(&mut self, session: &mut Session) {
        self.contexts.learn(&session.task, &self.files, &self.calendar);
        session.task.uses.iter_mut().for_each(|used| used.learned = true);
        session.ended = true;
    }

    fn await_confirmation(&mut self, event: &Event, cue: &Cue, results: &[RelPath]) {
        let is_repeat = |old: &Question| old.episode.query.as_ref().is_some_and(|query| query.cue.text == cue.text);
        self.close_questions(is_repeat);
        if self.questions.len() >= MAX_QUESTIONS {
            let oldest = self.questions.remove(0);
            self.contexts.learn(&oldest.episode, &self.files, &self.calendar);
        }
        let episode = Episode::about(cue, day_of(event.time));
        self.questions.push(Question {
            session: event.session.clone(),
            time: event.time,
            results: results.into(),
            episode,
        });
    }

    /// An edit confirms the latest answer that offered the file, and earlier ones that had it first.
    fn confirm(&mut self, session: &Session, event: &Event, file: FileKey, place: &Place) {
        let task_text = session.task.query.as_ref().map(|query| &query.cue.text);
        let mut is_latest = true;
        for question in self.questions.iter_mut().rev() {
            let is_open = (0..=CONFIRMATION_MILLIS).contains(&(event.time - question.time));
            let is_theirs = question.session.is_some() && event.session.is_some() && question.session != event.session;
            let Some(rank) = question.results.iter().position(|path| *path == place.path) else { continue };
            if is_open && !is_theirs && (std::mem::take(&mut is_latest) || rank == 0) {
                // Where the question is the task's own query, the task teaches this lesson.
                if question.episode.query.as_ref().map(|query| &query.cue.text) != task_text {
                    question.episode.note(file, place, true, day_of(event.time));
                }
            }
        }
    }

    fn close_questions(&mut self, is_over: impl Fn(&Question) -> bool) {
        for question in self.questions.extract_if(.., |question| is_over(question)) {
            self.contexts.learn(&question.episode, &self.files, &self.calendar);
        }
    }

    fn reinforce_winners(&mut self, cue: &Cue, index: &str, results: &[RelPath], confidence: f32) {
        let earlier = self.habits.iter().position(|(text, _)| *text == cue.text).map(|at| self.habits.remove(at).1);
        let holds = |habit: &Habit| habit.index == index && habit.winners.first().map(|w| &w.0) == results.first();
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
        push_bounded(&mut self.habits, (cue.text.clone(), habit), MAX_HABITS);
    }

    /// Ends what has gone quiet, by the events' own time.
    fn sweep(&mut self, now: i64) {
        if (now - self.last_sweep).abs() < SWEEP_MILLIS && self.sessions.len() <= MAX_SESSIONS {
            return;
        }
        self.last_sweep = now;
        self.close_questions(|question| now - question.time > CONFIRMATION_MILLIS);
        let mut sessions: Vec<_> = std::mem::take(&mut self.sessions).into_iter().collect();
        sessions.sort_by_key(|(_, session)| (!session.ended, session.last_time));
        let surplus = if sessions.len() > MAX_SESSIONS { MAX_SESSIONS / 8 } else { 0 };
        for (position, (name, mut session)) in sessions.into_iter().enumerate() {
            let idle = now - session.last_time;
            if position < surplus || idle > TASK_IDLE_MILLIS {
                self.end_task(&mut session);
            }
            if position >= surplus && idle <= SESSION_IDLE_MILLIS {
                self.sessions.insert(name, session);
            }
        }
    }
}

/// Work after a task's end begins a new one, which has no query yet.
fn resume(session: &mut Session) {
    if session.ended {
        session.begin_task(Episode::default());
    }
}

/// A task with no query takes its first search as one. What was used before that was not used for it.
fn ask(session: &mut Session, cue: &Cue, day: Day) {
    resume(session);
    if session.task.query.is_none() {
        session.task = Episode { query: Query::of(cue), uses: Vec::new(), day };
    }
    session.search(cue);
}
