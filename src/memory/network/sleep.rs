//! Consolidation: what sleep does to a network. It reads no log and writes no file.

use rustc_hash::FxHashMap;

use super::context::{Context, MAX_PHRASINGS};
use super::contexts::ContextSummary;
use super::files::FileNeuron;
use super::{Network, graph};
use crate::memory::event::EventId;
use crate::memory::keys::{ContextId, FileKey};
use crate::memory::plasticity::{Day, Trace};
use crate::memory::rates::{INHIBITING, MERGED_CONTEXT, MIN_PRUNED, NEIGHBOURS, PRUNED_SHARE};
use crate::protocol::Slept;

/// A context's claim to RAM halves in this many active days without a query for it.
const HEAT_HALF_LIFE_DAYS: f32 = 14.0;

/// Something that may be pruned.
enum Spare {
    Context(ContextId),
    Partner(FileKey, FileKey),
    Sequel(FileKey, FileKey),
}

impl Network {
    /// Consolidates what is new. With the time, it also ends the episodes that have gone quiet since the last event.
    pub fn sleep(&mut self, now: Option<i64>) -> Slept {
        let mut slept = Slept { new_events: std::mem::take(&mut self.unslept), ..Slept::default() };
        slept.consolidated = now.map_or(0, |now| self.end_quiet_episodes(now));
        slept.merged_contexts = self.contexts.pager.new_ids().into_iter().filter(|&id| self.merge_context(id)).count();
        // Even faint synapses help `next`, so nothing is pruned while there is room for it.
        let size = self.files.pager.size() + self.contexts.pager.size() + self.contexts.terms.size();
        if size >= self.budget() && self.pruned_after < self.calendar.len() {
            self.pruned_after = self.calendar.len();
            self.prune(&mut slept);
        }
        let changed = self.files.pager.new_ids();
        changed.iter().for_each(|&number| self.keep_strongest_neighbours(FileKey(number)));
        if !changed.is_empty() {
            self.rank_files();
        }
        self.choose_hot(&mut slept);
        (slept.files, slept.contexts) = (self.files.pager.len(), self.contexts.pager.len());
        slept.clusters = self.files.iter().filter_map(|(_, neuron)| neuron.cluster).max().map_or(0, |n| n as usize + 1);
        slept
    }

    /// Drops the neurons that only events up to `edge` have taught, unless they are pinned. Returns how many.
    pub(in crate::memory) fn expire(&mut self, edge: EventId) -> usize {
        let summaries = self.contexts.pager.summaries().into_iter();
        let past = summaries.filter(|(id, summary)| summary.last_event <= edge && !self.holds_pin(*id));
        let past: Vec<ContextId> = past.map(|(id, _)| id).collect();
        past.iter().for_each(|&id| self.contexts.remove(id));
        past.len() + self.files.expire(edge)
    }

    /// Merges a context with one that is worded much like it and leads to the same file. Both wordings still match.
    fn merge_context(&mut self, id: ContextId) -> bool {
        let Some(context) = self.contexts.pager.peek(id) else { return false };
        let target = |context: &Context| {
            let is_disputed = context.links.iter().any(|link| link.inhibition.weight(&self.calendar) >= INHIBITING);
            context.links.first().filter(|_| !is_disputed).map(|link| link.file)
        };
        let (Some(query), Some(file)) = (context.phrasings.first(), target(&context)) else { return false };
        let says_the_same = |&(other_id, other, likeness): &(ContextId, &Context, f32)| {
            let has_room = other.phrasings.len() + context.phrasings.len() <= MAX_PHRASINGS;
            other_id != id && likeness >= MERGED_CONTEXT && has_room && target(other) == Some(file)
        };
        let Some((twin, ..)) = self.contexts.like(query).find(says_the_same) else { return false };
        let summary = self.contexts.pager.summary(id).cloned().unwrap_or_default();
        self.contexts.remove(id);
        self.change_context(twin, |twin, around| twin.absorb(&context, around));
        self.contexts.note_activity(twin, summary.active, summary.last_event);
        context.links.iter().for_each(|link| self.files.note_context(link.file, twin));
        true
    }

    /// Prunes the weakest of what is weak, dormant and not recalled.
    fn prune(&mut self, slept: &mut Slept) {
        let (mut spares, items) = self.spares();
        spares.sort_by(|a, b| a.0.total_cmp(&b.0));
        spares.truncate(MIN_PRUNED.max((items as f32 * PRUNED_SHARE) as usize));
        for (_, spare) in spares {
            let is_context = matches!(spare, Spare::Context(_));
            *(if is_context { &mut slept.pruned_contexts } else { &mut slept.pruned_synapses }) += 1;
            match spare {
                Spare::Context(id) => self.contexts.remove(id),
                Spare::Partner(from, to) => self.files.change(from, |wiring, _| wiring.partners.remove(&to)),
                Spare::Sequel(from, to) => self.files.change(from, |wiring, _| wiring.sequels.remove(&to)),
            }
        }
    }

