//! Turns a client's report into an event: secrets out, text cut short, and what the index knows of it added.

use std::collections::BTreeMap;

use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::memory::event::{Cue, Event, EventId, EventKind, Place, Verdict, clean_name};
use crate::memory::{Origin, TreeId};
use crate::protocol::{self, Asker, FindRequest, Hit, Report, ReportKind};
use crate::rank::{self, Scope};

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
    let cue = |text: &str| rank::cue_of(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)], scope.index);
    let place = |path, lines| rank::place_of(path, lines, scope.index, scope.source);
    let kind = match report.kind {
        ReportKind::Prompt { text } if text::is_small_talk(&text) => {
            EventKind::Prompt { cue: Cue { terms: BTreeMap::new(), ..cue(&text)? }, likely: BTreeMap::new() }
        }
        ReportKind::Prompt { mut text } => {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            // The task before it is over even if this one's words cannot be kept.
            cue(&text).map_or(EventKind::End, |cue| {
                let found =
                    rank::find(scope, &FindRequest { query: text, limit: LIKELY_FILES, ..FindRequest::default() });
                *hits = found.map(|found| found.answer.hits).unwrap_or_default();
                EventKind::Prompt { cue, likely: likely(hits) }
            })
        }
        ReportKind::Search { text } => EventKind::Search(cue(&text)?),
        ReportKind::Grep { text } => EventKind::Grep(cue(&text)?),
        ReportKind::Error { text } => {
            EventKind::Error(rank::cue_of_failure(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)], scope.index)?)
        }
        ReportKind::Open { path } => EventKind::Open { path },
        ReportKind::Read { path, lines } => EventKind::Read(Place::lines(path, lines.map(|l| (l.first, l.last)))),
        ReportKind::Edit { path, lines } => EventKind::Edit(place(path, lines)),
        ReportKind::Revert { path } => EventKind::Revert { path },
        // It has to be spelled out as files first.
        ReportKind::RevertAll { .. } => return None,
        ReportKind::Choice { query, path, lines } => EventKind::Choice { cue: cue(&query)?, place: place(path, lines) },
        ReportKind::Feedback { verdict, path, lines, query } => {
            let verdict = match verdict {
                protocol::ReportedVerdict::Good => Verdict::Good,
                protocol::ReportedVerdict::Bad => Verdict::Bad,
            };
            let session = clean_name(report.session.as_deref());
            let by = Origin { agent: None, session, tree: scope.tree, time: scope.now };
            // The query is written into the event, so that the verdict means the same in any other log.
            let implied = || scope.network.query_behind(&path, verdict, &by).cloned();
            let cue = query.map_or_else(|| Some(implied().unwrap_or_default()), |query| cue(&query))?;
            EventKind::Feedback { verdict, place: place(path, lines), cue }
        }
        ReportKind::Pin { path, pinned: true } => EventKind::Pin { path },
        ReportKind::Pin { path, pinned: false } => EventKind::Unpin { path },
        ReportKind::Rename { from, to } => EventKind::Rename { from, to },
        ReportKind::End => EventKind::End,
    };
    let asker = Asker { session: report.session, agent: report.agent, learn: true };
    Some(event(&asker, scope.tree, report.time.unwrap_or(scope.now), kind))
}

/// An event that still lacks its id.
pub fn event(asker: &Asker, tree: TreeId, time: i64, kind: EventKind) -> Event {
    Event {
        id: EventId::default(),
        time,
        session: clean_name(asker.session.as_deref()),
        agent: clean_name(asker.agent.as_deref()),
        tree,
        kind,
    }
}

fn likely(hits: &[Hit]) -> BTreeMap<RelPath, u16> {
    hits.iter()
        .map(|hit| (hit.path.clone(), (hit.confidence * 1000.0).round() as u16))
        .filter(|(_, share)| *share > 0)
        .collect()
}
