//! The learning rules: how each event changes the network.

use std::sync::Arc;

use super::context::{Context, Surroundings};
use super::{Network, unnamed};
use crate::memory::event::{Cue, Event, EventKind, Place};
use crate::memory::keys::{ContextId, FileKey};
use crate::memory::origin::Origin;
use crate::memory::rates::{
    CONFIRMATION_MILLIS, EDIT_USE, MAX_SESSIONS, MINUTE, OPEN_USE, READ_USE, SEQUEL_GAIN, SESSION_IDLE_MILLIS,
    SURE_SEARCH, TASK_IDLE_MILLIS, WIRING_FILES, WIRING_MILLIS, WRITE_USE,
};
use crate::memory::session::Session;
use crate::memory::session::episode::{Episode, Query};

/// How often, by the events' own time, quiet tasks are looked for.
const SWEEP_MILLIS: i64 = 5 * MINUTE;
/// How many sessions go at once when there are too many, so that not every new one costs a sort.
const SESSIONS_DROPPED: usize = MAX_SESSIONS / 8;

impl Network {
    pub fn learn(&mut self, event: &Event) {
        self.last_id = self.last_id.max(event.id);
        self.unslept += 1;
        if let EventKind::Forget(tombstone) = &event.kind {
            if tombstone.all {
                self.tombstones.clear();
            }
            self.tombstones.push((event.id, tombstone.clone()));
            return;
        }
        let by = Origin::of(event);
        self.calendar.mark(by.day());
        self.sweep(by.time);
        let name = unnamed::session_of(event);
        let (name, mut shared) = self.sessions.remove_entry(&*name).unwrap_or_else(|| (name.into(), Arc::default()));
        let session = Arc::make_mut(&mut shared);
        // Events may carry times of their own, so another session's time says little about whether this one has paused.
        if std::mem::take(&mut session.timed_out) && (by.time - session.last_time).abs() <= TASK_IDLE_MILLIS {
            session.ended = false;
        }
        session.last_time = by.time;
        session.agent.clone_from(&event.agent);
        session.tree = event.tree;
        self.apply(session, &event.kind, &by);
        self.sessions.insert(name, shared);
    }

    /// Ends the tasks and questions that have gone quiet by `now`, and returns how many had something to teach.
    pub(in crate::memory) fn end_quiet_episodes(&mut self, now: i64) -> usize {
        let lessons = |network: &Self| network.open_episodes().filter_map(Episode::lesson).count();
        let before = lessons(self);
        self.close_questions(|question| now.saturating_sub(question.asker.time) > CONFIRMATION_MILLIS);
        self.end_tasks(|session| now.saturating_sub(session.last_time) > TASK_IDLE_MILLIS);
        before - lessons(self)
    }

    /// Adds an episode's lesson to the long-term weights.
    pub(in crate::memory) fn teach(&mut self, episode: &Episode) {
        let Some(query) = episode.lesson() else { return };
        self.score_near_contexts(query, episode);
        let files = episode.uses.iter().map(|used| used.file);
        self.change_lesson(query, files, &episode.origin, |context, around| context.learn(episode, around));
    }

    /// A context that would have answered a query is judged by its outcome, even if it is not that query's own.
    fn score_near_contexts(&mut self, query: &Query, episode: &Episode) {
        let would_answer = |context: &Context| {
            let closest = context.closest(&query.signature);
            closest
                .is_some_and(|(own, overlap)| own.is_error == query.is_error && overlap > self.rates.wormhole_strength)
        };
        let own = self.contexts.same_as(query);
        let near = self.contexts.like(query).filter(|&(id, context, _)| Some(id) != own && would_answer(context));
        for id in near.map(|(id, ..)| id).collect::<Vec<_>>() {
            self.change_context(id, |context, _| context.keep_score(episode));
        }
    }

