//! Owns the saved network, and makes the slow changes: sleep, repair, and those in `rewrites`.
//!
//! Each works on a copy and takes effect at once, so a query never waits for one and a crash never shows half of one.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::archive::Archive;
use super::learner::Learner;
use super::log_writer::{LogWriter, learn_records};
use crate::base::clock;
use crate::base::worker::{Handle, State, has_passed};
use crate::memory::event::EventId;
use crate::memory::log::retention::Passed;
use crate::memory::network::Network;
use crate::memory::plasticity::Day;
use crate::memory::rates::Rates;
use crate::memory::store::{Damage, Log};
use crate::protocol::Slept;

/// A daemon that is never idle sleeps after this many events. A crash costs the next start as many to replay.
const MAX_UNSLEPT: u64 = 20_000;
/// How soon after an event it looks whether a sleep or a repair is urgent.
const CHECK_DELAY: Duration = Duration::from_millis(100);

pub struct Sleeper {
    pub(super) learner: Handle<Learner>,
    log: Handle<LogWriter>,
    pub(super) rates: Rates,
    /// The clone whose memory this is.
    pub(super) clone: u32,
    pub(super) network_file: PathBuf,
    pub(super) archive: Archive,
    /// The last event of the saved network.
    pub(super) saved: EventId,
    /// The log was rewritten, and the network has not been learned from it yet.
    pub(super) is_outdated: bool,
    /// The log was rewritten, and may have grown beyond its horizon.
    pub(super) owes_sleep: bool,
    /// The day on which the clock was found to be behind the log, so that the log is not read for that again.
    pub(super) doubted_clock_on: Option<Day>,
    /// After a failure, such as a full disk, only a quiet spell brings another try.
    has_failed: bool,
    check_at: Option<Instant>,
    quiet_at: Option<Instant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SleepMode {
    Real,
    /// It only says what a sleep would do.
    DryRun,
}

impl State for Sleeper {
    fn next_due(&self) -> Option<Instant> {
        self.check_at.into_iter().chain(self.quiet_at).min()
    }

    fn do_due_work(&mut self) {
        let is_quiet = has_passed(self.quiet_at);
        self.check_at = None;
        if is_quiet {
            self.quiet_at = None;
        }
        if (is_quiet || !self.has_failed)
            && let Err(error) = self.mend_ids(clock::now())
        {
            self.has_failed = true;
            log::warn!("cannot mend the ids of events: {error:#}");
        }
        let look = self.learner.ask(|learner| (learner.network().unslept, learner.network().is_damaged()));
        let Ok((unslept, is_damaged)) = look else { return };
        let is_urgent = unslept >= MAX_UNSLEPT || is_damaged || self.is_outdated;
        let slept = if is_quiet && (unslept > 0 || is_urgent || self.has_failed || self.owes_sleep) {
            self.sleep(Some(clock::now()), SleepMode::Real)
        } else if is_urgent && !self.has_failed {
            // Events may still be coming, with times of their own, so the clock says nothing of what is over.
            self.sleep(None, SleepMode::Real)
        } else {
            return;
        };
        self.has_failed = slept.is_err();
        if let Err(error) = slept {
            log::warn!("cannot sleep: {error:#}");
        }
    }
}

impl Sleeper {
    pub fn new(
        learner: Handle<Learner>,
        log: Handle<LogWriter>,
        rates: Rates,
        clone: u32,
        network_file: PathBuf,
        archive: Archive,
        saved: EventId,
    ) -> Self {
        Self {
            learner,
            log,
            rates,
            clone,
            network_file,
            archive,
            saved,
            is_outdated: false,
            owes_sleep: false,
            doubted_clock_on: None,
            has_failed: false,
            check_at: None,
            quiet_at: None,
        }
    }

    /// Something has happened, so the quiet spell before a sleep starts again.
    pub fn note_activity(&mut self) {
        let now = Instant::now();
        self.check_at.get_or_insert(now + CHECK_DELAY);
        self.quiet_at = Some(now + Duration::from_secs(self.rates.sleep_after_seconds.into()));
    }

    pub fn sleep(&mut self, now: Option<i64>, mode: SleepMode) -> Result<Slept> {
        let rates = self.rates;
        let passed = self.with_flushed_log(move |log| Passed::read(log, &rates))?;
        let consolidate = |network: &mut Network| {
            let expired_neurons = passed.edge().map_or(0, |edge| network.expire(edge));
            Slept { expired_events: passed.expired.len() as u64, expired_neurons, ..network.sleep(now) }
        };
        let mut network = Arc::unwrap_or_clone(self.learner.ask(|learner| learner.network().clone())?);
        if self.is_outdated || network.is_damaged() {
            network = self.replay()?;
        }
        let mut slept = consolidate(&mut network);
        if network.is_damaged() {
            network = self.replay()?;
            slept = consolidate(&mut network);
        }
        if mode == SleepMode::Real {
            // The archive comes first, so that no crash costs a lesson.
            self.archive.take_in(&passed, &network)?;
            self.with_flushed_log(move |log| passed.drop_from(log))?;
            self.save_and_use(network)?;
            self.log.ask(|writer| writer.with_log(Log::pack))??;
            self.owes_sleep = false;
        }
        Ok(slept)
    }

    pub fn repair(&mut self) -> Result<()> {
        if self.learner.ask(|learner| learner.network().is_damaged())? {
            self.sleep(None, SleepMode::Real)?;
        }
        Ok(())
    }

    /// Makes every event durable, and saves the network so that the next start has none to replay.
    pub fn close(&mut self) -> Result<()> {
        (self.check_at, self.quiet_at) = (None, None);
        let network = self.learner.ask(Learner::take_network)?;
        let flushed = self.log.ask(LogWriter::flush_and_measure)?;
        if let Ok(extent) = &flushed
            && network.last_id != self.saved
            && !self.is_outdated
            && let Err(error) = Arc::unwrap_or_clone(network).save(&self.network_file, extent.edition)
        {
            log::warn!("cannot save the network: {error:#}");
        }
        self.log.ask(LogWriter::close)?;
        flushed.map(drop)
    }

    pub(super) fn with_flushed_log<T: Send + 'static>(
        &self,
        action: impl FnOnce(&mut Log) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.log.ask(|writer| writer.flush().and_then(|()| writer.with_log(action)))?
    }

    pub(super) fn replay(&self) -> Result<Network> {
        let mut network = self.archive.start_of_replay()?;
        self.catch_up(&mut network)?;
        Ok(network)
    }

    fn catch_up(&self, network: &mut Network) -> Result<()> {
        self.log.each_batch(network.last_id, |records| {
            learn_records(network, records);
            Ok(())
        })
    }

    /// A network that cannot be saved serves from RAM.
    pub(super) fn save_and_use(&mut self, mut network: Network) -> Result<()> {
        // A checkpoint must never hold an event that the log lacks.
        let extent = self.log.ask(LogWriter::flush_and_measure)?;
        let outcome = extent.and_then(|extent| match network.save(&self.network_file, extent.edition) {
            Err(error) if error.is::<Damage>() => {
                network = self.replay()?;
                network.save(&self.network_file, extent.edition)
            }
            outcome => outcome,
        });
        self.saved = if outcome.is_ok() { network.last_id } else { EventId::default() };
        // A failed write takes the cold part with it.
        if network.is_damaged() {
            network = self.replay()?;
        }
        // Most of the catching up happens here, where it holds up no flush.
        self.catch_up(&mut network)?;
        self.log.ask(|writer| writer.hand_to_learner(network))??;
        self.is_outdated = false;
        outcome.context("cannot save the network")
    }
}
