//! How a query wakes contexts, and what recall gets to see of each.

use std::borrow::Cow;

use super::Network;
use super::context::{Context, Link};
use super::pattern::Pattern;
use super::record::TrackRecord;
use crate::memory::event::Cue;
use crate::memory::keys::{ContextId, FileKey};
use crate::memory::rates::{INHIBITING, MAX_ACTIVE_CONTEXTS, SAME_CONTEXT};
use crate::memory::session::episode::Query;
use crate::memory::signature::Signature;

/// A context that overlaps a query less than this stays silent.
const MIN_OVERLAP: f32 = 0.08;

/// A context that a query has woken.
pub struct Activation {
    pub text: String,
    pub is_error: bool,
    pub overlap: f32,
    /// Whether the query is the context's own, in other words at most.
    pub is_same: bool,
    pub record: TrackRecord,
    pub links: Vec<WokenLink>,
    pub patterns: Vec<(Pattern, f32)>,
    /// The files that were judged wrong for this very context, with the weight of that judgement.
    pub inhibitions: Vec<(FileKey, f32)>,
}

pub struct WokenLink {
    pub link: Link,
    /// The synapse's weight, times the say that the context's record gives it.
    pub weight: f32,
    /// A symbol's own terms can raise this above the context's.
    pub overlap: f32,
}

impl WokenLink {
    pub fn strength(&self) -> f32 {
        self.weight * self.overlap
    }
}

impl Network {
    /// The contexts that match a query, best first. Episodes that are still open count as if they ended now.
    pub fn activate(&self, cue: &Cue) -> Vec<Activation> {
        let signature = Signature::of(cue);
        let pager = &self.contexts.pager;
        let near = self.contexts.near(cue, MAX_ACTIVE_CONTEXTS).into_iter();
        let mut contexts: Vec<(Option<ContextId>, Cow<Context>)> =
            near.filter_map(|id| Some((Some(id), Cow::Borrowed(pager.get(id)?)))).collect();
        for episode in self.open_episodes() {
            let Some(query) = episode.lesson() else { continue };
            let symbols = episode.uses.iter().flat_map(|used| &used.symbol);
            let paraphrases = symbols.map(|symbol| signature.paraphrase_overlap(&query.signature, &symbol.terms));
            if paraphrases.fold(signature.overlap(&query.signature), f32::max) < MIN_OVERLAP {
                continue;
            }
            let known = self.contexts.same_as(query);
            let is_its_context = |(id, context): &(Option<ContextId>, Cow<Context>)| {
                *id == known && (known.is_some() || context.likeness(query) >= SAME_CONTEXT)
            };
            let position = contexts.iter().position(is_its_context).unwrap_or_else(|| {
                let context = known.and_then(|id| pager.get(id)).cloned().unwrap_or_else(|| Context::new(query));
                contexts.push((known, Cow::Owned(context)));
                contexts.len() - 1
            });
            contexts[position].1.to_mut().learn(episode, self.surroundings());
        }

        let reach = |activation: &Activation| activation.links.iter().map(|link| link.overlap).fold(0.0, f32::max);
        let woken = contexts.iter().filter_map(|(_, context)| self.woken(context, &signature));
        let mut woken: Vec<Activation> = woken.filter(|activation| reach(activation) >= MIN_OVERLAP).collect();
        woken.sort_by(|a, b| reach(b).total_cmp(&reach(a)));
        woken.truncate(MAX_ACTIVE_CONTEXTS);
        woken
    }

    fn woken(&self, context: &Context, signature: &Signature) -> Option<Activation> {
        let (Query { cue, signature: remembered, is_error }, overlap) = context.closest(signature)?;
        let reach = |link: &Link| {
            link.symbol.as_ref().map_or(0.0, |symbol| signature.paraphrase_overlap(remembered, &symbol.terms))
        };
        let say = context.record.say();
        let weighed = |link: &Link| WokenLink {
            link: link.clone(),
            weight: say * self.surroundings().weight(link),
            overlap: reach(link).max(overlap),
        };
        let patterns =
            context.patterns.weights(&self.calendar).map(|(pattern, weight)| (pattern.clone(), say * weight));
        let is_same = overlap >= SAME_CONTEXT && remembered.overlap(signature) >= SAME_CONTEXT;
        let judged = if is_same { &context.links[..] } else { &[] };
        let inhibitions = judged.iter().map(|link| (link.file, link.inhibition.weight(&self.calendar)));
        Some(Activation {
            text: cue.text.clone(),
            is_error: *is_error,
            overlap,
            is_same,
            record: context.record,
            links: context.links.iter().map(weighed).collect(),
            patterns: patterns.collect(),
            inhibitions: inhibitions.filter(|&(_, weight)| weight >= INHIBITING).collect(),
        })
    }
}
