//! Makes one segment of several, without the files that were replaced, so that a query looks each term up once.
//!
//! It reads no file of the work tree, and holds only the new dictionary, the names and a few lists in memory.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result, ensure};

use super::Library;
use super::dictionary::DictionaryBuilder;
use super::filters::Filters;
use super::gathering::{Gathering, Renumbering, TermBatch};
use super::names::{self, decode_ids, encode_ids};
use super::part::Part;
use super::segment::{FileInfo, Segment};
use super::segment_writer::{ListWriter, SegmentWriter};
use super::snapshot::MergedFrom;
use crate::base::platform;

/// A segment is left alone while it is this many times the size of all the smaller ones together. So their number
/// grows with the logarithm of the edits, and so does the number of times that a file is merged.
const GROWTH: usize = 2;
/// Fewer segments than this are merged only if they are large.
const MIN_SEGMENTS: usize = 4;
const LARGE_BYTES: usize = 1 << 20;
/// Bounds the dictionary in memory, at about a sixth of this, and keeps offsets within 32 bits.
const MAX_MERGED_BYTES: usize = 512 << 20;
/// A segment with no more files than this is not worth rewriting for its dead ones.
const FEW_FILES: usize = 64;
const BATCHES_AHEAD: usize = 8;

/// It runs without the writer, so that edits and queries need not wait for it.
pub struct Merge {
    library: Arc<Library>,
    parts: Vec<Part>,
}

pub struct MergedSegment {
    pub(super) segment: Arc<Segment>,
    /// For each of its files.
    pub(super) origins: Vec<MergedFrom>,
}

impl Merge {
    /// The merge that is due among these parts, if any is.
    pub(super) fn due(library: &Arc<Library>, parts: &[Part]) -> Option<Self> {
        let mut by_size: Vec<&Part> = parts.iter().collect();
        by_size.sort_by_key(|part| live_bytes(part));
        let (mut bytes, mut count) = (0, 0);
        for (smaller, part) in by_size.iter().enumerate() {
            let is_outgrown = live_bytes(part) <= GROWTH * bytes;
            bytes += live_bytes(part);
            if is_outgrown && bytes <= MAX_MERGED_BYTES && (smaller + 1 >= MIN_SEGMENTS || bytes >= LARGE_BYTES) {
                count = smaller + 1;
            }
        }
        let is_mostly_dead = |part: &&Part| part.size() > FEW_FILES && 3 * part.live.count() < part.size();
        let mut parts: Vec<Part> = match count {
            0 => vec![parts.iter().find(is_mostly_dead)?.clone()],
            _ => by_size[..count].iter().copied().cloned().collect(),
        };
        // Those of a first index then follow one another, and their lists need no sorting.
        parts.sort_by(|a, b| a.segment.files[0].path.cmp(&b.segment.files[0].path));
        Some(Self { library: library.clone(), parts })
    }

    /// Whether it is worth a thread of low priority, and a save that frees the old segments' space.
    pub fn is_large(&self) -> bool {
        self.bytes() >= LARGE_BYTES
    }

