//! One work tree's index at one moment: segments, and which of their files are its own. Reads never block a write.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::attributes::{self, Attributes};
use super::dictionary::Dictionary;
use super::filters::FileFilter;
use super::gram_query::GramQuery;
use super::grams::AddedGrams;
use super::holders::Holders;
use super::layout::{IndexedDefinition, decode_definitions, encode_definitions, indexed_outline};
use super::liveness::{LiveFiles, Liveness};
use super::name_table::name_key;
use super::names::{FileNames, decode_ids};
use super::near_name::{NearName, Nearness};
use super::part::{FileId, Part};
use super::posting::{Marks, Posting};
use super::segment::{Contents, FileInfo, Segment};
use super::{PathSketch, Role, Source, import_key};
use crate::base::rel_path::RelPath;
use crate::base::text::{self, LineTable};

#[derive(Clone, Default)]
pub struct Index {
    parts: Vec<Part>,
    files: usize,
    words: u64,
    fingerprint: u64,
    attributes: Attributes,
    /// Whether a `.gitattributes` has come, gone or changed since `attributes` was made.
    has_new_attributes: bool,
    /// The files that have grown since they were indexed, each with its size and what it has gained.
    grown: BTreeMap<RelPath, (u64, AddedGrams)>,
}

/// Where a merged file came from.
#[derive(Clone, Copy)]
pub(super) struct MergedFrom {
    pub segment: u64,
    pub number: usize,
}

impl Index {
    pub fn len(&self) -> usize {
        self.files
    }

    /// One more than the highest `FileId`.
    pub fn id_bound(&self) -> usize {
        self.parts.last().map_or(0, |part| part.first_id as usize + part.size())
    }

    /// How many words a file has on average.
    pub fn mean_words(&self) -> f32 {
        (self.words as f32 / self.files.max(1) as f32).max(1.0)
    }

    /// A file's length as a multiple of the mean.
    pub fn relative_length(&self, id: FileId) -> f32 {
        self.file(id).words as f32 / self.mean_words()
    }

    /// The same for two snapshots exactly when they hold the same files with the same contents.
    pub fn fingerprint(&self) -> u64 {
        let sizes = self.grown.iter().map(|(path, (size, _))| xxh3_64_with_seed(path.as_str().as_bytes(), *size));
        sizes.fold(self.fingerprint, |all, one| all ^ one)
    }

    /// Whether its segments' files are as they were written. It costs a `stat` for each.
    pub fn is_intact(&self) -> bool {
        self.parts.iter().all(|part| part.segment.is_intact())
    }

    pub fn file(&self, id: FileId) -> &FileInfo {
        let (segment, number) = self.locate(id);
        &segment.files[number]
    }

    /// What kind of file it is, by its path, its contents and the tree's `.gitattributes`.
    pub fn role(&self, id: FileId) -> Role {
        let part = self.part_of(id);
        let (files, number) = (&part.segment.files, (id - part.first_id) as usize);
        if self.attributes.is_empty() {
            return files[number].role;
        }
        let roles = part.roles.get_or_init(|| vec![OnceLock::new(); files.len()]);
        *roles[number].get_or_init(|| self.attributes.apply(&files[number].path, files[number].role))
    }

    /// The same for a file that may not be indexed yet.
    pub fn role_at(&self, path: &RelPath) -> Role {
        match self.id_of(path.as_str()) {
            Some(id) => self.role(id),
            None => self.attributes.apply(path, Role::of(path)),
        }
    }

    pub fn id_of(&self, path: &str) -> Option<FileId> {
        self.parts.iter().find_map(|part| {
            part.segment.find(path).filter(|&number| part.live.has(number)).map(|number| part.first_id + number as u32)
        })
    }

