//! What prompts do to a session: a new task, a follow-up of the one in hand, or a correction that takes an edit back.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Network;
use crate::base::rel_path::RelPath;
use crate::base::text::subject;
use crate::memory::bounded::push_bounded;
use crate::memory::event::Cue;
use crate::memory::keys::FileKey;
use crate::memory::origin::Origin;
use crate::memory::rates::TASK_IDLE_MILLIS;
use crate::memory::session::Session;
use crate::memory::session::episode::Episode;

const MAX_RECENT_FILES: usize = 64;

impl Network {
    pub(super) fn take_prompt(&mut self, session: &mut Session, cue: &Cue, likely: &BTreeMap<RelPath, u16>) {
        self.begin_turn(session);
        if session.is_followed_up_by(cue) {
            session.ended = false;
            session.is_correcting = subject::is_correction(&cue.text);
        } else {
            self.end_task(session);
            session.begin_task(Episode::for_request(cue));
            if let Some(query) = &session.task.query {
                Arc::make_mut(&mut self.prompts).note(&query.signature);
            }
        }
        if !likely.is_empty() {
            session
                .note_answer(likely.iter().map(|(path, &share)| (path.clone(), f32::from(share) / 1000.0)).collect());
        }
    }

    pub(super) fn begin_turn(&mut self, session: &mut Session) {
        session.turn = session.turn.wrapping_add(1);
        self.turn = self.turn.wrapping_add(1);
    }

    pub(super) fn note_read(&mut self, file: FileKey, time: i64) {
        let turn = self.turn;
        if let Some(neuron) = self.files.neuron_mut(file) {
            neuron.recency.reads.note(turn, time);
        }
        self.note_recent(file);
    }

    /// Call it before the task hears of the edit.
    pub(super) fn note_edit(&mut self, session: &mut Session, file: FileKey, time: i64) {
        if std::mem::take(&mut session.is_correcting) {
            let edited: Vec<FileKey> = session.task.uses.iter().filter(|used| used.edited).map(|u| u.file).collect();
            // After "that is wrong", an edit of another file says which file was the wrong one.
            if let [wrong] = edited[..]
                && wrong != file
            {
                self.retract_edit(session, wrong);
            }
        }
        if !session.task.has_edit()
            && let Some(query) = &session.task.query
        {
            Arc::make_mut(&mut self.prompts).note_first_edit(&query.signature, file);
        }
        let turn = self.turn;
        if let Some(neuron) = self.files.neuron_mut(file) {
            neuron.recency.edits.note(turn, time);
        }
        self.note_recent(file);
    }

    /// A file is as it was before its last edit, which so teaches nothing. `session` is that of the event. The watcher
    /// does not know whose edit it was, so its word holds for every session at work in that tree.
    pub(super) fn revert(&mut self, session: &mut Session, path: &RelPath, by: &Origin) {
        let Some(file) = self.files.key(path.as_str()) else { return };
        let has_edited = |session: &Session| session.task.uses.iter().any(|used| used.edited && used.file == file);
        if has_edited(session) {
            self.retract_edit(session, file);
        }
        if by.session.is_none() {
            let mut sessions = std::mem::take(&mut self.sessions);
            let is_at_work = |other: &Session| other.tree == by.tree && by.time - other.last_time <= TASK_IDLE_MILLIS;
            for editor in sessions.values_mut().filter(|other| is_at_work(other) && has_edited(other)) {
                self.retract_edit(Arc::make_mut(editor), file);
            }
            self.sessions = sessions;
        }
    }

    fn retract_edit(&mut self, session: &mut Session, file: FileKey) {
        let was_learned = session.task.uses.extract_if(.., |used| used.file == file).any(|used| used.learned);
        if was_learned && let Some(id) = session.task.query.as_ref().and_then(|query| self.contexts.same_as(query)) {
            self.change_context(id, |context, around| context.unlearn(file, around));
        }
        for failure in &mut session.failures {
            failure.uses.retain(|used| used.file != file);
        }
        if let Some(visit) = session.visits.iter_mut().rfind(|visit| visit.file == file) {
            visit.edited = false;
            visit.recency.edits.retract();
        }
        if let Some(neuron) = self.files.neuron_mut(file) {
            neuron.recency.edits.retract();
        }
    }

    fn note_recent(&mut self, file: FileKey) {
        self.recent_files.retain(|&known| known != file);
        push_bounded(&mut self.recent_files, file, MAX_RECENT_FILES);
    }
}
