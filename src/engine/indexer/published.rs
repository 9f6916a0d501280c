//! The latest that the indexer has to show, which requests read without waiting for it.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::index::{Changed, Index};
use crate::protocol::Nested;
use crate::workspace::Gaps;

#[derive(Clone, Default)]
pub struct IndexSnapshot {
    pub index: Arc<Index>,
    /// False until the first walk is over.
    pub is_loaded: bool,
    /// Set while a large backlog is read: the files that the index has wrong or lacks.
    pub unread: Option<Arc<Vec<Changed>>>,
    /// What a limit has kept out, if anything.
    pub shortfall: Option<String>,
    pub nested: Arc<Nested>,
    /// How changes are noticed.
    pub watcher: String,
    pub gaps: Gaps,
}

#[derive(Default)]
pub struct Published {
    snapshot: Mutex<IndexSnapshot>,
    replaced: Condvar,
}

impl Published {
    pub fn get(&self) -> IndexSnapshot {
        self.snapshot.lock().clone()
    }

    pub fn set(&self, snapshot: IndexSnapshot) {
        let old = std::mem::replace(&mut *self.snapshot.lock(), snapshot);
        self.replaced.notify_all();
        // Outside the lock, since this may unmap segments.
        drop(old);
    }

    pub fn wait_until_loaded(&self, patience: Duration) {
        self.replaced.wait_while_for(&mut self.snapshot.lock(), |snapshot| !snapshot.is_loaded, patience);
    }
}
