//! Numbers the terms of one segment while it is built, and splits and stems each distinct word only once.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::text;

pub type TermId = u32;

#[derive(Default)]
pub struct Vocabulary {
    terms: Interner,
    words: Interner,
    /// For each word, its stretch of `word_terms`.
    word_ranges: Vec<Range<u32>>,
    word_terms: Vec<TermId>,
    parts: Interner,
    part_terms: Vec<TermId>,
}

impl Vocabulary {
    /// The terms of a word, ending with the one for the whole word.
    pub fn terms_of(&mut self, word: &str) -> &[TermId] {
        let id = self.words.intern(word) as usize;
        if id == self.word_ranges.len() {
            let start = self.word_terms.len() as u32;
            text::spellings(word, |spelling, whole| {
                let term = if whole { self.term(&text::stem(spelling)) } else { self.term_of_part(spelling) };
                self.word_terms.push(term);
            });
            self.word_ranges.push(start..self.word_terms.len() as u32);
        }
        let range = &self.word_ranges[id];
        &self.word_terms[range.start as usize..range.end as usize]
    }

    pub fn term(&mut self, term: &str) -> TermId {
        self.terms.intern(term)
    }

    /// Every term with its number, in the dictionary's order.
    pub fn sorted(&self) -> impl Iterator<Item = (TermId, &[u8])> {
        let head = |id: TermId| {
            let term = self.terms.get(id);
            let mut head = [0; 8];
            head[..term.len().min(8)].copy_from_slice(&term[..term.len().min(8)]);
            u64::from_be_bytes(head)
        };
        let mut order: Vec<(u64, TermId)> = (0..self.len() as u32).map(|id| (head(id), id)).collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| self.terms.get(a.1).cmp(self.terms.get(b.1))));
        order.into_iter().map(|(_, id)| (id, self.terms.get(id)))
    }

    pub fn len(&self) -> usize {
        self.terms.ends.len()
    }

    fn term_of_part(&mut self, part: &str) -> TermId {
        let id = self.parts.intern(part) as usize;
        if id == self.part_terms.len() {
            let term = self.term(&text::stem(part));
            self.part_terms.push(term);
        }
        self.part_terms[id]
    }
}

/// Strings laid end to end and numbered in order of arrival. A segment has up to a million, too many to allocate one
/// by one.
#[derive(Default)]
struct Interner {
    bytes: Vec<u8>,
    ends: Vec<u32>,
    table: HashTable<Entry>,
}

struct Entry {
    start: u32,
    end: u32,
    id: u32,
}

impl Interner {
    fn intern(&mut self, text: &str) -> u32 {
        let hash = FxBuildHasher.hash_one(text.as_bytes());
        let spelled = |entry: &Entry| &self.bytes[entry.start as usize..entry.end as usize];
        if let Some(entry) = self.table.find(hash, |entry| spelled(entry) == text.as_bytes()) {
            return entry.id;
        }
        let (id, start) = (self.ends.len() as u32, self.bytes.len() as u32);
        let end = start + text.len() as u32;
        self.table.insert_unique(hash, Entry { start, end, id }, |entry| FxBuildHasher.hash_one(spelled(entry)));
        self.bytes.extend(text.as_bytes());
        self.ends.push(end);
        id
    }

    fn get(&self, id: u32) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.bytes[start as usize..self.ends[id as usize] as usize]
    }
}
