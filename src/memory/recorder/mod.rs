//! The memory's one writer. Events, and requests for a snapshot, go through one ordered queue, so a snapshot knows
//! every event that was recorded before it was asked for.
//!
//! Three workers share the job, and each may wait only for those after it: the sleeper, the log's writer, the learner.

mod archive;
mod learner;
mod log_writer;
mod rewrites;
mod sleeper;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};

pub use sleeper::SleepMode;

use super::event::{Event, EventId};
use super::log::forget::plan::{ForgetPlan, Subject};
use super::log::records::parse;
use super::network::Network;
use super::rates::Rates;
use super::store::Log;
use crate::base::access::Access;
use crate::base::worker::Worker;
use crate::base::{clock, platform};
use crate::protocol::{Merged, Slept};
use archive::{ARCHIVE_FILE, Archive};
use learner::Learner;
use log_writer::{LogStatus, LogWriter};
use sleeper::Sleeper;

const LOG_FILE: &str = "memory.redb";
const NETWORK_FILE: &str = "network.redb";
/// Events held back while the disk refuses them.
const MAX_REFUSED: usize = 500_000;

pub struct Recorder {
    sleeper: Worker<Sleeper>,
    log: Worker<LogWriter>,
    learner: Worker<Learner>,
    status: Arc<LogStatus>,
    state_dir: PathBuf,
    access: Access,
}

impl Recorder {
    /// `clone` is that of the events that will be recorded.
    pub fn open(state_dir: &Path, rates: Rates, access: Access, clone: u32) -> Result<Self> {
        let (mut log, network_file) = (Log::open(&state_dir.join(LOG_FILE), access)?, state_dir.join(NETWORK_FILE));
        let extent = log.extent()?;
        let archive = Archive::new(state_dir, rates);
        // Whoever has deleted the log meant to start afresh.
        if extent.count == 0 && access.may_write() {
            archive.delete()?;
        }
        let mut network = match Network::load(&network_file, access, extent.edition, &rates) {
            Ok(network) if network.last_id.0 <= extent.last_id => network,
            // A log that was put back from a backup is behind its cache.
            Ok(_) => archive.start_of_replay()?,
            Err(why) => {
                log::debug!("the network is learned from the log: {why:#}");
                archive.start_of_replay()?
            }
        };
        let saved = network.last_id;
        log_writer::catch_up(&mut network, &mut log)?;
        let has_news = network.unslept > 0;

        let status = Arc::new(LogStatus::default());
        let learner = Worker::start("learner", Learner::new(network))?;
        let log = Worker::start("log writer", LogWriter::new(log, learner.handle(), status.clone()))?;
        let sleeper = Sleeper::new(learner.handle(), log.handle(), rates, clone, network_file, archive, saved);
        let sleeper = Worker::start("sleeper", sleeper)?;
        sleeper.send(|_| platform::yield_to_other_work());
        if has_news && access.may_write() {
            sleeper.send(Sleeper::note_activity);
        }
        let recorder = Self { sleeper, log, learner, status, state_dir: state_dir.to_owned(), access };
        recorder.mend_ids(clock::now());
        Ok(recorder)
    }

    /// The network with every event so far. Later events do not change it.
    pub fn snapshot(&self) -> Result<Arc<Network>> {
        self.learner.ask(|learner| learner.network().clone())
    }

    /// Queues events to be given their ids and learned. They are durable after `flush`, or else within a second.
    pub fn record(&self, events: Vec<Event>, now: i64) -> Result<()> {
        self.check_room()?;
        self.learner.send(move |learner| learner.learn(events, now));
        if self.access.may_write() {
            self.log.send(LogWriter::flush_soon);
            self.sleeper.send(Sleeper::note_activity);
        }
        Ok(())
    }

    /// Fails if `record` would.
    pub fn check_room(&self) -> Result<()> {
        ensure!(self.status.refused.load(Relaxed) < MAX_REFUSED, "the memory cannot be written; is the disk full?");
        Ok(())
    }

    pub fn flush(&self) -> Result<()> {
        self.mend_ids(clock::now());
        self.log.ask(LogWriter::flush)?
    }

