//! `find --code`: the source of the likeliest spans, so that no read has to follow the search.
//!
//! `places` chooses among the spans, `excerpt` reads their lines, `plan` shares out the budget and `page` writes the
//! text. The files are read here, in the client, so their contents never cross the daemon's socket.

mod excerpt;
mod page;
mod places;
mod plan;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::budget::{BYTES_PER_TOKEN, fit_commits, room_for_commits};
use super::commits::commits;
use super::palette::{ASIDE, Palette};
use super::{lines, uses};
use crate::base::rel_path::RelPath;
use crate::base::text::{counted, printable, printable_json};
use crate::protocol::uses::Callers;
use crate::protocol::{Answer, Hit, Span};
use crate::workspace::location::Location;
use excerpt::{Excerpt, Line};
use page::Page;
use plan::Plan;

/// In tokens.
pub const DEFAULT_BUDGET: usize = 2000;

/// The reply for a model or a person. Colours do not count against the budget.
pub fn text(
    answer: &Answer,
    callers: Option<&Callers>,
    location: &Location,
    budget: usize,
    palette: Palette,
) -> String {
    let room = budget.saturating_mul(BYTES_PER_TOKEN);
    let absent = lines::absent(answer).map_or(String::new(), |absent| format!("({absent})\n"));
    let mut callers = callers.map_or(String::new(), |callers| format!("\n{}\n", uses::callers(callers, location)));
    // The code matters more.
    if callers.len() > room / 4 {
        callers.clear();
    }
    let mut commits = commits(answer, location, room_for_commits(budget));
    if !commits.is_empty() {
        commits.insert(0, '\n');
    }
    let write = |plan: &Plan, palette: Palette| {
        let body =
            if answer.hits.is_empty() { "Nothing found.\n".into() } else { Page { location, palette }.write(plan) };
        let left_out = left_out(answer, plan, budget).map(|remark| palette.paint(ASIDE, &remark) + "\n");
        format!("{absent}{body}{}{callers}{commits}", left_out.unwrap_or_default())
    };
    let places = places::of(answer, &location.root, room);
    write(&Plan::fitted(&places, room, |plan| write(plan, Palette::Plain).len()), palette)
}

/// The JSON of `find`, as one line, with only the places that the text would name, and `text` where it has code.
pub fn json(answer: &Answer, root: &Path, budget: usize) -> String {
    let room = budget.saturating_mul(BYTES_PER_TOKEN);
    let answer = &mut answer.clone();
    fit_commits(answer, budget);
    let mut places = places::of(answer, root, room);
    for place in &mut places {
        place.excerpt = place.excerpt.take().map(|excerpt| excerpt.and_then(Excerpt::verbatim));
    }
    let write = |plan: &Plan| {
        let (shown, codes) = as_planned(answer, plan, budget);
        let mut object = super::json::json(&shown);
        for (result, codes) in codes.iter().enumerate() {
            for (span, lines) in codes.iter().enumerate().filter(|(_, lines)| !lines.is_empty()) {
                let text: String = lines.iter().map(|line| line.original.as_str()).collect();
                object["results"][result]["spans"][span]["text"] = text.into();
            }
        }
        printable_json(format!("{object}\n"))
    };
    write(&Plan::fitted(&places, room, |plan| write(plan).len()))
}

/// The numbered lines of one span, around its focus, in at most `room` bytes. None if they cannot be shown.
pub fn numbered(root: &Path, path: &RelPath, span: &Span, room: usize) -> Option<String> {
    let code = excerpt::read(root, path, &[(span, span.lines)]).pop()?.ok()?;
    let lines = &code.lines[code.window(room, usize::MAX)];
    if lines.is_empty() { None } else { Some(page::numbered(lines, None, Palette::Plain)) }
}

/// What the reply lacks and no heading tells of, in brackets.
fn left_out(answer: &Answer, plan: &Plan, budget: usize) -> Option<String> {
    let mut remarks = Vec::new();
    if plan.lacks_code() {
        remarks.push(format!("no room for code in {budget} tokens"));
    } else if plan.unnamed() > 0 {
        remarks.push(format!("{} cut to fit {budget} tokens", counted(plan.unnamed(), "place")));
    }
    // The files beyond the limit are even less likely than the last one.
    if answer.hits.last().is_some_and(|last| !places::is_negligible(last)) {
        remarks.extend(lines::more(answer));
    }
    remarks.extend(answer.note.as_ref().map(|note| printable(note.as_bytes())));
    if remarks.is_empty() { None } else { Some(format!("({})", remarks.join("; "))) }
}

/// The answer with only the plan's places, each cut to the lines that are shown, and those lines by result and span.
fn as_planned<'a>(answer: &Answer, plan: &Plan<'a>, budget: usize) -> (Answer, Vec<Vec<&'a [Line]>>) {
    let mut notes: Vec<String> = answer.note.iter().cloned().collect();
    let cut = format!("cut to fit {budget} tokens");
    if plan.lacks_code() {
        notes.push(format!("no room for code in {budget} tokens"));
    } else if plan.is_cut() && !notes.iter().any(|note| note.ends_with(&cut)) {
        notes.push(cut);
    }
    let mut entries: Vec<_> = plan.entries().collect();
    entries.sort_by_key(|(place, _)| (place.rank, place.hit.spans.iter().position(|span| Some(span) == place.span)));
    let (mut hits, mut codes) = (Vec::new(), Vec::new());
    for of_file in entries.chunk_by(|a, b| a.0.rank == b.0.rank) {
        let (hit, mut spans) = (of_file[0].0.hit, Vec::new());
        for (place, lines) in of_file {
            let Some(span) = place.span else { continue };
            spans.push(Span { lines: page::extent(lines).unwrap_or(span.lines), ..span.clone() });
            notes.extend(page::why_no_code(place).map(|why| format!("{}:{}: {why}", hit.path, span.focus)));
        }
        hits.push(Hit { spans, ..hit.clone() });
        codes.push(of_file.iter().map(|&(_, lines)| lines).collect());
    }
    let (more, confidence) =
        (answer.more + answer.hits.len() - hits.len(), hits.first().map_or(0.0, |hit| hit.confidence));
    let note = if notes.is_empty() { None } else { Some(notes.join("; ")) };
    (Answer { hits, more, confidence, note, ..answer.clone() }, codes)
}
