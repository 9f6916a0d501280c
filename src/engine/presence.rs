//! Who is at work right now, as the hooks tell it. None of this outlives the daemon.
//!
//! An MCP call names no session, while the hooks around it do. The hook before it announces it, and the call is then
//! answered from that session's work tree and counted in that session. A call that comes unannounced from an agent
//! with hooks leaves the counting to the hook after it. Either way it counts once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::base::rel_path::RelPath;
use crate::protocol::{Asker, CallId, Caller, CallerRequest, HookRequest, Occasion, ReportKind, Stage};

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
    announced: Vec<Announced>,
    counted: Vec<CallId>,
    /// The latest events that have a fingerprint of their own. The echoes of parallel tools come in any order.
    heard: Vec<(u64, Instant)>,
    /// The generated files that each session was warned of. These outlast a pause in the session.
    warned: Vec<(String, RelPath)>,
}

struct Announced {
    call: CallId,
    session: String,
    /// Of the work tree that the session was in.
    root: PathBuf,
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
    pub fn admit(&mut self, request: &HookRequest, root: &Path) -> Option<Vec<ReportKind>> {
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
            Some((Stage::Before, call)) => {
                // What it announced before it moved was refused, and must not lead a like call back.
                self.announced.retain(|earlier| earlier.session != *session || earlier.root == root);
                push(&mut self.announced, Announced { call, session: session.clone(), root: root.to_owned() });
            }
            Some((Stage::After, call)) if take(&mut self.counted, |counted| counted.may_be(call)).is_some() => {
                return Some(Vec::new());
            }
            _ => {}
        }
        Some(kinds.clone())
    }

    /// Who is making this MCP call, which the server would answer from the work tree at `root`.
    pub fn caller(&mut self, request: CallerRequest, root: &Path) -> Caller {
        let CallerRequest { agent, call, is_recorded } = request;
        let may_be = |present: &Present| {
            present.last_heard.elapsed() < PRESENT_FOR && agent.as_ref().is_none_or(|agent| *agent == present.agent)
        };
        let is_this = |one: &Announced| one.call.may_be(call) && self.sessions.get(&one.session).is_some_and(may_be);
        // Sessions in several work trees may ask the same at once, each through a server that was started there.
        let announced = take(&mut self.announced, |one| is_this(one) && one.root == root)
            .or_else(|| take(&mut self.announced, is_this));
        let announcer = announced.as_ref().and_then(|announced| self.sessions.get_key_value(&announced.session));
        let latest = self.sessions.iter().filter(|(_, one)| may_be(one)).max_by_key(|(_, one)| one.last_heard);
        let asker = |(session, present): (&String, &Present)| Asker {
            session: Some(session.clone()),
            agent: Some(present.agent.clone()),
            learn: announcer.is_some(),
        };
        let asker = announcer.or(latest).map_or(Asker { session: None, agent, learn: true }, asker);
        self.counted.retain(|counted| asker.learn || !counted.may_be(call));
        if asker.learn && is_recorded {
            push(&mut self.counted, call);
        }
        Caller { asker, tree: announced.map(|announced| announced.root.into()) }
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
        let admitted = [event("a", 1), event("a", 1), event("b", 1), event("a", 2)]
            .map(|event| presence.admit(&event, Path::new("")).is_some());
        assert_eq!(admitted, [true, false, true, true]);

        let unique = |fingerprint| HookRequest { is_unique: true, ..event("a", fingerprint) };
        let admitted =
            [unique(3), unique(4), unique(3), unique(4)].map(|event| presence.admit(&event, Path::new("")).is_some());
        assert_eq!(admitted, [true, true, false, false]);
    }
}