    /// Has the network learned again from the log, if a part of it could not be read.
    pub fn repair(&self) {
        if self.access.may_write() {
            self.sleeper.send(Sleeper::note_activity);
        }
    }

    /// The same at once, and it waits for that.
    pub fn await_repair(&self) -> Result<()> {
        if self.access.may_write() { self.sleeper.ask(Sleeper::repair)? } else { Ok(()) }
    }

    pub fn event_count(&self) -> Result<u64> {
        let status = self.status.clone();
        self.learner.ask(move |learner| status.events.load(Relaxed) + learner.unwritten.len() as u64)
    }

    pub fn is_on_disk(&self) -> bool {
        self.state_dir.join(LOG_FILE).exists()
    }

    pub fn bytes_on_disk(&self) -> u64 {
        let files = [LOG_FILE, NETWORK_FILE, ARCHIVE_FILE].map(|name| self.state_dir.join(name));
        files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    /// What was found damaged, and what was done about it.
    pub fn warnings(&self) -> Vec<String> {
        self.status.warnings.lock().clone()
    }

    /// Hands over the whole log in order, as pages of JSON lines.
    pub fn export(&self, mut page: impl FnMut(String) -> Result<()>) -> Result<()> {
        self.flush()?;
        self.log.each_batch(EventId::default(), |records| {
            let lines = records.iter().flat_map(|record| [&record.bytes[..], b"\n"]).collect::<Vec<_>>().concat();
            page(String::from_utf8(lines)?)
        })
    }

    /// Calls `each` with every event of the log, in order.
    pub fn each_event(&self, mut each: impl FnMut(Event) -> Result<()>) -> Result<()> {
        self.flush()?;
        self.log.each_batch(EventId::default(), |records| records.iter().filter_map(parse).try_for_each(&mut each))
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

    /// Consolidates what is new.
    pub fn sleep(&self, now: i64, mode: SleepMode) -> Result<Slept> {
        self.mend_ids(now);
        self.sleeper.ask(move |sleeper| sleeper.sleep(Some(now), mode))?
    }

    /// Makes the log the union of itself and these events, less what the tombstones of either cover and what is past
    /// the horizon. The events must have been checked, and come with all the tombstones that their own log has.
    pub fn merge(&self, mut events: Vec<Event>, now: i64) -> Result<Merged> {
        self.mend_ids(now);
        let postponed = events.extract_if(.., |event| event.id.is_ahead_of(now)).count() as u64;
        Ok(Merged { postponed, ..self.sleeper.ask(|sleeper| sleeper.merge(events))?? })
    }

    /// Erases a subject from the log and the network, leaving tombstones.
    pub fn forget(&self, subject: Subject, now: i64) -> Result<Merged> {
        self.mend_ids(now);
        let mut plan = ForgetPlan::new(subject);
        if plan.needs_evidence() {
            self.each_event(|event| {
                plan.consider(&event);
                Ok(())
            })?;
        }
        let tombstones = plan.tombstones();
        self.sleeper.ask(move |sleeper| sleeper.forget(tombstones, now))?
    }

    /// The damaged stores that were set aside. Forgetting does not reach into them.
    pub fn set_aside(&self) -> Result<Vec<PathBuf>> {
        self.log.ask(|writer| writer.with_log(|log| Ok(log.set_aside())))?
    }

    /// Makes every event durable, saves the network, and stops the workers.
    pub fn close(&self) -> Result<()> {
        let closed = if self.access.may_write() { self.sleeper.ask(Sleeper::close).flatten() } else { Ok(()) };
        self.sleeper.stop();
        self.log.stop();
        self.learner.stop();
        closed
    }

    /// Waits until what a clock that was ahead has left is mended. If that fails, the log serves as it is.
    fn mend_ids(&self, now: i64) {
        if self.access.may_write()
            && self.learner.ask(move |learner| learner.is_ahead_of(now)).unwrap_or(false)
            && let Err(error) = self.sleeper.ask(move |sleeper| sleeper.mend_ids(now)).flatten()
        {
            log::warn!("cannot mend the ids of events: {error:#}");
        }
    }
}
