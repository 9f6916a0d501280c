//! The places in a file that answer a query. A span's confidence is the file's, times the fitted probability that these
//! are the lines if the file is right, so it compares across files.

mod choose;
mod cut;
mod features;
mod file;
mod finds;
mod lines;
mod names;
mod pointers;
pub mod staleness;
mod wanted;
mod words;

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rustc_hash::FxHashSet;

pub use wanted::Wanted;

use super::features::{Place, Table};
use super::lead::Pointer;
use super::ranking::Entry;
use super::{Scope, order};
use crate::base::text::secrets;
use crate::index::{Contents, FileId, MAX_FILE_BYTES, Role, whole_text};
use crate::protocol::{Hit, Lines, Span};
use file::CutFile;
use lines::LineKind;
use pointers::Choice;

const MAX_PREVIEW_BYTES: usize = 160;
/// So much of a long line is kept before its match.
const PREVIEW_LEAD_BYTES: usize = 40;
/// Reading and cutting the files is a third of an answer's time, so two threads share so many.
const MIN_FILES_TO_SHARE: usize = 4;
/// No answer claims to be certain.
const MAX_CONFIDENCE: f32 = 0.99;
/// A smaller share of a score would be printed as 0.00.
const MIN_SHARE: f32 = 0.005;

/// The entries as results, each with its spans.
pub fn hits(scope: &Scope, entries: Vec<Entry>, wanted: &Wanted) -> Vec<Hit> {
    // Files differ a hundredfold in length, so each thread takes the next one when it is free.
    let next = AtomicUsize::new(0);
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let taken = numbers.map_while(|number| Some((number, entries.get(number)?)));
        taken.map(|(number, entry)| (number, hit(scope, entry, wanted))).collect::<Vec<_>>()
    };
    let mut numbered = if entries.len() < MIN_FILES_TO_SHARE {
        work()
    } else {
        thread::scope(|threads| {
            let helper = threads.spawn(work);
            let mut own = work();
            own.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
            own
        })
    };
    numbered.sort_unstable_by_key(|(number, _)| *number);
    let mut hits: Vec<Hit> = numbered.into_iter().map(|(_, hit)| hit).collect();
    put_exact_spans_first(&mut hits);
    hits
}

/// A file's pieces with their features, for the trainer.
pub fn candidates(
    scope: &Scope,
    id: FileId,
    wanted: &Wanted,
    frames: &[u32],
) -> Option<(Table<Place, usize>, Vec<Lines>)> {
    let text = scope.text(id)?;
    let file = CutFile::new(scope, id, &text, wanted);
    Some((features::describe(scope, &file, wanted, frames), file.pieces.iter().map(|piece| piece.lines).collect()))
}

fn hit(scope: &Scope, entry: &Entry, wanted: &Wanted) -> Hit {
    let confidence = entry.probability.min(MAX_CONFIDENCE);
    let (mut spans, mut why) = (Vec::new(), entry.why.clone());
    if let Some(text) = text_of(scope, entry) {
        let file = CutFile::new(scope, entry.file, &text, wanted);
        let shares = scope.models.span.probabilities(&features::describe(scope, &file, wanted, &entry.frames));
        let choices = choose::choose(&file, &shares, &entry.pointers, confidence);
        let (weights, _) = words::local_weights(&file, wanted);
        spans = choices.iter().map(|choice| span(&file, choice, &weights, confidence)).collect();
        if let Some(position) = choices.first().and_then(|best| best.definition)
            && file.definitions[position].kind.defines()
            && names::name_match(&file, wanted, position).weight > 0.0
        {
            why.extend(file.name(position).map(|name| format!("defines {}", clipped(name))));
        }
    }
    let mut seen = FxHashSet::default();
    why.retain(|reason| seen.insert(reason.clone()));
    let mut explanation = entry.explanation.clone();
    if let Some(explanation) = &mut explanation {
        explanation.features.retain(|feature| feature.share.abs() >= MIN_SHARE);
        explanation.features.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
    }
    let generated = scope.index.role(entry.file).is(Role::GENERATED);
    Hit { path: scope.path(entry.file).clone(), spans, confidence, generated, why, explanation }
}

/// A line that is pointed to may lie past the part of a long file that is indexed.
fn text_of(scope: &Scope, entry: &Entry) -> Option<String> {
    let info = scope.index.file(entry.file);
    let has_line =
        entry.pointers.iter().any(|(pointer, _)| matches!(pointer, Pointer::Line { .. } | Pointer::Site { .. }));
    if has_line && info.contents == Contents::LongText {
        let bytes = scope.source.read(&info.path, MAX_FILE_BYTES).ok()?;
        return Some(whole_text(&info.path, &bytes)?.into_owned());
    }
    scope.text(entry.file)
}

fn span(file: &CutFile, choice: &Choice, weights: &[f32], file_confidence: f32) -> Span {
    let Choice { lines, is_exact, share, .. } = *choice;
    let by_terms = || {
        let (best, _) = file.finds.best_line(lines, weights)?;
        Some((best.line, Some(best.start - file.offset_of(file.table.line(best.line)) as u32)))
    };
    let is_code =
        |line: &u32| !matches!(file.layout.kind(*line), LineKind::Comment | LineKind::Annotation | LineKind::Blank);
    let first_code = || ((lines.first..=lines.last).find(is_code).unwrap_or(lines.first), None);
    let (focus, column) = choice.focus.or_else(by_terms).unwrap_or_else(first_code);
    // A stretch goes by the declaration that it was chosen for.
    let definition = choice.definition.or_else(|| file.definition_at(focus));
    let whole = definition.map(|position| file.lines_of(position));
    Span {
        lines,
        symbol: definition.and_then(|position| file.name(position)).map(|name| clipped(name).to_owned()),
        confidence: file_confidence * share,
        focus,
        column,
        preview: preview(file.table.line(focus), column),
        within: whole.filter(|whole| whole.overlaps(lines) && (whole.first < lines.first || whole.last > lines.last)),
        is_exact,
    }
}

/// Secrets are looked for in more than is shown, so that none is cut in two and missed.
fn preview(line: &str, column: Option<u32>) -> Option<String> {
    let match_at = column.map_or(0, |column| column as usize);
    let is_far = match_at > MAX_PREVIEW_BYTES + (line.len() - line.trim_start().len());
    let from = if is_far { line.floor_char_boundary(match_at.saturating_sub(2 * MAX_PREVIEW_BYTES)) } else { 0 };
    let near = line[from..].trim_start();
    let clean = secrets::scrub(&near[..near.floor_char_boundary(6 * MAX_PREVIEW_BYTES)])?;
    let skipped =
        if is_far { clean.floor_char_boundary((match_at - from).saturating_sub(PREVIEW_LEAD_BYTES)) } else { 0 };
    Some(clipped(&clean[skipped..]).trim_end().to_owned())
}

/// Whoever sorts the spans by confidence is to meet every exact one before any other.
fn put_exact_spans_first(hits: &mut [Hit]) {
    let mut spans: Vec<&mut Span> = hits.iter_mut().flat_map(|hit| &mut hit.spans).collect();
    if spans.iter().any(|span| span.is_exact) {
        spans.sort_by(|a, b| b.is_exact.cmp(&a.is_exact).then(b.confidence.total_cmp(&a.confidence)));
        let exact = spans.iter().filter(|span| span.is_exact).count();
        order::make_descending(spans.into_iter().map(|span| &mut span.confidence).collect(), exact);
    }
}

fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_PREVIEW_BYTES)]
}
