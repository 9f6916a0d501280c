//! An immutable piece of the index, in memory or mapped from a file.
//!
//! Its bytes are seven sections (spans, posting lists, dictionary, filters, names, each file's numbers of names,
//! table of files) and a footer of `u64`: where each section ends, the format's version, and a checksum of the rest.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::backing::Backing;
use super::dictionary::{Dictionary, List};
use super::filters::{Column, Filters};
use super::gram_query::GramQuery;
use super::name_table::NameTable;
use super::names::Names;
use super::posting_list::PostingList;
use super::{PathSketch, Role, module_name};
use crate::base::rel_path::RelPath;

/// Changes with the layout, the tokenizer, the scanner or the roles. A segment of another version is built again.
pub const VERSION: u64 = 11;
const SECTIONS: usize = 7;
const FOOTER_BYTES: usize = 8 * (SECTIONS + 2);

pub struct Segment {
    /// The checksum, which also names the segment's file.
    pub id: u64,
    /// Sorted by path.
    pub files: Vec<FileInfo>,
    /// Each file's `words` again, side by side, since a query reads one for each posting.
    pub(super) lengths: Vec<f32>,
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    /// None for a segment in memory.
    backing: Option<Backing>,
    lists_at: usize,
    dictionary: Range<usize>,
    filters: Filters,
    definition_names: Range<usize>,
    /// Each file's number under the hash of its path.
    paths: HashTable<u32>,
    names: NameTable,
    /// The numbers of the files that are known by name alone.
    unread: Vec<usize>,
    pub(super) migrations: Vec<usize>,
    sketches: OnceLock<Vec<PathSketch>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileInfo {
    pub path: RelPath,
    /// Of the contents.
    pub digest: u64,
    /// By its path and contents. `Index::role` adds what `.gitattributes` says.
    pub role: Role,
    pub contents: Contents,
    /// Words that were indexed.
    pub words: u32,
    pub definitions: u32,
    pub(super) filter_order: u8,
    /// Within the section of them.
    pub(super) name_ids: Range<u32>,
    pub(super) spans: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contents {
    Text,
    /// Text that goes on past the part whose words are indexed.
    LongText,
    Binary,
    /// Huge, secret or unreadable: known by name alone.
    Unread,
}

impl Contents {
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::LongText)
    }
}

impl Segment {
    pub fn in_memory(mut bytes: Vec<u8>) -> Result<Self> {
        bytes.shrink_to_fit();
        Self::parse(Box::new(bytes))
    }

    pub fn map(path: &Path) -> Result<Self> {
        let (backing, file) = (Some(Backing::at(path)), File::open(path)?);
        // SAFETY: a segment's file is renamed into place whole and never written again, in a private folder.
        // Should another program write to it all the same, `is_intact` says so before the next read.
        let bytes = unsafe { memmap2::MmapOptions::new().populate().map(&file) }?;
        Ok(Self { backing, ..Self::parse(Box::new(bytes))? })
    }

    /// After its file has been renamed.
    pub fn moved_to(self, path: &Path) -> Self {
        Self { backing: Some(Backing::at(path)), ..self }
    }

    /// False once its file has been damaged, replaced or deleted. Its bytes must then be left alone.
    pub fn is_intact(&self) -> bool {
        let verify = |path: &Path| Self::map(path).is_ok_and(|fresh| fresh.id == self.id);
        self.backing.as_ref().is_none_or(|backing| backing.is_intact(verify))
    }

