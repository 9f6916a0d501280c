//! One task: its query and the files used for it, in order, and the credit that each of them earns.

use serde::{Deserialize, Serialize};

use crate::base::text::{TermHash, term_hash};
use crate::memory::event::{Cue, Place};
use crate::memory::failure;
use crate::memory::keys::FileKey;
use crate::memory::origin::Origin;
use crate::memory::rates::{LATER_CREDIT, READ_CREDIT, READ_ONLY_CREDIT, Rates};
use crate::memory::signature::Signature;

/// Files past this many say little about the query that the task began with.
const MAX_FILES: usize = 48;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Episode {
    pub query: Option<Query>,
    pub uses: Vec<Use>,
    /// Of its last use.
    pub origin: Origin,
    /// Scales its gains. It is less than 1 where the uses may have had another cause than the query.
    pub credit: f32,
}

impl Default for Episode {
    fn default() -> Self {
        Self { query: None, uses: Vec::new(), origin: Origin::default(), credit: 1.0 }
    }
}

/// Its signature is not stored, since the cue gives it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "(Cue, bool)")]
pub struct Query {
    pub cue: Cue,
    #[serde(skip)]
    pub signature: Signature,
    /// It is the message of a failure.
    pub is_error: bool,
}

impl From<(Cue, bool)> for Query {
    fn from((cue, is_error): (Cue, bool)) -> Self {
        Self { signature: Signature::of(&cue), cue, is_error }
    }
}

impl Query {
    pub fn of(cue: &Cue) -> Option<Self> {
        (!cue.terms.is_empty()).then(|| Self::from((cue.clone(), false)))
    }

    /// The overlap of two queries, in the direction in which it is less. A request is never like an error.
    pub fn likeness(&self, other: &Self) -> f32 {
        let overlap = self.signature.overlap(&other.signature).min(other.signature.overlap(&self.signature));
        let is_same_trace = || failure::frames(&self.cue.text).eq(failure::frames(&other.cue.text));
        if self.is_error == other.is_error && (!self.is_error || is_same_trace()) { overlap } else { 0.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Use {
    pub file: FileKey,
    pub edited: bool,
    pub symbol: Option<Symbol>,
    /// Small talk has reopened the episode, and this use was learned when it first ended.
    pub learned: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    pub terms: Vec<TermHash>,
}

impl Episode {
    pub fn about(cue: &Cue) -> Self {
        Self { query: Query::of(cue), ..Self::default() }
    }

    /// Whether its query and another are one context.
    pub fn is_about(&self, other: &Option<Query>) -> bool {
        self.query
            .as_ref()
            .zip(other.as_ref())
            .is_some_and(|(own, other)| own.likeness(other) >= crate::memory::rates::SAME_CONTEXT)
    }

    /// Notes a use, and says whether it is the file's first in this episode.
    pub fn note(&mut self, file: FileKey, place: &Place, edited: bool, by: &Origin) -> bool {
        self.origin.clone_from(by);
        let terms = || place.symbol_terms.iter().map(|term| term_hash(term)).collect();
        let symbol = place.symbol.clone().filter(|_| edited).map(|name| Symbol { name, terms: terms() });
        let position = self.uses.iter().position(|known| known.file == file);
        match position {
            Some(position) if self.uses[position].edited || !edited => {
                let known = &mut self.uses[position];
                known.symbol = known.symbol.take().or(symbol);
                return false;
            }
            // Edits are ranked by when they were made, not by when the file was first read.
            Some(position) => drop(self.uses.remove(position)),
            None if self.uses.len() >= MAX_FILES => return false,
            None => {}
        }
        self.uses.push(Use { file, edited, symbol, learned: false });
        position.is_none()
    }

    /// Each use that is still to be learned, with its gain: edits more than reads, early more than late.
    pub fn credits(&self, rates: &Rates) -> impl Iterator<Item = (&Use, f32)> {
        let edits = self.uses.iter().filter(|used| used.edited).count();
        let mut edit_gain = if edits == 1 { rates.unambiguous_gain } else { rates.ambiguous_gain };
        let mut read_gain = rates.ambiguous_gain * if edits == 0 { READ_ONLY_CREDIT } else { READ_CREDIT };
        let credits = self.uses.iter().map(move |used| {
            let gain = if used.edited { &mut edit_gain } else { &mut read_gain };
            (used, self.credit * std::mem::replace(gain, *gain * LATER_CREDIT))
        });
        credits.filter(|(used, _)| !used.learned)
    }

    pub fn mark_learned(&mut self) {
        self.uses.iter_mut().for_each(|used| used.learned = true);
    }

    /// Its query, if it has one and something to teach about it.
    pub fn lesson(&self) -> Option<&Query> {
        self.query.as_ref().filter(|_| self.uses.iter().any(|used| !used.learned))
    }
}
