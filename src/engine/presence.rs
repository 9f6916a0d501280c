//! Who is at work right now, as the hooks tell it. None of this outlives the daemon.
//!
//! An MCP call names no session, while the hooks around it do. The hook before it announces it, and the call is then
//! counted in that session. A call that comes unannounced from an agent with hooks leaves the counting to the hook
//! after it. Either way it counts once.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::base::rel_path::RelPath;
use crate::protocol::{Asker, CallId, HookRequest, Occasion, ReportKind, Stage};

/// Long enough for a user to allow a call that has been announced.
const PRESENT_FOR: Duration = Duration::from_secs(10 * 60);
/// Hooks that are registered twice, as by a plugin and by `setup`, bring each event twice within this time.
const ECHO: Duration = Duration::from_secs(1);
/// A call whose other half never came is forgotten after so many more.
const MAX_OPEN_CALLS: usize = 64;
const MAX_WARNINGS: usize = 1024;

#[derive(Default)]
pub struct Presence {
    sessions: HashMap<String, Present>,
    announced: Vec<(CallId, String)>,
    counted: Vec<CallId>,
    /// The latest events that have a fingerprint of their own. The echoes of parallel tools come in any order.
    heard: Vec<(u64, Instant)>,
    /// The generated files that each session was warned of. These outlast a pause in the session.
    warned: Vec<(String, RelPath)>,
}

struct Present {
    agent: String,
    last_heard: Instant,
    last_event: u64,
    /// How many partner files it has been told of in the task in hand.
    partners: usize,
    is_owed_map: bool,
}

impl Presence {
    /// The reports that have yet to be recorded, or none if the whole event is an echo.
    pub fn admit(&mut self, request: &HookRequest) -> Option<Vec<ReportKind>> {
        let HookRequest { session, agent, kinds, fingerprint, .. } = request;
        self.sessions.retain(|_, present| present.last_heard.elapsed() < PRESENT_FOR);
        let known = self.sessions.get(session);
        if known.is_some_and(|known| known.last_event == *fingerprint && known.last_heard.elapsed() < ECHO) {
            return None;
        }
        if request.is_unique {
            if self.heard.iter().any(|(event, time)| event == fingerprint && time.elapsed() < ECHO) {
                return None;
            }
            push(&mut self.heard, (*fingerprint, Instant::now()));
        }
        let starts_task = kinds
            .iter()
            .any(|kind| matches!(kind, ReportKind::Prompt { text } if !crate::base::text::is_small_talk(text)));
        let partners = if starts_task { 0 } else { known.map_or(0, |known| known.partners) };
        let is_owed_map = request.occasion == Some(Occasion::Start) || known.is_some_and(|known| known.is_owed_map);
        let present = Present {
            agent: agent.clone(),
            last_heard: Instant::now(),
            last_event: *fingerprint,
            partners,
            is_owed_map,
        };
        self.sessions.insert(session.clone(), present);

        match request.call {
            Some((Stage::Before, call)) => push(&mut self.announced, (call, session.clone())),
            Some((Stage::After, call)) if take(&mut self.counted, |counted| *counted == call).is_some() => {
                return Some(Vec::new());
            }
            _ => {}
        }
        Some(kinds.clone())
    }

    /// Who is making this MCP call. `agent` is none for a client that brainbox does not know by name.
    pub fn caller(&mut self, agent: Option<String>, call: CallId) -> Asker {
        let asker = |(session, present): (&String, &Present), learn| Asker {
            session: Some(session.clone()),
            agent: Some(present.agent.clone()),
            learn,
        };
        let may_be = |present: &Present| {
            present.last_heard.elapsed() < PRESENT_FOR && agent.as_ref().is_none_or(|agent| *agent == present.agent)
        };
        let is_this = |(id, session): &(CallId, String)| *id == call && self.sessions.get(session).is_some_and(may_be);
        let announcer =
            take(&mut self.announced, is_this).and_then(|(_, session)| self.sessions.get_key_value(&session));
        let latest = self.sessions.iter().filter(|(_, one)| may_be(one)).max_by_key(|(_, one)| one.last_heard);
        let asker = match (announcer, latest) {
            (Some(announcer), _) => asker(announcer, true),
            (None, Some(guess)) => asker(guess, false),
            (None, None) => Asker { session: None, agent, learn: true },
        };
        self.counted.retain(|counted| asker.learn || *counted != call);
        if asker.learn {
            push(&mut self.counted, call);
        }
        asker
    }

    /// True from each start of the session until its map is settled.
    pub fn is_owed_map(&self, session: &str) -> bool {
        self.sessions.get(session).is_some_and(|present| present.is_owed_map)
    }

    pub fn settle_map(&mut self, session: &str) {
        self.sessions.get_mut(session).into_iter().for_each(|present| present.is_owed_map = false);
    }

    pub fn is_warned(&self, session: &str, path: &RelPath) -> bool {
        self.warned.iter().any(|(warned, of)| warned == session && of == path)
    }

    pub fn note_warnings(&mut self, session: &str, paths: Vec<RelPath>) {
        self.warned.extend(paths.into_iter().map(|path| (session.to_owned(), path)));
        self.warned.drain(..self.warned.len().saturating_sub(MAX_WARNINGS));
    }

    pub fn partners_named(&self, session: &str) -> usize {
        self.sessions.get(session).map_or(0, |present| present.partners)
    }

    pub fn name_partner(&mut self, session: &str) {
        self.sessions.get_mut(session).into_iter().for_each(|present| present.partners += 1);
    }
}

fn push<T>(calls: &mut Vec<T>, call: T) {
    calls.drain(..calls.len().saturating_sub(MAX_OPEN_CALLS));
    calls.push(call);
}

/// Takes the latest, since an earlier one like it may have been refused by the user.
fn take<T>(calls: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
    calls.iter().rposition(is_wanted).map(|at| calls.remove(at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_that_comes_twice_counts_once() {
        let event = |session: &str, fingerprint| HookRequest {
            session: session.into(),
            agent: "codex".into(),
            fingerprint,
            is_unique: false,
            kinds: vec![ReportKind::End],
            occasion: None,
            call: None,
            patience: Duration::ZERO,
            source: crate::protocol::Source::Inside,
        };
        let mut presence = Presence::default();
        let admitted =
            [event("a", 1), event("a", 1), event("b", 1), event("a", 2)].map(|event| presence.admit(&event).is_some());
        assert_eq!(admitted, [true, false, true, true]);

        let unique = |fingerprint| HookRequest { is_unique: true, ..event("a", fingerprint) };
        let admitted = [unique(3), unique(4), unique(3), unique(4)].map(|event| presence.admit(&event).is_some());
        assert_eq!(admitted, [true, true, false, false]);
    }
}