    /// Every file, in no particular order.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &FileInfo)> {
        self.parts.iter().flat_map(|part| part.files(0..part.size()))
    }

    /// The files whose paths' sketches pass a test.
    pub fn files_like<'a>(
        &'a self,
        test: &'a impl Fn(&PathSketch) -> bool,
    ) -> impl Iterator<Item = (FileId, &'a FileInfo)> {
        self.parts.iter().flat_map(move |part| {
            part.files(
                part.segment.sketches().iter().enumerate().filter(move |(_, sketch)| test(sketch)).map(|(n, _)| n),
            )
        })
    }

    /// The files directly in a folder. It jumps over each subfolder.
    pub fn files_in<'a>(&'a self, folder: &str) -> impl Iterator<Item = (FileId, &'a FileInfo)> + use<'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.parts.iter().flat_map(move |part| part.files(part.segment.directly_under(&prefix).into_iter()))
    }

    /// The files with the role of a migration, by ascending `FileId`.
    pub fn migrations(&self) -> impl Iterator<Item = (FileId, &FileInfo)> {
        self.parts.iter().flat_map(|part| part.files(part.segment.migrations.iter().copied()))
    }

    /// The files with this stem or module name, in any case, by ascending `FileId`.
    pub fn named(&self, name: &str) -> Vec<FileId> {
        let (key, mut files) = (name_key(name), Vec::new());
        for part in &self.parts {
            files.extend(part.segment.named(key).filter(|&n| part.live.has(n)).map(|n| part.first_id + n as u32));
        }
        files.sort_unstable();
        files
    }

    /// The files that hold a term.
    pub fn holders(&self, term: &str) -> Holders<'_> {
        let lists = Dictionary::find_in_all(self.parts.iter().map(|part| part.segment.dictionary()), term.as_bytes());
        let found = self.parts.iter().zip(lists).filter_map(|(part, list)| Some((part, part.segment.postings(list?))));
        Holders(found.collect())
    }

    /// The files with this term in an import.
    pub fn importers(&self, term: &str) -> Holders<'_> {
        self.holders(&import_key(term))
    }

    /// A term's postings, by ascending `FileId`.
    pub fn postings(&self, term: &str) -> Vec<Posting> {
        self.holders(term).to_vec()
    }

    /// How many files hold a term.
    pub fn frequency(&self, term: &str) -> usize {
        self.holders(term).count()
    }

    /// How rare a term in so many files is: near 0 for one in every file, and 1 for one in a single file or none.
    pub fn rarity(&self, frequency: usize) -> f32 {
        // The padding keeps a workspace of a few files from finding all its words common.
        let idf = |frequency: usize| ((self.files as f32 + 8.0) / (frequency as f32 + 0.5)).ln();
        (idf(frequency.max(1)) / idf(1)).max(0.01)
    }

    /// The first `limit` terms that begin with `prefix`.
    pub fn completions(&self, prefix: &str, limit: usize) -> Vec<String> {
        let mut terms = BTreeSet::new();
        for part in &self.parts {
            let mut taken = 0;
            part.segment.dictionary().completions(prefix.as_bytes(), |term, list| {
                if Holders(vec![(part, part.segment.postings(list))]).count() > 0 {
                    terms.insert(String::from_utf8_lossy(term).into_owned());
                    taken += 1;
                }
                taken < limit
            });
        }
        terms.into_iter().take(limit).collect()
    }

    pub fn definitions(&self, id: FileId) -> Vec<IndexedDefinition> {
        let (segment, number) = self.locate(id);
        decode_definitions(segment.definitions(number))
    }

    /// The definitions in all of a file that was just read. It is scanned unless the index has these very bytes whole.
    pub fn definitions_now(&self, path: &RelPath, bytes: &[u8], text: &str) -> Vec<IndexedDefinition> {
        if let Some(id) = self.id_of(path.as_str())
            && self.file(id).contents == Contents::Text
            && self.file(id).digest == xxh3_64(bytes)
        {
            return self.definitions(id);
        }
        let mut encoded = Vec::new();
        let outline = indexed_outline(path, Role::of(path).with_text(path, text), text);
        encode_definitions(&outline.definitions, &LineTable::new(text), &mut encoded);
        decode_definitions(&encoded)
    }

    /// The names of a file's `definitions`, without reading it.
    pub fn names(&self, id: FileId) -> FileNames<'_> {
        let (segment, number) = self.locate(id);
        FileNames::new(segment.definition_names(), segment.name_ids(number))
    }

    /// The files that define exactly this name, each with its first definition of it, by ascending `FileId`.
    /// It misses a name that gives no term, such as an operator, and the values in a large table of them.
    pub fn definers(&self, name: &str) -> impl Iterator<Item = (FileId, IndexedDefinition)> {
        let postings = text::terms(name).last().map_or(Vec::new(), |term| self.postings(term));
        postings.into_iter().filter(|posting| posting.marks.has(Marks::DEFINED)).filter_map(move |posting| {
            let (segment, number) = self.locate(posting.file);
            let wanted = segment.definition_names()?.id_of(name)?;
            let mut named = decode_ids(segment.name_ids(number)).zip(self.definitions(posting.file));
            let (_, definition) = named.find(|(id, definition)| *id == Some(wanted) && definition.kind.defines())?;
            Some((posting.file, definition))
        })
    }

    /// The defined names that begin with `typed` or are spelled nearly so: the nearest first, and then the shortest.
    pub fn names_near(&self, typed: &str) -> impl Iterator<Item = (Nearness, String)> {
        let mut near = Vec::new();
        if let Some(automaton) = NearName::new(typed) {
            for names in self.parts.iter().filter_map(|part| part.segment.definition_names()) {
                names.search(&automaton, |name, nearness| near.push((nearness, name.len(), name.to_owned())));
            }
        }
        near.sort_unstable();
        near.dedup();
        // A segment also has the names of headings, and of files that were replaced.
        let is_defined = |(_, name): &(Nearness, String)| self.definers(name).next().is_some();
        near.into_iter().map(|(nearness, _, name)| (nearness, name)).filter(is_defined)
    }

    /// A text file's n-gram filter.
    pub fn filter(&self, id: FileId) -> Option<FileFilter<'_>> {
        let (segment, number) = self.locate(id);
        Some(FileFilter { stored: segment.filter_column(number)?, added: self.gained(&segment.files[number].path) })
    }

    /// The files that seem to have a match, and those that were never read, by ascending `FileId`.
    pub fn filtered<'a>(&'a self, query: &'a GramQuery) -> impl Iterator<Item = (FileId, &'a FileInfo)> {
        let passes = |&id: &FileId| self.filter(id).is_some_and(|filter| filter.passes(query));
        self.filtered_and(query, self.grown_ids().filter(passes).collect())
    }

    /// Every file that can have a match. That includes all that have grown, whose middle nobody has checked.
    pub fn to_search<'a>(&'a self, query: &'a GramQuery) -> impl Iterator<Item = (FileId, &'a FileInfo)> {
        self.filtered_and(query, self.grown_ids().collect())
    }

    /// The files that have grown at their end since they were last read whole.
    pub fn grown(&self) -> impl Iterator<Item = &RelPath> {
        self.grown.keys()
    }

    pub fn has_grown(&self, path: &RelPath) -> bool {
        self.grown.contains_key(path)
    }

    pub(super) fn gained(&self, path: &RelPath) -> Option<&AddedGrams> {
        self.grown.get(path).map(|(_, grams)| grams)
    }

    pub(super) fn note_growth(&mut self, path: RelPath, size: u64, gained: AddedGrams) {
        self.grown.insert(path, (size, gained));
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub(super) fn locate(&self, id: FileId) -> (&Arc<Segment>, usize) {
        let part = self.part_of(id);
        (&part.segment, (id - part.first_id) as usize)
    }

    /// Reads the `.gitattributes` files that have changed since the last call.
    pub(super) fn update_attributes(&mut self, source: &dyn Source) {
        if !std::mem::take(&mut self.has_new_attributes) {
            return;
        }
        let named = self.named(attributes::FILE_NAME).into_iter().map(|id| self.file(id));
        let files =
            named.filter(|file| file.path.name() == attributes::FILE_NAME).map(|file| (&file.path, file.digest));
        if let Some(attributes) = self.attributes.updated(source, files.collect()) {
            self.attributes = attributes;
            self.parts.iter_mut().for_each(|part| part.roles = Arc::default());
        }
    }

    /// Makes a segment's file this tree's own, in place of any other at its path.
    pub(super) fn insert(&mut self, segment: &Arc<Segment>, number: usize) {
        let path = segment.files[number].path.as_str();
        self.grown.remove(path);
        let is_in_place = |(held, at): (&Arc<Segment>, usize)| held.id == segment.id && at == number;
        match self.id_of(path) {
            Some(id) if is_in_place(self.locate(id)) => return,
            Some(_) => self.remove(path),
            None => {}
        }
        self.insert_new(segment, number);
    }

    /// The same, where it is known that no file has that path.
    pub(super) fn insert_new(&mut self, segment: &Arc<Segment>, number: usize) {
        let position = self.parts.iter().rposition(|part| part.segment.id == segment.id).unwrap_or_else(|| {
            let (live, first_id) = (LiveFiles::none_of(segment.files.len()), self.id_bound() as u32);
            self.parts.push(Part { segment: segment.clone(), live, first_id, roles: Arc::default() });
            self.parts.len() - 1
        });
        self.set_liveness(position, number, Liveness::Live);
    }

    pub(super) fn remove(&mut self, path: &str) {
        let Some(id) = self.id_of(path) else { return };
        self.grown.remove(path);
        let position = self.parts.partition_point(|part| part.first_id <= id) - 1;
        self.set_liveness(position, (id - self.parts[position].first_id) as usize, Liveness::Dead);
        self.drop_empty_parts();
    }

    /// Moves the files that are still live at their origins to the segment that they were merged into.
    pub(super) fn hand_over(&mut self, segment: &Arc<Segment>, origins: &[MergedFrom]) {
        for (number, origin) in origins.iter().enumerate() {
            if let Some(position) = self.position_if_live(origin) {
                self.set_liveness(position, origin.number, Liveness::Dead);
                self.insert_new(segment, number);
            }
        }
        self.drop_empty_parts();
    }

    pub(super) fn is_live(&self, file: &MergedFrom) -> bool {
        self.position_if_live(file).is_some()
    }

    fn position_if_live(&self, file: &MergedFrom) -> Option<usize> {
        self.parts.iter().position(|part| part.segment.id == file.segment && part.live.has(file.number))
    }

    fn grown_ids(&self) -> impl Iterator<Item = FileId> {
        self.grown().filter_map(|path| self.id_of(path.as_str()))
    }

    /// The files whose stored filters pass, together with some others.
    fn filtered_and<'a>(
        &'a self,
        query: &'a GramQuery,
        others: Vec<FileId>,
    ) -> impl Iterator<Item = (FileId, &'a FileInfo)> {
        self.parts.iter().flat_map(move |part| {
            let others = others.iter().filter_map(|id| id.checked_sub(part.first_id)).map(|number| number as usize);
            part.files(part.segment.filtered(query, others.filter(|&number| number < part.size())).into_iter())
        })
    }

    fn part_of(&self, id: FileId) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.first_id <= id) - 1]
    }

    fn drop_empty_parts(&mut self) {
        self.parts.retain(|part| part.live.count() > 0);
        let mut next_id = 0;
        for part in &mut self.parts {
            part.first_id = next_id;
            next_id += part.size() as FileId;
        }
    }

    fn set_liveness(&mut self, position: usize, number: usize, liveness: Liveness) {
        let part = &mut self.parts[position];
        part.live.set(number, liveness);
        let file = &part.segment.files[number];
        self.has_new_attributes |= file.path.as_str().ends_with(attributes::FILE_NAME);
        let sign = if liveness == Liveness::Live { 1 } else { -1 };
        self.files = self.files.wrapping_add_signed(sign);
        self.words = self.words.wrapping_add_signed(sign as i64 * i64::from(file.words));
        self.fingerprint ^= xxh3_64_with_seed(file.path.as_str().as_bytes(), file.digest);
    }
}