    /// Changes what a query's context says about some files.
    pub(in crate::memory) fn change_lesson(
        &mut self,
        query: &Query,
        files: impl IntoIterator<Item = FileKey>,
        by: &Origin,
        change: impl FnOnce(&mut Context, Surroundings),
    ) {
        self.knows_errors |= query.is_error;
        let id = self.contexts.for_lesson(query, by.day(), self.last_id);
        self.change_context(id, change);
        files.into_iter().for_each(|file| self.files.note_context(file, id));
    }

    pub(in crate::memory) fn change_context(&mut self, id: ContextId, change: impl FnOnce(&mut Context, Surroundings)) {
        let around = Surroundings { files: &self.files, calendar: &self.calendar, rates: &self.rates };
        self.contexts.change(id, &self.calendar, |context| change(context, around));
    }

    fn apply(&mut self, session: &mut Session, kind: &EventKind, by: &Origin) {
        match kind {
            EventKind::Prompt { cue, likely } => self.take_prompt(session, cue, likely),
            EventKind::Search(cue) => {
                // Whoever names no session hardly says `end`, so there a search after an edit is the next task.
                if by.session.is_none() && session.task.uses.iter().any(|used| used.edited) {
                    self.end_task(session);
                }
                self.ask(session, cue);
            }
            EventKind::Grep(cue) => {
                self.resume(session);
                session.search(cue);
            }
            EventKind::Error(cue) => {
                self.resume(session);
                session.search(cue);
                session.fail(cue);
            }
            EventKind::Open { path } => {
                let file = self.files.key_for_use(path, self.last_id);
                self.files.strengthen(file, None, OPEN_USE, by, &self.calendar);
            }
            // A hint's own suggestion, followed, would otherwise confirm itself for ever.
            EventKind::Read(place) if session.hinted.contains(&place.path) => {
                self.resume(session);
                let file = self.files.key_for_use(&place.path, self.last_id);
                self.note_read(file, by.time);
                session.visit(file, place, false, by.time);
            }
            EventKind::Read(place) => drop(self.use_file(session, place, READ_USE, by)),
            EventKind::Edit(place) | EventKind::Write(place) => {
                let amount = if matches!(kind, EventKind::Edit(_)) { EDIT_USE } else { WRITE_USE };
                let file = self.use_file(session, place, amount, by);
                self.confirm(session, by, file, place);
                for failure in &mut session.failures {
                    failure.note(file, place, true, by);
                }
            }
            EventKind::Choice { cue, place } => {
                let mut lesson = Episode::about(cue);
                lesson.note(self.use_file(session, place, READ_USE, by), place, true, by);
                self.teach(&lesson);
            }
            EventKind::Answer { cue, results, confidence, index, .. } => {
                if by.session.is_some() {
                    if session.began_with_find && !session.task.is_about(&Query::of(cue)) {
                        self.end_task(session);
                    }
                    if self.ask(session, cue) {
                        session.began_with_find = true;
                    }
                }
                self.files.note_recall(results, by.day());
                self.await_confirmation(by, cue, results);
                if *confidence > SURE_SEARCH
                    && let Some((index, winner)) = index.as_ref().zip(results.first())
                {
                    self.reinforce_winner(cue, index, winner, *confidence);
                }
            }
            EventKind::Prediction { results } => {
                self.files.note_recall(results, by.day());
                session.prime(results, by.time);
            }
            EventKind::Hint { results } => {
                self.files.note_recall(results, by.day());
                session.hint(results);
            }
            EventKind::Rename { from, to } => self.files.rename(from, to),
            EventKind::End => self.end_task(session),
            EventKind::Revert { path } => {
                self.withdraw_confirmations(by, path);
                self.revert(session, path, by);
            }
            EventKind::Feedback { verdict, place, cue } => self.judge(session, place, *verdict, cue, by),
            EventKind::Pin { path } => self.pin(path, true),
            EventKind::Unpin { path } => self.pin(path, false),
            EventKind::Forget(_) => {}
        }
    }

