//! A segment's terms in sorted order, each with the place and length of its posting list.
//!
//! Terms lie in blocks. An entry is how many bytes it shares with the term before it, the length and bytes of the
//! rest, how many files hold it, and the size of their list. Lists lie in the same order, so sizes give their places.
//! After the blocks come each block's first eight bytes as a number, each block's two offsets, and the count of blocks.
//!
//! A look-up is bound by cache misses, in every segment. An `fst` has one for each letter, and each waits for the last.
//! Here all segments are searched in step, so that the processor waits for their memory together.

use std::cmp::Ordering;
use std::io::{self, Write};

use super::varint;

pub const BLOCK_TERMS: usize = 16;

/// A term's posting list, within a segment's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct List {
    pub at: u32,
    pub files: u32,
}

#[derive(Default)]
pub struct DictionaryBuilder {
    entries: Vec<u8>,
    heads: Vec<u8>,
    offsets: Vec<u8>,
    previous: Vec<u8>,
    terms: usize,
    list_bytes: u32,
}

impl DictionaryBuilder {
    /// Terms must ascend. Returns where the term's list belongs.
    pub fn add(&mut self, term: &[u8], files: u32, list_bytes: u32) -> u32 {
        if self.terms.is_multiple_of(BLOCK_TERMS) {
            self.previous.clear();
            self.heads.extend(head(term).to_le_bytes());
            self.offsets.extend([self.entries.len() as u32, self.list_bytes].map(u32::to_le_bytes).as_flattened());
        }
        self.terms += 1;
        let shared = shared_len(&self.previous, term);
        varint::write(&mut self.entries, shared as u32);
        varint::write(&mut self.entries, (term.len() - shared) as u32);
        self.entries.extend_from_slice(&term[shared..]);
        varint::write(&mut self.entries, files);
        varint::write(&mut self.entries, list_bytes);
        self.previous.clear();
        self.previous.extend_from_slice(term);
        self.list_bytes += list_bytes;
        self.list_bytes - list_bytes
    }

    pub fn finish(self, out: &mut impl Write) -> io::Result<()> {
        let blocks = (self.heads.len() as u32 / 8).to_le_bytes();
        [&self.entries[..], &self.heads, &self.offsets, &blocks].iter().try_for_each(|part| out.write_all(part))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Dictionary<'a> {
    entries: &'a [u8],
    heads: &'a [[u8; 8]],
    offsets: &'a [[u8; 8]],
}

/// Goes through all the terms in order.
pub struct TermCursor<'a>(TermBlock<'a>);

/// The entries from the start of one block on.
#[derive(Clone, Copy, Default)]
struct TermBlock<'a> {
    entries: &'a [u8],
    list_at: u32,
}

struct TermEntry<'a> {
    shared: usize,
    rest: &'a [u8],
    list: List,
}

impl<'a> Dictionary<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let (bytes, blocks) = bytes.split_last_chunk()?;
        let table_bytes = 8 * u32::from_le_bytes(*blocks) as usize;
        let (entries, tables) = bytes.split_at(bytes.len().checked_sub(2 * table_bytes)?);
        let (heads, offsets) = tables.split_at(table_bytes);
        Some(Self { entries, heads: heads.as_chunks().0, offsets: offsets.as_chunks().0 })
    }

    /// The list of `term` in each of the dictionaries.
    pub fn find_in_all(dictionaries: impl Iterator<Item = Self>, term: &[u8]) -> impl Iterator<Item = Option<List>> {
        let wanted = head(term);
        // Binary searches for the last head that is not greater: each has its start, and the length still in doubt.
        let mut searches: Vec<_> = dictionaries.map(|dictionary| (dictionary, 0, dictionary.heads.len())).collect();
        let longest = searches.iter().map(|search| search.2).max().unwrap_or(0);
        for _ in 0..longest.next_power_of_two().ilog2() {
            for (dictionary, start, len) in &mut searches {
                let half = *len / 2;
                let is_below = dictionary.head_at(*start + half) <= wanted;
                *start = std::hint::select_unpredictable(is_below, *start + half, *start);
                *len -= half;
            }
        }
        let blocks: Vec<TermBlock> =
            searches.iter().map(|(dictionary, last, _)| dictionary.block_for(term, *last)).collect();
        // A portable prefetch of the bytes that are about to be read.
        let first_bytes = blocks.iter().flat_map(|block| [0, 64, 128].map(|at| block.entries.get(at).unwrap_or(&0)));
        std::hint::black_box(first_bytes.fold(0, |all, byte| all | byte));
        blocks.into_iter().map(move |block| block.find(term))
    }

    pub fn cursor(&self) -> TermCursor<'a> {
        TermCursor(TermBlock { entries: self.entries, list_at: 0 })
    }

    /// From the start of the block in which `term` would be.
    pub fn cursor_near(&self, term: &[u8]) -> TermCursor<'a> {
        let after = self.heads.partition_point(|other| u64::from_le_bytes(*other) <= head(term));
        TermCursor(self.block_for(term, after.saturating_sub(1)))
    }

    pub fn find(&self, term: &[u8]) -> Option<List> {
        self.cursor_near(term).0.find(term)
    }

    /// The term at this place in the order.
    pub fn nth(&self, place: usize) -> Option<Vec<u8>> {
        let (mut cursor, mut term) = (TermCursor(self.block(self.offsets.get(place / BLOCK_TERMS)?)), Vec::new());
        for _ in 0..=place % BLOCK_TERMS {
            cursor.advance(&mut term)?;
        }
        Some(term)
    }

    /// There are no more terms than this.
    pub fn capacity(&self) -> usize {
        self.heads.len() * BLOCK_TERMS
    }

    /// Calls `each` with the terms that begin with `prefix`, in order, until it returns false.
    pub fn completions(&self, prefix: &[u8], mut each: impl FnMut(&[u8], List) -> bool) {
        let (mut cursor, mut term) = (self.cursor_near(prefix), Vec::new());
        while let Some(list) = cursor.advance(&mut term) {
            if *term >= *prefix && !(term.starts_with(prefix) && each(&term, list)) {
                return;
            }
        }
    }

    /// The block that holds `term` if any does, given the last one whose head is not greater than the term's.
    #[inline]
    fn block_for(&self, term: &[u8], mut last: usize) -> TermBlock<'a> {
        if self.head_at(last) == head(term) {
            // Blocks with the same head are few as a rule, and are told apart by their whole first terms.
            let reaches = std::iter::successors(Some(1), |reach| Some(4 * reach));
            let mut starts = reaches.map(|reach| last.saturating_sub(reach));
            let start = starts.find(|&start| start == 0 || self.head_at(start) != head(term)).unwrap_or(0);
            let opens_in_time = |offsets: &[u8; 8]| self.block(offsets).next().is_some_and(|first| first.rest <= term);
            last = start + self.offsets[start + 1..=last].partition_point(opens_in_time);
        }
        self.offsets.get(last).map_or_else(TermBlock::default, |offsets| self.block(offsets))
    }

    #[inline]
    fn head_at(&self, block: usize) -> u64 {
        self.heads.get(block).map_or(u64::MAX, |head| u64::from_le_bytes(*head))
    }

    #[inline]
    fn block(&self, offsets: &[u8; 8]) -> TermBlock<'a> {
        let offsets = u64::from_le_bytes(*offsets);
        TermBlock {
            entries: self.entries.get(offsets as u32 as usize..).unwrap_or(&[]),
            list_at: (offsets >> 32) as u32,
        }
    }
}

