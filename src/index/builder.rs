//! Turns files into the bytes of one segment.

use anyhow::Result;

use super::grams::GramScratch;
use super::layout::{encode_spans, passage_starts};
use super::posting::{self, Marks, Posting};
use super::segment::{Contents, FileInfo, Segment};
use super::vocabulary::{TermId, Vocabulary};
use super::{MAX_WORDS_BYTES, Role, module_name, name_key};
use crate::outline::{self, Definition, Kind};
use crate::rel_path::RelPath;
use crate::text::{self, LineTable};

/// The rest of a longer line is minified code or data, whose words would swamp every query.
const MAX_LINE_BYTES: usize = 2000;

#[derive(Default)]
pub struct SegmentBuilder {
    /// Filters and spans so far.
    bytes: Vec<u8>,
    files: Vec<FileInfo>,
    vocabulary: Vocabulary,
    tallies: Tallies,
    postings: Vec<Posting>,
    /// The term of each of `postings`.
    posting_terms: Vec<TermId>,
    grams: GramScratch,
}

impl SegmentBuilder {
    /// Adds a file, or only its name if it has no bytes. Paths must ascend.
    pub fn add(&mut self, path: RelPath, digest: u64, bytes: Option<&[u8]>) {
        let role = Role::of(&path);
        let (contents, filter, spans) = (Contents::Unread, 0..0, 0..0);
        let mut file = FileInfo { path, digest, role, contents, words: 0, definitions: 0, filter, spans };
        self.add_path(&file);
        if let Some(bytes) = bytes {
            self.add_contents(&mut file, bytes);
        }
        for (term, tally) in self.tallies.drain() {
            self.postings.push(Posting::new(self.files.len() as u32, tally.count, tally.marks, tally.passages));
            self.posting_terms.push(term);
        }
        self.files.push(file);
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        // A counting sort groups the postings by term and keeps each group's files ascending.
        let mut starts = vec![0u32; self.vocabulary.len() + 1];
        self.posting_terms.iter().for_each(|&term| starts[term as usize] += 1);
        (1..starts.len()).for_each(|term| starts[term] += starts[term - 1]);
        let mut order = vec![0u32; self.postings.len()];
        for (posting, &term) in self.posting_terms.iter().enumerate().rev() {
            starts[term as usize] -= 1;
            order[starts[term as usize] as usize] = posting as u32;
        }
        let mut dictionary = fst::MapBuilder::memory();
        for (id, term) in self.vocabulary.sorted() {
            let group = &order[starts[id as usize] as usize..starts[id as usize + 1] as usize];
            dictionary.insert(term, self.bytes.len() as u64)?;
            posting::encode(group.iter().map(|&posting| self.postings[posting as usize]), &mut self.bytes);
        }
        Segment::seal(self.bytes, &dictionary.into_inner()?, &self.files)
    }

    fn add_path(&mut self, file: &FileInfo) {
        let module = module_name(&file.path, file.role);
        for name in [module, file.path.stem()] {
            self.tallies.of(self.vocabulary.term(&name_key(name)));
            self.mark(name, Marks::IN_FILE_NAME);
            // `session-store` is one name, as `sessionStore` would be.
            self.mark(&name.replace(['-', '.', ' '], "_"), Marks::IN_FILE_NAME);
        }
        self.mark(file.path.folder(), Marks::IN_FOLDER);
        self.mark(file.path.extension(), Marks::IN_FOLDER);
    }

    fn add_contents(&mut self, file: &mut FileInfo, bytes: &[u8]) {
        let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
        let head = &bytes[..bytes.len().min(MAX_WORDS_BYTES)];
        // `grep` sees a marked file transcoded and any other as it is, so the filter has to as well.
        let transcoded = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding.decode(bytes).0);
        let searched = transcoded.as_ref().map_or(bytes, |text| text.as_bytes());
        if !is_utf16 && memchr::memchr(0, &head[..head.len().min(8192)]).is_some() {
            file.contents = Contents::Binary;
            return;
        }
        file.contents = if head.len() < bytes.len() { Contents::LongText } else { Contents::Text };
        let start = self.bytes.len() as u32;
        self.bytes.extend(self.grams.filter_of(searched));
        file.filter = start..self.bytes.len() as u32;
        if let Some(text) = text::decode(head) {
            self.add_text(file, &text);
        }
    }

    fn add_text(&mut self, file: &mut FileInfo, text: &str) {
        let lines = LineTable::new(text);
        let outline = outline::scan(&file.path, text);
        let start = self.bytes.len() as u32;
        encode_spans(&outline.definitions, &lines, &mut self.bytes);
        file.spans = start..self.bytes.len() as u32;
        file.definitions = outline.definitions.len() as u32;
        outline.definitions.iter().for_each(|definition| self.add_definition(definition));
        for &line in &outline.imports {
            self.mark(clipped(lines.line(line)), Marks::IMPORTED);
        }
        let starts = passage_starts(&outline.definitions, lines.count());
        let ends = starts.iter().skip(1).copied().chain([lines.count() + 1]);
        for (passage, (&start, end)) in starts.iter().zip(ends).enumerate() {
            for (_, word) in (start..end).flat_map(|line| text::words(clipped(lines.line(line)))) {
                file.words += 1;
                for &term in self.vocabulary.terms_of(word) {
                    let tally = self.tallies.of(term);
                    tally.count += 1;
                    tally.passages |= 1 << passage;
                }
            }
        }
    }

    fn add_definition(&mut self, definition: &Definition) {
        let defines = !matches!(definition.kind, Kind::Block | Kind::Heading);
        for (_, word) in text::words(clipped(definition.name)) {
            let terms = self.vocabulary.terms_of(word);
            terms.iter().for_each(|&term| self.tallies.of(term).marks.count_definition());
            if let Some(&whole) = terms.last().filter(|_| defines) {
                self.tallies.of(whole).marks.set(Marks::DEFINED);
            }
        }
    }

    fn mark(&mut self, text: &str, mark: Marks) {
        for (_, word) in text::words(text) {
            self.vocabulary.terms_of(word).iter().for_each(|&term| self.tallies.of(term).marks.set(mark));
        }
    }
}

fn clipped(line: &str) -> &str {
    &line[..line.floor_char_boundary(MAX_LINE_BYTES)]
}

/// The postings of the file in hand, by term.
#[derive(Default)]
struct Tallies {
    by_term: Vec<Tally>,
    touched: Vec<TermId>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    passages: u64,
    count: u32,
    marks: Marks,
    touched: bool,
}

impl Tallies {
    fn of(&mut self, term: TermId) -> &mut Tally {
        if term as usize >= self.by_term.len() {
            self.by_term.resize(term as usize + 1024, Tally::default());
        }
        let tally = &mut self.by_term[term as usize];
        if !std::mem::replace(&mut tally.touched, true) {
            self.touched.push(term);
        }
        tally
    }

    fn drain(&mut self) -> impl Iterator<Item = (TermId, Tally)> {
        self.touched.drain(..).map(|term| (term, std::mem::take(&mut self.by_term[term as usize])))
    }
}
