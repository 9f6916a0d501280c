//! Turns a client's report into an event: secrets out, text cut short, and what the index knows of it added.

use std::collections::BTreeMap;

use crate::memory::event::{Action, Cue, Event, EventId, Place, Verdict, clean_name};
use crate::protocol::{self, Act, Asker, FindRequest, Hit, Report};
use crate::recall::{self, Scope};
use crate::rel_path::RelPath;
use crate::text;

/// The start of a longer text says enough, and the rest is a pasted log.
const MAX_TEXT_BYTES: usize = 64 << 10;
/// How many of a prompt's likely files are kept for `next`.
const LIKELY_FILES: usize = 16;

/// None if the report cannot be cleaned.
pub fn event_of(scope: &Scope, report: Report) -> Option<Event> {
    event_and_hits(scope, report, &mut Vec::new())
}

/// As `event_of`. A prompt is searched for on the way, and leaves what was found in `hits`.
pub fn event_and_hits(scope: &Scope, report: Report, hits: &mut Vec<Hit>) -> Option<Event> {
    let cue = |text: &str| recall::cue_of(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)], scope.index);
    let place = |path, lines| recall::place_of(path, lines, scope.index, scope.source);
    let action = match report.act {
        Act::Prompt { text } if text::is_small_talk(&text) => {
            Action::Prompt { cue: Cue { terms: BTreeMap::new(), ..cue(&text)? }, likely: BTreeMap::new() }
        }
        Act::Prompt { mut text } => {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            // The task before it is over even if this one's words cannot be kept.
            cue(&text).map_or(Action::End, |cue| {
                let found =
                    recall::find(scope, &FindRequest { query: text, limit: LIKELY_FILES, ..FindRequest::default() });
                *hits = found.map(|found| found.answer.hits).unwrap_or_default();
                Action::Prompt { cue, likely: likely(hits) }
            })
        }
        Act::Search { text } => Action::Search(cue(&text)?),
        Act::Grep { text } => Action::Grep(cue(&text)?),
        Act::Error { text } => {
            Action::Error(recall::cue_of_failure(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)], scope.index)?)
        }
        Act::Open { path } => Action::Open { path },
        Act::Read { path, lines } => Action::Read(Place::lines(path, lines.map(|l| (l.first, l.last)))),
        Act::Edit { path, lines } => Action::Edit(place(path, lines)),
        Act::Choice { query, path, lines } => Action::Choice { cue: cue(&query)?, place: place(path, lines) },
        Act::Feedback { verdict, path, query } => {
            let verdict = match verdict {
                protocol::Verdict::Good => Verdict::Good,
                protocol::Verdict::Bad => Verdict::Bad,
            };
            let session = clean_name(report.session.as_deref());
            // The query is written into the event, so that the verdict means the same in any other log.
            let implied = || scope.network.query_behind(&path, verdict, session.as_deref(), scope.now).cloned();
            let cue = query.map_or_else(|| Some(implied().unwrap_or_default()), |query| cue(&query))?;
            Action::Feedback { verdict, path, cue }
        }
        Act::Pin { path, pinned: true } => Action::Pin { path },
        Act::Pin { path, pinned: false } => Action::Unpin { path },
        Act::Rename { from, to } => Action::Rename { from, to },
        Act::End => Action::End,
    };
    let asker = Asker { session: report.session, agent: report.agent, learn: true };
    Some(event(&asker, report.time.unwrap_or(scope.now), action))
}

/// An event that still lacks its id.
pub fn event(asker: &Asker, time: i64, action: Action) -> Event {
    Event {
        id: EventId::default(),
        time,
        session: clean_name(asker.session.as_deref()),
        agent: clean_name(asker.agent.as_deref()),
        action,
    }
}

fn likely(hits: &[Hit]) -> BTreeMap<RelPath, u16> {
    hits.iter()
        .map(|hit| (hit.path.clone(), (hit.confidence * 1000.0).round() as u16))
        .filter(|(_, share)| *share > 0)
        .collect()
}
