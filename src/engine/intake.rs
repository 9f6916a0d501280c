//! Turns a client's report into an event: secrets out, text cut short, and what the index knows of it added.

use std::collections::BTreeMap;

use crate::base::rel_path::RelPath;
use crate::base::text::{self, secrets};
use crate::memory::event::{Cue, Event, EventId, EventKind, Verdict, clean_name};
use crate::memory::{Origin, TreeId};
use crate::protocol::{self, Asker, Hit, Report, ReportKind};
use crate::rank::{self, Scope};

/// The start of a longer text says enough, and the rest is a pasted log.
const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_EXTENSION_BYTES: usize = 6;

/// None if the report cannot be cleaned.
pub fn event_of(scope: &Scope, report: Report) -> Option<Event> {
    event_and_hint(scope, report, &mut Vec::new())
}

/// As `event_of`. A prompt is searched for on the way, and leaves the files that are worth a hint in `hint`.
pub fn event_and_hint(scope: &Scope, report: Report, hint: &mut Vec<Hit>) -> Option<Event> {
    let cue = |text: &str| rank::cue_of_request(scope, start_of(text));
    let place = |path, lines| rank::place_of(path, lines, scope.index, scope.source);
    let kind = match report.kind {
        ReportKind::Prompt { text } if text::is_small_talk(&text) => {
            EventKind::Prompt { cue: Cue { terms: BTreeMap::new(), ..cue(&text)? }, likely: BTreeMap::new() }
        }
        ReportKind::Prompt { text } => {
            let prompted =
                rank::hint::for_prompt(scope, start_of(&text), clean_name(report.session.as_deref()).as_deref());
            *hint = prompted.hint;
            // The task before it is over even if this one's words cannot be kept.
            prompted
                .cue
                .map_or(EventKind::End, |cue| EventKind::Prompt { cue, likely: in_thousandths(prompted.likely) })
        }
        ReportKind::Search { text } => EventKind::Search(cue(&text)?),
        ReportKind::Grep { text } => EventKind::Grep(cue(&text)?),
        ReportKind::Error { text } => EventKind::Error(rank::cue_of_failure(start_of(&text), scope.index)?),
        ReportKind::Open { path } => EventKind::Open { path },
        ReportKind::Read { path, lines } => EventKind::Read(rank::place_read(path, lines, scope.index)),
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
    let is_move = matches!(kind, EventKind::Rename { .. });
    if !is_move && kind.subjects().into_iter().any(|path| is_secret_for_path(scope, path)) {
        return None;
    }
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

/// A path that names no file is only a text that someone gave, and may be a secret that was pasted in the wrong place.
fn is_secret_for_path(scope: &Scope, path: &RelPath) -> bool {
    let name = path.as_str();
    if scope.index.id_of(name).is_some() || scope.network.key(name).is_some() {
        return false;
    }
    // A file of another branch may have any name, but it is seldom without a folder and an extension.
    let is_like_file =
        !name.contains(' ') && (name.contains('/') || (1..=MAX_EXTENSION_BYTES).contains(&path.extension().len()));
    let clean = if is_like_file { secrets::scrub(name) } else { rank::cleaned(name, scope.index) };
    clean.as_deref() != Some(name) && scope.source.read(path, 1).is_err()
}

fn start_of(text: &str) -> &str {
    secrets::start_of(text, MAX_TEXT_BYTES)
}

fn in_thousandths(likely: Vec<(RelPath, f32)>) -> BTreeMap<RelPath, u16> {
    let shares = likely.into_iter().map(|(path, probability)| (path, (probability * 1000.0).round() as u16));
    shares.filter(|(_, share)| *share > 0).collect()
}
