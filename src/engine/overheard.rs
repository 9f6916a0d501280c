//! What sessions have said in a folder above this repository, held until it proves to be about this one.
//!
//! A prompt about one repository must not end up in the log of its neighbour, which may be shared with another team.
//! So words from above are recorded only once the session uses a file here, or is shown one. None of this outlives the
//! daemon.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::base::text;
use crate::memory::event::{EventKind, clean_name};
use crate::protocol::{Asker, Report, ReportKind, Source};

/// Allows for a long turn that comes to this repository last.
const HELD_FOR: Duration = Duration::from_secs(60 * 60);
const MAX_HELD: usize = 16;
const MAX_SESSIONS: usize = 64;

#[derive(Default)]
pub struct Overheard(HashMap<Option<String>, Session>);

pub enum Heard {
    Report(Report),
    /// An answer of this repository that may have lost to another's, or the search that it only bid for.
    Answer(Asker, EventKind),
}

struct Session {
    held: Vec<Heard>,
    /// Its present turn has used a file here.
    is_here: bool,
    last_heard: Instant,
}

impl Overheard {
    /// What is to be recorded now, in order.
    pub fn sift(&mut self, reports: Vec<Report>, source: Source) -> Vec<Heard> {
        let mut due = Vec::new();
        for report in reports {
            if !report.kind.is_unplaced() {
                due.extend(self.release(report.session.as_deref()));
                due.push(Heard::Report(report));
            } else if source == Source::Inside {
                if matches!(report.kind, ReportKind::Prompt { .. }) {
                    self.0.remove(&clean_name(report.session.as_deref()));
                }
                due.push(Heard::Report(report));
            } else {
                due.extend(self.session(report.session.as_deref()).hear(report).map(Heard::Report));
            }
        }
        due
    }

    /// Of a session's answers, only the latest is kept.
    pub fn hold_answer(&mut self, asker: Asker, answer: EventKind) {
        let session = self.session(asker.session.as_deref());
        session.held.retain(|heard| matches!(heard, Heard::Report(_)));
        session.held.push(Heard::Answer(asker, answer));
    }

    /// All that is held of a session, which has turned out to be at work here.
    pub fn release(&mut self, name: Option<&str>) -> Vec<Heard> {
        self.drop_stale();
        let Some(session) = self.0.get_mut(&clean_name(name)) else { return Vec::new() };
        session.is_here = true;
        std::mem::take(&mut session.held)
    }

    fn session(&mut self, name: Option<&str>) -> &mut Session {
        self.drop_stale();
        let new = || Session { held: Vec::new(), is_here: false, last_heard: Instant::now() };
        let session = self.0.entry(clean_name(name)).or_insert_with(new);
        session.last_heard = Instant::now();
        session
    }

    fn drop_stale(&mut self) {
        self.0.retain(|_, session| session.last_heard.elapsed() < HELD_FOR);
        if self.0.len() > MAX_SESSIONS
            && let Some(oldest) = self.0.values().map(|session| session.last_heard).min()
        {
            self.0.retain(|_, session| session.last_heard > oldest);
        }
    }
}

impl Session {
    /// Gives the report back if it need not wait.
    fn hear(&mut self, report: Report) -> Option<Report> {
        match &report.kind {
            ReportKind::Prompt { text } => {
                // "Go ahead" belongs with the prompt before it.
                if !text::is_small_talk(text) {
                    self.held.clear();
                }
                self.is_here = false;
            }
            ReportKind::End => return if std::mem::take(&mut self.is_here) { Some(report) } else { None },
            _ if self.is_here => return Some(report),
            _ => {}
        }
        if self.held.len() >= MAX_HELD {
            // The first is most likely the prompt.
            self.held.remove(1);
        }
        self.held.push(Heard::Report(report));
        None
    }
}
