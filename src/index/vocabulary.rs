//! Numbers the terms of one segment while it is built, and splits and stems each distinct word only once.
//!
//! A string is known by its 64-bit hash alone, which saves a cache miss and a comparison for each word. Two of a
//! segment's million words share one about once in 30 million segments, and would then be ranked as one.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use super::dictionary::head;
use crate::base::text;

pub type TermId = u32;

/// A word's part of `Vocabulary::word_terms`.
#[derive(Clone, Copy, Default)]
pub struct Stretch(u32, u32);

#[derive(Default)]
pub struct Vocabulary {
    /// The terms, laid end to end in order of arrival.
    bytes: Vec<u8>,
    ends: Vec<u32>,
    terms: ByHash<TermId>,
    words: ByHash<Stretch>,
    word_terms: Vec<TermId>,
    parts: ByHash<TermId>,
}

impl Vocabulary {
    /// The terms of a word, ending with the one for the whole word.
    pub fn terms_of(&mut self, word: &str) -> &[TermId] {
        let stretch = self.known(hash(word)).unwrap_or_else(|| self.learn(word));
        self.terms_in(stretch)
    }

    /// Where the terms of the word with this `hash` are, unless it is new.
    #[inline]
    pub fn known(&self, hash: u64) -> Option<Stretch> {
        self.words.get(hash)
    }

    /// Splits and stems a new word.
    pub fn learn(&mut self, word: &str) -> Stretch {
        let start = self.word_terms.len() as u32;
        for character in text::han_characters(word) {
            let term = self.term(&text::fold(character));
            self.word_terms.push(term);
        }
        text::spellings(word, |spelling, whole| {
            let term = if whole { self.term(&text::stem(spelling)) } else { self.term_of_part(spelling) };
            self.word_terms.push(term);
        });
        self.words.get_or_insert(hash(word), || Stretch(start, self.word_terms.len() as u32))
    }

    #[inline]
    pub fn terms_in(&self, Stretch(start, end): Stretch) -> &[TermId] {
        &self.word_terms[start as usize..end as usize]
    }

    pub fn term(&mut self, term: &str) -> TermId {
        self.terms.get_or_insert(hash(term), || {
            self.bytes.extend_from_slice(term.as_bytes());
            self.ends.push(self.bytes.len() as u32);
            self.ends.len() as TermId - 1
        })
    }

    pub fn text(&self, id: TermId) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.bytes[start as usize..self.ends[id as usize] as usize]
    }

    /// Every term's number, in the dictionary's order.
    pub fn sorted(&self) -> Vec<TermId> {
        let mut order: Vec<(u64, TermId)> = (0..self.ends.len() as u32).map(|id| (0, id)).collect();
        self.sort(&mut order, 0);
        order.into_iter().map(|(_, id)| id).collect()
    }

    /// Sorts terms that agree in their first `depth` bytes, eight bytes at a time, since numbers compare faster.
    fn sort(&self, order: &mut [(u64, TermId)], depth: usize) {
        order.iter_mut().for_each(|(key, id)| *key = head(self.text(*id).get(depth..).unwrap_or(&[])));
        order.sort_unstable_by_key(|&(key, _)| key);
        let ties = order.chunk_by_mut(|a, b| a.0 == b.0).filter(|tie| tie.len() > 1 && tie[0].0 != 0);
        ties.for_each(|tie| self.sort(tie, depth + 8));
    }

    fn term_of_part(&mut self, part: &str) -> TermId {
        let hash = hash(part);
        self.parts.get(hash).unwrap_or_else(|| {
            let term = self.term(&text::stem(part));
            self.parts.get_or_insert(hash, || term)
        })
    }
}

#[inline]
pub fn hash(word: &str) -> u64 {
    xxh3_64(word.as_bytes())
}

#[derive(Default)]
struct ByHash<T>(HashTable<(u64, T)>);

impl<T: Copy> ByHash<T> {
    #[inline]
    fn get(&self, hash: u64) -> Option<T> {
        self.0.find(hash, |entry| entry.0 == hash).map(|entry| entry.1)
    }

    fn get_or_insert(&mut self, hash: u64, make: impl FnOnce() -> T) -> T {
        match self.0.entry(hash, |entry| entry.0 == hash, |entry| entry.0) {
            Entry::Occupied(entry) => entry.get().1,
            Entry::Vacant(entry) => entry.insert((hash, make())).get().1,
        }
    }
}
