//! The segments of one repository, which all its work trees share, and the folder that keeps them.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::manifest::Manifest;
use super::segment::Segment;

/// A smaller segment stays in memory until its work tree is saved, so that an edit costs no write.
const MIN_STORED_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Library {
    folder: Option<PathBuf>,
    writable: bool,
    open: Mutex<Vec<Weak<Segment>>>,
    /// The work trees that had manifests at the last sweep, if there has been one.
    roots: Mutex<Option<Vec<PathBuf>>>,
    /// Held while a segment is streamed to its draft, which has one name, so that a crash leaves at most one behind.
    streaming: Mutex<()>,
}

impl Library {
    pub fn new(folder: PathBuf, writable: bool) -> Self {
        Self { folder: Some(folder), writable, ..Self::default() }
    }

    pub fn has_manifest(&self, root: &Path) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.join(Manifest::file_name(root)).exists())
    }

    /// Takes in a segment that was just built. If it cannot be written, it serves from memory.
    pub(super) fn admit(&self, bytes: Vec<u8>) -> Result<Arc<Segment>> {
        let mut segment = Segment::in_memory(bytes)?;
        let mut open = self.open.lock();
        // Writing it again would replace the file under its twin.
        if let Some(twin) = find(&open, segment.id) {
            return Ok(twin);
        }
        if segment.bytes().len() >= MIN_STORED_BYTES
            && self.writable
            && let Some(path) = self.segment_path(segment.id)
        {
            match self.write(&path, segment.bytes()).and_then(|()| Segment::map(&path)) {
                Ok(mapped) => segment = mapped,
                Err(error) => log::warn!("keeping a segment in memory: {error:#}"),
            }
        }
        Ok(register(&mut open, segment))
    }

    /// Takes in a segment of about `bytes` that `fill` writes, without having a large one in memory.
    pub(super) fn admit_streamed(
        &self,
        bytes: usize,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Arc<Segment>> {
        let folder = if bytes >= MIN_STORED_BYTES { self.writable_folder() } else { None };
        let Some(folder) = folder else {
            let mut bytes = Vec::new();
            fill(&mut bytes)?;
            return self.admit(bytes);
        };
        let (_one_at_a_time, draft) = (self.streaming.lock(), folder.join("merge-draft"));
        let stream = || -> Result<Arc<Segment>> {
            fill(&mut fs::File::create(&draft)?)?;
            let segment = Segment::map(&draft)?;
            let mut open = self.open.lock();
            if let Some(twin) = find(&open, segment.id) {
                return Ok(fs::remove_file(&draft).map(|()| twin)?);
            }
            let path = folder.join(segment_name(segment.id));
            fs::rename(&draft, &path)?;
            Ok(register(&mut open, segment.moved_to(&path)))
        };
        let streamed = stream();
        if streamed.is_err() {
            let _ = fs::remove_file(&draft);
        }
        streamed.with_context(|| format!("cannot write {}", draft.display()))
    }

    /// A stored segment, unless it is missing or damaged. Its files are then simply read again.
    pub(super) fn load(&self, id: u64) -> Option<Arc<Segment>> {
        let mut open = self.open.lock();
        if let Some(segment) = find(&open, id) {
            return Some(segment);
        }
        let path = self.segment_path(id)?;
        match Segment::map(&path) {
            Ok(segment) => Some(register(&mut open, segment)),
            Err(error) => {
                log::warn!("not using {}: {error:#}", path.display());
                if self.writable {
                    let _ = fs::remove_file(&path);
                }
                None
            }
        }
    }

    /// The segments that some work tree has in use.
    pub(super) fn in_use(&self) -> Vec<Arc<Segment>> {
        self.open.lock().iter().filter_map(Weak::upgrade).filter(|segment| segment.is_intact()).collect()
    }

    /// The saved manifest of the work tree at `root`, or else the newest other one: a moved repository or a new work
    /// tree has most of its files in common with that.
    pub(super) fn manifest_for(&self, root: &Path) -> Option<Manifest> {
        let own = Manifest::read(&self.folder.as_ref()?.join(Manifest::file_name(root)));
        own.or_else(|| {
            let newest = self.listed("tree").max_by_key(|path| path.metadata().and_then(|m| m.modified()).ok())?;
            Manifest::read(&newest)
        })
    }

    /// Writes a work tree's manifest and its segments, and deletes what no work tree needs any more.
    pub(super) fn save(&self, manifest: &Manifest, segments: &[Arc<Segment>]) -> Result<()> {
        let Some(folder) = self.writable_folder() else { return Ok(()) };
        // The lock keeps another work tree's clean-up from deleting a segment before its manifest names it.
        let open = self.open.lock();
        for segment in segments {
            if let Some(path) = self.segment_path(segment.id).filter(|path| !path.exists() && segment.is_intact()) {
                self.write(&path, segment.bytes())?;
            }
        }
        self.write(&folder.join(Manifest::file_name(&manifest.root())), &manifest.to_bytes()?)?;
        self.sweep_around(&open);
        Ok(())
    }

    /// Whether a work tree with a manifest may have been removed. It reads no file.
    pub fn needs_sweep(&self) -> bool {
        self.writable
            && self
                .roots
                .lock()
                .as_ref()
                .is_none_or(|roots| roots.iter().any(|root| root.is_dir()) && !roots.iter().all(|root| root.is_dir()))
    }

    /// Deletes the manifests of removed work trees, and the segments that no other needs.
    pub fn sweep(&self) {
        self.sweep_around(&self.open.lock());
    }

    fn sweep_around(&self, open: &[Weak<Segment>]) {
        let read = |path: PathBuf| Manifest::read(&path).map(|manifest| (manifest.root(), manifest)).ok_or(path);
        let (mut manifests, mut spent) = (Vec::new(), Vec::new());
        for outcome in self.listed("tree").map(read) {
            match outcome {
                Ok(manifest) => manifests.push(manifest),
                Err(damaged) => spent.push(damaged),
            }
        }
        // If all are gone the repository has moved, or lost its only indexed work tree. The next starts from these.
        if manifests.iter().any(|(root, _)| root.is_dir()) {
            let removed = manifests.extract_if(.., |(root, _)| !root.is_dir());
            spent.extend(removed.filter_map(|(root, _)| Some(self.folder.as_ref()?.join(Manifest::file_name(&root)))));
        }
        let saved = manifests.iter().flat_map(|(_, manifest)| &manifest.parts).map(|part| part.segment);
        let needed = open.iter().filter_map(Weak::upgrade).map(|segment| segment.id).chain(saved);
        let needed: HashSet<PathBuf> = needed.filter_map(|id| self.segment_path(id)).collect();
        spent.extend(self.listed("segment").filter(|path| !needed.contains(path)));
        spent.iter().for_each(|path| drop(fs::remove_file(path)));
        *self.roots.lock() = Some(manifests.into_iter().map(|(root, _)| root).collect());
    }

    fn writable_folder(&self) -> Option<&Path> {
        if self.writable { self.folder.as_deref() } else { None }
    }

    fn segment_path(&self, id: u64) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(segment_name(id)))
    }

    fn listed(&self, extension: &'static str) -> impl Iterator<Item = PathBuf> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        entries.map(|entry| entry.path()).filter(move |path| path.extension().is_some_and(|e| e == extension))
    }

    /// Writes by rename, under the lock. There is no `fsync`: a torn file fails its checksum and is built again.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let draft = path.with_file_name("draft");
        // Only the last folder is made, so that a deleted repository stays deleted.
        let _ = path.parent().map(fs::create_dir);
        let written = fs::File::create(&draft).and_then(|mut file| file.write_all(bytes));
        let placed = written.and_then(|()| fs::rename(&draft, path));
        if placed.is_err() {
            let _ = fs::remove_file(&draft);
        }
        placed.with_context(|| format!("cannot write {}", path.display()))
    }
}

fn segment_name(id: u64) -> String {
    format!("{id:016x}.segment")
}

fn find(open: &[Weak<Segment>], id: u64) -> Option<Arc<Segment>> {
    open.iter().filter_map(Weak::upgrade).find(|segment| segment.id == id && segment.is_intact())
}

fn register(open: &mut Vec<Weak<Segment>>, segment: Segment) -> Arc<Segment> {
    open.retain(|known| known.strong_count() > 0);
    let segment = Arc::new(segment);
    open.push(Arc::downgrade(&segment));
    segment
}
