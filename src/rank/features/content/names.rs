//! The features that come from how much of a file's name and path the query holds.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::base::text;
use crate::index::module_name;
use crate::rank::features::{Find, Table};
use crate::rank::query::{Form, Query, Term};
use crate::rank::{Scope, flag, saturate};

pub fn describe(scope: &Scope, query: &Query, table: &mut Table<Find>) {
    let by_text: FxHashMap<&str, &Term> = query.terms.iter().map(|term| (term.text.as_str(), term)).collect();
    let term_of = |spelling: &str| by_text.get(&*text::stem(spelling)).copied();
    let title: Vec<&Term> = query.terms.iter().filter(|term| term.in_title && term.form != Form::Joined).collect();
    let title_total = title.iter().map(|term| term.weight).sum::<f32>().max(1e-6);
    let spelled = text::parts(query.title);
    let stems: Vec<Cow<str>> = spelled.iter().map(|part| text::stem(part)).collect();
    let mut folders: FxHashMap<&str, (Vec<String>, usize)> = FxHashMap::default();
    for row in 0..table.candidates.len() {
        let file = scope.index.file(table.candidates[row]);
        let parts = text::parts(module_name(&file.path, file.role));
        let found: Vec<Option<&Term>> = parts.iter().map(|part| term_of(part)).collect();
        let whole = term_of(&parts.concat());
        let covered = |test: fn(&Term) -> bool| match whole {
            Some(term) if test(term) => 1.0,
            _ => found.iter().flatten().filter(|term| test(term)).count() as f32 / parts.len().max(1) as f32,
        };
        table[(row, Find::NameCovered)] = covered(|_| true);
        table[(row, Find::NameCoveredByTitle)] = covered(|term| term.in_title);
        table[(row, Find::NameSpelled)] =
            parts.iter().filter(|part| spelled.contains(part)).count() as f32 / parts.len().max(1) as f32;
        table[(row, Find::NamePhrase)] =
            saturate(longest_phrase(&spelled, &stems, &parts).saturating_sub(1) as f32, 1.5);
        table[(row, Find::NameHead)] =
            flag(parts.len() > 1 && found.last().copied().flatten().is_some_and(|term| term.in_title));
        table[(row, Find::WholeName)] = whole.map_or(0.0, |term| term.weight.min(2.0));
        table[(row, Find::WholeNameInTitle)] =
            whole.filter(|term| term.in_title).map_or(0.0, |term| term.rarity.sqrt());

        let (folder_parts, in_query) = folders.entry(file.path.folder()).or_insert_with(|| {
            let parts = text::parts(file.path.folder());
            let in_query = parts.iter().filter(|part| term_of(part).is_some()).count();
            (parts, in_query)
        });
        let in_query = *in_query + found.iter().flatten().count();
        table[(row, Find::PathCovered)] = in_query as f32 / (folder_parts.len() + parts.len()).max(1) as f32;

        let likeness = |term: &&Term| {
            let is_among = |parts: &[String]| parts.iter().any(|part| resembles(term, part));
            term.weight * if is_among(&parts) { 1.0 } else { 0.5 * flag(is_among(folder_parts)) }
        };
        table[(row, Find::NamePrefix)] = title.iter().map(likeness).sum::<f32>() / title_total;
    }
}

/// How many of some words in a row are in a name, as parts of it or run together into one part.
fn longest_phrase(words: &[String], stems: &[Cow<str>], name: &[String]) -> usize {
    let name_stems: Vec<Cow<str>> = name.iter().map(|part| text::stem(part)).collect();
    let mut longest = 0;
    for (at, part) in name.iter().enumerate() {
        for from in 0..words.len() {
            let as_parts = stems[from..].iter().zip(&name_stems[at..]).take_while(|(word, part)| word == part).count();
            longest = longest.max(as_parts).max(words_in(part, &words[from..]));
        }
    }
    longest
}

/// How many of the first words, run together, make up a part. 0 if they do not.
fn words_in(part: &str, words: &[String]) -> usize {
    let mut rest = part;
    for (count, word) in (1..).zip(words) {
        match rest.strip_prefix(word.as_str()) {
            Some("") => return count,
            Some(after) => rest = after,
            None => break,
        }
    }
    0
}

/// Whether one abbreviates the other, both share a long start, or the part has the term inside it.
fn resembles(term: &Term, part: &str) -> bool {
    let shared = term.text.bytes().zip(part.bytes()).take_while(|(a, b)| a == b).count();
    let is_abbreviation = shared >= 3 && (shared == part.len() || shared == term.needle.len());
    is_abbreviation || shared >= 6 || (term.needle.len() >= 4 && part.contains(&term.needle))
}
