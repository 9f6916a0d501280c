//! What is done to the archive: the network of the events that the horizon has dropped, from which a replay starts.
//!
//! Its events are gone, so it cannot be learned again without some of them. What is forgotten is cut out of it instead.

use std::sync::Arc;

use super::Network;
use super::context::Context;
use crate::memory::event::EventId;
use crate::memory::keys::{ContextId, FileKey};
use crate::memory::log::forget::tombstones::{Heard, Reach, Tombstones};
use crate::memory::origin::Origin;
use crate::memory::rates::Rates;
use crate::memory::session::Session;
use crate::memory::session::episode::Episode;

impl Network {
    /// Makes an archive ready to learn the log.
    pub(in crate::memory) fn into_start_of_replay(mut self, rates: Rates) -> Self {
        self.calendar.set_half_life(rates.half_life_days);
        Self { rates, archived_until: self.last_id, last_id: EventId::default(), unslept: 0, ..self }
    }

    pub(in crate::memory) fn dated_back_to(mut self, id: EventId) -> Self {
        for (number, _) in self.files.clone().iter() {
            self.files.change(number, |_, neuron| neuron.last_event = neuron.last_event.min(id));
        }
        for context in self.context_ids() {
            let (_, summary) = self.contexts.pager.edit(context);
            summary.last_event = summary.last_event.min(id);
        }
        Self { last_id: id, ..self }
    }

    /// Drops what the network in use has let go of.
    pub(in crate::memory) fn keep_only_what_is_in(&mut self, live: &Self) {
        let is_alive = |context: &Context| context.phrasings.iter().any(|query| live.contexts.same_as(query).is_some());
        for id in self.context_ids() {
            if !self.contexts.pager.get(id).is_some_and(is_alive) {
                self.contexts.remove(id);
            }
        }
        let files = self.files.iter().filter(|(_, neuron)| neuron.names.iter().all(|n| live.key(n.as_str()).is_none()));
        self.files.remove(&files.map(|(key, _)| key).collect::<Vec<_>>());
        self.sessions.retain(|name, session| !session.ended || live.sessions.contains_key(name));
    }

    /// Cuts out what tombstones cover, and returns how many sessions, files and contexts that has changed.
    pub(in crate::memory) fn erase(&mut self, tombstones: &mut Tombstones) -> usize {
        let heard = Heard::default();
        let mut changed = self.erase_open_work(&mut tombstones.reach(self.last_id, &heard));
        let files: Vec<(FileKey, EventId)> = self.files.iter().map(|(key, neuron)| (key, neuron.last_event)).collect();
        let mut gone = Vec::new();
        for (key, last_event) in files {
            let mut reach = tombstones.reach(last_event, &heard);
            if self.is_file_covered(key, &mut reach) {
                gone.push(key);
            } else {
                changed += usize::from(self.redact_file(key, &mut reach));
            }
        }
        self.files.remove(&gone);
        for id in self.context_ids() {
            let last_event = self.contexts.pager.summary(id).map_or(self.last_id, |summary| summary.last_event);
            changed += usize::from(self.erase_from_context(id, &gone, &mut tombstones.reach(last_event, &heard)));
        }
        if changed + gone.len() > 0 {
            // These do not say whose they are, and the log soon brings others.
            (self.prompts, self.habits) = Default::default();
        }
        changed + gone.len()
    }

    pub(in crate::memory) fn has_any_covered_by(self, tombstones: &mut Tombstones) -> bool {
        !tombstones.is_empty() && self.unshared().erase(tombstones) > 0
    }

