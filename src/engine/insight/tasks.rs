//! What each session is at work on, as far as the ledger needs to know.

use rustc_hash::FxHashMap;

use crate::memory::event::{Event, EventKind};
use crate::memory::rates::SAME_CONTEXT;
use crate::memory::{Query, TreeId};

const MAX_SEARCHES: usize = 8;

#[derive(Default)]
pub struct Tasks(FxHashMap<(TreeId, String), Task>);

#[derive(Default)]
struct Task {
    /// Its prompt, or else its first search.
    query: Option<Query>,
    searches: Vec<Query>,
    /// A prompt with no subject still carries it on.
    has_ended: bool,
}

impl Tasks {
    pub fn enter(&mut self, event: &Event) {
        let Some(session) = &event.session else { return };
        let task = self.0.entry((event.tree, session.clone())).or_default();
        let query = event.kind.cue().and_then(Query::of);
        let request = query.clone().filter(|query| query.signature.has_subject());
        match &event.kind {
            EventKind::Prompt { .. } if request.is_some() => *task = Task { query: request, ..Task::default() },
            EventKind::Prompt { .. } => task.has_ended = false,
            EventKind::End => task.has_ended = true,
            EventKind::Search(_) | EventKind::Answer { .. } => {
                task.resume();
                task.query = task.query.take().or(request);
                task.searches.extend(query);
            }
            EventKind::Grep(_) | EventKind::Read(_) | EventKind::Edit(_) => {
                task.resume();
                task.searches.extend(query);
            }
            _ => {}
        }
        task.searches.drain(..task.searches.len().saturating_sub(MAX_SEARCHES));
    }

    /// Whether the event's session has a task, and has asked nothing like this question in it.
    pub fn is_elsewhere(&self, event: &Event, question: Option<&Query>) -> bool {
        let task = event.session.clone().and_then(|session| self.0.get(&(event.tree, session)));
        let Some(Task { query: Some(own), searches, .. }) = task else { return false };
        let is_question = |asked: &Query| question.is_some_and(|question| question.likeness(asked) >= SAME_CONTEXT);
        !is_question(own) && !searches.iter().any(is_question)
    }
}

impl Task {
    /// Work after a task's end is another task.
    fn resume(&mut self) {
        if self.has_ended {
            *self = Self::default();
        }
    }
}
