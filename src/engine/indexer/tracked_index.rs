//! The one owner of a work tree's changing state: its tracker, its index, and the files still to be read.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::base::rel_path::RelPath;
use crate::engine::saves::ChangeSet;
use crate::engine::{Access, Shared};
use crate::index::{Changed, Checkout, Index, IndexWriter, Work};
use crate::workspace::{self, Listing, Tracker};

pub struct Keeper {
    /// None in a process that only reads, and so looks once.
    tracker: Option<Tracker>,
    /// Of that one look.
    shortfall: Option<String>,
    pub writer: IndexWriter,
    backlog: Vec<Changed>,
    /// What the backlog's changes will turn out to be, once they are read.
    upheaval: Option<ChangeSet>,
    pub unsaved: bool,
}

impl Keeper {
    /// Loads the saved index while it walks the tree, and notes what differs.
    pub fn load(root: &Path, shared: &Shared, wake: Box<dyn Fn() + Send + Sync>) -> Result<Self> {
        let markers = shared.state_dir.join("markers");
        let mut tracker =
            (shared.access == Access::Owner).then(|| Tracker::new(root, &markers, shared.max_files, wake));
        let (listing, writer) = std::thread::scope(|scope| {
            let loading = scope.spawn(|| IndexWriter::load(shared.library.clone(), root));
            let listing = match &mut tracker {
                Some(tracker) => tracker.changes().map(|changes| Listing { files: changes.written, shortfall: None }),
                None => workspace::list(root, shared.max_files),
            };
            (listing, loading.join())
        });
        let mut writer = writer.unwrap_or_else(|_| IndexWriter::new(shared.library.clone()));
        let before = Arc::new(writer.index().clone());
        let Listing { files, shortfall } = listing?;
        let (backlog, removed) = writer.reconcile(files);
        let unsaved = !backlog.is_empty() || !removed.is_empty();
        let upheaval = Some(ChangeSet { before, removed, written: Vec::new(), is_use: false });
        Ok(Self { tracker, shortfall, writer, backlog, upheaval, unsaved })
    }

    /// Runs the barrier and notes what has changed. Returns whether anything has.
    pub fn look(&mut self) -> Result<bool> {
        let Some(tracker) = &mut self.tracker else { return Ok(false) };
        let changes = tracker.changes()?;
        let lost = self.writer.drop_damaged();
        if changes.written.is_empty() && changes.removed.is_empty() && lost.is_empty() {
            return Ok(false);
        }
        let before = || Arc::new(self.writer.index().clone());
        let upheaval = self.upheaval.get_or_insert_with(|| ChangeSet {
            before: before(),
            removed: Vec::new(),
            written: Vec::new(),
            is_use: true,
        });
        upheaval.is_use &= !changes.rescanned && !changes.git_operation;
        if !lost.is_empty() {
            log::warn!("reading {} files again, because a file of the index was damaged or deleted", lost.len());
            (upheaval.before, upheaval.is_use) = (before(), false);
            self.backlog.extend(lost);
        }
        self.writer.remove(&changes.removed);
        let is_superseded = |path: &RelPath| {
            changes.removed.binary_search(path).is_ok()
                || changes.written.binary_search_by(|file| file.0.cmp(path)).is_ok()
        };
        self.backlog.retain(|(path, _)| !is_superseded(path));
        self.backlog.extend(changes.written);
        upheaval.removed.extend(changes.removed);
        self.unsaved = true;
        Ok(true)
    }

    /// Reads the backlog into the index, and says what happened to the files.
    pub fn absorb(&mut self, root: &Path, work: &Work) -> Result<Option<ChangeSet>> {
        if self.upheaval.is_some() {
            // The backlog stays until the update has succeeded, so a failure or a panic is tried again.
            self.writer.update(&Checkout(root), self.backlog.clone(), work)?;
        }
        Ok(self.upheaval.take().map(|upheaval| ChangeSet { written: std::mem::take(&mut self.backlog), ..upheaval }))
    }

    pub fn backlog(&self) -> &[Changed] {
        &self.backlog
    }

    pub fn backlog_bytes(&self) -> u64 {
        self.backlog.iter().map(|(_, stamp)| IndexWriter::cost(stamp)).sum()
    }

    pub fn index(&self) -> &Index {
        self.writer.index()
    }

    pub fn shortfall(&self) -> Option<String> {
        self.tracker.as_ref().map_or_else(|| self.shortfall.clone(), Tracker::shortfall)
    }

    pub fn describe(&self) -> String {
        self.tracker.as_ref().map_or_else(String::new, Tracker::describe)
    }
}
