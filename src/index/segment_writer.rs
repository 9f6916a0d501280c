//! Writes a segment's sections as they come, so that one of any size can go straight to a file.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3Default;

use super::dictionary::DictionaryBuilder;
use super::posting::Posting;
use super::posting_list::PostingList;
use super::segment::{FileInfo, VERSION};

/// Most lists are a few bytes, and the checksum is quick only on long runs.
const BUFFER_BYTES: usize = 256 << 10;

pub struct SegmentWriter<'a> {
    out: BufWriter<Checksummed<'a>>,
    len: usize,
    section_ends: Vec<u64>,
}

/// Writes the section of posting lists, and gathers their dictionary.
pub struct ListWriter<W> {
    out: W,
    dictionary: DictionaryBuilder,
    encoded: Vec<u8>,
}

struct Checksummed<'a> {
    out: &'a mut dyn Write,
    checksum: Xxh3Default,
}

impl<'a> SegmentWriter<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        let out = BufWriter::with_capacity(BUFFER_BYTES, Checksummed { out, checksum: Xxh3Default::new() });
        Self { out, len: 0, section_ends: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn end_section(&mut self) {
        self.section_ends.push(self.len as u64);
    }

    /// Writes the last section, which is the table of files, and the footer.
    pub fn finish(mut self, files: &[FileInfo]) -> Result<()> {
        self.write_all(&postcard::to_stdvec(files)?)?;
        self.end_section();
        for field in self.section_ends.into_iter().chain([VERSION]) {
            self.out.write_all(&field.to_le_bytes())?;
        }
        let Checksummed { out, checksum } = self.out.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok(out.write_all(&checksum.digest().to_le_bytes())?)
    }
}

impl<W: Write> ListWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, dictionary: DictionaryBuilder::default(), encoded: Vec::new() }
    }

    /// Terms must ascend.
    pub fn add(&mut self, term: &[u8], postings: &[Posting]) -> io::Result<()> {
        self.encoded.clear();
        PostingList::encode(postings, &mut self.encoded);
        self.dictionary.add(term, postings.len() as u32, self.encoded.len() as u32);
        self.out.write_all(&self.encoded)
    }

    pub fn finish(self) -> DictionaryBuilder {
        self.dictionary
    }
}

impl Write for SegmentWriter<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.len += written;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Write for Checksummed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.checksum.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
