//! A thread that owns some state, and runs the jobs that others send it in the order in which they came.
//!
//! State that needs I/O belongs to a worker, so that nobody holds a lock while the disk is slow. A job may wait for
//! another worker, but never for one that may be waiting for it: `docs/internals/architecture.md` has the order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

/// What a worker owns. It has no timer unless it says when something is due.
pub trait State: Send + 'static {
    fn next_due(&self) -> Option<Instant> {
        None
    }

    /// Called once `next_due` has passed, which it must move on.
    fn do_due_work(&mut self) {}
}

impl State for () {}

enum Message<S> {
    Job(Box<dyn FnOnce(&mut S) + Send>),
    Stop,
}

/// Sends jobs to a worker.
pub struct Handle<S>(Sender<Message<S>>);

/// The jobs of a worker that has not started yet. Two workers that send to each other each begin with one.
pub struct Queue<S> {
    handle: Handle<S>,
    messages: Receiver<Message<S>>,
}

/// Its thread ends after the jobs that were sent before it was dropped.
pub struct Worker<S> {
    handle: Handle<S>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl<S> Clone for Handle<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S> Handle<S> {
    /// Does not wait. A worker that has stopped drops the job.
    pub fn send(&self, job: impl FnOnce(&mut S) + Send + 'static) {
        let _ = self.0.send(Message::Job(Box::new(job)));
    }

    /// Waits for the job, and so for all that were sent before it.
    pub fn ask<T: Send + 'static>(&self, job: impl FnOnce(&mut S) -> T + Send + 'static) -> Result<T> {
        let (reply, replies) = mpsc::sync_channel(1);
        self.send(move |state| drop(reply.send(job(state))));
        replies.recv().ok().context("the daemon is leaving, or met a bug; `brainbox status` says where its log is")
    }
}

impl<S: State> Queue<S> {
    pub fn new() -> Self {
        let (sender, messages) = mpsc::channel();
        Self { handle: Handle(sender), messages }
    }

    pub fn handle(&self) -> Handle<S> {
        self.handle.clone()
    }

    pub fn start(self, name: &str, state: S) -> Result<Worker<S>> {
        let Self { handle, messages } = self;
        let thread = std::thread::Builder::new().name(name.to_owned()).spawn(move || serve(state, &messages));
        Ok(Worker { handle, thread: Mutex::new(Some(thread.context("cannot start a thread")?)) })
    }
}

impl<S: State> Worker<S> {
    pub fn start(name: &str, state: S) -> Result<Self> {
        Queue::new().start(name, state)
    }

    pub fn handle(&self) -> Handle<S> {
        self.handle.clone()
    }

    /// Waits until the jobs so far are done and the state has been dropped.
    pub fn stop(&self) {
        let _ = self.handle.0.send(Message::Stop);
        let thread = self.thread.lock().take();
        if let Some(thread) = thread {
            let _ = thread.join();
        }
    }
}

impl<S> std::ops::Deref for Worker<S> {
    type Target = Handle<S>;

    fn deref(&self) -> &Handle<S> {
        &self.handle
    }
}

impl<S> Drop for Worker<S> {
    fn drop(&mut self) {
        let _ = self.handle.0.send(Message::Stop);
    }
}

/// A panic costs one job. The panic hook has logged it, and whoever asked gets an error.
fn serve<S: State>(mut state: S, messages: &Receiver<Message<S>>) {
    loop {
        let wait = state.next_due().map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        match messages.recv_timeout(wait) {
            Ok(Message::Job(job)) => drop(catch_unwind(AssertUnwindSafe(|| job(&mut state)))),
            Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {}
        }
        if has_passed(state.next_due()) {
            let _ = catch_unwind(AssertUnwindSafe(|| state.do_due_work()));
        }
    }
}

pub fn has_passed(time: Option<Instant>) -> bool {
    time.is_some_and(|time| time <= Instant::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Notes {
        written: Vec<u32>,
        alarm: Option<(Instant, Sender<usize>)>,
    }

    impl State for Notes {
        fn next_due(&self) -> Option<Instant> {
            self.alarm.as_ref().map(|(time, _)| *time)
        }

        fn do_due_work(&mut self) {
            let (_, ring) = self.alarm.take().unwrap();
            ring.send(self.written.len()).unwrap();
        }
    }

    #[test]
    fn jobs_run_in_order_and_a_panic_costs_one() {
        let worker = Worker::start("notes", Notes::default()).unwrap();
        worker.send(|notes| notes.written.push(1));
        assert!(worker.ask::<()>(|_| panic!("on purpose")).is_err());
        worker.send(|notes| notes.written.push(2));
        assert_eq!(worker.ask(|notes| notes.written.clone()).unwrap(), [1, 2]);
        worker.stop();
        assert!(worker.ask(|_| ()).is_err());
    }

    #[test]
    fn due_work_needs_no_job() {
        let (worker, (ring, rung)) = (Worker::start("notes", Notes::default()).unwrap(), mpsc::channel());
        worker.send(|notes| notes.written.push(1));
        worker.send(|notes| notes.alarm = Some((Instant::now() + Duration::from_millis(5), ring)));
        assert_eq!(rung.recv().unwrap(), 1);
    }
}
