//! Finds the lines of a result that answer the query, and the definition that they belong to.

use memchr::memmem;

use super::query::{Form, Term};
use super::ranking::Entry;
use super::{Scope, saturate};
use crate::index::{Contents, MAX_FILE_BYTES, Span};
use crate::protocol::{Hit, Lines};
use crate::text::{self, LineTable, secrets};

/// The heaviest terms of a long query decide.
const MAX_NEEDLES: usize = 16;
const MAX_OCCURRENCES: usize = 2000;
/// Lines this close belong together where no definition holds them.
const WINDOW_LINES: u32 = 6;
/// A longer definition is not offered whole, unless it is its name that matches.
const MAX_SPAN_LINES: u32 = 200;
const MAX_PREVIEW_BYTES: usize = 160;

/// A term's number, and a line that holds it.
type Occurrence = (u32, usize);

/// An entry as a result, with its lines, symbol and preview.
pub fn hit(scope: &Scope, mut entry: Entry, terms: &[Term], explain: bool) -> Hit {
    let info = scope.index.file(entry.file);
    let mut why = std::mem::take(&mut entry.why);
    let (mut lines, mut symbol, mut preview) = (entry.line.map(|line| Lines { first: line, last: line }), None, None);
    let whole = || text::decode(&scope.source.read(&info.path, MAX_FILE_BYTES).ok()?).map(std::borrow::Cow::into_owned);
    let text =
        if entry.line.is_some() && info.contents == Contents::LongText { whole() } else { scope.text(entry.file) };
    if let Some(text) = text {
        let table = LineTable::new(&text);
        if let Some(place) = place(scope, &entry, &text, &table, terms) {
            lines = Some(place.lines);
            symbol = place.span.and_then(|span| span.name(&table)).map(|name| clipped(name).to_owned());
            preview = secrets::scrub(clipped_to(table.line(place.best_line).trim(), 4 * MAX_PREVIEW_BYTES))
                .map(|line| clipped(&line).to_owned());
            why.extend(symbol.as_ref().filter(|_| place.by_name).map(|name| format!("defines {name}")));
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    why.retain(|reason| seen.insert(reason.clone()));
    entry.explanation.features.retain(|feature| feature.share.abs() >= 0.005);
    entry.explanation.features.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
    let explanation = explain.then_some(entry.explanation);
    Hit { path: info.path.clone(), lines, symbol, confidence: entry.probability.min(0.99), why, preview, explanation }
}

struct Place {
    lines: Lines,
    span: Option<Span>,
    best_line: u32,
    by_name: bool,
}

fn place(scope: &Scope, entry: &Entry, text: &str, table: &LineTable, terms: &[Term]) -> Option<Place> {
    let spans = scope.index.spans(entry.file);
    let around = |line: u32| spans.iter().filter(|span| span.holds(line)).min_by_key(|span| span.line_count()).copied();
    let whole = |span: Span, best_line, by_name| Place {
        lines: Lines { first: span.line, last: span.end_line },
        span: Some(span),
        best_line,
        by_name,
    };
    if let Some(line) = entry.line.map(|line| line.min(table.count())) {
        if let Some(span) = spans.iter().find(|span| span.line == line && entry.symbol.is_some()) {
            return Some(whole(*span, line, true));
        }
        return Some(Place {
            lines: Lines { first: line, last: line },
            span: around(line),
            best_line: line,
            by_name: false,
        });
    }

    let mut terms: Vec<&Term> = terms.iter().filter(|term| term.frequency > 0 || term.form == Form::Word).collect();
    let weight = |term: &Term| term.weight * if term.in_title { 2.0 } else { 1.0 };
    terms.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    terms.truncate(MAX_NEEDLES);
    let weights: Vec<f32> = terms.iter().map(|term| weight(term)).collect();
    let found = occurrences(text, table, &terms);
    let between =
        |first: u32, last: u32| &found[found.partition_point(|o| o.0 < first)..found.partition_point(|o| o.0 <= last)];
    let score = |first: u32, last: u32| {
        let mut counts = [0.0f32; MAX_NEEDLES];
        between(first, last).iter().for_each(|&(_, term)| counts[term] += 1.0);
        let half = 0.25 + (last - first) as f32 / 100.0;
        weights.iter().zip(counts).map(|(weight, count)| weight * saturate(count, half)).sum::<f32>()
    };
    let best_line = |first: u32, last: u32| {
        first_best(between(first, last).iter().map(|&(line, _)| (line, score(line, line))))
            .map_or(first, |(line, _)| line)
    };
    let name_score = |span: &Span| {
        let name = span.name(table).unwrap_or("").to_lowercase();
        let held = between(span.line, span.line).iter().filter(|&&(_, term)| name.contains(&terms[term].needle));
        let (weight, bytes) =
            held.fold((0.0, 0), |(w, b), &(_, term)| (w + weights[term], b + terms[term].needle.len()));
        weight * (0.4 + 0.6 * (bytes as f32 / name.len().max(1) as f32).min(1.0))
    };

    let is_wanted = |span: &&Span| entry.symbol.is_none() || span.name(table) == entry.symbol.as_deref();
    let relevant = spans
        .iter()
        .filter(is_wanted)
        .filter(|span| entry.symbol.is_some() || !between(span.line, span.end_line).is_empty());
    // The comment above a definition says what it is for.
    let best_span = first_best(
        relevant.map(|span| (*span, score(span.line.saturating_sub(3), span.end_line) + 0.7 * name_score(span))),
    );
    let best_window = first_best(found.iter().map(|&(line, _)| (line, 0.8 * score(line, line + WINDOW_LINES))));
    match (best_span, best_window) {
        (Some((span, _)), _) if entry.symbol.is_some() => Some(whole(span, span.line, true)),
        (Some((span, span_score)), Some((_, window_score)))
            if span_score >= window_score && (span.line_count() <= MAX_SPAN_LINES || name_score(&span) > 0.0) =>
        {
            let by_name = name_score(&span) > 0.0;
            Some(whole(span, if by_name { span.line } else { best_line(span.line, span.end_line) }, by_name))
        }
        (_, Some((first, _))) => {
            let last = between(first, first + WINDOW_LINES).last().map_or(first, |&(line, _)| line);
            let line = best_line(first, last);
            Some(match around(line) {
                Some(span) if span.line_count() <= MAX_SPAN_LINES => whole(span, line, false),
                span => Place { lines: Lines { first, last }, span, best_line: line, by_name: false },
            })
        }
        _ => None,
    }
}

/// Where each term begins a word or a hump, by line, once for each line.
fn occurrences(text: &str, table: &LineTable, terms: &[&Term]) -> Vec<Occurrence> {
    let (bytes, lower) = (text.as_bytes(), text.to_ascii_lowercase());
    let begins_part = |&at: &usize| at == 0 || !bytes[at - 1].is_ascii_alphabetic() || bytes[at].is_ascii_uppercase();
    let mut found = Vec::new();
    for (number, term) in terms.iter().enumerate().filter(|(_, term)| !term.needle.is_empty()) {
        let starts = memmem::find_iter(lower.as_bytes(), &term.needle).filter(begins_part).take(MAX_OCCURRENCES);
        found.extend(starts.map(|at| (table.number_at(at), number)));
    }
    found.sort_unstable();
    found.dedup();
    found
}

fn first_best<T>(scored: impl Iterator<Item = (T, f32)>) -> Option<(T, f32)> {
    scored.reduce(|best, other| if other.1 > best.1 { other } else { best })
}

fn clipped(text: &str) -> &str {
    clipped_to(text, MAX_PREVIEW_BYTES)
}

fn clipped_to(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
