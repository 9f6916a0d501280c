//! The slow changes to the memory: sleep, and taking in events from elsewhere, tombstones among them.
//!
//! Each works on the side and takes effect at once, so a query never waits for one and a crash never shows half of one.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};

use super::journal::Journal;
use crate::memory::event::{Event, EventId};
use crate::memory::log::retention::Horizon;
use crate::memory::network::Network;
use crate::memory::store::{Damage, Log};
use crate::protocol::{Merged, Slept};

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

    pub fn merge(&self, mut events: Vec<Event>) -> Result<Merged> {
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
