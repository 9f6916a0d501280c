//! The memory as the engine holds it: all that can be asked of it or done to it. `journal` does the work.

mod chores;
pub mod journal;
mod tending;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use parking_lot::{Mutex, RwLockReadGuard};

use super::event::{Event, EventId, EventKind};
use super::log::forget::{ForgetPlan, Subject};
use super::network::Network;
use super::rates::{MAX_CLOCK_LEAD, Rates};
use crate::protocol::{Merged, Slept};
use chores::Chores;
use journal::{Journal, LOG_FILE, parse};

/// Events held back while the disk refuses them.
const MAX_UNWRITTEN: usize = 500_000;

pub struct Memory {
    pub(in crate::memory) journal: Arc<Journal>,
    /// None in a process that only reads, and once closed.
    chores: Mutex<Option<Chores>>,
}

impl Memory {
    /// Opens the memory in a state folder as its one writer.
    pub fn open(state_dir: &Path, rates: Rates) -> Result<Self> {
        let journal = Arc::new(Journal::open(state_dir, rates, true)?);
        Ok(Self { chores: Mutex::new(Some(Chores::start(&journal)?)), journal })
    }

    pub fn open_read_only(state_dir: &Path, rates: Rates) -> Result<Self> {
        Ok(Self { journal: Arc::new(Journal::open(state_dir, rates, false)?), chores: Mutex::default() })
    }

    /// The network, locked against changes. Whoever holds it must not record.
    pub fn network(&self) -> RwLockReadGuard<'_, Network> {
        if self.journal.needs_repair() {
            self.wake_chores();
        }
        self.journal.network.read()
    }

    /// A copy of the network for a long look, in which the episodes that are still open have ended.
    pub fn snapshot(&self) -> Network {
        let mut network = self.network().clone();
        network.end_quiet_episodes(i64::MAX);
        network
    }

    /// Gives the events their ids and learns from them. They are durable after `flush`, or else within a second.
    pub fn record(&self, events: Vec<Event>, now: i64) -> Result<()> {
        let mut network = self.journal.network.write();
        let mut pending = self.journal.pending.lock();
        ensure!(pending.unwritten.len() < MAX_UNWRITTEN, "the memory cannot be written; is the disk full?");
        for mut event in events {
            event.id = pending.next_id(now);
            network.learn(&event);
            pending.unwritten.push(event);
        }
        drop((network, pending));
        self.wake_chores();
        Ok(())
    }

    pub fn flush(&self) -> Result<()> {
        self.journal.with_log(|log| self.journal.flush(log))
    }

    pub fn event_count(&self) -> u64 {
        let pending = self.journal.pending.lock();
        self.journal.written.load(Relaxed) + pending.unwritten.len() as u64
    }

    pub fn is_on_disk(&self) -> bool {
        self.journal.network_file.with_file_name(LOG_FILE).exists()
    }

    pub fn bytes_on_disk(&self) -> u64 {
        let files = [self.journal.network_file.with_file_name(LOG_FILE), self.journal.network_file.clone()];
        files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    /// What was found damaged, and what was done about it.
    pub fn warnings(&self) -> Vec<String> {
        self.journal.warnings.lock().clone()
    }

    /// Hands over the whole log in order, as pages of JSON lines. The store is free between pages.
    pub fn export(&self, mut page: impl FnMut(String) -> Result<()>) -> Result<()> {
        self.flush()?;
        self.journal.each_batch(EventId::default(), |records| {
            let lines = records.iter().flat_map(|record| [&record.bytes[..], b"\n"]).collect::<Vec<_>>().concat();
            page(String::from_utf8(lines)?)
        })
    }

    /// Calls `each` with every event of the log, in order. The store is free meanwhile.
    pub fn each_event(&self, mut each: impl FnMut(Event) -> Result<()>) -> Result<()> {
        self.flush()?;
        self.journal.each_batch(EventId::default(), |records| records.iter().filter_map(parse).try_for_each(&mut each))
    }

    /// The time of each session's latest event. This reads the log, since the network forgets idle sessions.
    pub fn last_times(&self) -> Result<HashMap<String, i64>> {
        let mut times = HashMap::new();
        self.each_event(|event| {
            if let Some(session) = event.session {
                times.entry(session).and_modify(|time| *time = event.time.max(*time)).or_insert(event.time);
            }
            Ok(())
        })?;
        Ok(times)
    }

    /// Consolidates what is new, or only says what that would do.
    pub fn sleep(&self, now: i64, dry_run: bool) -> Result<Slept> {
        self.journal.sleep(Some(now), dry_run)
    }

    /// Makes the log the union of itself and these events, less what the tombstones of either cover and what is past
    /// the horizon. The events must have been checked.
    pub fn merge(&self, mut events: Vec<Event>, now: i64) -> Result<Merged> {
        let postponed = events.extract_if(.., |event| event.id.millis() > now + MAX_CLOCK_LEAD).count() as u64;
        Ok(Merged { postponed, ..self.journal.merge(events)? })
    }

    /// Erases a subject from the log and the network, leaving tombstones. Returns how many events that changed.
    pub fn forget(&self, subject: Subject, now: i64) -> Result<u64> {
        let mut inquest = ForgetPlan::new(subject);
        if inquest.needs_evidence() {
            self.each_event(|event| {
                inquest.hear(event);
                Ok(())
            })?;
        }
        let event = |tombstone| {
            let id = self.journal.pending.lock().next_id(now);
            Event { id, time: now, session: None, agent: None, kind: EventKind::Forget(tombstone) }
        };
        Ok(self.journal.merge(inquest.tombstones().into_iter().map(event).collect())?.erased)
    }

    /// The damaged stores that were set aside. Forgetting does not reach into them.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        self.journal.log.lock().set_aside()
    }

    /// Makes every event durable, and saves the network so that the next start has none to replay.
    pub fn close(&self) -> Result<()> {
        let Some(chores) = self.chores.lock().take() else { return Ok(()) };
        chores.stop();
        let saved = self.journal.tending.lock();
        let mut log = self.journal.log.lock();
        let mut network = std::mem::take(&mut *self.journal.network.write());
        let flushed = self.journal.flush(&mut log).and_then(|()| log.extent());
        if let Ok(extent) = &flushed
            && network.last_id != *saved
            && !self.journal.is_outdated.load(Relaxed)
            && let Err(error) = network.save(&self.journal.network_file, extent.edition)
        {
            log::warn!("cannot save the network: {error:#}");
        }
        log.close();
        flushed.map(drop)
    }

    /// Has its threads see whether there is anything to write or to repair.
    pub fn wake_chores(&self) {
        self.chores.lock().iter().for_each(Chores::wake);
    }
}
