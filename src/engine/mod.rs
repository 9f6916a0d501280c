//! Answers requests for one repository: joins its work trees' indexes with the memory that they share.

mod backlog;
mod bulk;
mod cold_scan;
pub mod config;
mod handlers;
mod identity;
mod indexer;
pub mod insight;
pub mod intake;
mod overheard;
mod presence;
mod repository;
mod saves;
mod snapshot;
mod tree;
mod trees;

pub use handlers::uses_meant_by;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::base::access::Access;
use crate::protocol::{Reply, Request};
use crate::workspace::location;
use repository::Repository;
use trees::Trees;

pub struct Engine {
    repository: Arc<Repository>,
    trees: Trees,
}

impl Engine {
    /// Opens the state. A work tree is loaded in the background on its first request.
    pub fn open(state_dir: &Path, access: Access) -> Result<Self> {
        location::check_state(state_dir)?;
        Ok(Self { repository: Arc::new(Repository::open(state_dir, access)?), trees: Trees::default() })
    }

    /// Answers one request about the work tree at `root`, blocking the calling thread. Any number may run at once.
    /// Interim replies go to `send`, which fails once the client has gone.
    pub fn handle(
        &self,
        root: &Path,
        mut request: Request,
        send: &mut dyn FnMut(Reply) -> Result<()>,
    ) -> Result<Reply> {
        request.strip_escape_codes();
        let tree = self.trees.lease(root, &self.repository)?;
        // No input is known to cause a panic, so the test of what one costs needs this.
        debug_assert!(!matches!(request, Request::Next(_)) || std::env::var_os("BRAINBOX_TEST_PANIC").is_none());
        handlers::handle(&tree, request, send)
    }

    /// Makes all that was recorded durable, saves the indexes and stops the threads that write.
    pub fn close(&self) -> Result<()> {
        self.repository.backlog.finish();
        self.trees.close();
        self.repository.close()
    }

    /// Whether `tidy` has anything to do. It is quick, and waits for no request.
    pub fn needs_tidying(&self, idle_limit: Duration) -> bool {
        !self.trees.spent(idle_limit).is_empty() || self.repository.library.needs_sweep()
    }

    /// Unloads the work trees that are idle or removed, and deletes the removed ones' indexes.
    pub fn tidy(&self, idle_limit: Duration) {
        self.trees.unload_spent(idle_limit);
        self.repository.library.sweep();
    }

    /// Whether the store was deleted while it is open, so that what is written to it now would be lost.
    pub fn has_lost_its_store(&self) -> bool {
        self.repository.recorder().is_ok_and(|recorder| !recorder.is_on_disk())
    }
}
