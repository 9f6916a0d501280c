//! All the context neurons, and the index of terms by which a query finds the few that concern it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::pager::{Item, Pager};
use crate::base::text::{TermHash, term_hash};
use crate::memory::event::{Cue, EventId};
use crate::memory::keys::ContextId;
use crate::memory::plasticity::{Calendar, Day, Trace};
use crate::memory::rates::SAME_CONTEXT;
use crate::memory::session::episode::Query;

/// The most contexts that one term leads to, so that a query's cost does not grow with the memory.
const MAX_LISTED: usize = 256;
const BUCKETS: u32 = 4096;
/// How many of the nearest contexts are read to see whether one is the same as a query.
const CLOSE_CANDIDATES: usize = 6;
/// Added to a context's share of a query's terms, so that one counts that is reached by its symbols' terms alone.
const SHARE_FLOOR: u32 = 64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Contexts {
    pub pager: Pager<Context>,
    pub terms: Pager<TermBucket>,
    next_id: ContextId,
}

/// What sleep has to know of every context.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ContextSummary {
    pub strongest: Trace,
    /// When it was last taught, or woken by a query.
    pub active: Day,
    pub last_event: EventId,
}

/// For each of some terms, the contexts that have it, last taught last, with its share of each in 255ths.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TermBucket {
    listed: BTreeMap<TermHash, Vec<(ContextId, u8)>>,
}

impl Item for Context {
    const KIND: u32 = 1;
    type Summary = ContextSummary;
}

impl Item for TermBucket {
    const KIND: u32 = 2;
    type Summary = ();
}

impl Contexts {
    /// The contexts that seem to overlap a query most, judged by the index alone, so that few have to be read.
    pub fn near(&self, cue: &Cue, count: usize) -> Vec<ContextId> {
        let mut shared: FxHashMap<ContextId, (u32, u32)> = FxHashMap::default();
        for (term, &weight) in &cue.terms {
            let term = term_hash(term);
            let listed = self.terms.get(term % BUCKETS).and_then(|bucket| bucket.listed.get(&term));
            for &(id, share) in listed.into_iter().flatten() {
                let (of_query, of_context) = shared.entry(id).or_default();
                *of_query += u32::from(weight.max(1));
                *of_context += u32::from(share);
            }
        }
        let scored = shared.into_iter().map(|(id, (of_query, of_context))| (of_query * (SHARE_FLOOR + of_context), id));
        let mut scored: Vec<(u32, ContextId)> = scored.collect();
        if scored.len() > count {
            scored.select_nth_unstable_by(count, |a, b| b.cmp(a));
            scored.truncate(count);
        }
        scored.sort_unstable_by(|a, b| b.cmp(a));
        scored.into_iter().map(|(_, id)| id).collect()
    }

    /// The contexts most like a query, with their likeness.
    pub fn like(&self, query: &Query) -> impl Iterator<Item = (ContextId, &Context, f32)> {
        let near = self.near(&query.cue, CLOSE_CANDIDATES).into_iter();
        near.filter_map(|id| self.pager.get(id).map(|context| (id, context, context.likeness(query))))
    }

    /// The context that a lesson about this query belongs to.
    pub fn same_as(&self, query: &Query) -> Option<ContextId> {
        let same = self.like(query).filter(|&(_, _, likeness)| likeness >= SAME_CONTEXT);
        same.max_by(|a, b| a.2.total_cmp(&b.2)).map(|(id, ..)| id)
    }

    /// The query's context, which is made if there is none, marked as taught by this event.
    pub fn for_lesson(&mut self, query: &Query, day: Day, event: EventId) -> ContextId {
        let id = self.same_as(query).unwrap_or_else(|| {
            self.next_id += 1;
            let (context, _) = self.pager.edit(self.next_id);
            *context = Context::new(query);
            self.next_id
        });
        self.note_activity(id, day, event);
        id
    }

    pub fn note_activity(&mut self, id: ContextId, day: Day, event: EventId) {
        if let Some(summary) = self.pager.summary_mut(id) {
            (summary.active, summary.last_event) = (summary.active.max(day), summary.last_event.max(event));
        }
    }

    /// Changes a context, and keeps its summary and the index in step.
    pub fn change(&mut self, id: ContextId, calendar: &Calendar, change: impl FnOnce(&mut Context)) {
        self.unlist(id);
        let (context, summary) = self.pager.edit(id);
        change(context);
        summary.strongest = context.strongest(calendar);
        for (term, share) in shares(context) {
            let listed = self.bucket_mut(term).entry(term).or_default();
            if listed.len() >= MAX_LISTED {
                // Of the older half, the context that depends least on this term can best be found by its others.
                let spared = (0..MAX_LISTED / 2).min_by_key(|&position| listed[position].1);
                listed.remove(spared.unwrap_or(0));
            }
            listed.push((id, share));
        }
    }

    pub fn remove(&mut self, id: ContextId) {
        self.unlist(id);
        self.pager.remove(id);
    }

    fn bucket_mut(&mut self, term: TermHash) -> &mut BTreeMap<TermHash, Vec<(ContextId, u8)>> {
        let (bucket, ()) = self.terms.edit(term % BUCKETS);
        &mut bucket.listed
    }

    fn unlist(&mut self, id: ContextId) {
        for term in self.pager.get(id).map(shares).unwrap_or_default().into_keys() {
            let bucket = self.bucket_mut(term);
            let listed = bucket.entry(term).or_default();
            listed.retain(|&(other, _)| other != id);
            if listed.is_empty() {
                bucket.remove(&term);
            }
        }
    }
}

/// The terms by which a query can reach a context, each with its share of a phrasing. A symbol's terms have none.
fn shares(context: &Context) -> BTreeMap<TermHash, u8> {
    let symbols = context.links.iter().flat_map(|link| &link.symbol);
    let mut shares: BTreeMap<TermHash, u8> = symbols.flat_map(|symbol| &symbol.terms).map(|&term| (term, 0)).collect();
    for terms in context.phrasings.iter().map(|phrasing| &phrasing.cue.terms) {
        let total: u32 = terms.values().map(|&weight| u32::from(weight.max(1))).sum();
        for (term, &weight) in terms {
            let share = shares.entry(term_hash(term)).or_default();
            *share = (*share).max((255 * u32::from(weight.max(1)) / total) as u8);
        }
    }
    shares
}
