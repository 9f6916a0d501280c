//! From a printed message to the format string that it was made from.

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::literals::{is_comment, literals};
use super::sighting::{CONVINCING, Report, Sighting, keep_strongest};
use super::template::Template;
use crate::base::text::LineTable;
use crate::index::FileId;
use crate::index::gram_query::GramQuery;
use crate::rank::Scope;
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member, Pointer};
use crate::rank::query::{Form, Query};

const MAX_READ_FILES: usize = 12;
const MAX_READ_BYTES: usize = 1 << 20;
/// A word or a phrase that more files hold does not help to choose among them.
const MAX_HOLDERS: usize = 2000;
const MAX_LINE_BYTES: usize = 1000;
/// A message that more files print is a figure of speech.
const MAX_PRINTERS: usize = 8;
/// Help texts and descriptions are worded as questions about them are, so words alone have to be more.
const CONVINCING_WITHOUT_VALUE: f32 = CONVINCING + 1.0;
const COMPLAINTS: &str = "already cannot denied error exceeded expected failed invalid logs missing must no not \
                          prints required says too unable unexpected unknown unsupported warning";

/// The lead, with the evidence for it.
pub fn look_up(scope: &Scope, query: &Query, report: &Report) -> Option<(f32, Lead)> {
    if !may_be_printed(report) {
        return None;
    }
    let (mut found, mut read) = (Vec::new(), 0);
    for file in likely_files(scope, query, report) {
        let Some(text) = scope.text(file) else { continue };
        found.extend(sightings(report, &text).into_iter().map(|(sighting, place)| (sighting, (file, place))));
        read += text.len();
        if read > MAX_READ_BYTES {
            break;
        }
    }
    keep_strongest(&mut found);
    let best = found.first()?.0.evidence;
    let mut members: Vec<Member> = Vec::new();
    for (sighting, (file, place)) in found {
        match members.iter_mut().find(|member| member.file == file) {
            Some(member) => member.pointers.push(place),
            None => {
                let why = format!("has the message \"{}\"", report.spelling(&sighting.words));
                members.push(Member::new(file, sighting.evidence / best, why).at([place]));
            }
        }
    }
    if members.len() > MAX_PRINTERS {
        return None;
    }
    Some((best, Lead::new(Claim::IsLiteral, members)?))
}

/// Spares the plain question, which has nothing but small letters and no complaint, the cost of reading.
fn may_be_printed(report: &Report) -> bool {
    let is_plain = report.text.chars().all(|c| c.is_ascii_lowercase() || " ?,".contains(c));
    let complains = report.words.iter().any(|word| COMPLAINTS.split(' ').any(|complaint| complaint == word.folded));
    report.words.len() >= 3 && report.text.contains(|c: char| c == ' ' || !c.is_ascii()) && (complains || !is_plain)
}

/// The source files that seem to hold the rarest of the query's words and phrases. Which of those are values is not
/// known yet, so none is required.
fn likely_files(scope: &Scope, query: &Query, report: &Report) -> Vec<FileId> {
    let mut scores: FxHashMap<FileId, f32> = FxHashMap::default();
    for term in query.terms.iter().filter(|term| term.form >= Form::Part && term.frequency <= MAX_HOLDERS) {
        scope.index.holders(&term.text).for_each(|posting| *scores.entry(posting.file).or_default() += term.rarity);
    }
    for phrase in report.phrases() {
        let grams = GramQuery::literal(phrase.as_bytes());
        let holders: Vec<FileId> = scope.index.filtered(&grams).map(|(file, _)| file).take(MAX_HOLDERS).collect();
        if holders.len() < MAX_HOLDERS {
            let rarity = scope.index.rarity(holders.len());
            holders.into_iter().for_each(|file| *scores.entry(file).or_default() += rarity);
        }
    }
    let best = scope.best_allowed(scores, MAX_READ_FILES, |file| scope.index.role(file).is_source());
    best.into_iter().map(|(file, _)| file).collect()
}

fn sightings(report: &Report, text: &str) -> Vec<(Sighting, Pointer)> {
    let lines = LineTable::new(text);
    let mut found = Vec::new();
    for number in lines_with_words(report, text, &lines) {
        let line = lines.line(number);
        if line.len() > MAX_LINE_BYTES || is_comment(line) {
            continue;
        }
        for literal in literals(line).filter(|literal| is_sentence(literal.text)) {
            let sighting = report.sighting(&Template::parse(literal.text)).filter(is_convincing);
            // A string that is quoted as it stands is one of the query's sites, which are found in every kind of file.
            let sighting = sighting.filter(|sighting| !report.quotes(sighting, literal.text));
            let place = Pointer::Line { line: number, column: Some(literal.start as u32 + 1) };
            found.extend(sighting.map(|sighting| (sighting, place)));
        }
    }
    found
}

/// Not a name, nor a route such as `GET /users`.
fn is_sentence(literal: &str) -> bool {
    literal.split_once(' ').map_or(!literal.is_ascii(), |(_, rest)| rest.contains(' ') || !rest.starts_with('/'))
}

/// The lines that have at least two of the query's words.
fn lines_with_words(report: &Report, text: &str, lines: &LineTable) -> Vec<u32> {
    let lower = text.to_ascii_lowercase();
    let mut numbers = Vec::new();
    for word in report.words.iter().filter(|word| word.is_telling) {
        let needle = report.text[word.bytes.clone()].to_ascii_lowercase();
        numbers.extend(memmem::find_iter(lower.as_bytes(), &needle).map(|at| lines.number_at(at)));
    }
    numbers.sort_unstable();
    numbers.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| same[0]).collect()
}

fn is_convincing(sighting: &Sighting) -> bool {
    sighting.fixed >= 2 && sighting.evidence >= if sighting.has_value { CONVINCING } else { CONVINCING_WITHOUT_VALUE }
}
