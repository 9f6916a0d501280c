//! An immutable piece of the index, in memory or mapped from a file.
//!
//! Its bytes are each file's filter and spans, the posting lists, the `fst` dictionary, the table of files, and a
//! footer of four `u64`: where the dictionary and the table begin, the format's version, and a checksum of the rest.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use fst::{IntoStreamer, Streamer};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Role;
use super::posting::Postings;
use crate::rel_path::RelPath;

/// Changes with the layout, the tokenizer or the scanner. A segment of another version is built again.
const VERSION: u64 = 1;
const FOOTER_BYTES: usize = 32;

pub struct Segment {
    /// The checksum, which also names the segment's file.
    pub id: u64,
    /// Sorted by path.
    pub files: Vec<FileInfo>,
    bytes: Bytes,
    dictionary: fst::Map<Bytes>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileInfo {
    pub path: RelPath,
    /// Of the contents.
    pub digest: u64,
    pub role: Role,
    pub contents: Contents,
    /// Words that were indexed.
    pub words: u32,
    pub definitions: u32,
    pub(super) filter: Range<u32>,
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
    /// Appends the dictionary, table and footer to the filters, spans and postings in `bytes`.
    pub(super) fn seal(mut bytes: Vec<u8>, dictionary: &[u8], files: &[FileInfo]) -> Result<Vec<u8>> {
        let dictionary_at = bytes.len() as u64;
        bytes.extend(dictionary);
        let table_at = bytes.len() as u64;
        let mut bytes = postcard::to_extend(files, bytes)?;
        bytes.extend([dictionary_at, table_at, VERSION].iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Ok(bytes)
    }

    pub fn in_memory(bytes: Vec<u8>) -> Result<Self> {
        Self::parse(Arc::new(bytes))
    }

    pub fn map(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        // SAFETY: a segment's file is renamed into place whole and never written again, in a private folder.
        Self::parse(Arc::new(unsafe { memmap2::Mmap::map(&file) }?))
    }

    fn parse(whole: Arc<dyn AsRef<[u8]> + Send + Sync>) -> Result<Self> {
        let all = (*whole).as_ref();
        let (body, footer) = all.split_last_chunk::<FOOTER_BYTES>().context("it is cut short")?;
        let field = |n: usize| u64::from_le_bytes(footer.as_chunks().0[n]);
        let (dictionary_at, table_at, id) = (field(0) as usize, field(1) as usize, field(3));
        ensure!(xxh3_64(&all[..all.len() - 8]) == id, "its checksum is wrong");
        ensure!(field(2) == VERSION, "another version wrote it");
        ensure!(dictionary_at <= table_at && table_at <= body.len(), "its footer is wrong");
        let files = postcard::from_bytes(&body[table_at..])?;
        let dictionary = fst::Map::new(Bytes { whole: whole.clone(), range: dictionary_at..table_at })?;
        let range = 0..all.len();
        Ok(Self { id, files, bytes: Bytes { whole, range }, dictionary })
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_ref()
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        // Segments mostly hold neighbouring paths, so the two ends rule nearly all of them out.
        let spans = self.files.first()?.path.as_str() <= path && path <= self.files.last()?.path.as_str();
        spans.then(|| self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok())?
    }

    pub fn postings(&self, term: &str) -> Option<Postings<'_>> {
        Some(Postings::new(self.bytes().get(self.dictionary.get(term)? as usize..)?))
    }

    /// Calls `each` with the terms that begin with `prefix`, in order, until it returns false.
    pub fn completions(&self, prefix: &str, mut each: impl FnMut(&str, Postings) -> bool) {
        let mut terms = self.dictionary.range().ge(prefix).into_stream();
        while let Some((term, at)) = terms.next()
            && term.starts_with(prefix.as_bytes())
            && let (Ok(term), Some(list)) = (std::str::from_utf8(term), self.bytes().get(at as usize..))
            && each(term, Postings::new(list))
        {}
    }

    pub fn slice(&self, range: &Range<u32>) -> &[u8] {
        self.bytes().get(range.start as usize..range.end as usize).unwrap_or(&[])
    }
}

/// A part of shared bytes, since the dictionary has to own what it reads.
struct Bytes {
    whole: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: Range<usize>,
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &(*self.whole).as_ref()[self.range.clone()]
    }
}
