//! Context neurons: remembered queries, with their synapses to files, symbols and patterns.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::episode::{Episode, Query, Symbol};
use super::files::{FileKey, Files, Traces};
use super::pattern::Pattern;
use super::plasticity::{Calendar, Trace};
use super::rates::{FAINT, MAX_ACTIVE_CONTEXTS, PASSED_OVER, SAME_CONTEXT};
use super::signature::{Signature, TermHash};

const MAX_LINKS: usize = 16;
const MAX_PATTERNS: usize = 3;
/// A pattern's synapse, as a share of the weaker of the two that it joins: a guess ranks below what was seen.
const PATTERN_SHARE: f32 = 0.8;

pub type ContextId = u32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Context {
    pub text: String,
    pub signature: Signature,
    pub links: Vec<Link>,
    pub patterns: Traces<Pattern, MAX_PATTERNS>,
}

/// A synapse from a context to a file, and to a symbol in it if one was edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub file: FileKey,
    pub symbol: Option<Symbol>,
    pub trace: Trace,
    /// The episodes in which the file was edited, and those in which it was only read.
    pub edits: u32,
    pub reads: u32,
}

/// The winners of a sure search that was asked more than once. No use has confirmed them, so they hold only for the
/// index that gave them, and keep the confidence that the search had.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Habit {
    pub index: String,
    pub confidence: f32,
    pub winners: Vec<(crate::rel_path::RelPath, f32)>,
    pub pattern: Option<(Pattern, f32)>,
}

impl Context {
    pub fn new(query: &Query) -> Self {
        let (text, signature) = (query.cue.text.clone(), query.signature.clone());
        Self { text, signature, links: Vec::new(), patterns: Traces::default() }
    }

    pub fn learn(&mut self, episode: &Episode, files: &Files, calendar: &Calendar) {
        if episode.credits().any(|(used, _)| used.edited) {
            let is_passed_over =
                |link: &&mut Link| !episode.uses.iter().any(|used| used.edited && used.file == link.file);
            self.links.iter_mut().filter(is_passed_over).for_each(|link| link.trace.scale(PASSED_OVER));
        }
        for (used, gain) in episode.credits() {
            let link = self.link(used.file);
            link.trace.approach_one(gain, episode.day, calendar);
            link.trace.myelinate();
            link.symbol = used.symbol.clone().or(link.symbol.take());
            *(if used.edited { &mut link.edits } else { &mut link.reads }) += 1;
        }
        self.links.sort_by(|a, b| b.trace.weight(calendar).total_cmp(&a.trace.weight(calendar)));
        self.links.truncate(MAX_LINKS);
        self.generalise(files, calendar);
    }

    pub fn is_same_as(&self, signature: &Signature) -> bool {
        signature.overlap(&self.signature).min(self.signature.overlap(signature)) >= SAME_CONTEXT
    }

    /// The terms by which a query can reach this context.
    fn terms(&self) -> impl Iterator<Item = TermHash> {
        let symbols = self.links.iter().flat_map(|link| &link.symbol);
        self.signature.terms().chain(symbols.flat_map(|symbol| symbol.terms.iter().copied()))
    }

    fn link(&mut self, file: FileKey) -> &mut Link {
        let position = self.links.iter().position(|link| link.file == file).unwrap_or_else(|| {
            self.links.push(Link { file, symbol: None, trace: Trace::default(), edits: 0, reads: 0 });
            self.links.len() - 1
        });
        &mut self.links[position]
    }

    fn generalise(&mut self, files: &Files, calendar: &Calendar) {
        self.patterns = Traces::default();
        let strong = &self.links[..self.links.partition_point(|link| link.trace.weight(calendar) >= FAINT)];
        // The weakest pairs go first, so that a pattern ends with the trace of its strongest.
        for (position, weaker) in strong.iter().enumerate().rev() {
            let shared = |other: &Link| Pattern::shared_by(files.name(other.file), files.name(weaker.file));
            for pattern in strong[..position].iter().filter_map(shared) {
                let trace = self.patterns.entry(&pattern, calendar);
                *trace = weaker.trace;
                trace.scale(PATTERN_SHARE);
            }
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Contexts {
    all: Vec<Context>,
    /// Oldest first.
    by_term: FxHashMap<TermHash, Vec<ContextId>>,
}

impl Contexts {
    pub fn get(&self, id: ContextId) -> &Context {
        &self.all[id as usize]
    }

    /// Contexts that share a term with a query: a bounded number, rarest terms and newest contexts first, so that the
    /// cost does not grow with the memory.
    pub fn near(&self, signature: &Signature) -> Vec<ContextId> {
        let mut lists: Vec<&Vec<ContextId>> = signature.terms().filter_map(|term| self.by_term.get(&term)).collect();
        lists.sort_by_key(|list| list.len());
        let mut seen = FxHashSet::default();
        let ids = lists.iter().flat_map(|list| list.iter().rev().take(2 * MAX_ACTIVE_CONTEXTS)).copied();
        ids.filter(|&id| seen.insert(id)).take(4 * MAX_ACTIVE_CONTEXTS).collect()
    }

    /// The context that a lesson about this query belongs to.
    pub fn same_as(&self, signature: &Signature) -> Option<ContextId> {
        let overlap = |id: &ContextId| signature.overlap(&self.get(*id).signature);
        let same = self.near(signature).into_iter().filter(|&id| self.get(id).is_same_as(signature));
        same.max_by(|a, b| overlap(a).total_cmp(&overlap(b)))
    }

    pub fn learn(&mut self, episode: &Episode, files: &Files, calendar: &Calendar) {
        let Some(query) = episode.lesson() else { return };
        let known = self.same_as(&query.signature);
        let mut listed: FxHashSet<TermHash> = known.iter().flat_map(|&id| self.get(id).terms()).collect();
        let id = known.unwrap_or_else(|| {
            self.all.push(Context::new(query));
            self.all.len() as ContextId - 1
        });
        let context = &mut self.all[id as usize];
        context.learn(episode, files, calendar);
        for term in context.terms().filter(|&term| listed.insert(term)) {
            self.by_term.entry(term).or_default().push(id);
        }
    }
}
