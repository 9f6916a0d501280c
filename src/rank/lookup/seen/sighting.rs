//! Whether a query repeats a text of the program's, or only happens to share words with it.
//!
//! Evidence is counted in words: a word of the text is worth one, and each sign of its having been copied adds some.

use std::ops::Range;

use super::template::{Piece, Template, word_ranges};
use crate::base::text;

/// The evidence at which a text is taken to have been seen.
pub const CONVINCING: f32 = 4.0;
const FILLER: f32 = 0.5;
const UNSPACED_CHARACTER: f32 = 0.5;
const QUOTED: f32 = 2.0;
/// "The empty bin button".
const CALLED_A_CONTROL: f32 = 2.0;
/// It is the whole query, or all that follows a log's prefix.
const ALONE: f32 = 1.0;
const LOGGED: f32 = 2.0;
const CAPITALISED: f32 = 1.0;
const VALUE_FILLED_IN: f32 = 1.0;
/// What it costs that the query has only a part of the text.
const PARTIAL: f32 = 2.0;
const MAX_VALUE_WORDS: usize = 16;
/// More ordinary words than this are the writer's own, and no value.
const MAX_PLAIN_VALUE_WORDS: usize = 3;
const MIN_PHRASE_BYTES: usize = 7;
const MAX_PHRASES: usize = 48;
const LOG_LEVELS: [&str; 7] = ["DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL", "CRITICAL"];
const QUOTATION_MARKS: &str = "\"'`“”„‘’‚«»‹›「」『』【】";
const CONTROLS: &str = "button link label tab menu dialog modal toast tooltip checkbox toggle banner heading message \
                        text placeholder popup knopf schaltflache meldung bouton lien onglet boton botao pulsante knop";
const UNSPACED_CONTROLS: [&str; 6] = ["按钮", "按鈕", "菜单", "提示", "ボタン", "버튼"];

/// A query, as the words in which a text may be sighted.
pub struct Report<'a> {
    pub text: &'a str,
    pub words: Vec<Word>,
}

pub struct Word {
    pub folded: String,
    pub bytes: Range<usize>,
    /// It is neither filler nor a mere letter or two.
    pub is_telling: bool,
}

#[derive(Clone)]
pub struct Sighting {
    /// From the text's first word in the report to its last.
    pub words: Range<usize>,
    /// How many of them are the text's own.
    pub fixed: usize,
    pub evidence: f32,
    pub is_quoted: bool,
    /// A hole holds something that is no ordinary word.
    pub has_value: bool,
}

impl<'a> Report<'a> {
    pub fn new(text: &'a str) -> Self {
        let word = |bytes: Range<usize>| {
            let folded = text::fold(&text[bytes.clone()]);
            Word { is_telling: folded.len() > 2 && !text::is_filler(&folded), folded, bytes }
        };
        Self { text, words: word_ranges(text).into_iter().map(word).collect() }
    }

