//! Where the query's terms stand in one file.

use super::wanted::{Needle, Wanted};
use crate::base::text::{self, FoldedText, LineTable};
use crate::protocol::Lines;
use crate::rank::query::Form;

/// Of each term.
const MAX_OCCURRENCES: usize = 1000;
/// What a word counts that only begins with the term, as `authentication` does with `auth`.
const PREFIX_WORTH: f32 = 0.3;
const MIN_PREFIX_BYTES: usize = 4;
/// No inflection is longer.
const MAX_ENDING_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub struct Occurrence {
    pub line: u32,
    /// Offsets in the file, from the term's start to the end of its word or hump.
    pub start: u32,
    pub end: u32,
    /// Its place among the needles.
    pub needle: u16,
    pub worth: f32,
}

/// In the order of their offsets.
pub struct Finds(Vec<Occurrence>);

impl Finds {
    pub fn new(text: &str, table: &LineTable, wanted: &Wanted) -> Self {
        let folded = FoldedText::new(text);
        let lower = folded.as_str();
        let mut found = Vec::new();
        for (number, needle) in (0..).zip(&wanted.needles) {
            let mut endings: Vec<(&str, bool)> = Vec::new();
            let starts = needle.finder.find_iter(lower.as_bytes()).filter(|&at| begins_part(text, folded.origin(at)));
            for at in starts.take(MAX_OCCURRENCES) {
                let stem_end = at + needle.term.needle.len();
                let ending_bytes = ending_length(text.as_bytes(), folded.origin(stem_end));
                let Some(word) = lower.get(at..stem_end + ending_bytes) else { continue };
                let ending = &word[stem_end - at..];
                let is_term = endings.iter().find(|(known, _)| *known == ending).map(|&(_, is_term)| is_term);
                let is_term = is_term.unwrap_or_else(|| {
                    endings.push((ending, is_inflection(needle, word)));
                    endings[endings.len() - 1].1
                });
                if is_term || needle.term.needle.len() >= MIN_PREFIX_BYTES {
                    let worth = if is_term { 1.0 } else { PREFIX_WORTH };
                    let (start, end) = (folded.origin(at) as u32, (folded.origin(stem_end) + ending_bytes) as u32);
                    found.push(Occurrence { line: 0, start, end, needle: number, worth });
                }
            }
        }
        found.sort_unstable_by_key(|occurrence| (occurrence.start, occurrence.needle));
        found.iter_mut().for_each(|occurrence| occurrence.line = table.number_at(occurrence.start as usize));
        Self(found)
    }

    pub fn within(&self, lines: Lines) -> &[Occurrence] {
        let from = self.0.partition_point(|occurrence| occurrence.line < lines.first);
        &self.0[from..from + self.0[from..].partition_point(|occurrence| occurrence.line <= lines.last)]
    }

    /// The heaviest term on the line whose different terms weigh most, and what they weigh.
    pub fn best_line(&self, lines: Lines, weights: &[f32]) -> Option<(Occurrence, f32)> {
        let weight = |occurrence: &Occurrence| occurrence.worth * weights[usize::from(occurrence.needle)];
        let mut best: Option<(Occurrence, f32)> = None;
        for line in self.within(lines).chunk_by(|a, b| a.line == b.line) {
            let mut seen = 0u64;
            let is_new = |occurrence: &&Occurrence| {
                let before = seen;
                seen |= 1 << occurrence.needle;
                seen != before
            };
            let total: f32 = line.iter().filter(is_new).map(weight).sum();
            if best.is_none_or(|(_, most)| total > most) {
                best =
                    line.iter().rev().max_by(|a, b| weight(a).total_cmp(&weight(b))).map(|heaviest| (*heaviest, total));
            }
        }
        best
    }
}

/// Whether a word or a hump begins here.
fn begins_part(text: &str, at: usize) -> bool {
    let bytes = text.as_bytes();
    let is_hump = || {
        bytes.get(at).is_some_and(u8::is_ascii_uppercase)
            && (!bytes[at - 1].is_ascii_uppercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
    };
    at == 0 || !bytes[at - 1].is_ascii_alphabetic() || is_hump()
}

/// How far the word or hump goes on from here, up to a little more than any inflection.
fn ending_length(bytes: &[u8], from: usize) -> usize {
    let is_after_capital = bytes[..from].last().is_some_and(u8::is_ascii_uppercase);
    let is_shouting = is_after_capital && !bytes.get(from + 1).is_some_and(u8::is_ascii_lowercase);
    let continues = |byte: &&u8| byte.is_ascii_lowercase() || (is_shouting && byte.is_ascii_uppercase());
    bytes[from..].iter().take(MAX_ENDING_BYTES + 1).take_while(continues).count()
}

fn is_inflection(needle: &Needle, word: &str) -> bool {
    let term = needle.term;
    let is_as_typed = word.len() == term.needle.len() && (term.form == Form::Compound || !word.is_ascii());
    is_as_typed || text::stem(word) == term.text
}
