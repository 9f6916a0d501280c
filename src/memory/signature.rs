//! A query as a weighted set of terms, and how much two of those have in common.

use super::event::Cue;
use crate::base::text::{TermHash, subject, term_hash};

/// A term that the query adds may change what is asked for, while one that it leaves out mostly just shortens it.
const ADDED_TERM_COST: f32 = 1.5;
const OMITTED_TERM_COST: f32 = 0.6;
/// The overlap of a query whose terms all come from a remembered definition, and none from the remembered query.
const PARAPHRASE_OVERLAP: f32 = 0.6;
/// One shared term is a coincidence.
const MIN_PARAPHRASE_TERMS: usize = 2;

/// What is left of the weight of a word such as "fix".
const PADDING_SHARE: f32 = 0.2;

/// Sorted by hash.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature(Vec<SignedTerm>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct SignedTerm {
    hash: TermHash,
    weight: f32,
    is_subject: bool,
}

impl Signature {
    pub fn of(cue: &Cue) -> Self {
        let signed = |(term, &weight): (&String, &u8)| SignedTerm {
            hash: term_hash(term),
            weight: f32::from(weight.max(1)) * if subject::is_padding(term) { PADDING_SHARE } else { 1.0 },
            // A template's terms are kept with no weight.
            is_subject: weight > 0 && subject::is_subject(term),
        };
        let mut terms: Vec<_> = cue.terms.iter().map(signed).collect();
        terms.sort_unstable_by_key(|term| term.hash);
        Self(terms)
    }

    pub fn terms(&self) -> impl Iterator<Item = TermHash> {
        self.0.iter().map(|term| term.hash)
    }

    /// The terms that say what it is about, as opposed to what is to be done.
    pub fn subject(&self) -> impl Iterator<Item = TermHash> {
        self.0.iter().filter(|term| term.is_subject).map(|term| term.hash)
    }

    pub fn has_subject(&self) -> bool {
        self.subject().next().is_some()
    }

    /// How well this query matches a remembered one, from 0 to 1. Order and filler count for nothing, and neither does
    /// a match that leaves the whole subject out.
    pub fn overlap(&self, remembered: &Self) -> f32 {
        if remembered.has_subject() && !remembered.subject().any(|term| self.has(term)) {
            return 0.0;
        }
        let (shared, added) = self.split(|term| remembered.has(term));
        let (_, omitted) = remembered.split(|term| self.has(term));
        shared / (shared + ADDED_TERM_COST * added + OMITTED_TERM_COST * omitted).max(f32::MIN_POSITIVE)
    }

    /// The overlap when the terms of a remembered definition may stand in for those of the remembered query.
    pub fn paraphrase_overlap(&self, remembered: &Self, symbol_terms: &[TermHash]) -> f32 {
        let is_known = |term| remembered.has(term) || symbol_terms.contains(&term);
        if self.terms().filter(|&term| is_known(term)).count() < MIN_PARAPHRASE_TERMS || !self.subject().any(is_known) {
            return 0.0;
        }
        let (known, added) = self.split(is_known);
        let (kept, omitted) = remembered.split(|term| self.has(term));
        let faithfulness = PARAPHRASE_OVERLAP + (1.0 - PARAPHRASE_OVERLAP) * kept / (kept + omitted).max(1.0);
        faithfulness * known / (known + added)
    }

    pub fn has(&self, term: TermHash) -> bool {
        self.0.binary_search_by_key(&term, |term| term.hash).is_ok()
    }

    /// The weight of the terms that pass a test, and of those that do not.
    fn split(&self, test: impl Fn(TermHash) -> bool) -> (f32, f32) {
        self.0.iter().fold(
            (0.0, 0.0),
            |(yes, no), term| {
                if test(term.hash) { (yes + term.weight, no) } else { (yes, no + term.weight) }
            },
        )
    }
}
