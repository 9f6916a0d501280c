//! Keeps the network in step with the log on disk.
//!
//! An event is learned at once and written soon after. Whoever flushes first writes everyone's events in one commit.
//! Anything slow makes a new network on the side, and `adopt` swaps that in.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use anyhow::{Context, Result};
use parking_lot::{Mutex, RwLock};

use crate::memory::event::{Event, EventId};
use crate::memory::network::Network;
use crate::memory::rates::Rates;
use crate::memory::store::{Log, Record};

pub const LOG_FILE: &str = "memory.redb";
const NETWORK_FILE: &str = "network.redb";

/// What the memory shares with its threads. Locks are taken in the order of the fields.
pub(in crate::memory) struct Journal {
    /// Held by the one sleep, merge or repair at a time. It has the last event of the saved network.
    pub tending: Mutex<EventId>,
    pub log: Mutex<Log>,
    pub network: RwLock<Network>,
    pub pending: Mutex<Pending>,
    pub warnings: Mutex<Vec<String>>,
    pub written: AtomicU64,
    /// The log was rewritten, and the network has not been learned from it yet.
    pub is_outdated: AtomicBool,
    pub rates: Rates,
    pub network_file: PathBuf,
}

pub(in crate::memory) struct Pending {
    /// No id up to this one is given out again.
    pub last_id: EventId,
    /// Tells this process's event ids from those of every other.
    origin: u64,
    pub unwritten: Vec<Event>,
}

impl Journal {
    /// Uses the log, and notes what may have become of it.
    pub fn with_log<T>(&self, action: impl FnOnce(&mut Log) -> Result<T>) -> Result<T> {
        let mut log = self.log.lock();
        let outcome = action(&mut log);
        if let Ok(extent) = log.extent() {
            self.written.store(extent.count, Relaxed);
        }
        self.warnings.lock().extend(log.take_warnings());
        outcome
    }

    pub fn flush(&self, log: &mut Log) -> Result<()> {
        let events = std::mem::take(&mut self.pending.lock().unwritten);
        if events.is_empty() {
            return Ok(());
        }
        self.written.fetch_add(events.len() as u64, Relaxed);
        let records: Result<Vec<Record>> = events.iter().map(record_of).collect();
        let appended = records.and_then(|records| log.append(&records)).context("cannot write the memory");
        appended.inspect_err(|_| drop(self.pending.lock().unwritten.splice(0..0, events)))
    }

    /// Puts a network in the place of the current one, once it has learned every event that it lacks.
    pub fn adopt(&self, mut network: Network) -> Result<()> {
        self.catch_up(&mut network)?;
        // With the log locked, an event is either in it or still unwritten.
        let old = self.with_log(|log| {
            while let records @ [_, ..] = &log.after(network.last_id.0)?[..] {
                learn(&mut network, records);
            }
            let mut current = self.network.write();
            let known = network.last_id;
            self.pending.lock().unwritten.iter().filter(|event| event.id > known).for_each(|e| network.learn(e));
            Ok(std::mem::replace(&mut *current, network))
        });
        // Freeing a large network takes a while, so that is done with no lock held.
        old.map(drop)
    }

    pub fn catch_up(&self, network: &mut Network) -> Result<()> {
        self.each_batch(network.last_id, |records| {
            learn(network, records);
            Ok(())
        })
    }

    pub fn each_batch(&self, after: EventId, mut each: impl FnMut(&[Record]) -> Result<()>) -> Result<()> {
        let mut last_id = after.0;
        while let records @ [.., last] = &self.with_log(|log| log.after(last_id))?[..] {
            last_id = last.id;
            each(records)?;
        }
        Ok(())
    }

    pub fn needs_repair(&self) -> bool {
        self.is_outdated.load(Relaxed) || self.network.read().is_damaged()
    }

    pub fn open(state_dir: &Path, rates: Rates, writable: bool) -> Result<Self> {
        let (mut log, network_file) = (Log::open(&state_dir.join(LOG_FILE), writable)?, state_dir.join(NETWORK_FILE));
        let extent = log.extent()?;
        let saved = Network::load(&network_file, writable, extent.edition, &rates)
            .inspect_err(|why| log::debug!("the network is learned from the log: {why:#}"));
        // A log that was put back from a backup is behind its cache.
        let saved = saved.ok().filter(|network| network.last_id.0 <= extent.last_id);
        let mut network = saved.unwrap_or_else(|| Network::new(rates));
        let pending = Pending { last_id: EventId(extent.last_id), origin: fastrand::u64(..), unwritten: Vec::new() };
        let journal = Self {
            tending: Mutex::new(network.last_id),
            log: Mutex::new(log),
            network: RwLock::default(),
            pending: Mutex::new(pending),
            warnings: Mutex::default(),
            written: AtomicU64::new(extent.count),
            is_outdated: AtomicBool::new(false),
            rates,
            network_file,
        };
        journal.catch_up(&mut network)?;
        journal.pending.lock().last_id = network.last_id;
        *journal.network.write() = network;
        Ok(journal)
    }
}

impl Pending {
    pub fn next_id(&mut self, now: i64) -> EventId {
        self.last_id = self.last_id.successor(now, self.origin);
        self.last_id
    }
}

pub(in crate::memory) fn record_of(event: &Event) -> Result<Record> {
    Ok(Record { id: event.id.0, bytes: serde_json::to_vec(event)? })
}

pub(in crate::memory) fn parse(record: &Record) -> Option<Event> {
    let parsed = serde_json::from_slice(&record.bytes);
    parsed.inspect_err(|error| log::warn!("passing over event {}: {error}", EventId(record.id))).ok()
}

fn learn(network: &mut Network, records: &[Record]) {
    for record in records {
        parse(record).inspect(|event| network.learn(event));
        network.last_id = EventId(record.id);
    }
}
