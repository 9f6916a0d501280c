//! The segments of one repository, which all its work trees share.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::folder::{self, Folder, SweptRoots};
use super::manifest::Manifest;
use super::registry::Registry;
use super::segment::Segment;
use crate::base::access::Access;
use crate::base::worker::Worker;

/// A smaller segment stays in memory until its work tree is saved, so that an edit costs no write.
const MIN_STORED_BYTES: usize = 256 << 10;

/// The default one has no folder, and keeps everything in memory.
#[derive(Default)]
pub struct Library {
    registry: Arc<Registry>,
    storage: Option<Storage>,
}

struct Storage {
    path: PathBuf,
    access: Access,
    folder: Worker<Folder>,
    swept_roots: SweptRoots,
}

impl Library {
    pub fn open(path: PathBuf, access: Access) -> Result<Self> {
        let (registry, swept_roots) = (Arc::<Registry>::default(), SweptRoots::default());
        let folder = Folder::new(path.clone(), access, registry.clone(), swept_roots.clone());
        let folder = Worker::start("index folder", folder)?;
        Ok(Self { registry, storage: Some(Storage { path, access, folder, swept_roots }) })
    }

    pub fn has_manifest(&self, root: &Path) -> bool {
        self.storage.as_ref().is_some_and(|storage| storage.path.join(Manifest::file_name(root)).exists())
    }

    /// Takes in a segment that was just built.
    pub(super) fn admit(&self, bytes: Vec<u8>) -> Result<Arc<Segment>> {
        let segment = Segment::in_memory(bytes)?;
        match self.writable_folder() {
            Some(folder) if segment.bytes().len() >= MIN_STORED_BYTES => folder.ask(|folder| folder.store(segment)),
            _ => Ok(self.registry.find(segment.id).unwrap_or_else(|| self.registry.add(segment))),
        }
    }

    /// Takes in a segment of about `bytes` that `fill` writes, without having a large one in memory.
    pub(super) fn admit_streamed(
        &self,
        bytes: usize,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Arc<Segment>> {
        let (Some(folder), MIN_STORED_BYTES..) = (self.writable_folder(), bytes) else {
            let mut bytes = Vec::new();
            fill(&mut bytes)?;
            return self.admit(bytes);
        };
        let draft = folder.ask(Folder::new_merge_draft)?;
        let stream = |draft: PathBuf| {
            fill(&mut fs::File::create(&draft)?)?;
            let segment = Segment::map(&draft)?;
            folder.ask(move |folder| folder.store_draft(&draft, segment))?
        };
        let stored = stream(draft.clone());
        if stored.is_err() {
            let _ = fs::remove_file(&draft);
        }
        stored.with_context(|| format!("cannot write {}", draft.display()))
    }

    /// A stored segment, unless it is missing or damaged.
    pub(super) fn load(&self, id: u64) -> Option<Arc<Segment>> {
        self.registry.find(id).or_else(|| self.storage.as_ref()?.folder.ask(move |folder| folder.load(id)).ok()?)
    }

    /// The segments that some work tree has in use.
    pub(super) fn in_use(&self) -> Vec<Arc<Segment>> {
        self.registry.all().into_iter().filter(|segment| segment.is_intact()).collect()
    }

    /// The saved manifest of the work tree at `root`, or else the newest other one: a moved repository or a new work
    /// tree has most of its files in common with that.
    pub(super) fn manifest_for(&self, root: &Path) -> Option<Manifest> {
        let path = &self.storage.as_ref()?.path;
        Manifest::read(&path.join(Manifest::file_name(root))).or_else(|| {
            let modified = |file: &PathBuf| file.metadata().and_then(|metadata| metadata.modified()).ok();
            Manifest::read(&folder::listed(path, "tree").max_by_key(modified)?)
        })
    }

    pub(super) fn save(&self, manifest: Manifest, segments: Vec<Arc<Segment>>) -> Result<()> {
        let Some(folder) = self.writable_folder() else { return Ok(()) };
        folder.ask(move |folder| folder.save(&manifest, &segments))?
    }

    /// Whether a work tree with a manifest may have been removed. It reads no file.
    pub fn needs_sweep(&self) -> bool {
        let Some(storage) = self.storage.as_ref().filter(|storage| storage.access.may_write()) else { return false };
        let roots = storage.swept_roots.lock().clone();
        roots.is_none_or(|roots| roots.iter().any(|root| root.is_dir()) && !roots.iter().all(|root| root.is_dir()))
    }

    /// Deletes the manifests of removed work trees, and the segments that no other needs.
    pub fn sweep(&self) {
        if let Some(folder) = self.writable_folder() {
            let _ = folder.ask(Folder::sweep);
        }
    }

    fn writable_folder(&self) -> Option<&Worker<Folder>> {
        Some(&self.storage.as_ref().filter(|storage| storage.access.may_write())?.folder)
    }
}
