//! The network as the ranking reads it. `learn` has the rules that change it.

pub mod activation;
mod archive;
mod checkpoint;
pub mod context;
pub mod context_view;
mod contexts;
mod feedback;
pub mod files;
pub mod graph;
mod learn;
mod pager;
pub mod pattern;
mod prompts;
mod questions;
pub mod record;
mod sleep;
mod turns;
mod unnamed;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::event::{EventId, Tombstone};
use super::plasticity::{Calendar, Trace, Traces};
use super::rates::{MAX_SYNAPSES, PINNED_USE, Rates};
use super::recency::Recency;
use super::session::Session;
use super::session::episode::Episode;
use super::session::question::Question;
use super::store::Pages;
use super::tree_id::TreeId;
use crate::base::rel_path::RelPath;
use crate::memory::keys::FileKey;
use crate::memory::origin::Origin;
use crate::protocol::insight::Warmth;
use context::{Habit, Surroundings};
use contexts::Contexts;
use files::{FileNeuron, Files, Wiring};
use prompts::Prompts;

/// A copy costs little, since it shares the neurons and the sessions until one side changes them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Network {
    pub(in crate::memory) rates: Rates,
    /// The last event that it has learned from.
    pub(in crate::memory) last_id: EventId,
    /// The last event of the archive that its replay began with.
    pub(in crate::memory) archived_until: EventId,
    pub(in crate::memory) calendar: Calendar,
    pub(in crate::memory) files: Files,
    pub(in crate::memory) contexts: Contexts,
    pub(in crate::memory) sessions: BTreeMap<String, Arc<Session>>,
    /// How many turns all sessions together have begun.
    pub(in crate::memory) turn: u32,
    /// The files that any session has used lately, most recent last.
    pub(in crate::memory) recent_files: Vec<FileKey>,
    pub(in crate::memory) prompts: Arc<Prompts>,
    pub(in crate::memory) questions: Vec<Question>,
    /// By the query's text, most recently asked last.
    pub(in crate::memory) habits: Arc<Vec<(String, Habit)>>,
    pub(in crate::memory) tombstones: Vec<(EventId, Tombstone)>,
    pub(in crate::memory) knows_errors: bool,
    pub(in crate::memory) last_sweep: i64,
    /// Events learned since the last sleep.
    pub(in crate::memory) unslept: u64,
    /// How many days had been active when sleep last pruned.
    pub(in crate::memory) pruned_after: usize,
    /// Where its cold part is, once it has been saved.
    #[serde(skip)]
    pub(in crate::memory) pages: Option<Arc<Pages>>,
}

impl Network {
    pub fn new(rates: Rates) -> Self {
        Self { rates, calendar: Calendar::new(rates.half_life_days), ..Self::default() }
    }

    /// One in which myelination does not slow the fading, for `eval`.
    pub fn without_myelination(rates: Rates) -> Self {
        let mut network = Self::new(rates);
        network.calendar.ignores_myelin = true;
        network
    }

    /// A copy for a long look, in which the episodes that are still open have ended. Looking warms nothing.
    pub fn concluded(&self) -> Self {
        let mut network = self.unshared();
        network.end_quiet_episodes(i64::MAX);
        network
    }

    /// A copy through which looking warms nothing.
    pub(in crate::memory) fn unshared(&self) -> Self {
        let mut network = self.clone();
        network.files.pager.unshare();
        network.contexts.pager.unshare();
        network.contexts.terms.unshare();
        network
    }

    pub fn rates(&self) -> &Rates {
        &self.rates
    }

    /// Whether it has ever learned the fix of an error.
    pub fn knows_errors(&self) -> bool {
        self.knows_errors
    }

    /// What repeating this very query has taught, while the index is as it was.
    pub fn habit(&self, text: &str, index: &str) -> Option<&Habit> {
        self.habits.iter().find(|(asked, habit)| asked == text && habit.index == index).map(|(_, habit)| habit)
    }

    pub fn session(&self, name: &str) -> Option<&Session> {
        self.sessions.get(name).map(Arc::as_ref)
    }

    /// Of the sessions that were last in this work tree, the one that used a file most recently.
    pub fn latest_session(&self, tree: TreeId) -> Option<&Session> {
        let here = self.sessions.values().map(Arc::as_ref).filter(|session| session.tree == tree);
        here.max_by_key(|session| session.visits.last().map(|visit| visit.time))
    }

