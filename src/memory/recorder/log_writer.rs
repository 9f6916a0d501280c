//! Owns the log on disk. It takes all that the learner has learned since the last time, and writes it in one commit.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::learner::{Learner, learn_guarded, learn_missing};
use crate::base::worker::{Handle, State};
use crate::memory::event::{Event, EventId};
use crate::memory::log::records::{parse, record_of};
use crate::memory::network::Network;
use crate::memory::store::{Extent, Log, Record};

/// How long an event that nobody waits for may stay unwritten.
const FLUSH_DELAY: Duration = Duration::from_millis(250);

pub struct LogWriter {
    log: Log,
    learner: Handle<Learner>,
    /// Taken from the learner, and refused by the disk so far.
    backlog: Vec<Event>,
    flush_at: Option<Instant>,
    status: Arc<LogStatus>,
}

/// What others may know of the log without waiting for it.
#[derive(Default)]
pub struct LogStatus {
    /// Those in the log and those on their way there.
    pub events: AtomicU64,
    pub refused: AtomicUsize,
    /// What was found damaged, and what was done about it.
    pub warnings: Mutex<Vec<String>>,
}

impl State for LogWriter {
    fn next_due(&self) -> Option<Instant> {
        self.flush_at
    }

    fn do_due_work(&mut self) {
        if let Err(error) = self.flush() {
            log::error!("{error:#}");
        }
    }
}

impl LogWriter {
    pub fn new(log: Log, learner: Handle<Learner>, status: Arc<LogStatus>) -> Self {
        let mut writer = Self { log, learner, backlog: Vec::new(), flush_at: None, status };
        writer.publish_status();
        writer
    }

    pub fn flush_soon(&mut self) {
        self.flush_at.get_or_insert(Instant::now() + FLUSH_DELAY);
    }

    /// Makes every event that was recorded before the call durable.
    pub fn flush(&mut self) -> Result<()> {
        self.flush_at = None;
        let status = self.status.clone();
        // They are counted on the learner's thread, so that a count taken there never misses them.
        let learned = self.learner.ask(move |learner| {
            status.events.fetch_add(learner.unwritten.len() as u64, Relaxed);
            std::mem::take(&mut learner.unwritten)
        });
        self.backlog.extend(learned?);
        if self.backlog.is_empty() {
            return Ok(());
        }
        let records: Result<Vec<Record>> = self.backlog.iter().map(record_of).collect();
        let appended = records.and_then(|records| self.log.append(&records)).context("cannot write the memory");
        if appended.is_ok() {
            self.backlog = Vec::new();
        }
        self.publish_status();
        appended
    }

    /// The log's extent once everything is in it.
    pub fn flush_and_measure(&mut self) -> Result<Extent> {
        self.flush()?;
        self.with_log(Log::extent)
    }

    /// Uses the log, and notes what may have become of it: any use can end in a salvage.
    pub fn with_log<T>(&mut self, action: impl FnOnce(&mut Log) -> Result<T>) -> Result<T> {
        let outcome = action(&mut self.log);
        self.publish_status();
        outcome
    }

    /// Puts a network to use once it has learned every event that it lacks, and returns the old one. While this runs
    /// nothing is flushed, so an event is in the log, in the backlog or still with the learner.
    pub fn hand_to_learner(&mut self, mut network: Network) -> Result<Arc<Network>> {
        self.with_log(|log| catch_up(&mut network, log))?;
        learn_missing(&mut network, &self.backlog);
        self.learner.ask(move |learner| learner.replace(network))
    }

    pub fn close(&mut self) {
        self.log.close();
    }

    fn publish_status(&mut self) {
        if let Ok(extent) = self.log.extent() {
            self.status.events.store(extent.count + self.backlog.len() as u64, Relaxed);
        }
        self.status.refused.store(self.backlog.len(), Relaxed);
        let warnings = self.log.take_warnings();
        self.status.warnings.lock().extend(warnings);
    }
}

impl Handle<LogWriter> {
    /// Calls `each` with the records after an id, a batch at a time. The writer is free in between.
    pub fn each_batch(&self, after: EventId, mut each: impl FnMut(&[Record]) -> Result<()>) -> Result<()> {
        let mut last_id = after.0;
        loop {
            let records = self.ask(move |writer| writer.with_log(|log| log.after(last_id)))??;
            let Some(last) = records.last() else { return Ok(()) };
            last_id = last.id;
            each(&records)?;
        }
    }
}

/// Teaches a network the log's events after its last one.
pub fn catch_up(network: &mut Network, log: &mut Log) -> Result<()> {
    while let records @ [_, ..] = &log.after(network.last_id.0)?[..] {
        learn_records(network, records);
    }
    Ok(())
}

pub fn learn_records(network: &mut Network, records: &[Record]) {
    for record in records {
        if let Some(event) = parse(record) {
            learn_guarded(network, &event);
        }
        network.last_id = EventId(record.id);
    }
}
