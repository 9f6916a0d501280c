//! Finds the lines of a result that answer the query, and the definition that they belong to.

pub mod staleness;

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::query::{Form, Term};
use super::ranking::Entry;
use super::{Scope, saturate};
use crate::base::text::{self, LineTable, secrets};
use crate::index::{Contents, IndexedDefinition, MAX_FILE_BYTES, Role};
use crate::protocol::{Hit, Lines, Span};

/// The heaviest terms of a long query decide.
const MAX_NEEDLES: usize = 16;
const MAX_OCCURRENCES: usize = 2000;
/// Lines this close belong together where no definition holds them.
const WINDOW_LINES: u32 = 6;
/// A longer definition is not offered whole, unless it is its name that matches.
const MAX_SPAN_LINES: u32 = 200;
const MAX_PREVIEW_BYTES: usize = 160;
/// The lines above a definition count as its own, since a comment there says what it is for.
const COMMENT_LINES: u32 = 3;
/// What a definition's name adds to its score, and what a window's score is worth beside a definition's.
const NAME_WORTH: f32 = 0.7;
const WINDOW_WORTH: f32 = 0.8;
/// No answer claims to be certain.
const MAX_CONFIDENCE: f32 = 0.99;
/// A smaller share of a score would be printed as 0.00.
const MIN_SHARE: f32 = 0.005;

/// A line, and the number of a term that it holds.
type Occurrence = (u32, usize);

/// An entry as a result, with its lines, symbol and preview.
pub fn hit(scope: &Scope, mut entry: Entry, terms: &[Term], explain: bool) -> Hit {
    let info = scope.index.file(entry.file);
    let mut why = std::mem::take(&mut entry.why);
    let (confidence, mut spans) = (entry.probability.min(MAX_CONFIDENCE), Vec::new());
    let whole = || text::decode(&scope.source.read(&info.path, MAX_FILE_BYTES).ok()?).map(std::borrow::Cow::into_owned);
    let text =
        if entry.line.is_some() && info.contents == Contents::LongText { whole() } else { scope.text(entry.file) };
    if let Some(text) = text {
        let table = LineTable::new(&text);
        if let Some(place) = place(scope, &entry, &text, &table, terms) {
            let symbol = place.span.and_then(|span| span.name(&table)).map(|name| clipped(name).to_owned());
            let preview = secrets::scrub(clipped_to(table.line(place.best_line).trim(), 4 * MAX_PREVIEW_BYTES))
                .map(|line| clipped(&line).to_owned());
            why.extend(symbol.as_ref().filter(|_| place.by_name).map(|name| format!("defines {name}")));
            let (lines, focus) = (place.lines, place.best_line);
            spans.push(Span { lines, symbol, confidence, focus, column: None, preview, within: None, is_exact: false });
        }
    }
    let mut seen = FxHashSet::default();
    why.retain(|reason| seen.insert(reason.clone()));
    entry.explanation.features.retain(|feature| feature.share.abs() >= MIN_SHARE);
    entry.explanation.features.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
    let explanation = explain.then_some(entry.explanation);
    let generated = scope.index.role(entry.file).is(Role::GENERATED);
    Hit { path: info.path.clone(), spans, confidence, generated, why, explanation }
}

struct Place {
    lines: Lines,
    span: Option<IndexedDefinition>,
    best_line: u32,
    by_name: bool,
}

impl Place {
    fn whole(span: IndexedDefinition, best_line: u32, by_name: bool) -> Self {
        Self { lines: Lines { first: span.line, last: span.end_line }, span: Some(span), best_line, by_name }
    }
}

fn place(scope: &Scope, entry: &Entry, text: &str, table: &LineTable, terms: &[Term]) -> Option<Place> {
    let spans = scope.index.definitions(entry.file);
    if let Some(line) = entry.line.map(|line| line.min(table.count())) {
        return Some(match spans.iter().find(|span| span.line == line && entry.symbol.is_some()) {
            Some(&span) => Place::whole(span, line, true),
            None => Place {
                lines: Lines { first: line, last: line },
                span: around(&spans, line),
                best_line: line,
                by_name: false,
            },
        });
    }
    let finds = Finds::new(text, table, terms);
    let Some(symbol) = entry.symbol.as_deref() else { return finds.best_place(&spans) };
    match finds.best_span(spans.iter().filter(|span| span.name(table) == Some(symbol))) {
        Some((span, _)) => Some(Place::whole(span, span.line, true)),
        None => finds.best_window().map(|(first, _)| finds.window_place(&spans, first)),
    }
}

/// The innermost definition that holds a line.
fn around(spans: &[IndexedDefinition], line: u32) -> Option<IndexedDefinition> {
    spans.iter().filter(|span| span.holds(line)).min_by_key(|span| span.line_count()).copied()
}