    pub fn run(self, cancelled: &AtomicBool) -> Result<MergedSegment> {
        if !self.is_large() {
            return self.run_here(cancelled);
        }
        std::thread::scope(|scope| {
            let merger = std::thread::Builder::new().name("merger".into()).spawn_scoped(scope, || {
                platform::yield_to_other_work();
                self.run_here(cancelled)
            })?;
            merger.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn run_here(&self, cancelled: &AtomicBool) -> Result<MergedSegment> {
        let live =
            |(source, part): (usize, &Part)| part.live_numbers().map(|number| (source, number)).collect::<Vec<_>>();
        let mut files: Vec<(usize, usize)> = self.parts.iter().enumerate().flat_map(live).collect();
        files.sort_by_key(|&(source, number)| &self.parts[source].segment.files[number].path);
        // A merge would give damaged bytes a good checksum.
        let check = || {
            ensure!(self.parts.iter().all(|part| part.segment.is_intact()), "one is damaged");
            Ok(())
        };
        let write =
            |out: &mut dyn Write| check().and_then(|()| self.write(&files, out, cancelled)).and_then(|()| check());
        let segment = self.library.admit_streamed(self.bytes(), write)?;
        let origin = |&(source, number): &(usize, usize)| MergedFrom { segment: self.parts[source].segment.id, number };
        Ok(MergedSegment { segment, origins: files.iter().map(origin).collect() })
    }

    fn bytes(&self) -> usize {
        self.parts.iter().map(live_bytes).sum()
    }

    /// `files` are in their new order, each as the place of its part and its number there.
    fn write(&self, files: &[(usize, usize)], out: &mut dyn Write, cancelled: &AtomicBool) -> Result<()> {
        let mut out = SegmentWriter::new(out);
        let mut renumbered: Vec<Vec<Option<u32>>> = self.parts.iter().map(|part| vec![None; part.size()]).collect();
        let mut table = Vec::with_capacity(files.len());
        for (new_number, &(source, number)) in (0..).zip(files) {
            let (segment, start) = (&self.parts[source].segment, out.len() as u32);
            out.write_all(segment.definitions(number))?;
            table.push(FileInfo { spans: start..out.len() as u32, ..segment.files[number].clone() });
            renumbered[source][number] = Some(new_number);
        }
        out.end_section();
        // A large merge does the names meanwhile.
        let names = if self.is_large() {
            std::thread::scope(|scope| {
                let merge_names = || self.merge_names(files, &mut table);
                let names = std::thread::Builder::new().name("merger".into()).spawn_scoped(scope, merge_names)?;
                self.write_terms_and_filters(files, &renumbered, &mut out, cancelled)?;
                names.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })?
        } else {
            self.write_terms_and_filters(files, &renumbered, &mut out, cancelled)?;
            self.merge_names(files, &mut table)?
        };
        for section in names {
            out.write_all(&section)?;
            out.end_section();
        }
        // A new checksum must not vouch for bytes that were damaged meanwhile.
        ensure!(self.parts.iter().all(|part| part.segment.is_intact()), "a segment was damaged");
        out.finish(&table)
    }

    fn write_terms_and_filters(
        &self,
        files: &[(usize, usize)],
        renumbered: &Renumbering,
        out: &mut SegmentWriter,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let dictionary = self.write_lists(renumbered, out, cancelled)?;
        out.end_section();
        dictionary.finish(out)?;
        out.end_section();
        let columns = files.iter().filter_map(|&(source, number)| self.parts[source].segment.filter_column(number));
        Filters::write_columns(columns.collect(), out)?;
        out.end_section();
        Ok(())
    }

    /// The two sections of names. It notes in `table` where each file's numbers are.
    fn merge_names(&self, files: &[(usize, usize)], table: &mut [FileInfo]) -> Result<[Vec<u8>; 2]> {
        let sources: Option<Vec<_>> = self.parts.iter().map(|part| part.segment.definition_names()).collect();
        let old_ids = |source: usize, number: usize| decode_ids(self.parts[source].segment.name_ids(number));
        let in_use =
            files.iter().flat_map(|&(source, number)| old_ids(source, number).flatten().map(move |id| (source, id)));
        let (mut names, mut name_ids) = (Vec::new(), Vec::new());
        let new_ids = names::merge(&sources.context("a segment was damaged")?, in_use, &mut names)?;
        for (file, &(source, number)) in table.iter_mut().zip(files) {
            let ids = old_ids(source, number).map(|id| *new_ids[source].get(id? as usize)?);
            file.name_ids = encode_ids(ids, &mut name_ids);
        }
        Ok([names, name_ids])
    }

    /// In a large merge, a second thread gathers the lists while this one writes them.
    fn write_lists(
        &self,
        renumbered: &Renumbering,
        out: &mut impl Write,
        cancelled: &AtomicBool,
    ) -> Result<DictionaryBuilder> {
        let mut writer = ListWriter::new(out);
        let write = |batch: TermBatch| {
            ensure!(!cancelled.load(Relaxed), "merging was stopped");
            Ok(batch.lists().try_for_each(|(term, postings)| writer.add(term, postings))?)
        };
        let mut batches = Gathering::new(self.parts.iter().map(|part| &*part.segment).collect(), renumbered);
        if self.is_large() {
            std::thread::scope(|scope| {
                let (sender, gathered) = mpsc::sync_channel(BATCHES_AHEAD);
                let gather = move || batches.try_for_each(|batch| sender.send(batch).map_err(drop));
                std::thread::Builder::new().name("merger".into()).spawn_scoped(scope, gather)?;
                gathered.into_iter().try_for_each(write)
            })?;
        } else {
            batches.try_for_each(write)?;
        }
        Ok(writer.finish())
    }
}

/// About the size that the part would have without its dead files.
fn live_bytes(part: &Part) -> usize {
    part.segment.bytes().len() * part.live.count() / part.size()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::base::rel_path::RelPath;
    use crate::base::text::LineTable;
    use crate::index::Index;
    use crate::index::builder::SegmentBuilder;

    type FileContents = BTreeMap<String, Option<Vec<u8>>>;

    /// Code, binary files and unread ones, under names that often repeat.
    fn some_files(rng: &mut fastrand::Rng, count: usize) -> FileContents {
        let file = |_| {
            let mut word = || (0..rng.usize(2..6)).map(|_| rng.char('a'..='d')).collect::<String>();
            let (name, lines) = (format!("src/{}.py", word()), word().len().pow(3));
            let code: String =
                (0..lines).map(|_| format!("def {}():\n    {}_{}()\n", word(), word(), word())).collect();
            (name, [None, Some(vec![0; 9]), Some(code.into_bytes())][rng.usize(..9).min(2)].clone())
        };
        (0..count).map(file).collect()
    }

    fn segment_of(files: &FileContents) -> Arc<Segment> {
        let mut builder = SegmentBuilder::default();
        files.iter().for_each(|(path, bytes)| builder.add(RelPath::new(path).unwrap(), 1, bytes.as_deref()));
        Arc::new(Segment::in_memory(builder.finish().unwrap()).unwrap())
    }

    fn add(index: &mut Index, files: &FileContents) {
        let segment = segment_of(files);
        (0..files.len()).for_each(|number| index.insert(&segment, number));
    }

    #[test]
    fn a_merged_segment_is_byte_for_byte_a_fresh_one() {
        let (mut rng, mut index, mut all) = (fastrand::Rng::with_seed(2), Index::default(), FileContents::new());
        for count in [150, 120, 1, 40, 90] {
            let files = some_files(&mut rng, count);
            add(&mut index, &files);
            all.extend(files);
        }
        let merged = Merge::due(&Arc::default(), index.parts()).unwrap().run(&AtomicBool::new(false)).unwrap();
        assert!(merged.segment.bytes() == segment_of(&all).bytes());

        // These change while the merge runs, and must not be brought back by it.
        let (edited, _) = all.pop_first().unwrap();
        let (deleted, _) = all.pop_last().unwrap();
        add(&mut index, &[(edited.clone(), Some(b"novel".to_vec()))].into());
        index.remove(&deleted);
        index.hand_over(&merged.segment, &merged.origins);
        assert_eq!((index.parts().len(), index.len(), index.id_of(&deleted)), (2, all.len() + 1, None));
        assert_eq!(index.postings("novel")[0].file, index.id_of(&edited).unwrap());
        assert_eq!(index.frequency("src"), all.len() + 1);
        for (file, info) in index.files() {
            let text = all.get(info.path.as_str()).and_then(|bytes| str::from_utf8(bytes.as_ref()?).ok());
            let (lines, names) = (LineTable::new(text.unwrap_or("")), index.names(file));
            for (position, definition) in index.definitions(file).iter().enumerate() {
                assert_eq!(names.get(position).as_deref(), definition.name(&lines));
            }
        }
    }

    #[test]
    fn a_name_is_known_while_a_live_file_defines_it() {
        let mut index = Index::default();
        let code = |text: &str| Some(text.as_bytes().to_vec());
        let cart = code("class Cart:\n    def add_item(self): pass\n    def add_items(self): pass\nTAX = 1\n");
        add(&mut index, &[("a.py".into(), cart), ("b.py".into(), code("def add_item(): pass"))].into());
        let parents: Vec<_> = index.definitions(0).iter().map(|definition| definition.parent).collect();
        assert_eq!(parents, [None, Some(0), Some(0), None]);
        let near = |index: &Index| index.names_near("addItem").map(|(_, name)| name).collect::<Vec<_>>();
        assert_eq!(near(&index), ["add_item", "add_items"]);
        assert_eq!(
            index.definers("add_item").map(|(file, found)| (file, found.line)).collect::<Vec<_>>(),
            [(0, 2), (1, 1)]
        );
        index.remove("a.py");
        assert_eq!(near(&index), ["add_item"]);
    }

    #[test]
    fn edits_leave_few_segments_and_the_large_one_alone() {
        let (mut rng, mut index) = (fastrand::Rng::with_seed(3), Index::default());
        add(&mut index, &some_files(&mut rng, 200));
        let large = index.parts()[0].segment.id;
        for edit in 0..100 {
            add(&mut index, &[(format!("new/{edit}.py"), Some(b"def edited(): pass".to_vec()))].into());
            while let Some(merge) = Merge::due(&Arc::default(), index.parts()) {
                let merged = merge.run(&AtomicBool::new(false)).unwrap();
                index.hand_over(&merged.segment, &merged.origins);
            }
            assert!(index.parts().len() <= 7 && index.parts()[0].segment.id == large);
        }
    }
}