    fn use_file(&mut self, session: &mut Session, place: &Place, amount: f32, by: &Origin) -> FileKey {
        let (file, edited) = (self.files.key_for_use(&place.path, self.last_id), amount > READ_USE);
        self.resume(session);
        if edited {
            self.note_edit(session, file, by.time);
        } else {
            self.note_read(file, by.time);
        }
        self.files.strengthen(file, place.symbol.as_ref(), amount, by, &self.calendar);
        self.wire(session, file, by);
        if session.task.note(file, place, edited, by) {
            self.files.change(file, |_, neuron| neuron.trace.myelinate());
            let is_early = session.task.uses.len() <= WIRING_FILES;
            for &previous in session.previous_files.iter().filter(|&&previous| is_early && previous != file) {
                self.files.change(previous, |wiring, _| {
                    wiring.sequels.entry(&file, &self.calendar).add(SEQUEL_GAIN, 1.0, by.day(), &self.calendar);
                });
            }
        }
        session.visit(file, place, edited, by.time);
        file
    }

    /// Fire together, wire together. Staying in one file wires nothing.
    fn wire(&mut self, session: &Session, file: FileKey, by: &Origin) {
        if session.task_visits().next().is_some_and(|last| last.file == file) {
            return;
        }
        let is_new = !session.task_visits().any(|visit| visit.file == file);
        let close = session.task_visits().take(WIRING_FILES).filter(|visit| by.time - visit.time <= WIRING_MILLIS);
        for other in close.map(|visit| visit.file).filter(|&other| other != file) {
            for (from, to) in [(file, other), (other, file)] {
                self.files.change(from, |wiring, _| {
                    let synapse = wiring.partners.entry(&to, &self.calendar);
                    synapse.add(self.rates.wiring_gain, 1.0, by.day(), &self.calendar);
                    if is_new {
                        synapse.myelinate();
                    }
                });
            }
        }
    }

    pub(super) fn end_task(&mut self, session: &mut Session) {
        self.teach(&session.task);
        session.task.mark_learned();
        std::mem::take(&mut session.failures).iter().for_each(|failure| self.teach(failure));
        session.ended = true;
    }

    /// In the order in which they went quiet, so that the newer evidence is learned later.
    fn end_tasks(&mut self, is_over: impl Fn(&Session) -> bool) {
        let mut sessions = std::mem::take(&mut self.sessions);
        let mut over: Vec<_> = sessions.values_mut().filter(|session| !session.ended && is_over(session)).collect();
        over.sort_by_key(|session| session.last_time);
        for session in over.into_iter().map(Arc::make_mut) {
            self.end_task(session);
            session.timed_out = true;
        }
        self.sessions = sessions;
    }

    /// Ends what has gone quiet, by the events' own time, and lets go of old sessions.
    fn sweep(&mut self, now: i64) {
        if (now - self.last_sweep).abs() < SWEEP_MILLIS && self.sessions.len() <= MAX_SESSIONS {
            return;
        }
        self.last_sweep = now;
        self.end_quiet_episodes(now);
        self.sessions.retain(|_, session| now - session.last_time <= SESSION_IDLE_MILLIS);
        if self.sessions.len() > MAX_SESSIONS {
            // Those that have ended go first, and of them the oldest.
            let ages = self.sessions.iter().map(|(name, session)| (!session.ended, session.last_time, name.clone()));
            let mut ages: Vec<_> = ages.collect();
            ages.sort_unstable();
            for (.., name) in &ages[..SESSIONS_DROPPED] {
                if let Some(mut session) = self.sessions.remove(name) {
                    self.end_task(Arc::make_mut(&mut session));
                }
            }
        }
    }

    /// Work after a task's end begins a new one, which has no query yet.
    fn resume(&mut self, session: &mut Session) {
        if session.ended {
            self.begin_turn(session);
            session.begin_task(Episode::default());
        }
    }

    /// A task with no query takes its first search as one, and then this returns true. What was used before that was
    /// not used for it.
    fn ask(&mut self, session: &mut Session, cue: &Cue) -> bool {
        self.resume(session);
        let is_first = session.task.query.is_none();
        if is_first {
            session.task = Episode::for_request(cue);
        }
        session.search(cue);
        is_first
    }
}
