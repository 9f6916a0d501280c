//! Chooses the few catalogs that are worth reading for a query, by the index alone.

use rustc_hash::FxHashMap;

use super::catalog;
use crate::index::gram_query::GramQuery;
use crate::index::{FileId, Role};
use crate::rank::Scope;
use crate::rank::lookup::seen::sighting::Report;
use crate::rank::query::{Form, Query};

const MAX_SOURCE_CATALOGS: usize = 4;
const MAX_OTHER_CATALOGS: usize = 8;
/// A word that more files hold does not help to choose among the catalogs.
const MAX_HOLDERS: usize = 4000;
/// What a phrase adds to the rarity of its words. A large file's filter passes some by chance.
const PHRASE: f32 = 0.3;
/// What a word adds that is spelled with the very accents.
const ACCENTED_WORD: f32 = 1.0;

#[derive(Default)]
pub struct Likely {
    /// How much of the query each catalog holds.
    scores: FxHashMap<FileId, f32>,
    /// The terms that only translations hold.
    pub foreign: Vec<String>,
    is_ascii: bool,
}

impl Likely {
    pub fn of(scope: &Scope, query: &Query, report: &Report) -> Self {
        let mut likely = Self { is_ascii: query.text.is_ascii(), ..Self::default() };
        for term in query.terms.iter().filter(|term| term.form >= Form::Part && term.frequency <= MAX_HOLDERS) {
            let (mut is_translated, mut is_native) = (false, false);
            scope.index.holders(&term.text).for_each(|posting| {
                let role = scope.index.role(posting.file);
                is_native |= role.is(Role::SOURCE_LANGUAGE) || role.is_source();
                if is_catalog(scope, posting.file) {
                    is_translated = true;
                    *likely.scores.entry(posting.file).or_default() += term.rarity;
                }
            });
            if is_translated && !is_native {
                likely.foreign.push(term.text.clone());
            }
        }
        let words = report.words.iter().map(|word| &report.text[word.bytes.clone()]);
        for word in words.filter(|word| !word.is_ascii()) {
            likely.raise_holders(scope, word, ACCENTED_WORD);
            // JSON and Java's bundles may spell all that is beyond ASCII in escapes, which the index takes for words.
            let grams = GramQuery::literal(escaped(word).as_bytes());
            for (file, _) in scope.index.filtered(&grams).filter(|&(file, _)| is_catalog(scope, file)) {
                *likely.scores.entry(file).or_default() += PHRASE;
            }
        }
        report.phrases().for_each(|phrase| likely.raise_holders(scope, phrase, PHRASE));
        likely
    }

    pub fn catalogs(&self, scope: &Scope) -> Vec<FileId> {
        let is_source = |file| scope.index.role(file).is(Role::SOURCE_LANGUAGE);
        let scores = self.scores.iter().map(|(&file, &score)| (file, score));
        let mut best = scope.best_allowed(scores.clone(), MAX_SOURCE_CATALOGS, is_source);
        // Keys and untranslated texts put the source language's words into every other.
        let is_native = self.is_ascii && self.foreign.is_empty();
        let (to_beat, count) = match best.first() {
            Some(&(_, score)) if is_native => (score + PHRASE, MAX_SOURCE_CATALOGS / 2),
            _ => (0.0, MAX_OTHER_CATALOGS),
        };
        best.extend(scope.best_allowed(scores.filter(|&(_, score)| score > to_beat), count, |file| !is_source(file)));
        best.into_iter().map(|(file, _)| file).collect()
    }

    fn raise_holders(&mut self, scope: &Scope, text: &str, worth: f32) {
        let grams = GramQuery::literal(text.as_bytes());
        for (&file, score) in &mut self.scores {
            if scope.index.filter(file).is_some_and(|filter| filter.passes(&grams)) {
                *score += worth;
            }
        }
    }
}

fn is_catalog(scope: &Scope, file: FileId) -> bool {
    scope.index.role(file).is(Role::TRANSLATION) && catalog::is_known(scope.path(file))
}

fn escaped(word: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    word.encode_utf16().map(escape).collect()
}
