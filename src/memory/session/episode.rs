//! One task: its query and the files used for it, in order, and the credit that each of them earns.

use serde::{Deserialize, Serialize};

use crate::base::text::{TermHash, term_hash};
use crate::index::Role;
use crate::memory::event::{Cue, Place};
use crate::memory::failure;
use crate::memory::keys::FileKey;
use crate::memory::origin::Origin;
use crate::memory::rates::{LATER_CREDIT, READ_CREDIT, READ_ONLY_CREDIT, Rates};
use crate::memory::signature::Signature;
use crate::memory::spot::Spot;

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
    /// A changelog or a lock file, which is edited along with the answer and is seldom the answer.
    pub is_aside: bool,
    pub symbol: Option<Symbol>,
    /// Of its first edit, or else of its last read.
    pub spot: Option<Spot>,
    /// A follow-up has reopened the episode, and this use was learned when it first ended.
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

    /// For a prompt or a search, which teaches nothing unless it has a subject of its own.
    pub fn for_request(cue: &Cue) -> Self {
        Self { query: Query::of(cue).filter(|query| query.signature.has_subject()), ..Self::default() }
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
        let spot = if edited { Spot::edited(place) } else { Spot::read(place) };
        let position = self.uses.iter().position(|known| known.file == file);
        match position {
            Some(position) if self.uses[position].edited || !edited => {
                let known = &mut self.uses[position];
                known.symbol = known.symbol.take().or(symbol);
                known.spot = if known.edited { known.spot.take().or(spot) } else { spot.or(known.spot.take()) };
                return false;
            }
            // Edits are ranked by when they were made, not by when the file was first read.
            Some(position) => drop(self.uses.remove(position)),
            None if self.uses.len() >= MAX_FILES => return false,
            None => {}
        }
        let role = Role::of(&place.path);
        let is_aside = role.is(Role::LEDGER) || role.is(Role::FOREIGN);
        self.uses.push(Use { file, edited, is_aside, symbol, spot, learned: false });
        position.is_none()
    }

    /// Each use that is still to be learned, with its gain: edits more than reads, early more than late.
    pub fn credits(&self, rates: &Rates) -> impl Iterator<Item = (&Use, f32)> {
        let has_real_edit = self.uses.iter().any(|used| used.edited && !used.is_aside);
        let counts_as_edit = move |used: &Use| used.edited && !(used.is_aside && has_real_edit);
        let edits = self.uses.iter().filter(|used| counts_as_edit(used)).count();
        let mut edit_gain = if edits == 1 { rates.unambiguous_gain } else { rates.ambiguous_gain };
        let mut read_gain = rates.ambiguous_gain * if edits == 0 { READ_ONLY_CREDIT } else { READ_CREDIT };
        let credits = self.uses.iter().map(move |used| {
            let gain = if counts_as_edit(used) { &mut edit_gain } else { &mut read_gain };
            (used, self.credit * std::mem::replace(gain, *gain * LATER_CREDIT))
        });
        credits.filter(|(used, _)| !used.learned)
    }

    pub fn has_edit(&self) -> bool {
        self.uses.iter().any(|used| used.edited)
    }

    /// Whether it bears out a context that led to this file. None if it has had its say already, before a follow-up.
    pub fn bears_out(&self, file: FileKey) -> Option<bool> {
        let has_edit = self.has_edit();
        let mut deciding = self.uses.iter().filter(|used| used.edited == has_edit);
        if deciding.clone().any(|used| used.learned) { None } else { Some(deciding.any(|used| used.file == file)) }
    }

    pub fn mark_learned(&mut self) {
        self.uses.iter_mut().for_each(|used| used.learned = true);
    }

    /// Its query, if it has one and something to teach about it.
    pub fn lesson(&self) -> Option<&Query> {
        self.query.as_ref().filter(|_| self.uses.iter().any(|used| !used.learned))
    }
}
