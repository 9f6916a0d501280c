//! Verdicts and pins: what the owner tells the memory outright.

use std::sync::Arc;

use super::Network;
use crate::base::rel_path::RelPath;
use crate::memory::event::{Cue, Place, Verdict};
use crate::memory::keys::FileKey;
use crate::memory::origin::Origin;
use crate::memory::rates::SAME_CONTEXT;
use crate::memory::session::Session;
use crate::memory::session::episode::{Episode, Query};
use crate::memory::spot::Spot;

impl Network {
    /// The query that a verdict on this file is about, when whoever gives it does not say.
    pub fn query_behind(&self, path: &RelPath, verdict: Verdict, by: &Origin) -> Option<&Cue> {
        let key = self.key(path.as_str());
        let open = || self.questions.iter().rev().filter(|question| question.is_open_to(by));
        let offered = open().find(|question| question.results.contains(path)).map(|question| &question.episode);
        let in_hand = || Some(&self.session(by.session.as_deref()?)?.task).filter(|task| task.query.is_some());
        // Praise may be for a file that the answer missed.
        let missed = || open().next().filter(|_| verdict == Verdict::Good).map(|question| &question.episode);
        let teaching = || {
            let uses_it = |episode: &&Episode| episode.uses.iter().any(|used| Some(used.file) == key);
            let teaching = self.open_episodes().filter(|episode| episode.lesson().is_some()).filter(uses_it);
            teaching.max_by_key(|episode| episode.origin.time)
        };
        let taught = || {
            let mut ids = self.files.wiring(key?)?.contexts.iter().rev();
            ids.find_map(|&id| self.contexts.pager.get(id)?.phrasings.first())
        };
        let episode = offered.or_else(in_hand).or_else(missed).or_else(teaching);
        episode.and_then(|episode| episode.query.as_ref()).or_else(taught).map(|query| &query.cue)
    }

    /// `session` is that of the verdict, which is out of the network while its event is learned.
    pub(in crate::memory) fn judge(
        &mut self,
        session: &mut Session,
        place: &Place,
        verdict: Verdict,
        cue: &Cue,
        by: &Origin,
    ) {
        let path = &place.path;
        let file = self.files.key(path.as_str()).unwrap_or_else(|| self.files.key_for_use(path, self.last_id));
        if let Some(neuron) = self.files.neuron_mut(file) {
            neuron.last_event = self.last_id;
        }
        let Some(query) = Query::of(cue) else {
            self.files.change(file, |_, neuron| neuron.trace.judge(verdict, by.day(), &self.calendar));
            return;
        };
        self.teach_open_lessons(session, &query);
        // A verdict on the way to an error's fix is one on the error's context.
        let as_error = Query { is_error: true, ..query.clone() };
        let query = if self.contexts.same_as(&as_error).is_some() { as_error } else { query };
        self.change_lesson(&query, [file], by, |context, around| match Spot::judged(place) {
            Some(spot) => context.judge_spot(file, &spot, verdict, by, around),
            None => context.judge(file, verdict, by, around),
        });
    }

    pub(in crate::memory) fn pin(&mut self, path: &RelPath, is_pinned: bool) {
        let known: Option<FileKey> = self.files.key(path.as_str());
        // The archive may have moved the file since a pin that is as old as it is.
        let is_archived = known.is_some() && self.last_id < self.archived_until;
        let key = if is_pinned && !is_archived { Some(self.files.key_for_use(path, self.last_id)) } else { known };
        if let Some(neuron) = key.and_then(|key| self.files.neuron_mut(key)) {
            neuron.is_pinned = is_pinned;
        }
    }

    /// An episode that was learned only at its end would pass for newer evidence than the verdict on it.
    fn teach_open_lessons(&mut self, session: &mut Session, query: &Query) {
        let concerns = |episode: &Episode| episode.lesson().is_some_and(|open| open.likeness(query) >= SAME_CONTEXT);
        self.close_questions(|question| concerns(&question.episode));
        let mut sessions = std::mem::take(&mut self.sessions);
        let concerned = sessions.values_mut().filter(|other| concerns(&other.task)).map(Arc::make_mut);
        for task in concerned.chain([session]).map(|session| &mut session.task) {
            if concerns(task) {
                self.teach(task);
                task.mark_learned();
            }
        }
        self.sessions = sessions;
    }
}
