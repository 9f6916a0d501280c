//! The network as recall reads it. `learn` has the rules that change it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::context::{Context, ContextId, Contexts, Habit, Link};
use super::episode::Episode;
use super::event::{Cue, EventId};
use super::files::{FileKey, Files};
use super::pattern::Pattern;
use super::plasticity::{Calendar, Trace};
use super::rates::MAX_ACTIVE_CONTEXTS;
use super::session::Session;
use super::signature::Signature;
use crate::rel_path::RelPath;

/// A context that overlaps a query less than this stays silent.
const MIN_OVERLAP: f32 = 0.08;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Network {
    /// The last event that it has learned from.
    pub(super) last_id: EventId,
    pub(super) calendar: Calendar,
    pub(super) files: Files,
    pub(super) contexts: Contexts,
    pub(super) sessions: BTreeMap<String, Session>,
    pub(super) questions: Vec<Question>,
    /// By the query's text, most recently asked last.
    pub(super) habits: Vec<(String, Habit)>,
    pub(super) last_sweep: i64,
}

/// A recent answer of `find`, which an edit of one of its results confirms.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Question {
    pub session: Option<String>,
    pub time: i64,
    pub results: Vec<RelPath>,
    pub episode: Episode,
}

/// A context that a query has woken.
pub struct Activation {
    pub text: String,
    pub overlap: f32,
    /// Each synapse with its weight, and with its overlap: a symbol's own terms can raise that above the context's.
    pub links: Vec<(Link, f32, f32)>,
    pub patterns: Vec<(Pattern, f32)>,
}

impl Network {
    /// The contexts that match a query, best first. Episodes that are still open count as if they ended now.
    pub fn activate(&self, cue: &Cue) -> Vec<Activation> {
        let signature = Signature::of(cue);
        let near = self.contexts.near(&signature).into_iter();
        let mut contexts: Vec<(Option<ContextId>, Cow<Context>)> =
            near.map(|id| (Some(id), Cow::Borrowed(self.contexts.get(id)))).collect();
        for episode in self.open_episodes() {
            let Some(query) = episode.lesson() else { continue };
            let symbols = episode.uses.iter().flat_map(|used| &used.symbol);
            let paraphrases = symbols.map(|symbol| signature.paraphrase_overlap(&query.signature, &symbol.terms));
            if paraphrases.fold(signature.overlap(&query.signature), f32::max) < MIN_OVERLAP {
                continue;
            }
            let known = self.contexts.same_as(&query.signature);
            let is_its_context = |(id, context): &(Option<ContextId>, Cow<Context>)| {
                *id == known && (known.is_some() || context.is_same_as(&query.signature))
            };
            let position = contexts.iter().position(is_its_context).unwrap_or_else(|| {
                let context = known.map_or_else(|| Context::new(query), |id| self.contexts.get(id).clone());
                contexts.push((known, Cow::Owned(context)));
                contexts.len() - 1
            });
            contexts[position].1.to_mut().learn(episode, &self.files, &self.calendar);
        }

        let reach = |context: &Context, link: &Link| {
            link.symbol.as_ref().map_or(0.0, |symbol| signature.paraphrase_overlap(&context.signature, &symbol.terms))
        };
        let matched = contexts.iter().map(|(_, context)| {
            let overlap = signature.overlap(&context.signature);
            (context, overlap, context.links.iter().map(|link| reach(context, link)).fold(overlap, f32::max))
        });
        let mut matched: Vec<_> = matched.filter(|(_, _, best)| *best >= MIN_OVERLAP).collect();
        matched.sort_by(|a, b| b.2.total_cmp(&a.2));
        matched.truncate(MAX_ACTIVE_CONTEXTS);
        let activations = matched.into_iter().map(|(context, overlap, _)| {
            let weighed = |link: &Link| (link.clone(), self.weight(&link.trace), reach(context, link).max(overlap));
            let patterns = context.patterns.weights(&self.calendar).map(|(pattern, weight)| (pattern.clone(), weight));
            let links = context.links.iter().map(weighed).collect();
            Activation { text: context.text.clone(), overlap, links, patterns: patterns.collect() }
        });
        activations.collect()
    }

    /// What repeating this very query has taught, while the index is as it was.
    pub fn habit(&self, text: &str, index: &str) -> Option<&Habit> {
        self.habits.iter().find(|(asked, habit)| asked == text && habit.index == index).map(|(_, habit)| habit)
    }

    pub fn session(&self, name: &str) -> Option<&Session> {
        self.sessions.get(name)
    }

    /// The session that used a file most recently.
    pub fn latest_session(&self) -> Option<&Session> {
        self.sessions.values().max_by_key(|session| session.visits.last().map(|visit| visit.time))
    }

    pub fn key(&self, path: &str) -> Option<FileKey> {
        self.files.key(path)
    }

    /// The names that a file has had, newest first.
    pub fn names(&self, key: FileKey) -> impl Iterator<Item = &RelPath> {
        self.files[key].names.iter().rev()
    }

    /// Every file that was ever used, with its weight.
    pub fn weights(&self) -> impl Iterator<Item = (FileKey, f32)> {
        self.files.iter().map(|(key, neuron)| (key, self.weight(&neuron.trace)))
    }

    pub fn file_weight(&self, key: FileKey) -> f32 {
        self.weight(&self.files[key].trace)
    }

    pub fn myelination(&self, key: FileKey) -> f32 {
        self.files[key].trace.myelin
    }

    pub fn folder_weight(&self, folder: &str) -> f32 {
        self.files.folder(folder).map_or(0.0, |trace| self.weight(trace))
    }

    pub fn symbols(&self, key: FileKey) -> impl Iterator<Item = (&String, f32)> {
        self.files[key].symbols.weights(&self.calendar)
    }

    pub fn partners(&self, key: FileKey) -> impl Iterator<Item = (FileKey, f32)> {
        self.files[key].partners.weights(&self.calendar).map(|(&partner, weight)| (partner, weight))
    }

    pub fn sequels(&self, key: FileKey) -> impl Iterator<Item = (FileKey, f32)> {
        self.files[key].sequels.weights(&self.calendar).map(|(&sequel, weight)| (sequel, weight))
    }

    fn weight(&self, trace: &Trace) -> f32 {
        trace.weight(&self.calendar)
    }

    fn open_episodes(&self) -> impl Iterator<Item = &Episode> {
        let tasks = self.sessions.values().map(|session| &session.task);
        tasks.chain(self.questions.iter().map(|question| &question.episode))
    }
}
