//! The sleeper's changes to what the log already has: merging, forgetting, and mending ids from a wrong clock.

use std::sync::Arc;

use anyhow::Result;

use super::sleeper::Sleeper;
use crate::memory::event::{Event, EventId};
use crate::memory::log::forget::plan::Planned;
use crate::memory::log::merge::{Change, Offer};
use crate::memory::log::records::record_of;
use crate::memory::log::restamp::{Restamped, restamp};
use crate::memory::plasticity::day_of;
use crate::memory::store::{Log, Pages};
use crate::protocol::Merged;

impl Sleeper {
    pub fn forget(&mut self, plan: Vec<Planned>, now: i64) -> Result<Merged> {
        let mut events = Vec::new();
        for Planned { tombstone, until } in plan {
            let id = match until {
                Some(last) => last.just_after(),
                None => self.learner.ask(move |learner| learner.next_id(now))?,
            };
            events.push(Event::of_tombstone(id, now, tombstone));
        }
        self.merge(events)
    }

    pub fn merge(&mut self, mut events: Vec<Event>) -> Result<Merged> {
        if self.is_outdated {
            self.relearn()?;
        }
        let offered = events.len() as u64;
        events.sort_by_key(|event| event.id);
        events.dedup_by_key(|event| event.id);
        let repeated = offered - events.len() as u64;
        // Whatever is recorded from here on comes after them all, and so can be appended to the new log.
        let newest = events.last().map(|event| event.id).unwrap_or_default();
        let network = self.learner.ask(move |learner| {
            learner.skip_past(newest);
            learner.network().clone()
        })?;
        let offer = Offer { events, standing: network.tombstones.clone() };
        // If the archive was lost, the network may have lessons that neither it nor the log shows.
        let is_clear = !Arc::unwrap_or_clone(network).has_any_covered_by(&mut offer.new_tombstones());
        let cleared = self.archive.clear_of(offer.new_tombstones())?;
        let erased_lessons = cleared.as_ref().map_or(0, |cleared| cleared.lessons);

        let (rates, network_file, archive) = (self.rates, self.network_file.clone(), self.archive.clone());
        let learner = self.learner.clone();
        let (merged, rewritten) = self.with_flushed_log(move |log| {
            let (merged, change) = offer.unite_with(log, &rates)?;
            match (change, cleared) {
                (Change::Nothing, None) if is_clear => Ok((merged, None)),
                (Change::Append(tombstones), None) if is_clear => {
                    append(log, &tombstones)?;
                    learner.send(move |learner| learner.learn_written(&tombstones));
                    Ok((merged, None))
                }
                (change, cleared) => {
                    // The cache goes first, so that no crash leaves forgotten bytes in it.
                    let rewritten = Pages::delete(&network_file)
                        .and_then(|()| cleared.map_or(Ok(()), |cleared| archive.save(cleared)))
                        .and_then(|()| apply(change, log));
                    Ok((merged, Some(rewritten)))
                }
            }
        })?;
        self.follow(rewritten)?;
        Ok(Merged { known: merged.known + repeated, erased_lessons, ..merged })
    }

    /// Gives the events whose ids lie in the future new ones, unless it is the clock that seems wrong.
    pub fn mend_ids(&mut self, now: i64) -> Result<()> {
        if self.doubted_clock_on == Some(day_of(now)) || !self.learner.ask(move |learner| learner.is_ahead_of(now))? {
            return Ok(());
        }
        let (clone, network_file, learner) = (self.clone, self.network_file.clone(), self.learner.clone());
        let archive = self.archive.clone();
        let rewritten = self.with_flushed_log(move |log| {
            let Some(Restamped { draft, last_sound, last_id }) = restamp(log, now, clone)? else { return Ok(None) };
            archive.go_back_to(last_sound)?;
            let rewritten = Pages::delete(&network_file).and_then(|()| log.replace_with(draft));
            // Only once the log has no later id, and before anything more is flushed.
            Ok(Some(rewritten.and_then(|()| learner.ask(move |learner| learner.go_back_to(last_id, now)))))
        })?;
        if rewritten.is_some() {
            log::warn!("some events were recorded while the clock was ahead, and get new ids");
        } else {
            self.doubted_clock_on = Some(day_of(now));
        }
        self.follow(rewritten)
    }

    /// Learns the network again if the log was rewritten, or may have been.
    fn follow(&mut self, rewritten: Option<Result<()>>) -> Result<()> {
        let Some(rewritten) = rewritten else { return Ok(()) };
        (self.is_outdated, self.saved, self.owes_sleep) = (true, EventId::default(), true);
        self.note_activity();
        rewritten.and_then(|()| self.relearn())
    }

    fn relearn(&mut self) -> Result<()> {
        let mut network = self.replay()?;
        network.sleep(None);
        self.save_and_use(network)
    }
}

fn apply(change: Change, log: &mut Log) -> Result<()> {
    match change {
        Change::Nothing => Ok(()),
        Change::Append(tombstones) => append(log, &tombstones),
        Change::Replace(draft) => log.replace_with(*draft),
    }
}

fn append(log: &mut Log, events: &[Event]) -> Result<()> {
    log.append(&events.iter().map(record_of).collect::<Result<Vec<_>>>()?)
}