    /// What may be pruned, with its weight, and the number of all contexts and synapses.
    fn spares(&self) -> (Vec<(f32, Spare)>, usize) {
        let if_spare = |trace: &Trace, recalled: Day| {
            let is_dormant = self.calendar.age(trace.day().max(recalled)) >= self.rates.dormant_days as usize;
            Some(trace.weight(&self.calendar)).filter(|&weight| is_dormant && weight < self.rates.prune_below)
        };
        let (mut spares, mut items) = (Vec::new(), self.contexts.pager.len());
        for (id, summary) in self.contexts.pager.summaries() {
            let weight = if_spare(&summary.strongest, summary.active).filter(|_| !self.holds_pin(id));
            spares.extend(weight.map(|weight| (weight, Spare::Context(id))));
        }
        for (from, neuron) in self.files.iter() {
            let Some(wiring) = self.files.pager.peek(from.0) else { continue };
            let partners = wiring.partners.iter().map(|(to, trace)| (*to, trace, Spare::Partner(from, *to)));
            let sequels = wiring.sequels.iter().map(|(to, trace)| (*to, trace, Spare::Sequel(from, *to)));
            for (to, trace, spare) in partners.chain(sequels) {
                items += 1;
                let recalled = self.files.neuron(to).map_or(0, |target| target.recalled);
                let weight = if_spare(trace, recalled).filter(|_| !neuron.is_pinned && !self.files.is_pinned(to));
                spares.extend(weight.map(|weight| (weight, spare)));
            }
        }
        (spares, items)
    }

    fn holds_pin(&self, id: ContextId) -> bool {
        let context = self.contexts.pager.peek(id);
        context.is_some_and(|context| context.links.iter().any(|link| self.files.is_pinned(link.file)))
    }

    fn keep_strongest_neighbours(&mut self, key: FileKey) {
        let Some(mut wiring) = self.files.wiring(key).cloned() else { return };
        for synapses in [&mut wiring.partners, &mut wiring.sequels] {
            synapses.keep_strongest(NEIGHBOURS, |&other| self.files.neuron(other).is_some(), &self.calendar);
        }
        wiring.contexts.retain(|&id| self.contexts.pager.summary(id).is_some());
        self.files.change(key, |old, _| *old = wiring);
    }

    pub fn rank_files(&mut self) {
        let (keys, weights): (Vec<FileKey>, Vec<f32>) = self.weights().unzip();
        let numbers: FxHashMap<FileKey, usize> = keys.iter().copied().zip(0..).collect();
        let edges_of = |key: &FileKey| {
            let wiring = self.files.pager.peek(key.0).unwrap_or_default();
            let partners = wiring.partners.weights(&self.calendar);
            partners.filter_map(|(other, weight)| Some((*numbers.get(other)?, weight))).collect()
        };
        let edges: Vec<Vec<(usize, f32)>> = keys.iter().map(edges_of).collect();
        let ranks = graph::page_rank(&edges, &weights);
        for ((key, cluster), rank) in keys.into_iter().zip(graph::clusters(&edges, &ranks)).zip(ranks) {
            if let Some(neuron) = self.files.neuron_mut(key) {
                (neuron.rank, neuron.cluster) = (rank, cluster);
            }
        }
    }

    fn budget(&self) -> usize {
        (self.rates.hot_megabytes as usize) << 20
    }

    /// Every query needs the index of terms, so that has the first claim. Files get up to half of what is left.
    fn choose_hot(&mut self, slept: &mut Slept) {
        let mut budget = self.budget();
        budget -= self.contexts.terms.heat(|()| 0.0, budget / 2).bytes;
        let by_rank = |neuron: &FileNeuron| neuron.rank + f32::from(u8::from(neuron.is_pinned));
        let files = self.files.pager.heat(by_rank, budget / 2);
        let by_use = |summary: &ContextSummary| {
            let idle_days = self.calendar.age(summary.active) as f32;
            summary.strongest.weight(&self.calendar) * 0.5f32.powf(idle_days / HEAT_HALF_LIFE_DAYS)
        };
        slept.hot_files = files.items;
        slept.hot_contexts = self.contexts.pager.heat(by_use, budget - files.bytes).items;
    }
}
