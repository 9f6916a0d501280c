//! The slow changes to the memory: sleep, merging another log into this one, and forgetting.
//!
//! Each works on the side and takes effect at once, so a query never waits for one and a crash never shows half of one.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::event::{Action, Event, EventId};
use super::horizon::Horizon;
use super::journal::{Journal, Memory, parse, record_of};
use super::network::Network;
use super::rates::DAY;
use super::tombstone::{Graveyard, Inquest, Remains, Subject};
use crate::protocol::{Merged, Slept};
use crate::store::{Damage, Log, Pages, Record};

/// Local ids have to follow every id in the log, so one from further ahead than this has to wait for its time.
const MAX_CLOCK_SKEW: i64 = DAY;

/// The log's events as new tombstones leave them.
#[derive(Default)]
struct Survey {
    /// Of those that are left, in order.
    ids: Vec<u128>,
    /// Those that are not as they were.
    changed: FxHashMap<u128, Option<Record>>,
}

impl Memory {
    /// Consolidates what is new, or only says what that would do.
    pub fn sleep(&self, now: i64, dry_run: bool) -> Result<Slept> {
        self.journal.sleep(Some(now), dry_run)
    }

    /// Makes the log the union of itself and these events, less what the tombstones of either cover and what is past
    /// the horizon. The events must have been checked.
    pub fn merge(&self, mut events: Vec<Event>, now: i64) -> Result<Merged> {
        let postponed = events.extract_if(.., |event| event.id.millis() > now + MAX_CLOCK_SKEW).count() as u64;
        Ok(Merged { postponed, ..self.journal.merge(events)? })
    }

    /// Erases a subject from the log and the network, leaving tombstones. Returns how many events that changed.
    pub fn forget(&self, subject: Subject, now: i64) -> Result<u64> {
        let mut inquest = Inquest::new(subject);
        if inquest.needs_evidence() {
            self.each_event(|event| {
                inquest.hear(event);
                Ok(())
            })?;
        }
        let event = |tombstone| {
            let id = self.journal.pending.lock().next_id(now);
            Event { id, time: now, session: None, agent: None, action: Action::Forget(tombstone) }
        };
        Ok(self.journal.merge(inquest.tombstones().into_iter().map(event).collect())?.erased)
    }

    /// The damaged stores that were set aside. Forgetting does not reach into them.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        self.journal.log.lock().set_aside()
    }
}

impl Journal {
    pub fn sleep(&self, now: Option<i64>, dry_run: bool) -> Result<Slept> {
        let mut saved = self.tending.lock();
        let expired = self.with_log(|log| {
            self.flush(log)?;
            Horizon::trim(log, &self.rates, dry_run)
        })?;
        let mut network = if self.needs_repair() { self.replay()? } else { self.network.read().clone() };
        let expired_neurons = expired.newest.map_or(0, |edge| network.expire(edge));
        let mut slept = Slept { expired_events: expired.count, expired_neurons, ..network.sleep(now) };
        if network.is_damaged() {
            network = self.replay()?;
            slept = Slept { expired_events: expired.count, ..network.sleep(now) };
        }
        if !dry_run {
            self.settle(network, &mut saved)?;
            self.with_log(Log::pack)?;
        }
        Ok(slept)
    }

    fn merge(&self, mut events: Vec<Event>) -> Result<Merged> {
        let mut saved = self.tending.lock();
        if self.is_outdated.load(Relaxed) {
            self.settle(self.replay()?, &mut saved)?;
        }
        let offered = events.len() as u64;
        events.sort_by_key(|event| event.id);
        events.dedup_by_key(|event| event.id);
        let repeated = offered - events.len() as u64;
        // Whatever is recorded from here on comes after them all, and so can be appended to the new log.
        let newest = events.last().map(|event| event.id).unwrap_or_default();
        let mut pending = self.pending.lock();
        pending.last_id = pending.last_id.max(newest);
        drop(pending);

        let merged = self.with_log(|log| self.flush(log).and_then(|()| self.unite(log, events)))?;
        if self.is_outdated.load(Relaxed) {
            let mut network = self.replay()?;
            network.sleep(None);
            self.settle(network, &mut saved)?;
        }
        Ok(Merged { known: merged.known + repeated, ..merged })
    }

