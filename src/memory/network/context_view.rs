//! Contexts with their weights worked out, for those who show the network. Looking at one does not warm it.

use super::Network;
use super::context::Link;
use super::pattern::Pattern;
use crate::memory::event::Cue;
use crate::memory::keys::{ContextId, FileKey};
use crate::memory::origin::Origin;
use crate::memory::rates::MAX_ACTIVE_CONTEXTS;
use crate::memory::signature::Signature;
use crate::protocol::insight::Warmth;

pub struct ContextView {
    /// The wording that it began with comes first.
    pub texts: Vec<String>,
    pub is_error: bool,
    pub warmth: Warmth,
    /// Strongest first.
    pub links: Vec<WeighedLink>,
    pub patterns: Vec<(Pattern, f32)>,
    /// Who last taught it, newest last.
    pub origins: Vec<Origin>,
}

pub struct WeighedLink {
    pub link: Link,
    pub weight: f32,
    /// The weight of the inhibitory synapse beside it.
    pub inhibition: f32,
}

impl Network {
    /// Every context, strongest first. Each is read only when its turn comes.
    pub fn context_views(&self) -> impl Iterator<Item = ContextView> {
        let mut all = self.contexts.pager.summaries();
        all.sort_by(|a, b| b.1.strongest.weight(&self.calendar).total_cmp(&a.1.strongest.weight(&self.calendar)));
        all.into_iter().filter_map(|(id, _)| self.context_view(id))
    }

    pub fn context_count(&self) -> usize {
        self.contexts.pager.len()
    }

    /// The contexts that were last taught about a file.
    pub fn contexts_of(&self, key: FileKey) -> Vec<ContextView> {
        let wiring = self.files.pager.peek(key.0).unwrap_or_default();
        wiring.contexts.iter().filter_map(|&id| self.context_view(id)).collect()
    }

    /// The contexts that share terms with a query, each with its overlap.
    pub fn contexts_near(&self, cue: &Cue) -> Vec<(ContextView, f32)> {
        let signature = Signature::of(cue);
        let near = self.contexts.near(cue, MAX_ACTIVE_CONTEXTS).into_iter();
        near.filter_map(|id| Some((self.context_view(id)?, self.contexts.pager.peek(id)?.closest(&signature)?.1)))
            .collect()
    }

    fn context_view(&self, id: ContextId) -> Option<ContextView> {
        let context = self.contexts.pager.peek(id)?;
        let weighed = |link: &Link| WeighedLink {
            link: link.clone(),
            weight: self.surroundings().weight(link),
            inhibition: link.inhibition.weight(&self.calendar),
        };
        let mut links: Vec<_> = context.links.iter().map(weighed).collect();
        links.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let patterns = context.patterns.weights(&self.calendar).map(|(pattern, weight)| (pattern.clone(), weight));
        Some(ContextView {
            texts: context.phrasings.iter().map(|phrasing| phrasing.cue.text.clone()).collect(),
            is_error: context.is_error(),
            warmth: self.contexts.pager.warmth(id),
            links,
            patterns: patterns.collect(),
            origins: context.origins.clone(),
        })
    }
}
