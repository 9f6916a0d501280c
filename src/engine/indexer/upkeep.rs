//! Merges a work tree's segments and saves its index, on a thread of its own so that no request waits for either.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::setup::TreeSetup;
use super::updater::Updater;
use crate::base::worker::{Handle, State};
use crate::index::Work;

/// A merge that failed, most likely on a full disk, would otherwise be tried again after every edit.
const MERGE_RETRY: Duration = Duration::from_secs(600);
const SAVE_DELAY: Duration = Duration::from_secs(60);
/// A save lists every file, so it waits that long for each so many of them. Its share of the time is then bounded.
const FILES_PER_DELAY: usize = 100_000;

pub struct Upkeep {
    setup: TreeSetup,
    updater: Handle<Updater>,
    work: Arc<Work>,
    merge_failed: Option<Instant>,
    save_at: Option<Instant>,
}

impl State for Upkeep {
    fn next_due(&self) -> Option<Instant> {
        self.save_at
    }

    fn do_due_work(&mut self) {
        self.save_at = None;
        let saved = self.save();
        self.log_failure(saved);
        // A request may still have held the old segments when a merge was saved.
        self.setup.library.sweep();
    }
}

impl Upkeep {
    pub fn new(setup: TreeSetup, updater: Handle<Updater>, work: Arc<Work>) -> Self {
        Self { setup, updater, work, merge_failed: None, save_at: None }
    }

    pub fn follow_change(&mut self, files: usize) {
        self.save_at.get_or_insert(Instant::now() + SAVE_DELAY * (1 + files / FILES_PER_DELAY) as u32);
        let tidied = self.tidy();
        self.log_failure(tidied);
    }

    /// Merges the segments that are due. Saves an index that has never been saved, so that a process with no daemon
    /// finds one, and one that a large merge has rewritten, which frees the space of its old segments.
    pub fn tidy(&mut self) -> Result<()> {
        if !self.setup.library.has_manifest(&self.setup.root) {
            self.save()?;
        }
        while self.merge_failed.is_none_or(|when| when.elapsed() > MERGE_RETRY)
            && let Some(merge) = self.updater.ask(|updater| updater.due_merge())?
        {
            let is_large = merge.is_large();
            match merge.run(&self.work.cancelled) {
                Ok(merged) => self.updater.ask(move |updater| updater.finish_merge(&merged))?,
                Err(error) => {
                    log::info!("the segments stay as they are: {error:#}");
                    self.merge_failed = Some(Instant::now());
                }
            }
            if is_large {
                self.save()?;
            }
        }
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        let Some(save) = self.updater.ask(Updater::begin_save)? else { return Ok(()) };
        let saved = save();
        if saved.is_err() {
            self.updater.send(Updater::mark_unsaved);
        }
        saved
    }

    fn log_failure(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            log::warn!("{}: {error:#}", self.setup.root.display());
        }
    }
}
