//! A prompt or a search, read in the light of the session that it comes from.

use super::cue::cue_of_parsed;
use super::query::mentions::Mentions;
use super::query::template::OwnText;
use super::query::{Form, Query};
use super::{Scope, flag, saturate};
use crate::base::text::subject;
use crate::memory::Session;
use crate::memory::event::Cue;

/// When in a session something is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// It opens a turn, whatever the session was doing.
    Prompt,
    Search,
}

pub struct Asked<'a> {
    /// Its own words.
    pub own: Query<'a>,
    /// For a follow-up, those and its task's.
    with_task: Option<Query<'a>>,
    pub mentions: Mentions,
    /// What the memory may keep of it.
    pub cue: Option<Cue>,
    /// Whether it names a session at all, which may still be new to the memory.
    pub has_session: bool,
    pub session: Option<&'a Session>,
    pub is_mid_turn: bool,
}

impl<'a> Asked<'a> {
    pub fn read(scope: &Scope<'a>, text: &'a OwnText, session: Option<&str>, timing: Timing) -> Self {
        let (own, has_session, session) =
            (Query::parse(&text.text, scope.index), session.is_some(), scope.session(session));
        let cue = cue_of_parsed(scope, text, &own);
        let followed = session.filter(|session| cue.as_ref().is_some_and(|cue| session.is_followed_up_by(cue)));
        let task = followed.and_then(|session| session.task.query.as_ref());
        Self {
            with_task: task.map(|task| own.with_task(&task.cue, scope.index)),
            mentions: Mentions::of(own.text, scope.index),
            is_mid_turn: timing == Timing::Search && session.is_some_and(|session| !session.ended),
            own,
            cue,
            has_session,
            session,
        }
    }

    /// What is searched for.
    pub fn query(&self) -> &Query<'a> {
        self.with_task.as_ref().unwrap_or(&self.own)
    }

    pub fn is_follow_up(&self) -> bool {
        self.with_task.is_some()
    }

    pub fn has_subject(&self) -> bool {
        self.own.terms.iter().any(|term| term.form != Form::Joined && subject::is_subject(&term.text))
    }

    pub fn subject_weight(&self) -> f32 {
        self.cue.as_ref().map_or(0.0, subject_weight)
    }

    pub fn session_has_files(&self) -> f32 {
        flag(self.session.is_some_and(|session| !session.visits.is_empty()))
    }

    /// 1 if the session edited something in its last turn, and less the longer ago that was.
    pub fn session_is_editing(&self) -> f32 {
        let Some(session) = self.session else { return 0.0 };
        let turns = session.visits.iter().filter_map(|visit| visit.recency.edits.turns_ago(session.turn)).min();
        turns.map_or(0.0, |turns| 1.0 / (1.0 + turns as f32))
    }
}

/// How much a cue's subject says, from 0 to 1.
pub fn subject_weight(cue: &Cue) -> f32 {
    let terms = cue.terms.iter().filter(|(term, _)| subject::is_subject(term));
    saturate(terms.map(|(_, &weight)| f32::from(weight)).sum(), 60.0)
}