impl TermCursor<'_> {
    pub fn is_ahead_of(&self, other: &Self) -> bool {
        self.0.list_at > other.0.list_at
    }

    /// Turns `term`, which must be as the last call left it, into the next term.
    #[inline]
    pub fn advance(&mut self, term: &mut Vec<u8>) -> Option<List> {
        let entry = self.0.next()?;
        term.truncate(entry.shared);
        term.extend_from_slice(entry.rest);
        Some(entry.list)
    }
}

impl TermBlock<'_> {
    fn find(self, term: &[u8]) -> Option<List> {
        // How much of `term` the last entry had. One that shares more with that entry is still too small.
        let mut matched = 0;
        for entry in self.take(BLOCK_TERMS) {
            match entry.shared.cmp(&matched) {
                Ordering::Greater => continue,
                Ordering::Less => return None,
                Ordering::Equal => {}
            }
            let agreed = shared_len(entry.rest, &term[matched..]);
            matched += agreed;
            match entry.rest.get(agreed).cmp(&term.get(matched)) {
                Ordering::Less => {}
                Ordering::Equal => return Some(entry.list),
                Ordering::Greater => return None,
            }
        }
        None
    }
}

impl<'a> Iterator for TermBlock<'a> {
    type Item = TermEntry<'a>;

    #[inline]
    fn next(&mut self) -> Option<TermEntry<'a>> {
        let shared = varint::read(&mut self.entries)? as usize;
        let rest_len = varint::read(&mut self.entries)? as usize;
        let rest = self.entries.split_off(..rest_len)?;
        let list = List { at: self.list_at, files: varint::read(&mut self.entries)? };
        self.list_at = self.list_at.checked_add(varint::read(&mut self.entries)?)?;
        Some(TermEntry { shared, rest, list })
    }
}

/// A term's first eight bytes, as a number that sorts as they do.
#[inline]
pub fn head(term: &[u8]) -> u64 {
    match term.first_chunk() {
        Some(first) => u64::from_be_bytes(*first),
        None => term.iter().zip((0..8).rev()).fold(0, |head, (&byte, place)| head | u64::from(byte) << (8 * place)),
    }
}

#[inline]
pub fn shared_len(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_answers_as_a_sorted_map_does() {
        let mut rng = fastrand::Rng::with_seed(3);
        // Two letters and a common start make long shared prefixes, and many blocks with the same head.
        let mut term = || {
            let start = ["", "registers", "regist"][rng.usize(..3)].bytes();
            start.chain((0..rng.usize(1..10)).map(|_| rng.u8(b'a'..=b'b'))).collect::<Vec<u8>>()
        };
        for size in [0, 1, 16, 17, 1500] {
            let mut model: BTreeMap<_, _> = (0..size).map(|files| (term(), List { at: 0, files })).collect();
            let (mut builder, mut bytes) = (DictionaryBuilder::default(), Vec::new());
            model.iter_mut().for_each(|(term, list)| list.at = builder.add(term, list.files, 3 * list.files));
            builder.finish(&mut bytes).unwrap();
            let dictionary = Dictionary::new(&bytes).unwrap();
            for term in (0..500).map(|_| term()).chain(model.keys().cloned()) {
                let found = Dictionary::find_in_all([Dictionary::default(), dictionary].into_iter(), &term);
                assert_eq!(found.collect::<Vec<_>>(), [None, model.get(&term).copied()]);
                let mut completed = Vec::new();
                dictionary.completions(&term, |term, list| {
                    completed.push((term.to_vec(), list));
                    true
                });
                let expected = model.range(term.clone()..).take_while(|(other, _)| other.starts_with(&term));
                assert!(completed.iter().map(|(term, list)| (term, list)).eq(expected));
            }
        }
    }
}
