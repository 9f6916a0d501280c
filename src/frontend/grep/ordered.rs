//! Runs jobs on every core and yields their results in the jobs' order, in bounded memory.
//!
//! Each job streams into a short channel of its own, and the channels queue up in order. A worker that is too far
//! ahead of the reader blocks on one or the other.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use parking_lot::Mutex;

/// Jobs that may be under way or waiting to be read, so that one slow job does not idle the other cores.
const JOBS_AHEAD: usize = 64;
/// Results of one job that may wait to be read.
const RESULTS_AHEAD: usize = 8;

/// The jobs that no worker has taken yet.
pub struct Jobs<I, T> {
    /// One lock keeps taking a job and queueing its channel in the same order.
    queue: Mutex<(I, Option<SyncSender<Receiver<T>>>)>,
    is_abandoned: AtomicBool,
}

impl<I: Iterator, T> Jobs<I, T> {
    /// The next job, and where its results go. The job is over when the sender is dropped.
    pub fn take(&self) -> Option<(I::Item, SyncSender<T>)> {
        let (jobs, order) = &mut *self.queue.lock();
        let job = jobs.next()?;
        let (results, receiver) = sync_channel(RESULTS_AHEAD);
        order.as_ref()?.send(receiver).ok()?;
        Some((job, results))
    }

    /// Set once the reader has stopped, for a long job to look at.
    pub fn is_abandoned(&self) -> &AtomicBool {
        &self.is_abandoned
    }
}

/// Runs `work`, which takes jobs until there is none, on `threads` threads. `read` runs on this one, and may stop early.
pub fn run<I: Iterator + Send, T: Send, R>(
    jobs: I,
    threads: usize,
    work: impl Fn(&Jobs<I, T>) + Sync,
    read: impl FnOnce(&mut dyn Iterator<Item = T>) -> R,
) -> R {
    let (order, channels) = sync_channel(JOBS_AHEAD);
    let jobs = Jobs { queue: Mutex::new((jobs, Some(order))), is_abandoned: AtomicBool::new(false) };
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                // The reader waits until the queue is closed, so a panic must close it too.
                let _closer = Closer(&jobs);
                work(&jobs);
            });
        }
        let outcome = read(&mut channels.into_iter().flatten());
        jobs.is_abandoned.store(true, Ordering::Relaxed);
        outcome
    })
}

struct Closer<'a, I, T>(&'a Jobs<I, T>);

impl<I, T> Drop for Closer<'_, I, T> {
    fn drop(&mut self) {
        self.0.queue.lock().1 = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Job `n` yields itself `n % 20` times, which is often more than its channel holds.
    fn repeat(jobs: &Jobs<impl Iterator<Item = usize>, usize>) {
        while let Some((job, results)) = jobs.take() {
            let _ = (0..job % 20).try_for_each(|_| results.send(job));
        }
    }

    #[test]
    fn results_come_in_the_order_of_the_jobs() {
        let expected: Vec<usize> = (0..500).flat_map(|job| vec![job; job % 20]).collect();
        assert_eq!(run(0..500, 4, repeat, |results| results.collect::<Vec<_>>()), expected);
    }

    #[test]
    fn workers_stop_with_the_reader() {
        assert_eq!(run(0.., 4, repeat, |results| results.nth(2)), Some(2));
    }
}