/// Where the heaviest terms of a query stand in one file.
struct Finds<'a> {
    table: &'a LineTable<'a>,
    terms: Vec<&'a Term>,
    weights: Vec<f32>,
    /// In the order of their lines.
    occurrences: Vec<Occurrence>,
}

impl<'a> Finds<'a> {
    fn new(text: &str, table: &'a LineTable<'a>, terms: &'a [Term]) -> Self {
        let mut terms: Vec<&Term> = terms.iter().filter(|term| term.frequency > 0 || term.form == Form::Word).collect();
        let weight = |term: &Term| term.weight * term.prominence();
        terms.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        terms.truncate(MAX_NEEDLES);
        let weights = terms.iter().map(|term| weight(term)).collect();
        Self { table, occurrences: occurrences(text, table, &terms), terms, weights }
    }

    /// The best definition, unless a few lines anywhere say more.
    fn best_place(&self, spans: &[IndexedDefinition]) -> Option<Place> {
        let (first, window_score) = self.best_window()?;
        let relevant = spans.iter().filter(|span| !self.between(span.line, span.end_line).is_empty());
        match self.best_span(relevant).filter(|&(_, score)| score >= window_score) {
            Some((span, _)) if self.name_score(&span) > 0.0 => Some(Place::whole(span, span.line, true)),
            Some((span, _)) if span.line_count() <= MAX_SPAN_LINES => {
                Some(Place::whole(span, self.best_line(span.line, span.end_line), false))
            }
            _ => Some(self.window_place(spans, first)),
        }
    }

    /// The window from line `first`, or the definition around it if that is short enough.
    fn window_place(&self, spans: &[IndexedDefinition], first: u32) -> Place {
        let last = self.between(first, first + WINDOW_LINES).last().map_or(first, |&(line, _)| line);
        let best_line = self.best_line(first, last);
        match around(spans, best_line) {
            Some(span) if span.line_count() <= MAX_SPAN_LINES => Place::whole(span, best_line, false),
            span => Place { lines: Lines { first, last }, span, best_line, by_name: false },
        }
    }

    fn best_span<'s>(&self, spans: impl Iterator<Item = &'s IndexedDefinition>) -> Option<(IndexedDefinition, f32)> {
        let body = |span: &IndexedDefinition| self.score(span.line.saturating_sub(COMMENT_LINES), span.end_line);
        first_best(spans.map(|span| (*span, body(span) + NAME_WORTH * self.name_score(span))))
    }

    /// Its first line, and its score.
    fn best_window(&self) -> Option<(u32, f32)> {
        let scored = |&(line, _): &Occurrence| (line, WINDOW_WORTH * self.score(line, line + WINDOW_LINES));
        first_best(self.occurrences.iter().map(scored))
    }

    fn best_line(&self, first: u32, last: u32) -> u32 {
        let lines = self.between(first, last).iter().map(|&(line, _)| (line, self.score(line, line)));
        first_best(lines).map_or(first, |(line, _)| line)
    }

    /// As in BM25, a term counts less each time, and a longer range needs it more often.
    fn score(&self, first: u32, last: u32) -> f32 {
        let mut counts = [0.0f32; MAX_NEEDLES];
        self.between(first, last).iter().for_each(|&(_, term)| counts[term] += 1.0);
        let half = 0.25 + (last - first) as f32 / 100.0;
        self.weights.iter().zip(counts).map(|(weight, count)| weight * saturate(count, half)).sum()
    }

    /// The weight of the terms in a definition's name, in full only if they are all of it.
    fn name_score(&self, span: &IndexedDefinition) -> f32 {
        let name = span.name(self.table).unwrap_or("").to_lowercase();
        let (mut weight, mut bytes) = (0.0, 0);
        for &(_, term) in self.between(span.line, span.line) {
            if name.contains(&self.terms[term].needle) {
                weight += self.weights[term];
                bytes += self.terms[term].needle.len();
            }
        }
        weight * (0.4 + 0.6 * (bytes as f32 / name.len().max(1) as f32).min(1.0))
    }

    fn between(&self, first: u32, last: u32) -> &[Occurrence] {
        let all = &self.occurrences;
        &all[all.partition_point(|&(line, _)| line < first)..all.partition_point(|&(line, _)| line <= last)]
    }
}

/// Where each term begins a word or a hump, by line, once for each line.
fn occurrences(text: &str, table: &LineTable, terms: &[&Term]) -> Vec<Occurrence> {
    let (bytes, lower) = (text.as_bytes(), text::FoldedText::new(text));
    let begins_part = |&at: &usize| at == 0 || !bytes[at - 1].is_ascii_alphabetic() || bytes[at].is_ascii_uppercase();
    let mut found = Vec::new();
    for (number, term) in terms.iter().enumerate().filter(|(_, term)| !term.needle.is_empty()) {
        let starts = memmem::find_iter(lower.as_str().as_bytes(), &term.needle)
            .map(|at| lower.origin(at))
            .filter(begins_part)
            .take(MAX_OCCURRENCES);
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