    pub fn key(&self, path: &str) -> Option<FileKey> {
        self.files.key(path)
    }

    /// The names that a file has had, newest first. A file that has passed the horizon has none.
    pub fn names(&self, key: FileKey) -> impl Iterator<Item = &RelPath> {
        self.files.neuron(key).into_iter().flat_map(|neuron| neuron.names.iter().rev())
    }

    /// Every file that it knows, with its weight.
    pub fn weights(&self) -> impl Iterator<Item = (FileKey, f32)> {
        self.files.iter().map(|(key, neuron)| (key, self.neuron_weight(neuron)))
    }

    pub fn file_weight(&self, key: FileKey) -> f32 {
        self.files.neuron(key).map_or(0.0, |neuron| self.neuron_weight(neuron))
    }

    pub fn knows_files(&self) -> bool {
        self.files.pager.len() > 0
    }

    pub fn turn(&self) -> u32 {
        self.turn
    }

    pub fn recency(&self, key: FileKey) -> Recency {
        self.files.neuron(key).map(|neuron| neuron.recency).unwrap_or_default()
    }

    /// Most recent first.
    pub fn recent_files(&self) -> impl Iterator<Item = FileKey> {
        self.recent_files.iter().rev().copied()
    }

    pub fn prompts(&self) -> &Prompts {
        &self.prompts
    }

    pub fn myelination(&self, key: FileKey) -> f32 {
        self.files.neuron(key).map_or(0.0, |neuron| neuron.trace.myelin)
    }

    pub fn is_pinned(&self, key: FileKey) -> bool {
        self.files.is_pinned(key)
    }

    /// The file's PageRank as of the last sleep. All ranks add up to 1, and a file that is newer has 0.
    pub fn rank(&self, key: FileKey) -> f32 {
        self.files.neuron(key).map_or(0.0, |neuron| neuron.rank)
    }

    /// The group of files that it is used with, as of the last sleep. Group 0 has the most rank.
    pub fn cluster(&self, key: FileKey) -> Option<u32> {
        self.files.neuron(key)?.cluster
    }

    /// Asking for a file's synapses or origins warms it, so ask this first.
    pub fn warmth(&self, key: FileKey) -> Warmth {
        self.files.pager.warmth(key.0)
    }

    /// Who last used the file, newest last.
    pub fn origins(&self, key: FileKey) -> &[Origin] {
        self.files.wiring(key).map_or(&[], |wiring| &wiring.origins)
    }

    pub fn folder_weight(&self, folder: &str) -> f32 {
        self.files.folder(folder).map_or(0.0, |trace| self.weight(trace))
    }

    pub fn symbols(&self, key: FileKey) -> impl Iterator<Item = (&String, f32)> {
        self.files.wiring(key).into_iter().flat_map(|wiring| wiring.symbols.weights(&self.calendar))
    }

    pub fn partners(&self, key: FileKey) -> impl Iterator<Item = (FileKey, f32)> {
        self.synapses(key, |wiring| &wiring.partners)
    }

    pub fn sequels(&self, key: FileKey) -> impl Iterator<Item = (FileKey, f32)> {
        self.synapses(key, |wiring| &wiring.sequels)
    }

    pub(in crate::memory) fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { files: &self.files, calendar: &self.calendar, rates: &self.rates }
    }

    pub(in crate::memory) fn open_episodes(&self) -> impl Iterator<Item = &Episode> {
        let tasks = self.sessions.values().map(|session| &session.task);
        tasks.chain(self.questions.iter().map(|question| &question.episode))
    }

    fn synapses(
        &self,
        key: FileKey,
        kind: fn(&Wiring) -> &Traces<FileKey, MAX_SYNAPSES>,
    ) -> impl Iterator<Item = (FileKey, f32)> {
        let synapses = self.files.wiring(key).into_iter().flat_map(move |wiring| kind(wiring).weights(&self.calendar));
        synapses.map(|(&other, weight)| (other, weight)).filter(|&(other, _)| self.files.neuron(other).is_some())
    }

    fn neuron_weight(&self, neuron: &FileNeuron) -> f32 {
        if neuron.is_pinned { neuron.trace.unfaded().max(PINNED_USE) } else { self.weight(&neuron.trace) }
    }

    fn weight(&self, trace: &Trace) -> f32 {
        trace.weight(&self.calendar)
    }
}
