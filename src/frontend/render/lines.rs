//! An answer as a list, with a line for each file or each span.

use super::paths::path;
use crate::base::text::printable;
use crate::protocol::{Answer, Hit, Span};
use crate::workspace::location::Location;

/// A file's further spans are worth a row in a person's list from this confidence up.
const WORTH_A_ROW: f32 = 0.05;
const MAX_ABSENT_WORDS: usize = 5;
const MAX_ABSENT_BYTES: usize = 60;

/// `path:line: symbol (lines a-b, 91%): preview`, one line a result.
pub fn plain(answer: &Answer, location: &Location) -> String {
    answer.hits.iter().map(|hit| line(hit, hit.spans.first(), hit.confidence, location)).collect()
}

/// The same, with a line for each listed span.
pub fn plain_spans(answer: &Answer, location: &Location) -> String {
    let mut text = String::new();
    for hit in &answer.hits {
        if hit.spans.is_empty() {
            text += &line(hit, None, hit.confidence, location);
        }
        text.extend(listed_spans(hit).map(|span| line(hit, Some(span), span.confidence, location)));
    }
    text
}

/// The spans that a person is offered: the first, and the others that are exact or have a fair chance.
pub fn listed_spans(hit: &Hit) -> impl Iterator<Item = &Span> {
    let further = hit.spans.iter().skip(1).filter(|span| span.is_exact || span.confidence >= WORTH_A_ROW);
    hit.spans.first().into_iter().chain(further)
}

/// `no file holds: redis, memcached`, if the query has such words.
pub fn absent(answer: &Answer) -> Option<String> {
    if answer.absent.is_empty() {
        return None;
    }
    let shown = |word: &String| printable(&word.as_bytes()[..word.floor_char_boundary(MAX_ABSENT_BYTES)]);
    let words: Vec<String> = answer.absent.iter().take(MAX_ABSENT_WORDS).map(shown).collect();
    let rest = answer.absent.len() - words.len();
    let rest = if rest > 0 { format!(" and {rest} more") } else { String::new() };
    Some(format!("no file holds: {}{rest}", words.join(", ")))
}

/// `3 more files match`, if any do.
pub fn more(answer: &Answer) -> Option<String> {
    let files = match (answer.tier, answer.more) {
        (_, 0) => return None,
        (Some(_), 1) => "file matches",
        (Some(_), _) => "files match",
        // What `next` leaves out has matched no query.
        (None, 1) => "file is less likely",
        (None, _) => "files are less likely",
    };
    Some(format!("{} more {files}", answer.more))
}

/// `symbol (lines a-b, 91%, generated)`.
pub fn summary(hit: &Hit, span: Option<&Span>, confidence: f32) -> String {
    let mut text = String::new();
    if let Some(symbol) = span.and_then(|span| span.symbol.as_ref()) {
        text = printable(symbol.as_bytes()) + " ";
    }
    let lines = match span.map(|span| span.lines) {
        Some(lines) if lines.last > lines.first => format!("lines {}-{}, ", lines.first, lines.last),
        _ => String::new(),
    };
    let mark = if hit.generated { ", generated" } else { "" };
    format!("{text}({lines}{:.0}%{mark})", confidence * 100.0)
}

pub fn preview(span: &Span) -> Option<String> {
    let line = span.preview.as_ref()?;
    if line.is_empty() { None } else { Some(printable(line.replace('\t', " ").as_bytes())) }
}

fn line(hit: &Hit, span: Option<&Span>, confidence: f32, location: &Location) -> String {
    let number = span.map_or(1, |span| span.lines.first);
    let preview = span.and_then(preview).map_or(String::new(), |preview| format!(": {preview}"));
    format!("{}:{number}: {}{preview}\n", path(&hit.path, location), summary(hit, span, confidence))
}
