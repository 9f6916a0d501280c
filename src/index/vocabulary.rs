//! Numbers the terms of one segment while it is built, and splits and stems each distinct word only once.
//!
//! A string is known by its 64-bit hash alone, which saves a cache miss and a comparison for each word. Two of a
//! segment's million words share one about once in 20 million segments, and would then be ranked as one.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::by_hash::ByHash;
use super::dictionary::head;
use crate::base::text;

pub type TermId = u32;

const SHORT_BYTES: usize = size_of::<u128>();
/// What a spelling is.
const PART: bool = true;
const TERM: bool = false;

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
    /// The spellings of the words that are being learned, and their text.
    spellings: Vec<Spelling>,
    spelled: String,
}

struct Spelling {
    hash: u64,
    text: Range<usize>,
    /// A part has yet to be stemmed, and any other is a term.
    is_part: bool,
}

impl Vocabulary {
    /// The terms of a word, ending with the one for the whole word.
    pub fn terms_of(&mut self, word: &str) -> &[TermId] {
        let hash = word_hash(word);
        let stretch = self.words.get(hash).unwrap_or_else(|| {
            self.learn(std::iter::once((hash, word)));
            self.stretch(hash)
        });
        self.terms_in(stretch)
    }

    /// Where the terms of the word with this `word_hash` are. It must have been learned.
    #[inline]
    pub fn stretch(&self, hash: u64) -> Stretch {
        self.words.get(hash).unwrap_or_default()
    }

    /// Splits and stems those of some distinct words that are new. Each comes with its `word_hash`.
    ///
    /// Every step misses the cache, so each is taken for all the words before the next.
    pub fn learn<'a>(&mut self, words: impl Iterator<Item = (u64, &'a str)> + Clone) {
        self.words.prefetch(words.clone().map(|(hash, _)| hash));
        let (mut spellings, mut spelled) = (std::mem::take(&mut self.spellings), std::mem::take(&mut self.spelled));
        for (hash, word) in words {
            self.words.get_or_insert(hash, || {
                let start = self.word_terms.len() + spellings.len();
                spell(word, &mut spellings, &mut spelled);
                Stretch(start as u32, (self.word_terms.len() + spellings.len()) as u32)
            });
        }
        // Slot 0 stands in for the other kind, so that there is no branch.
        self.parts.prefetch(spellings.iter().map(|spelling| if spelling.is_part { spelling.hash } else { 0 }));
        self.terms.prefetch(spellings.iter().map(|spelling| if spelling.is_part { 0 } else { spelling.hash }));
        for Spelling { hash, text, is_part } in spellings.drain(..) {
            let text = &spelled[text];
            let term = if is_part { self.term_of_part(hash, text) } else { self.hashed_term(hash, text) };
            self.word_terms.push(term);
        }
        spelled.clear();
        (self.spellings, self.spelled) = (spellings, spelled);
    }

    #[inline]
    pub fn terms_in(&self, Stretch(start, end): Stretch) -> &[TermId] {
        &self.word_terms[start as usize..end as usize]
    }

    pub fn term(&mut self, term: &str) -> TermId {
        self.hashed_term(xxh3_64(term.as_bytes()), term)
    }

    fn hashed_term(&mut self, hash: u64, term: &str) -> TermId {
        self.terms.get_or_insert(hash, || {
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

    fn term_of_part(&mut self, hash: u64, part: &str) -> TermId {
        self.parts.get(hash).unwrap_or_else(|| {
            let term = self.term(&text::stem(part));
            self.parts.get_or_insert(hash, || term)
        })
    }
}

/// Appends a word's spellings, with their text.
fn spell(word: &str, spellings: &mut Vec<Spelling>, spelled: &mut String) {
    let mut add = |text: &str, is_part: bool| {
        let start = spelled.len();
        spelled.push_str(text);
        spellings.push(Spelling { hash: xxh3_64(text.as_bytes()), text: start..spelled.len(), is_part });
    };
    text::han_characters(word).for_each(|character| add(&text::fold(character), TERM));
    text::spellings(word, |spelling, whole| if whole { add(&text::stem(spelling), TERM) } else { add(spelling, PART) });
}

pub fn word_hash(word: &str) -> u64 {
    if word.len() > SHORT_BYTES {
        return xxh3_64(word.as_bytes());
    }
    let mut padded = [0; SHORT_BYTES];
    padded[..word.len()].copy_from_slice(word.as_bytes());
    short_hash(u128::from_le_bytes(padded))
}

/// The same for a word at an offset in a text. A general hash branches on the length, which cannot be predicted.
#[inline]
pub fn word_hash_in(text: &str, at: usize, word: &str) -> u64 {
    match text.as_bytes()[at..].first_chunk::<SHORT_BYTES>() {
        Some(bytes) if (1..=SHORT_BYTES).contains(&word.len()) => {
            short_hash(u128::from_le_bytes(*bytes) & u128::MAX >> (8 * (SHORT_BYTES - word.len())))
        }
        _ => word_hash(word),
    }
}

#[inline]
fn short_hash(bytes: u128) -> u64 {
    /// Digits of pi. No text has these bytes, so neither factor is zero.
    const SEEDS: [u64; 2] = [0xC0AC_29B7_C97C_50DD, 0x9216_D5D9_8979_FB1B];
    let product = u128::from(bytes as u64 ^ SEEDS[0]) * u128::from((bytes >> 64) as u64 ^ SEEDS[1]);
    (product >> 64) as u64 ^ product as u64
}
