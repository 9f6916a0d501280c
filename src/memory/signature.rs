//! A query as a weighted set of terms, and how much two of those have in common.

use serde::{Deserialize, Serialize};

use super::event::Cue;
use crate::base::text::{TermHash, term_hash};

/// A term that the query adds may change what is asked for, while one that it leaves out mostly just shortens it.
const ADDED_TERM_COST: f32 = 1.5;
const OMITTED_TERM_COST: f32 = 0.6;
/// The overlap of a query whose terms all come from a remembered definition, and none from the remembered query.
const PARAPHRASE_OVERLAP: f32 = 0.6;
/// One shared term is a coincidence.
const MIN_PARAPHRASE_TERMS: usize = 2;

/// Sorted by hash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature(Vec<(TermHash, u8)>);

impl Signature {
    pub fn of(cue: &Cue) -> Self {
        let mut terms: Vec<_> = cue.terms.iter().map(|(term, &weight)| (term_hash(term), weight.max(1))).collect();
        terms.sort_unstable();
        Self(terms)
    }

    pub fn terms(&self) -> impl Iterator<Item = TermHash> {
        self.0.iter().map(|&(term, _)| term)
    }

    /// How well this query matches a remembered one, from 0 to 1. Order and filler count for nothing.
    pub fn overlap(&self, remembered: &Self) -> f32 {
        let (shared, added) = self.split(|term| remembered.has(term));
        let (_, omitted) = remembered.split(|term| self.has(term));
        shared / (shared + ADDED_TERM_COST * added + OMITTED_TERM_COST * omitted).max(1.0)
    }

    /// The overlap when the terms of a remembered definition may stand in for those of the remembered query.
    pub fn paraphrase_overlap(&self, remembered: &Self, symbol_terms: &[TermHash]) -> f32 {
        let is_known = |term| remembered.has(term) || symbol_terms.contains(&term);
        if self.terms().filter(|&term| is_known(term)).count() < MIN_PARAPHRASE_TERMS {
            return 0.0;
        }
        let (known, added) = self.split(is_known);
        let (kept, omitted) = remembered.split(|term| self.has(term));
        let faithfulness = PARAPHRASE_OVERLAP + (1.0 - PARAPHRASE_OVERLAP) * kept / (kept + omitted).max(1.0);
        faithfulness * known / (known + added)
    }

    fn has(&self, term: TermHash) -> bool {
        self.0.binary_search_by_key(&term, |&(term, _)| term).is_ok()
    }

    /// The weight of the terms that pass a test, and of those that do not.
    fn split(&self, test: impl Fn(TermHash) -> bool) -> (f32, f32) {
        self.0.iter().fold((0.0, 0.0), |(yes, no), &(term, weight)| {
            if test(term) { (yes + f32::from(weight), no) } else { (yes, no + f32::from(weight)) }
        })
    }
}