    fn unite(&self, log: &mut Log, events: Vec<Event>) -> Result<Merged> {
        let standing = self.network.read().tombstones.clone();
        let mut old_stones = Graveyard::new(standing.clone());
        let tombstones = events.iter().filter_map(|event| match &event.action {
            Action::Forget(tombstone) => Some((event.id, tombstone.clone())),
            _ => None,
        });
        let is_standing =
            |id: EventId| standing.iter().any(|(known, stone)| *known == id || (stone.all && id < *known));
        let mut new_stones = Graveyard::new(tombstones.filter(|&(id, _)| !is_standing(id)).collect());
        let survey = survey(log, &mut new_stones)?;

        let mut merged = Merged { erased: survey.changed.len() as u64, ..Merged::default() };
        let mut arriving = Vec::new();
        for event in events {
            if survey.ids.binary_search(&event.id.0).is_ok() {
                merged.known += 1;
            } else if let Some(event) = old_stones.apply(event).event().and_then(|e| new_stones.apply(e).event()) {
                arriving.push(record_of(&event)?);
            } else {
                merged.forgotten += 1;
            }
        }
        let mut ids = survey.ids;
        ids.extend(arriving.iter().map(|record| record.id));
        ids.sort_unstable();
        let horizon = Horizon::new(&self.rates, ids.len() as u64, EventId(ids.last().copied().unwrap_or(0)));
        // The log is read after an id, so it could never give back one of 0.
        let stays =
            |record: &Record| record.id > 0 && !horizon.takes(ids.partition_point(|&id| id < record.id) as u64, record);
        merged.expired = arriving.extract_if(.., |record| !stays(record)).count() as u64;
        merged.added = arriving.len() as u64;
        if merged.added + merged.erased > 0 {
            self.rewrite(log, survey.changed, arriving, stays)?;
        }
        Ok(merged)
    }

    /// A new file, because redb leaves what is deleted in its free pages.
    fn rewrite(
        &self,
        log: &mut Log,
        mut changed: FxHashMap<u128, Option<Record>>,
        arriving: Vec<Record>,
        stays: impl Fn(&Record) -> bool,
    ) -> Result<()> {
        let (mut draft, mut arriving) = (log.draft()?, arriving.into_iter().peekable());
        each_record(log, |record| {
            while let Some(earlier) = arriving.next_if(|other| other.id < record.id) {
                draft.push(earlier)?;
            }
            let left = changed.remove(&record.id).unwrap_or(Some(record));
            left.filter(&stays).map_or(Ok(()), |record| draft.push(record))
        })?;
        arriving.try_for_each(|record| draft.push(record))?;
        // The cache goes first, so that no crash leaves forgotten bytes in it.
        self.is_outdated.store(true, Relaxed);
        Pages::delete(&self.network_file)?;
        log.replace_with(draft)
    }

    fn replay(&self) -> Result<Network> {
        let mut network = Network::new(self.rates);
        self.catch_up(&mut network).map(|()| network)
    }

    /// Saves a network and puts it to use. One that cannot be saved serves from RAM.
    fn settle(&self, mut network: Network, saved: &mut EventId) -> Result<()> {
        // A checkpoint must never hold an event that the log lacks.
        let extent = self.with_log(|log| self.flush(log).and_then(|()| log.extent()));
        let outcome = extent.and_then(|extent| match network.save(&self.network_file, extent.edition) {
            Err(error) if error.is::<Damage>() => {
                network = self.replay()?;
                network.save(&self.network_file, extent.edition)
            }
            outcome => outcome,
        });
        *saved = if outcome.is_ok() { network.last_id } else { EventId::default() };
        // A failed write takes the cold part with it.
        self.adopt(if network.is_damaged() { self.replay()? } else { network })?;
        self.is_outdated.store(false, Relaxed);
        outcome.context("cannot save the network")
    }
}

impl Remains {
    pub fn event(self) -> Option<Event> {
        match self {
            Self::Whole(event) | Self::Redacted(event) => Some(event),
            Self::Nothing => None,
        }
    }
}

fn survey(log: &mut Log, tombstones: &mut Graveyard) -> Result<Survey> {
    let mut survey = Survey::default();
    each_record(log, |record| {
        // An event that cannot be read cannot be cleared of what is forgotten either.
        let remains =
            (!tombstones.is_empty()).then(|| parse(&record).map_or(Remains::Nothing, |e| tombstones.apply(e)));
        survey.ids.extend((remains != Some(Remains::Nothing)).then_some(record.id));
        match remains {
            Some(Remains::Redacted(event)) => drop(survey.changed.insert(record.id, Some(record_of(&event)?))),
            Some(Remains::Nothing) => drop(survey.changed.insert(record.id, None)),
            Some(Remains::Whole(_)) | None => {}
        }
        Ok(())
    })?;
    Ok(survey)
}

fn each_record(log: &mut Log, mut each: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let mut records = log.after(0)?;
    while let Some(last_id) = records.last().map(|last| last.id) {
        records.into_iter().try_for_each(&mut each)?;
        records = log.after(last_id)?;
    }
    Ok(())
}
