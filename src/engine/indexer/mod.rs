//! The one owner of a work tree's index. It hands out snapshots, tells a listener what has changed, and knows nothing
//! of the memory.

mod busy_files;
mod change_set;
mod noting_checkout;
mod published;
mod setup;
mod tracked_index;
mod updater;
mod upkeep;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

pub use change_set::{ChangeSet, Listener};
pub use published::IndexSnapshot;
pub use setup::TreeSetup;

use crate::base::access::Access;
use crate::base::rel_path::RelPath;
use crate::base::worker::{Queue, Worker};
use crate::index::{IndexWriter, Work};
use crate::protocol::Progress;
use published::Published;
use updater::{SMALL_BACKLOG_BYTES, Step, Updater};
use upkeep::Upkeep;

/// More than any machine indexes while a request waits.
const HOPELESS_BYTES: u64 = 400 << 20;
/// How long closing waits for a last look at the files.
const LAST_LOOK: Duration = Duration::from_millis(500);

pub struct TreeIndexer {
    upkeep: Worker<Upkeep>,
    updater: Worker<Updater>,
    published: Arc<Published>,
    work: Arc<Work>,
    access: Access,
}

impl TreeIndexer {
    pub fn start(setup: TreeSetup, listener: Listener) -> Result<Self> {
        let (published, work, access) = (Arc::<Published>::default(), Arc::<Work>::default(), setup.access);
        let queue = Queue::new();
        let upkeep = Worker::start("index upkeep", Upkeep::new(setup.clone(), queue.handle(), work.clone()))?;
        let to_upkeep = upkeep.handle();
        let listener: Listener = Box::new(move |changes, index| {
            let files = index.len();
            listener(changes, index);
            if access.may_write() {
                to_upkeep.send(move |upkeep| upkeep.follow_change(files));
            }
        });
        let updater = Updater::new(setup, queue.handle(), published.clone(), work.clone(), listener);
        Ok(Self { upkeep, updater: queue.start("indexer", updater)?, published, work, access })
    }

    /// Has every write so far taken in. Returns whether that was done by the deadline, which only late events, a first
    /// walk or a large backlog have to meet.
    pub fn catch_up(&self, deadline: Instant) -> Result<bool> {
        let (asked, (report, steps)) = (Instant::now(), mpsc::channel());
        self.updater.send(move |updater| updater.refresh_for(asked, &report));
        let mut is_short = false;
        loop {
            // A process with no daemon has no later chance, so it waits for all that it is going to read.
            let waits_it_out = is_short || self.access == Access::ReadOnly;
            let patience = if waits_it_out { Duration::MAX } else { deadline.duration_since(Instant::now()) };
            match steps.recv_timeout(patience) {
                Ok(Step::Looking) => is_short = true,
                Ok(Step::Reading) => is_short = false,
                Ok(Step::Done(is_fresh)) => return is_fresh,
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                Err(RecvTimeoutError::Disconnected) => bail!("the index met a bug, or the daemon is leaving"),
            }
        }
    }

    /// The index as of the last look.
    pub fn snapshot(&self) -> IndexSnapshot {
        self.published.get()
    }

    /// For files that a client says were written. The next look takes them in, however late their events are.
    pub fn expect(&self, paths: Vec<RelPath>) {
        self.updater.send(move |updater| updater.expect(paths));
    }

    /// Asks for a look at the files, and does not wait for it.
    pub fn refresh_soon(&self) {
        self.updater.send(Updater::refresh_soon);
    }

    /// Waits for the first walk, and says how much of `patience` is still worth spending: none if a large tree has only
    /// begun to be indexed.
    pub fn await_first_walk(&self, patience: Duration) -> Duration {
        let began = Instant::now();
        if self.access == Access::Owner {
            self.published.wait_until_loaded(patience);
        }
        let IndexSnapshot { index, unread, .. } = self.snapshot();
        let left = unread.iter().flat_map(|unread| unread.iter().skip(self.progress().done as usize));
        if index.len() == 0 && left.map(|(_, stamp)| IndexWriter::cost(stamp)).sum::<u64>() > HOPELESS_BYTES {
            return Duration::ZERO;
        }
        patience.saturating_sub(began.elapsed())
    }

    pub fn progress(&self) -> Progress {
        Progress { done: self.work.done.load(Relaxed), total: self.work.total.load(Relaxed) }
    }

    /// Waits for the merges that are due, and for the first save.
    pub fn tidy(&self) -> Result<()> {
        self.upkeep.ask(Upkeep::tidy)?
    }

    /// Saves the index, and stops the threads and the watcher.
    pub fn close(&self) {
        if self.access.may_write() {
            self.look_last();
        }
        self.work.cancelled.store(true, Relaxed);
        if self.access.may_write()
            && let Err(error) = self.upkeep.ask(Upkeep::save).flatten()
        {
            log::warn!("cannot save the index: {error:#}");
        }
        self.upkeep.stop();
        self.updater.stop();
    }

    /// A save just before the end is still use, which the next start could not tell.
    fn look_last(&self) {
        let snapshot = self.snapshot();
        if !snapshot.is_loaded || snapshot.unread.is_some() {
            return;
        }
        let (done, waiting) = mpsc::channel::<()>();
        self.updater.send(move |updater| {
            if updater.is_loaded()
                && let Err(error) = updater.refresh(SMALL_BACKLOG_BYTES, |_| {})
            {
                log::info!("no last look at the files: {error:#}");
            }
            drop(done);
        });
        let _ = waiting.recv_timeout(LAST_LOOK);
    }
}
