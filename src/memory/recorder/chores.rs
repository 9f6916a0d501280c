//! The memory's two threads: one writes the events that nobody waits for, and one sleeps and repairs.
//!
//! Neither has a timer while there is nothing to do.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::journal::Journal;
use crate::base::platform;

/// How long an event that nobody waits for may stay unwritten.
const FLUSH_DELAY: Duration = Duration::from_millis(250);
/// A daemon that is never idle sleeps after this many events. A crash costs the next start as many to replay.
const MAX_UNSLEPT: u64 = 20_000;

pub struct Chores([Chore; 2]);

/// A thread that ends when `wake` is dropped.
struct Chore {
    wake: SyncSender<()>,
    thread: JoinHandle<()>,
}

impl Chores {
    pub fn start(journal: &Arc<Journal>) -> Result<Self> {
        let spawn = |name: &str, run: fn(&Journal, &Receiver<()>)| -> Result<_> {
            let ((wake, woken), journal) = (mpsc::sync_channel(1), journal.clone());
            let thread = std::thread::Builder::new().name(name.into()).spawn(move || run(&journal, &woken))?;
            Ok(Chore { wake, thread })
        };
        Ok(Self([spawn("flusher", flush)?, spawn("sleeper", tend)?]))
    }

    pub fn wake(&self) {
        for Chore { wake, .. } in &self.0 {
            let _ = wake.try_send(());
        }
    }

    pub fn stop(self) {
        for Chore { wake, thread } in self.0 {
            drop(wake);
            let _ = thread.join();
        }
    }
}

fn flush(journal: &Journal, woken: &Receiver<()>) {
    while woken.recv().is_ok() {
        let due = Instant::now() + FLUSH_DELAY;
        let rest = || due.saturating_duration_since(Instant::now());
        while !rest().is_zero() && woken.recv_timeout(rest()) != Err(RecvTimeoutError::Disconnected) {}
        if let Err(error) = journal.with_log(|log| journal.flush(log)) {
            log::error!("{error:#}");
        }
    }
}

fn tend(journal: &Journal, woken: &Receiver<()>) {
    platform::yield_to_other_work();
    let idle_time = Duration::from_secs(journal.rates.sleep_after_seconds.into());
    let unslept = || journal.network.read().unslept;
    // After a failure, such as a full disk, only a quiet spell brings another try.
    let mut has_failed = false;
    loop {
        let is_urgent = !has_failed && (unslept() >= MAX_UNSLEPT || journal.needs_repair());
        let is_due = has_failed || unslept() > 0;
        let wait = if is_urgent {
            Duration::ZERO
        } else if is_due {
            idle_time
        } else {
            Duration::MAX
        };
        let now = match woken.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) => return,
            // Events may still be coming, with times of their own, so the clock says nothing of what is over.
            _ if is_urgent => None,
            Err(RecvTimeoutError::Timeout) if has_failed || unslept() > 0 => {
                Some(jiff::Timestamp::now().as_millisecond())
            }
            _ => continue,
        };
        has_failed = journal.sleep(now, false).inspect_err(|error| log::warn!("cannot sleep: {error:#}")).is_err();
        if has_failed && woken.recv().is_err() {
            return;
        }
    }
}
