//! The hooks' events that have been acknowledged and are still to be taken in.

use std::sync::Arc;

use anyhow::Result;

use crate::base::worker::Worker;

pub struct Backlog {
    worker: Worker<()>,
    /// Each job holds a copy until it is done, or has panicked.
    ticket: Arc<()>,
}

impl Backlog {
    pub fn start() -> Result<Self> {
        Ok(Self { worker: Worker::start("backlog", ())?, ticket: Arc::default() })
    }

    /// Jobs run in order. One must not call `wait`.
    pub fn push(&self, job: impl FnOnce() + Send + 'static) {
        let ticket = self.ticket.clone();
        self.worker.send(move |()| {
            job();
            drop(ticket);
        });
    }

    /// Waits for the jobs so far, so that no request overtakes an event that was acknowledged before it.
    pub fn wait(&self) {
        if Arc::strong_count(&self.ticket) > 1 {
            let _ = self.worker.ask(|()| ());
        }
    }

    pub fn finish(&self) {
        self.worker.stop();
    }
}
