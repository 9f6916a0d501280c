//! Keeps one work tree's index equal to its files: reads what changed, and reuses what any segment already has.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::builder::SegmentBuilder;
use super::file_text::{SNIFFED_BYTES, is_binary};
use super::growth::{LongFile, LongFiles};
use super::manifest::{Manifest, ManifestPart};
use super::merge::{Merge, MergedSegment};
use super::segment::Segment;
use super::stamps::Stamps;
use super::{Index, Library, MAX_FILE_BYTES, MAX_WORDS_BYTES, Source};
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::base::text::secrets;

/// The text that all threads together have in hand, which bounds the memory: a builder takes about twice its text.
const TEXT_IN_HAND_BYTES: u64 = 192 << 20;
/// The most text in one segment.
const MAX_BATCH_BYTES: u64 = 48 << 20;
/// Less work than this is not worth a second thread, nor the second segment that comes with it.
const MIN_BATCH_BYTES: u64 = 1 << 20;
/// More would make the segments small and many.
const MAX_THREADS: usize = 6;
/// What a file costs however small it is.
const FILE_OVERHEAD_BYTES: u64 = 512;

pub struct IndexWriter {
    library: Arc<Library>,
    index: Index,
    stamps: Stamps,
    long_files: LongFiles,
    /// Segments of another work tree, held until the first update has taken what it can from them.
    borrowed: Vec<Arc<Segment>>,
}

/// An update as other threads see it.
#[derive(Default)]
pub struct Work {
    pub done: AtomicU64,
    pub total: AtomicU64,
    pub cancelled: AtomicBool,
}

/// A file to read, with the stamp that it had before.
pub type Changed = (RelPath, Stamp);

/// What became of a file that was read.
struct Placement {
    file: Changed,
    /// Where its current contents are indexed: a segment and a number in it. None if the file has gone.
    place: Option<(Arc<Segment>, usize)>,
    long_file: Option<Box<LongFile>>,
}

impl IndexWriter {
    pub fn new(library: Arc<Library>) -> Self {
        let (index, stamps, long_files) = Default::default();
        Self { library, index, stamps, long_files, borrowed: Vec::new() }
    }

