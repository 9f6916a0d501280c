//! A work tree's tracker, its index, and the files that are still to be read.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use anyhow::Result;

use super::busy_files::BusyFiles;
use super::change_set::ChangeSet;
use super::noting_checkout::NotingCheckout;
use super::setup::TreeSetup;
use crate::base::access::Access;
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::index::{Changed, Checkout, Index, IndexWriter, MAX_FILE_BYTES, Source, Work};
use crate::protocol::Nested;
use crate::workspace::{self, Gaps, Listing, RULE_FILES, Tracker, Unreadable};

pub struct TrackedIndex {
    /// None in a process that only reads, and so looks once.
    tracker: Option<Tracker>,
    /// Of that one look.
    shortfall: Option<String>,
    nested: Arc<Nested>,
    gaps: Gaps,
    pub writer: IndexWriter,
    /// The files that the index knows by name alone, because the system refused them.
    unreadable: Unreadable,
    backlog: Vec<Changed>,
    /// What the backlog's changes will turn out to be, once they are read.
    pending: Option<ChangeSet>,
    busy: BusyFiles,
    pub is_unsaved: bool,
}

impl TrackedIndex {
    /// Loads the saved index while it walks the tree, and notes what differs.
    pub fn load(setup: &TreeSetup, wake: Box<dyn Fn() + Send + Sync>) -> Result<Self> {
        let TreeSetup { root, library, markers, max_files, access } = setup;
        let mut tracker = match access {
            Access::Owner => Some(Tracker::new(root, markers, *max_files, wake)),
            Access::ReadOnly => None,
        };
        let (listing, writer) = std::thread::scope(|scope| {
            let loading = scope.spawn(|| IndexWriter::load(library.clone(), root));
            let listing = match &mut tracker {
                Some(tracker) => {
                    tracker.changes(|| {}).map(|changes| Listing { files: changes.written, ..Listing::default() })
                }
                None => workspace::list(root, *max_files),
            };
            (listing, loading.join())
        });
        let mut writer = writer.unwrap_or_else(|_| IndexWriter::new(library.clone()));
        let before = Arc::new(writer.index().clone());
        let Listing { files, shortfall, nested, gaps } = listing?;
        let (backlog, removed) = writer.reconcile(files);
        let is_unsaved = !backlog.is_empty() || !removed.is_empty();
        let pending = Some(ChangeSet { removed, ..ChangeSet::empty(before) });
        Ok(Self {
            tracker,
            shortfall,
            nested,
            gaps,
            writer,
            unreadable: Unreadable::default(),
            backlog,
            pending,
            busy: BusyFiles::default(),
            is_unsaved,
        })
    }

    /// Runs the barrier and notes what has changed. Returns whether anything has.
    pub fn look(&mut self, root: &Path, after_barrier: impl FnOnce()) -> Result<bool> {
        let Some(tracker) = &mut self.tracker else { return Ok(false) };
        let recovered = self.unreadable.recovered(|path| Checkout(root).read(path, MAX_FILE_BYTES).map(drop));
        if recovered.iter().any(|path| RULE_FILES.contains(&path.name())) {
            tracker.ask_for_rescan("an ignore file can be read again");
        }
        let changes = tracker.changes(after_barrier)?;
        self.busy.note(&changes.written, Instant::now());
        tracker.mute(self.busy.paths());
        let lost = self.writer.drop_damaged();
        let rested = self.writer.rested(Instant::now());
        let is_unchanged = changes.written.is_empty() && changes.removed.is_empty();
        if is_unchanged && lost.is_empty() && recovered.is_empty() && rested.is_empty() {
            return Ok(false);
        }
        let before = || Arc::new(self.writer.index().clone());
        let pending = self.pending.get_or_insert_with(|| ChangeSet {
            before: before(),
            removed: Vec::new(),
            written: Vec::new(),
            is_use: true,
        });
        pending.is_use &= !changes.rescanned && !changes.git_operation;
        if !lost.is_empty() {
            log::warn!("reading {} files again, because a file of the index was damaged or deleted", lost.len());
            (pending.before, pending.is_use) = (before(), false);
            self.backlog.extend(lost);
        }
        pending.is_use &= recovered.is_empty();
        for path in recovered.iter().chain(&changes.removed) {
            self.unreadable.remove(path);
        }
        let with_stamp = |path: RelPath| Stamp::at(&path.to_path(root)).map(|stamp| (path, stamp));
        self.backlog.extend(recovered.into_iter().filter_map(with_stamp));
        self.backlog.extend(rested);
        self.writer.remove(&changes.removed);
        let is_superseded = |path: &RelPath| {
            changes.removed.binary_search(path).is_ok()
                || changes.written.binary_search_by(|file| file.0.cmp(path)).is_ok()
        };
        self.backlog.retain(|(path, _)| !is_superseded(path));
        self.backlog.extend(changes.written.into_iter().filter(|file| !self.writer.follow_growth(root, file)));
        self.is_unsaved |= !self.backlog.is_empty() || !changes.removed.is_empty();
        pending.removed.extend(changes.removed);
        Ok(true)
    }

    /// Has the next look take in these files, whether or not their events have come.
    pub fn expect(&mut self, paths: Vec<RelPath>) {
        if let Some(tracker) = &mut self.tracker {
            tracker.expect(paths);
        }
    }

    /// Reads the backlog into the index, and says what happened to the files.
    pub fn absorb(&mut self, root: &Path, work: &Work) -> Result<Option<ChangeSet>> {
        if self.pending.is_some() {
            // The backlog stays until the update has succeeded, so a failure or a panic is tried again.
            let (refusals, refused) = mpsc::channel();
            self.writer.update(&NotingCheckout { root, refusals }, self.backlog.clone(), work)?;
            self.backlog.iter().for_each(|(path, _)| self.unreadable.remove(path));
            for (path, refusal) in refused {
                self.writer.doubt(&path);
                self.unreadable.insert(path, refusal);
            }
        }
        Ok(self.pending.take().map(|pending| ChangeSet { written: std::mem::take(&mut self.backlog), ..pending }))
    }

    pub fn gaps(&self) -> Gaps {
        let of_listing = self.tracker.as_ref().map_or_else(|| self.gaps.clone(), Tracker::gaps);
        Gaps { unread: self.unreadable.clone(), ..of_listing }
    }

    /// Whether there will be work that the watcher gives no word of.
    pub fn needs_revisit(&self) -> bool {
        self.busy.has_any() || self.index().grown().next().is_some()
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

    pub fn nested(&self) -> Arc<Nested> {
        self.tracker.as_ref().map_or_else(|| self.nested.clone(), Tracker::nested)
    }

    pub fn describe(&self) -> String {
        self.tracker.as_ref().map_or_else(String::new, Tracker::describe)
    }
}
