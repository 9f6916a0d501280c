//! The folder that keeps a repository's segments and manifests. One worker owns it, so that a clean-up for one work
//! tree never deletes a segment that another is about to name.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::manifest::Manifest;
use super::registry::Registry;
use super::segment::Segment;
use crate::base::access::Access;
use crate::base::platform::files;
use crate::base::worker::State;

/// The work trees that had manifests at the last sweep, if there has been one.
pub type SweptRoots = Arc<Mutex<Option<Vec<PathBuf>>>>;

pub struct Folder {
    path: PathBuf,
    access: Access,
    registry: Arc<Registry>,
    swept_roots: SweptRoots,
    /// How many drafts for merges it has handed out.
    merges: u64,
}

impl State for Folder {}

impl Folder {
    pub fn new(path: PathBuf, access: Access, registry: Arc<Registry>, swept_roots: SweptRoots) -> Self {
        Self { path, access, registry, swept_roots, merges: 0 }
    }

    /// Writes a segment and maps it. If it cannot be written, it serves from memory.
    pub fn store(&mut self, segment: Segment) -> Arc<Segment> {
        // Writing it again would replace the file under its twin.
        if let Some(twin) = self.registry.find(segment.id) {
            return twin;
        }
        let path = self.segment_path(segment.id);
        match self.write(&path, segment.bytes()).and_then(|()| Segment::map(&path)) {
            Ok(mapped) => self.registry.add(mapped),
            Err(error) => {
                log::warn!("keeping a segment in memory: {error:#}");
                self.registry.add(segment)
            }
        }
    }

    /// Where a merge may write its segment. The first call clears away the drafts that a crash left behind.
    pub fn new_merge_draft(&mut self) -> PathBuf {
        if self.merges == 0 {
            listed(&self.path, "merge").for_each(|draft| drop(fs::remove_file(draft)));
        }
        self.merges += 1;
        self.path.join(format!("{}.merge", self.merges))
    }

    /// Gives a segment that was mapped from a draft its proper name.
    pub fn store_draft(&mut self, draft: &Path, segment: Segment) -> Result<Arc<Segment>> {
        if let Some(twin) = self.registry.find(segment.id) {
            drop(segment);
            fs::remove_file(draft)?;
            return Ok(twin);
        }
        let path = self.segment_path(segment.id);
        fs::rename(draft, &path)?;
        Ok(self.registry.add(segment.moved_to(&path)))
    }

    /// A stored segment, unless it is missing or damaged. Its files are then simply read again.
    pub fn load(&mut self, id: u64) -> Option<Arc<Segment>> {
        if let Some(segment) = self.registry.find(id) {
            return Some(segment);
        }
        let path = self.segment_path(id);
        match Segment::map(&path) {
            Ok(segment) => Some(self.registry.add(segment)),
            Err(error) => {
                log::warn!("not using {}: {error:#}", path.display());
                if self.access.may_write() {
                    // A request may still have it mapped.
                    let _ = files::discard(&path);
                }
                None
            }
        }
    }

    /// Writes a work tree's manifest and its segments, and deletes what no work tree needs any more.
    pub fn save(&mut self, manifest: &Manifest, segments: &[Arc<Segment>]) -> Result<()> {
        for segment in segments {
            let path = self.segment_path(segment.id);
            if !path.exists() && segment.is_intact() {
                self.write(&path, segment.bytes())?;
            }
        }
        self.write(&self.path.join(Manifest::file_name(&manifest.root())), &manifest.to_bytes()?)?;
        self.sweep();
        Ok(())
    }

    /// Deletes the manifests of removed work trees, and the segments that no other needs.
    pub fn sweep(&mut self) {
        let (mut manifests, mut spent) = (Vec::new(), Vec::new());
        for path in listed(&self.path, "tree") {
            match Manifest::read(&path) {
                Some(manifest) => manifests.push((manifest.root(), manifest)),
                None => spent.push(path),
            }
        }
        // If all are gone the repository has moved, or lost its only indexed work tree. The next starts from these.
        if manifests.iter().any(|(root, _)| root.is_dir()) {
            let removed = manifests.extract_if(.., |(root, _)| !root.is_dir());
            spent.extend(removed.map(|(root, _)| self.path.join(Manifest::file_name(&root))));
        }
        let saved = manifests.iter().flat_map(|(_, manifest)| &manifest.parts).map(|part| part.segment);
        let needed = self.registry.all().into_iter().map(|segment| segment.id).chain(saved);
        let needed: HashSet<PathBuf> = needed.map(|id| self.segment_path(id)).collect();
        spent.extend(listed(&self.path, "segment").filter(|path| !needed.contains(path)));
        spent.iter().for_each(|path| drop(fs::remove_file(path)));
        *self.swept_roots.lock() = Some(manifests.into_iter().map(|(root, _)| root).collect());
    }

    fn segment_path(&self, id: u64) -> PathBuf {
        self.path.join(format!("{id:016x}.segment"))
    }

    /// Writes by rename. There is no `fsync`: a torn file fails its checksum and is built again.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let draft = self.path.join("draft");
        // Only the last folder is made, so that a deleted repository stays deleted.
        let _ = fs::create_dir(&self.path);
        let placed = fs::write(&draft, bytes).and_then(|()| files::replace(&draft, path));
        if placed.is_err() {
            let _ = fs::remove_file(&draft);
        }
        placed.with_context(|| format!("cannot write {}", path.display()))
    }
}

pub fn listed(folder: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(move |path| path.extension().is_some_and(|own| own == extension))
}
