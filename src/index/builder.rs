//! Turns files into the bytes of one segment.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;

use super::file_text::{indexed_text, is_binary};
use super::filters::Filters;
use super::grams::GramScratch;
use super::layout::{encode_definitions, indexed_outline};
use super::names::{NamesBuilder, encode_ids};
use super::outline::Definition;
use super::posting::Marks;
use super::segment::{Contents, FileInfo};
use super::segment_writer::SegmentWriter;
use super::tally::{Lists, WordTallies};
use super::vocabulary::{TermId, Vocabulary};
use super::{Role, import_key, module_name};
use crate::base::rel_path::RelPath;
use crate::base::text::{self, LineTable};

/// The rest of a longer line is minified code or data, whose words would swamp every query.
const MAX_LINE_BYTES: usize = 2000;

#[derive(Default)]
pub struct SegmentBuilder {
    spans: Vec<u8>,
    names: NamesBuilder,
    files: Vec<FileInfo>,
    filters: Vec<Vec<u64>>,
    vocabulary: Vocabulary,
    lists: Lists,
    words: WordTallies,
    grams: GramScratch,
}

impl SegmentBuilder {
    /// Adds a file, or only its name if it has no bytes. Paths must ascend.
    pub fn add(&mut self, path: RelPath, digest: u64, bytes: Option<&[u8]>) {
        let role = Role::of(&path);
        let (contents, no_spans) = (Contents::Unread, self.spans.len() as u32..self.spans.len() as u32);
        let mut file = FileInfo {
            path,
            digest,
            role,
            contents,
            words: 0,
            definitions: 0,
            filter_order: 0,
            name_ids: 0..0,
            spans: no_spans,
        };
        self.add_path(&file);
        let filter = bytes.and_then(|bytes| self.add_contents(&mut file, bytes)).unwrap_or_default();
        file.filter_order = Filters::order_of(&filter);
        self.lists.end_file(self.files.len() as u32);
        self.filters.push(filter);
        self.files.push(file);
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut out = SegmentWriter::new(&mut bytes);
        out.write_all(&self.spans)?;
        out.end_section();
        let dictionary = self.lists.finish(&self.vocabulary, &mut out)?;
        out.end_section();
        drop(self.vocabulary);
        dictionary.finish(&mut out)?;
        out.end_section();
        out.write_all(&Filters::transposed(&self.filters))?;
        out.end_section();
        let mut ids = self.names.finish(&mut out)?.into_iter();
        out.end_section();
        let mut name_ids = Vec::new();
        for file in &mut self.files {
            file.name_ids = encode_ids(ids.by_ref().take(file.definitions as usize), &mut name_ids);
        }
        out.write_all(&name_ids)?;
        out.end_section();
        out.finish(&self.files)?;
        Ok(bytes)
    }

    fn add_path(&mut self, file: &FileInfo) {
        let module = module_name(&file.path, file.role);
        for name in [module, file.path.stem()] {
            self.mark(name, Marks::IN_FILE_NAME);
            // `session-store` is one name, as `sessionStore` would be.
            self.mark(&name.replace(['-', '.', ' '], "_"), Marks::IN_FILE_NAME);
        }
        self.mark(file.path.folder(), Marks::IN_FOLDER);
        self.mark(file.path.extension(), Marks::IN_FOLDER);
    }

    /// Returns the file's filter, unless it is binary.
    fn add_contents(&mut self, file: &mut FileInfo, bytes: &[u8]) -> Option<Vec<u64>> {
        if is_binary(bytes) {
            file.contents = Contents::Binary;
            return None;
        }
        // `grep` sees a marked file transcoded and any other as it is, so the filter has to as well.
        let transcoded = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding.decode(bytes).0);
        let searched = transcoded.as_ref().map_or(bytes, |text| text.as_bytes());
        let (text, contents) = indexed_text(&file.path, bytes).unwrap_or((Cow::Borrowed(""), Contents::Text));
        file.contents = contents;
        file.role = file.role.with_text(&file.path, &text);
        self.add_text(file, &text);
        Some(self.grams.filter_of(searched))
    }

    fn add_text(&mut self, file: &mut FileInfo, text: &str) {
        let lines = LineTable::new(text);
        let outline = indexed_outline(&file.path, file.role, text);

        encode_definitions(&outline.definitions, &lines, &mut self.spans);
        file.spans.end = self.spans.len() as u32;
        self.names.add(&outline.definitions);
        file.definitions = outline.definitions.len() as u32;
        let mut count = |piece: &str| {
            let offset = piece.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
            text::words(piece).for_each(|(at, word)| self.words.count(text, offset + at, word));
        };
        if (1..=lines.count()).all(|line| lines.line(line).len() <= MAX_LINE_BYTES) {
            count(text);
        } else {
            // One line of a notebook may hold many of a cell.
            text.split(['\n', '\r']).for_each(|line| count(clipped(line)));
        }
        file.words = self.words.settle(text, &mut self.vocabulary, &mut self.lists);
        // Last, when their words are in the cache.
        outline.definitions.iter().for_each(|definition| self.add_definition(definition));
        self.add_imports(outline.imports.iter().map(|&line| clipped(lines.line(line))));
    }

    fn add_imports<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        let mut terms: Vec<TermId> = Vec::new();
        lines.flat_map(text::words).for_each(|(_, word)| terms.extend(self.vocabulary.terms_of(word)));
        terms.sort_unstable();
        terms.dedup();
        for term in terms {
            let key = import_key(&String::from_utf8_lossy(self.vocabulary.text(term)));
            self.lists.of(self.vocabulary.term(&key));
        }
    }

    fn add_definition(&mut self, definition: &Definition) {
        for (_, word) in text::words(clipped(definition.name)) {
            let terms = self.vocabulary.terms_of(word);
            terms.iter().for_each(|&term| self.lists.of(term).marks.count_definition());
            if definition.kind.defines()
                && let Some(&whole) = terms.last()
            {
                self.lists.of(whole).marks.set(Marks::DEFINED);
            }
        }
    }

    fn mark(&mut self, text: &str, mark: Marks) {
        for (_, word) in text::words_and_numbers(text) {
            self.vocabulary.terms_of(word).iter().for_each(|&term| self.lists.of(term).marks.set(mark));
        }
    }
}

fn clipped(line: &str) -> &str {
    &line[..line.floor_char_boundary(MAX_LINE_BYTES)]
}