    /// Some words as they were typed.
    pub fn spelling(&self, words: &Range<usize>) -> &'a str {
        &self.text[self.words[words.start].bytes.start..self.words[words.end - 1].bytes.end]
    }

    /// Runs of two and of four words, by which the n-gram filters tell the files that may have a text.
    pub fn phrases(&self) -> impl Iterator<Item = &'a str> {
        let runs = (0..self.words.len()).flat_map(|start| [start..start + 2, start..start + 4]);
        let phrases = runs.filter(|words| words.end <= self.words.len()).map(|words| self.spelling(&words));
        phrases.filter(|phrase| phrase.len() >= MIN_PHRASE_BYTES).take(MAX_PHRASES)
    }

    /// Whether a sighting is a quotation of a text, letter for letter.
    pub fn quotes(&self, sighting: &Sighting, source: &str) -> bool {
        sighting.is_quoted && self.text.contains(source)
    }

    /// A quick test that most texts fail.
    pub fn shares_a_word_with(&self, source: &str) -> bool {
        let folded = text::fold(source);
        source.contains("\\u") || self.words.iter().any(|word| word.is_telling && folded.contains(&word.folded))
    }

    /// The strongest sighting of a text or of a stretch of it.
    pub fn sighting(&self, template: &Template) -> Option<Sighting> {
        let mut sightings = Vec::new();
        for (first_piece, piece) in template.pieces.iter().enumerate() {
            let Piece::Word(wanted) = piece else { continue };
            let starts = (0..self.words.len()).filter(|&start| self.words[start].folded == *wanted);
            sightings.extend(starts.filter_map(|start| self.sighting_from(template, first_piece, start)));
        }
        sightings.into_iter().max_by(|a, b| a.evidence.total_cmp(&b.evidence))
    }

    fn sighting_from(&self, template: &Template, first_piece: usize, start: usize) -> Option<Sighting> {
        let (before, pieces) = template.pieces.split_at(first_piece);
        let (mut end, mut fixed, mut evidence, mut has_value, mut taken) = (start, 0, 0.0, false, 0);
        for run in pieces.split(|piece| *piece == Piece::Hole) {
            let reach = if taken == 0 { 0 } else { MAX_VALUE_WORDS };
            // The nearest of the places at which most of the run stands.
            let places = (end..=end + reach).rev().map(|at| (at, self.shared_words(run, at)));
            let (at, shared) = places.max_by_key(|&(_, shared)| shared)?;
            if shared == 0 || (taken > 0 && shared < run.len().min(2)) {
                break;
            }
            if at > end && self.is_value(end..at) {
                has_value = true;
            } else if at > end + MAX_PLAIN_VALUE_WORDS {
                break;
            }
            evidence += self.words[at..at + shared].iter().map(Word::worth).sum::<f32>();
            (end, fixed, taken) = (at + shared, fixed + shared, taken + shared);
            if shared < run.len() {
                break;
            }
            taken += 1;
        }
        let is_word = |piece: &Piece| *piece != Piece::Hole;
        let is_partial = before.iter().any(is_word) || pieces.iter().skip(taken).any(is_word);
        let (opens_with_hole, ends_with_hole) =
            (before.last() == Some(&Piece::Hole), !is_partial && pieces.last() == Some(&Piece::Hole));
        has_value |= opens_with_hole && start > 0 && self.is_value(start - 1..start);
        has_value |= ends_with_hole && end < self.words.len() && self.is_value(end..end + 1);

        // Where the text begins or ends with a value, its edge is some words further out.
        let starts = if opens_with_hole { start.saturating_sub(MAX_VALUE_WORDS) } else { start }..=start;
        let ends = end..=if ends_with_hole { self.words.len().min(end + MAX_VALUE_WORDS) } else { end };
        let is_quoted = starts.clone().any(|at| self.is_quote(at)) && ends.clone().any(|at| self.is_quote(at));
        let opens_line = starts.clone().any(|at| at == 0 || self.gap(at).contains([':', ']', '\n']));
        let is_alone = opens_line && ends.clone().any(|at| at == self.words.len() || self.gap(at).contains('\n'));
        let has_capital = template.is_capitalised && self.spelling(&(start..end)).starts_with(char::is_uppercase);
        if is_partial && (evidence < 3.0 || !(is_quoted || is_alone || evidence >= CONVINCING + PARTIAL)) {
            return None;
        }
        let is_headline = self.is_headline_around(start..end);
        let signs = [
            (is_quoted, QUOTED),
            (is_alone, ALONE),
            (has_capital && (is_quoted || (start > 0 && !is_headline)), CAPITALISED),
            (start > 0 && LOG_LEVELS.contains(&self.spelling(&(start - 1..start))), LOGGED),
            (has_value, VALUE_FILLED_IN),
            (!is_headline && self.is_called_a_control(start..end), CALLED_A_CONTROL),
            (is_partial, -PARTIAL),
        ];
        evidence += signs.iter().filter(|(holds, _)| *holds).map(|(_, worth)| worth).sum::<f32>();
        Some(Sighting { words: start..end, fixed, evidence, is_quoted, has_value })
    }

    fn shared_words(&self, run: &[Piece], at: usize) -> usize {
        let is_same = |(piece, word): &(&Piece, &Word)| matches!(piece, Piece::Word(own) if *own == word.folded);
        run.iter().zip(self.words.iter().skip(at)).take_while(is_same).count()
    }

    /// What stands before a word, or after the last.
    fn gap(&self, word: usize) -> &'a str {
        let start = word.checked_sub(1).map_or(0, |previous| self.words[previous].bytes.end);
        &self.text[start..self.words.get(word).map_or(self.text.len(), |word| word.bytes.start)]
    }

    /// An apostrophe inside a word is none.
    fn is_quote(&self, before_word: usize) -> bool {
        let gap = self.gap(before_word);
        let is_inside = (1..self.words.len()).contains(&before_word) && matches!(gap, "'" | "’");
        !is_inside && gap.contains(|c| QUOTATION_MARKS.contains(c))
    }

    fn is_value(&self, words: Range<usize>) -> bool {
        let spelling = self.spelling(&words);
        let is_set_off = self.is_quote(words.start) || self.gap(words.start).contains([':', '(', '[', '=', '/']);
        let runs_on = words.end < self.words.len() && matches!(self.gap(words.end), "." | "_" | "/" | "@" | "-");
        let is_name = words.start > 0 && spelling.starts_with(char::is_uppercase);
        is_set_off || runs_on || is_name || spelling.contains(|c: char| c.is_numeric() || "._/@-".contains(c))
    }

    /// Whether The Other Words Have Capitals Too, so that those of the text mean nothing.
    fn is_headline_around(&self, words: Range<usize>) -> bool {
        let others = self.words[..words.start].iter().skip(1).chain(&self.words[words.end..]);
        let others = others.map(|word| &self.text[word.bytes.clone()]);
        let telling: Vec<&str> =
            others.filter(|word| word.len() > 3 && word.starts_with(char::is_alphabetic)).collect();
        telling.len() > 1 && telling.iter().all(|word| word.starts_with(char::is_uppercase))
    }

    /// A query's first word is as likely its verb: "add recipe button to the toolbar".
    fn is_called_a_control(&self, words: Range<usize>) -> bool {
        let is_control = |at: usize| {
            self.words.get(at).is_some_and(|word| CONTROLS.split(' ').any(|control| control == word.folded))
        };
        let after = self.words.get(words.end).map_or("", |word| &self.text[word.bytes.start..]);
        (words.start > 0 && (is_control(words.start - 1) || is_control(words.end)))
            || UNSPACED_CONTROLS.iter().any(|control| after.starts_with(control))
    }
}

impl Word {
    fn worth(&self) -> f32 {
        if self.folded.starts_with(text::is_unspaced) {
            UNSPACED_CHARACTER
        } else if self.is_telling {
            1.0
        } else {
            FILLER
        }
    }
}

/// Drops each sighting that a stronger one of the same words explains, and puts the strongest first.
pub fn keep_strongest<T>(found: &mut Vec<(Sighting, T)>) {
    found.sort_by(|a, b| b.0.evidence.total_cmp(&a.0.evidence));
    let mut kept: Vec<Sighting> = Vec::new();
    found.retain(|(sighting, _)| {
        let overlaps =
            |other: &Sighting| other.words.start < sighting.words.end && sighting.words.start < other.words.end;
        let is_explained = kept.iter().any(|other| other.evidence > sighting.evidence && overlaps(other));
        if !is_explained {
            kept.push(sighting.clone());
        }
        !is_explained
    });
}