    fn parse(bytes: Box<dyn AsRef<[u8]> + Send + Sync>) -> Result<Self> {
        let all = (*bytes).as_ref();
        let (body, footer) = all.split_last_chunk::<FOOTER_BYTES>().context("it is cut short")?;
        let field = |n: usize| u64::from_le_bytes(footer.as_chunks().0[n]);
        let id = field(SECTIONS + 1);
        ensure!(xxh3_64(&all[..all.len() - 8]) == id, "its checksum is wrong");
        ensure!(field(SECTIONS) == VERSION, "another version wrote it");
        let ends @ [lists_at, dictionary_at, filters_at, names_at, name_ids_at, table_at, end] =
            std::array::from_fn(|n| field(n) as usize);
        ensure!(ends.is_sorted() && end == body.len(), "its footer is wrong");
        ensure!(Names::new(&body[names_at..name_ids_at]).is_some(), "its names are wrong");
        let files: Vec<FileInfo> = postcard::from_bytes(&body[table_at..])?;
        let filters = Filters::new(files.iter().map(|file| file.filter_order));
        let names = NameTable::new(files.iter().map(|file| (file.path.stem(), module_name(&file.path, file.role))));
        let unread = (0..files.len()).filter(|&number| files[number].contents == Contents::Unread).collect();
        let migrations = (0..files.len()).filter(|&number| files[number].role.is(Role::MIGRATION)).collect();
        let (dictionary, sketches) = (dictionary_at..filters_at, OnceLock::new());
        let (paths, lengths) = (path_table(&files), files.iter().map(|file| file.words as f32).collect());
        Ok(Self {
            id,
            files,
            lengths,
            paths,
            bytes,
            backing: None,
            lists_at,
            dictionary,
            filters,
            definition_names: names_at..name_ids_at,
            names,
            unread,
            migrations,
            sketches,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        let is_it = |number: &u32| self.files[*number as usize].path.as_str() == path;
        self.paths.find(xxh3_64(path.as_bytes()), is_it).map(|&number| number as usize)
    }

    /// The numbers of the files with this `name_key`.
    pub fn named(&self, key: u64) -> impl Iterator<Item = usize> {
        self.names.named(key)
    }

    pub fn sketches(&self) -> &[PathSketch] {
        self.sketches.get_or_init(|| self.files.iter().map(|file| PathSketch::of(&file.path)).collect())
    }

    pub(super) fn dictionary(&self) -> Dictionary<'_> {
        Dictionary::new(&self.bytes()[self.dictionary.clone()]).unwrap_or_default()
    }

    pub(super) fn postings(&self, list: List) -> PostingList<'_> {
        PostingList::new(self.bytes().get(self.lists_at + list.at as usize..).unwrap_or(&[]), list.files as usize)
    }

    pub fn definitions(&self, number: usize) -> &[u8] {
        let Range { start, end } = self.files[number].spans;
        self.bytes().get(start as usize..end as usize).unwrap_or(&[])
    }

    pub(super) fn definition_names(&self) -> Option<Names<'_>> {
        Names::new(&self.bytes()[self.definition_names.clone()])
    }

    /// The encoded number of the name of each of a file's definitions.
    pub(super) fn name_ids(&self, number: usize) -> &[u8] {
        let Range { start, end } = self.files[number].name_ids;
        self.bytes()[self.definition_names.end..].get(start as usize..end as usize).unwrap_or(&[])
    }

    pub(super) fn filter_column(&self, number: usize) -> Option<Column<'_>> {
        self.filters.column(self.filter_bytes(), number, self.files[number].filter_order)
    }

    /// The numbers of the files whose filters pass, of those that were never read, and `others`, ascending.
    pub fn filtered(&self, query: &GramQuery, others: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut numbers: Vec<usize> = self.unread.iter().copied().chain(others).collect();
        self.filters.passing(self.filter_bytes(), query, |number| numbers.push(number));
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// The numbers of the files whose paths are `prefix` and a name.
    pub fn directly_under(&self, prefix: &str) -> Vec<usize> {
        let (mut numbers, mut next) = (Vec::new(), self.files.partition_point(|file| file.path.as_str() < prefix));
        while let Some(path) = self.files.get(next).map(|file| file.path.as_str())
            && let Some(rest) = path.strip_prefix(prefix)
        {
            if let Some(slash) = rest.find('/') {
                let subfolder = &path[..=prefix.len() + slash];
                next += self.files[next..].partition_point(|file| file.path.as_str().starts_with(subfolder));
            } else {
                numbers.push(next);
                next += 1;
            }
        }
        numbers
    }

    fn filter_bytes(&self) -> &[u8] {
        &self.bytes()[self.dictionary.end..]
    }
}

fn path_table(files: &[FileInfo]) -> HashTable<u32> {
    let mut table = HashTable::with_capacity(files.len());
    for (number, file) in (0..).zip(files) {
        table.insert_unique(xxh3_64(file.path.as_str().as_bytes()), number, |_| unreachable!("the table has room"));
    }
    table
}
