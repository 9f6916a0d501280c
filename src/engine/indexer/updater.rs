//! The state of the indexer's thread, which alone changes a work tree's index.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::busy_files::REVISIT;
use super::change_set::{ChangeSet, Listener};
use super::published::{IndexSnapshot, Published};
use super::setup::TreeSetup;
use super::tracked_index::TrackedIndex;
use crate::base::access::Access;
use crate::base::rel_path::RelPath;
use crate::base::worker::{Handle, State};
use crate::index::{Merge, MergedSegment, Work};

/// About a tenth of a second's reading. A request waits for this much whatever its deadline.
pub const SMALL_BACKLOG_BYTES: u64 = 4 << 20;
/// The most that a process with no daemon reads for its one answer: about a second's work.
const READ_ONLY_BACKLOG_BYTES: u64 = 64 << 20;
/// Lets a save or a checkout finish before its files are read.
const SETTLE: Duration = Duration::from_millis(100);

pub struct Updater {
    setup: TreeSetup,
    own: Handle<Self>,
    published: Arc<Published>,
    work: Arc<Work>,
    listener: Listener,
    /// None until a first walk has succeeded.
    tracked: Option<TrackedIndex>,
    /// Every write before this is in the published index.
    fresh_as_of: Option<Instant>,
    refresh_at: Option<Instant>,
    /// When to look at the files that keep being written.
    revisit_at: Option<Instant>,
}

/// How far a refresh has come, for a request that waits for it.
pub enum Step {
    /// The events have come, and it will be over soon.
    Looking,
    /// There is a large backlog to read.
    Reading,
    /// With whether the index is now fresh.
    Done(Result<bool>),
}

pub type Save = Box<dyn FnOnce() -> Result<()> + Send>;

impl State for Updater {
    fn next_due(&self) -> Option<Instant> {
        self.refresh_at.into_iter().chain(self.revisit_at).min()
    }

    fn do_due_work(&mut self) {
        (self.refresh_at, self.revisit_at) = (None, None);
        if let Err(error) = self.refresh(u64::MAX, |_| {}) {
            log::warn!("{}: {error:#}", self.setup.root.display());
        }
    }
}

impl Updater {
    pub fn new(
        setup: TreeSetup,
        own: Handle<Self>,
        published: Arc<Published>,
        work: Arc<Work>,
        listener: Listener,
    ) -> Self {
        // The daemon starts on its first walk before anyone asks.
        let refresh_at = if setup.access.may_write() { Some(Instant::now()) } else { None };
        Self { setup, own, published, work, listener, tracked: None, fresh_as_of: None, refresh_at, revisit_at: None }
    }

    /// Takes in every write from before `asked`. Requests that came during one look share the next.
    pub fn refresh_for(&mut self, asked: Instant, steps: &Sender<Step>) {
        let report = |step| drop(steps.send(step));
        let most_bytes = match self.setup.access {
            Access::Owner => u64::MAX,
            Access::ReadOnly => READ_ONLY_BACKLOG_BYTES,
        };
        let is_fresh = self.fresh_as_of.is_some_and(|time| time > asked);
        report(Step::Done(if is_fresh { Ok(true) } else { self.refresh(most_bytes, report) }));
    }

    pub fn expect(&mut self, paths: Vec<RelPath>) {
        if let Some(tracked) = &mut self.tracked {
            tracked.expect(paths);
            self.fresh_as_of = None;
        }
    }

    pub fn refresh_soon(&mut self) {
        self.refresh_at.get_or_insert(Instant::now() + SETTLE);
    }

    /// Brings the index up to date, unless that means reading more than `most_bytes`. Returns whether it has.
    pub fn refresh(&mut self, most_bytes: u64, report: impl Fn(Step)) -> Result<bool> {
        let began = Instant::now();
        let (tracked, has_changed) = match &mut self.tracked {
            Some(tracked) => {
                let has_changed = tracked.look(&self.setup.root, || report(Step::Looking))?;
                (tracked, has_changed)
            }
            unloaded => {
                let own = self.own.clone();
                let wake = Box::new(move || own.send(Self::refresh_soon));
                (unloaded.insert(TrackedIndex::load(&self.setup, wake)?), true)
            }
        };
        let bytes = tracked.backlog_bytes();
        if bytes > SMALL_BACKLOG_BYTES {
            if has_changed {
                // Requests answer from this while the backlog is read, and it has no deleted file.
                let unread = Some(Arc::new(tracked.backlog().to_vec()));
                self.published.set(IndexSnapshot { unread, ..snapshot_of(tracked) });
            }
            report(Step::Reading);
        }
        if bytes > most_bytes {
            return Ok(false);
        }
        match tracked.absorb(&self.setup.root, &self.work)? {
            Some(changes) => {
                let snapshot = snapshot_of(tracked);
                (self.listener)(changes, snapshot.index.clone());
                self.published.set(snapshot);
            }
            None => {
                let (shortfall, nested, watcher) = (tracked.shortfall(), tracked.nested(), tracked.describe());
                self.published.set(IndexSnapshot {
                    shortfall,
                    nested,
                    watcher,
                    gaps: tracked.gaps(),
                    ..self.published.get()
                });
            }
        }
        self.revisit_at = if tracked.needs_revisit() { Some(Instant::now() + REVISIT) } else { None };
        self.fresh_as_of = Some(began);
        Ok(true)
    }

    pub fn is_loaded(&self) -> bool {
        self.tracked.is_some()
    }

    pub fn due_merge(&self) -> Option<Merge> {
        self.tracked.as_ref()?.writer.due_merge()
    }

    pub fn finish_merge(&mut self, merged: &MergedSegment) {
        let Some(tracked) = &mut self.tracked else { return };
        tracked.writer.finish_merge(merged);
        tracked.is_unsaved = true;
        // Otherwise the reading of the backlog publishes it.
        if tracked.backlog().is_empty() {
            let snapshot = snapshot_of(tracked);
            // A listener that kept the old index would keep its segments mapped and on disk.
            (self.listener)(ChangeSet::empty(snapshot.index.clone()), snapshot.index.clone());
            self.published.set(snapshot);
        }
    }

    /// What writes the index as it is now, unless the disk has that already. The index counts as saved from here on.
    pub fn begin_save(&mut self) -> Option<Save> {
        let TreeSetup { root, library, .. } = &self.setup;
        let tracked = self.tracked.as_mut()?;
        let is_due = std::mem::take(&mut tracked.is_unsaved) || !library.has_manifest(root);
        if is_due && root.is_dir() { Some(Box::new(tracked.writer.prepare_save(root))) } else { None }
    }

    pub fn mark_unsaved(&mut self) {
        if let Some(tracked) = &mut self.tracked {
            tracked.is_unsaved = true;
        }
    }
}

fn snapshot_of(tracked: &TrackedIndex) -> IndexSnapshot {
    IndexSnapshot {
        index: Arc::new(tracked.index().clone()),
        is_loaded: true,
        unread: None,
        shortfall: tracked.shortfall(),
        nested: tracked.nested(),
        watcher: tracked.describe(),
        gaps: tracked.gaps(),
    }
}