    /// A session or a question that mentions something forgotten ends, so that its lesson is judged as any other.
    fn erase_open_work(&mut self, reach: &mut Reach) -> usize {
        let sessions: Vec<_> = self.sessions.extract_if(.., |_, session| is_in_session(session, reach)).collect();
        let questions = self.questions.extract_if(.., |question| {
            is_in_episode(&question.episode, reach)
                || is_by_agent(&question.asker, reach)
                || question.results.iter().any(|path| reach.covers_path(path))
        });
        let questions: Vec<_> = questions.collect();
        let habits =
            self.habits.iter().filter(|(text, habit)| reach.may_cover(text) || reach.covers_path(&habit.winner));
        let count = sessions.len() + questions.len() + habits.count();
        sessions.into_iter().for_each(|(_, mut session)| self.end_task(Arc::make_mut(&mut session)));
        questions.iter().for_each(|question| self.teach(&question.episode));
        count
    }

    fn is_file_covered(&self, key: FileKey, reach: &mut Reach) -> bool {
        let users = self.origins(key);
        let is_agents_alone = !users.is_empty() && users.iter().all(|by| is_by_agent(by, reach));
        reach.covers_all()
            || self.names(key).any(|name| reach.covers_path(name))
            || (is_agents_alone && !self.is_pinned(key))
    }

    fn redact_file(&mut self, key: FileKey, reach: &mut Reach) -> bool {
        let names = self.symbols(key).map(|(name, _)| name);
        let symbols: Vec<String> = names.filter(|name| reach.covers_symbol(name, &[])).cloned().collect();
        let is_covered = !symbols.is_empty() || self.origins(key).iter().any(|by| is_by_agent(by, reach));
        if is_covered {
            self.files.change(key, |wiring, _| {
                symbols.iter().for_each(|name| wiring.symbols.remove(name));
                wiring.origins.retain(|by| !is_by_agent(by, reach));
            });
        }
        is_covered
    }

    fn erase_from_context(&mut self, id: ContextId, gone: &[FileKey], reach: &mut Reach) -> bool {
        let Some(mut context) = self.contexts.pager.get(id).cloned() else { return false };
        let teachers = context.origins.extract_if(.., |by| is_by_agent(by, reach)).count();
        // Of several links, it is not known which were that agent's.
        let is_agents = teachers > 0 && (context.origins.is_empty() || context.links.len() > 1);
        let mut erased = teachers + context.phrasings.extract_if(.., |query| reach.covers_cue(&query.cue)).count();
        erased += context.links.extract_if(.., |link| gone.contains(&link.file)).count();
        for link in &mut context.links {
            erased += link.symbol.take_if(|symbol| reach.covers_symbol(&symbol.name, &[])).iter().count();
            for spot in &mut link.spots {
                erased += spot.symbol.take_if(|name| reach.covers_symbol(name, &[])).iter().count();
            }
        }
        if erased == 0 && !reach.covers_all() {
            return false;
        }
        if reach.covers_all() || is_agents || context.phrasings.is_empty() || context.links.is_empty() {
            self.contexts.remove(id);
        } else {
            self.change_context(id, |old, around| {
                *old = context;
                old.arrange(around);
            });
        }
        true
    }

    fn context_ids(&self) -> Vec<ContextId> {
        self.contexts.pager.summaries().into_iter().map(|(id, _)| id).collect()
    }
}

fn is_in_session(session: &Session, reach: &mut Reach) -> bool {
    reach.covers_agent(session.agent.as_deref())
        || session.failures.iter().chain([&session.task]).any(|episode| is_in_episode(episode, reach))
        || session.searches.iter().any(|cue| reach.covers_cue(cue))
        || session.listed_paths().any(|path| reach.covers_path(path))
}

fn is_in_episode(episode: &Episode, reach: &mut Reach) -> bool {
    let mut symbols = episode.uses.iter().flat_map(|used| {
        let of_spot = used.spot.iter().flat_map(|spot| &spot.symbol);
        used.symbol.iter().map(|symbol| &symbol.name).chain(of_spot)
    });
    reach.covers_all()
        || is_by_agent(&episode.origin, reach)
        || episode.query.as_ref().is_some_and(|query| reach.covers_cue(&query.cue))
        || symbols.any(|name| reach.covers_symbol(name, &[]))
}

fn is_by_agent(origin: &Origin, reach: &mut Reach) -> bool {
    reach.covers_agent(origin.agent.as_deref())
}