    /// Starts from what was saved for the work tree at `root`. It is stale until `reconcile` has run.
    pub fn load(library: Arc<Library>, root: &Path) -> Self {
        let mut writer = Self::new(library);
        let parts = writer.library.manifest_for(root).map_or(Vec::new(), |manifest| manifest.parts);
        for part in parts {
            let Some(segment) = writer.library.load(part.segment) else { continue };
            for (number, stamp) in part.files {
                if let Some(file) = segment.files.get(number as usize)
                    && writer.index.id_of(file.path.as_str()).is_none()
                {
                    writer.index.insert_new(&segment, number as usize);
                    writer.stamps.set(&segment, number as usize, stamp);
                }
            }
            writer.borrowed.push(segment);
        }
        writer
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Drops what is not in the sorted list of all files. Returns the files to read, and the paths that it dropped.
    pub fn reconcile(&mut self, files: Vec<Changed>) -> (Vec<Changed>, Vec<RelPath>) {
        let mut known = 0;
        let mut stale = Vec::new();
        for file @ (path, stamp) in &files {
            let indexed = self.stamp_of(path);
            if indexed.is_some() {
                known += 1;
            }
            if indexed != Some(*stamp) {
                stale.push(file.clone());
            }
        }
        let is_gone = |path: &&RelPath| files.binary_search_by(|file| file.0.cmp(path)).is_err();
        let indexed = self.index.files().map(|(_, file)| &file.path);
        let gone: Vec<RelPath> = indexed.filter(is_gone).take(self.index.len() - known).cloned().collect();
        self.remove(&gone);
        (stale, gone)
    }

    /// About how much work a file is, in bytes of text.
    pub fn cost(stamp: &Stamp) -> u64 {
        stamp.size.min(MAX_WORDS_BYTES as u64) + FILE_OVERHEAD_BYTES
    }

    pub fn remove(&mut self, paths: &[RelPath]) {
        for path in paths {
            self.long_files.remove(path);
            self.index.remove(path.as_str());
        }
    }

    /// For a file that could not be read: the next start will not take it for indexed.
    pub fn doubt(&mut self, path: &RelPath) {
        if let Some((id, stamp)) = self.index.id_of(path.as_str()).zip(self.stamp_of(path)) {
            let (segment, number) = self.index.locate(id);
            self.stamps.set(segment, number, Stamp { ctime_ns: 0, ..stamp });
        }
    }

    /// Lets go of the segments whose files were damaged. Returns the files to read again.
    pub fn drop_damaged(&mut self) -> Vec<Changed> {
        let mut lost = Vec::new();
        for part in self.index.parts().iter().filter(|part| !part.segment.is_intact()) {
            lost.extend(self.stamps.of(part).map(|(number, stamp)| (part.segment.files[number].path.clone(), stamp)));
            // This deletes a bad file, and makes use of a good copy that has taken its place.
            self.borrowed.extend(self.library.load(part.segment.id));
        }
        lost.iter().for_each(|(path, _)| self.remove(std::slice::from_ref(path)));
        lost
    }

    /// Reads files on all cores, and indexes those whose contents no segment has at that path.
    pub fn update(&mut self, source: &dyn Source, changed: Vec<Changed>, work: &Work) -> Result<()> {
        let placed = place_all(&self.library, source, changed, &self.library.in_use(), work)?;
        self.apply(placed);
        self.stamps.keep_only(self.index.parts());
        self.index.update_attributes(source);
        self.borrowed.clear();
        Ok(())
    }

    /// Takes in a long file that has only grown at its end. Returns false if the file has to be read by `update`.
    pub fn follow_growth(&mut self, root: &Path, file: &Changed) -> bool {
        let Some(gained) = self.long_files.follow(root, file, self.index.gained(&file.0)) else { return false };
        // The stamp stays as it was, so that a restart reads the file.
        self.index.note_growth(file.0.clone(), file.1.size, gained);
        true
    }

    /// The files that have stopped growing, and are now worth reading whole.
    pub fn rested(&self, now: Instant) -> Vec<Changed> {
        self.index.grown().filter_map(|path| Some((path.clone(), self.long_files.rested(path, now)?))).collect()
    }

    pub fn due_merge(&self) -> Option<Merge> {
        Merge::due(&self.library, self.index.parts())
    }

    /// Takes from a merge the files that have not changed meanwhile.
    pub fn finish_merge(&mut self, merged: &MergedSegment) {
        for (number, origin) in merged.origins.iter().enumerate() {
            if self.index.is_live(origin)
                && let Some(stamp) = self.stamps.get(origin.segment, origin.number)
            {
                self.stamps.set(&merged.segment, number, stamp);
            }
        }
        self.index.hand_over(&merged.segment, &merged.origins);
        self.stamps.keep_only(self.index.parts());
    }

    /// Takes what a save needs, so that the writing can happen without the writer.
    pub fn prepare_save(&self, root: &Path) -> impl FnOnce() -> Result<()> + Send + use<> {
        let parts = self.index.parts().iter().map(|part| {
            let files = self.stamps.of(part).map(|(number, stamp)| (number as u32, stamp)).collect();
            ManifestPart { segment: part.segment.id, files }
        });
        let segments: Vec<_> = self.index.parts().iter().map(|part| part.segment.clone()).collect();
        let (library, manifest) = (self.library.clone(), Manifest::new(root, parts.collect()));
        move || library.save(manifest, segments)
    }

    fn stamp_of(&self, path: &RelPath) -> Option<Stamp> {
        let (segment, number) = self.index.locate(self.index.id_of(path.as_str())?);
        self.stamps.get(segment.id, number)
    }

    fn apply(&mut self, placed: Vec<Placement>) {
        for Placement { file: (path, stamp), place, long_file } in placed {
            let Some((segment, number)) = place else {
                self.remove(&[path]);
                continue;
            };
            self.index.insert(&segment, number);
            self.stamps.set(&segment, number, stamp);
            match long_file {
                Some(long_file) => self.long_files.insert(path, *long_file),
                None => self.long_files.remove(&path),
            }
        }
    }
}

fn place_all(
    library: &Library,
    source: &dyn Source,
    mut changed: Vec<Changed>,
    reusable: &[Arc<Segment>],
    work: &Work,
) -> Result<Vec<Placement>> {
    changed.sort_by(|a, b| a.0.cmp(&b.0));
    changed.dedup_by(|a, b| a.0 == b.0);
    work.done.store(0, Relaxed);
    work.total.store(changed.len() as u64, Relaxed);
    let cost = |(_, stamp): &Changed| IndexWriter::cost(stamp);
    let total: u64 = changed.iter().map(cost).sum();
    if total <= MIN_BATCH_BYTES {
        return place(library, source, &changed, reusable, work);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    // Whole rounds, so that no thread is left to build the last segment alone.
    let rounds = total.div_ceil(TEXT_IN_HAND_BYTES.min(threads as u64 * MAX_BATCH_BYTES));
    let batch_bytes = (total / (rounds * threads as u64) + 1).max(MIN_BATCH_BYTES);
    let mut filled = 0;
    let is_full = |file: &Changed| {
        filled = filled % batch_bytes + cost(file);
        filled >= batch_bytes
    };
    let batches: Vec<&[Changed]> = changed.split_inclusive(is_full).collect();
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        for _ in 0..threads.min(batches.len()) {
            std::thread::Builder::new().name("builder".into()).spawn_scoped(scope, || {
                crate::base::platform::yield_to_other_work();
                while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                    let placed = place(library, source, batch, reusable, work);
                    results.lock().push(placed);
                }
            })?;
        }
        std::io::Result::Ok(())
    })?;
    Ok(results.into_inner().into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn place(
    library: &Library,
    source: &dyn Source,
    batch: &[Changed],
    reusable: &[Arc<Segment>],
    work: &Work,
) -> Result<Vec<Placement>> {
    let mut builder = SegmentBuilder::default();
    let (mut placed, mut built) = (Vec::new(), Vec::new());
    for file @ (path, stamp) in batch {
        ensure!(!work.cancelled.load(Relaxed), "indexing was stopped");
        work.done.fetch_add(1, Relaxed);
        let is_read = stamp.size <= MAX_FILE_BYTES && !secrets::is_secret_file(path.as_str());
        let read = if is_read { Some(read_contents(source, file)) } else { None };
        let bytes = match read {
            Some(Err(error)) if error.kind() == std::io::ErrorKind::NotFound => {
                placed.push(Placement { file: file.clone(), place: None, long_file: None });
                continue;
            }
            Some(Err(error)) if crate::base::read::is_exhaustion(&error) => return Err(error.into()),
            read => read.and_then(Result::ok).filter(|bytes| bytes.len() as u64 <= MAX_FILE_BYTES),
        };
        let digest = bytes.as_deref().map_or(0, xxh3_64);
        let same = reusable.iter().find_map(|segment| {
            let number = segment.find(path.as_str()).filter(|&number| segment.files[number].digest == digest)?;
            Some((segment.clone(), number))
        });
        let long_file = bytes.as_deref().and_then(|bytes| LongFile::of(path, *stamp, bytes)).map(Box::new);
        if same.is_none() {
            builder.add(path.clone(), digest, bytes.as_deref());
            built.push(placed.len());
        }
        placed.push(Placement { file: file.clone(), place: same, long_file });
    }
    if !builder.is_empty() {
        let segment = library.admit(builder.finish()?)?;
        for (number, at) in built.into_iter().enumerate() {
            placed[at].place = Some((segment.clone(), number));
        }
    }
    Ok(placed)
}

/// A long binary file is known by its start alone, so a database that is in use costs little.
fn read_contents(source: &dyn Source, (path, stamp): &Changed) -> std::io::Result<Vec<u8>> {
    if stamp.size > MAX_WORDS_BYTES as u64 {
        let start = source.read(path, SNIFFED_BYTES as u64)?;
        if is_binary(&start) {
            return Ok(start);
        }
    }
    source.read(path, MAX_FILE_BYTES + 1)
}
