//! How the postings of one term in one segment are stored.
//!
//! A list is a table and then blocks of postings. The table has a row for each block but the first: the last file
//! before it, and its offset. A block is a head byte for each posting, and then each one's gap and marks. So
//! finding a few files reads only their blocks.

use super::posting::{Marks, Posting};
use super::varint;

const BLOCK_POSTINGS: usize = 64;

/// A head has the count in its low bits, and in its highest whether marks follow the gap.
const COUNT_BITS: u8 = 0x1f;
const MARKS_SHIFT: u8 = 7;

#[derive(Clone, Copy, Default)]
pub struct PostingList<'a> {
    table: &'a [[u8; 8]],
    /// They run on past the list's end, which lets a decoder read ahead.
    blocks: &'a [u8],
    len: usize,
}

#[derive(Clone, Copy, Default)]
struct PostingBlock<'a> {
    /// The file that the first gap counts from.
    base: u32,
    heads: &'a [u8],
    rest: &'a [u8],
}

impl<'a> PostingList<'a> {
    /// Appends a list, whose files must ascend.
    pub fn encode(postings: &[Posting], out: &mut Vec<u8>) {
        let table_at = out.len();
        out.resize(table_at + 8 * table_rows(postings.len()), 0);
        let (blocks_at, mut previous) = (out.len(), 0u32);
        for (number, block) in postings.chunks(BLOCK_POSTINGS).enumerate() {
            if let Some(row) = number.checked_sub(1) {
                let fields = [previous, (out.len() - blocks_at) as u32].map(u32::to_le_bytes);
                out[table_at + 8 * row..][..8].copy_from_slice(fields.as_flattened());
            }
            out.extend(block.iter().map(head_of));
            for posting in block {
                varint::write(out, posting.file - std::mem::replace(&mut previous, posting.file));
                out.push(posting.marks.0);
                out.truncate(out.len() - usize::from(posting.marks.0 == 0));
            }
        }
    }

    /// The list of `len` postings that `bytes` begin with. At least one byte of anything must follow it.
    pub fn new(bytes: &'a [u8], len: usize) -> Self {
        let Some((table, blocks)) = bytes.split_at_checked(8 * table_rows(len)) else { return Self::default() };
        Self { table: table.as_chunks().0, blocks, len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn for_each(&self, mut each: impl FnMut(Posting)) {
        for number in 0..=self.table.len() {
            self.block(number).postings(&mut each);
        }
    }

    /// Calls `each` with the postings of those of `files`, which ascend, that the list has.
    pub fn among(&self, files: &[u32], mut each: impl FnMut(Posting)) {
        for (block, files) in self.blocks_for(files) {
            let mut is_wanted = is_among(files);
            block.postings(|posting| {
                if is_wanted(posting.file) {
                    each(posting);
                }
            });
        }
    }

    /// How many of `files`, which ascend, the list has.
    pub fn count_among(&self, files: &[u32]) -> usize {
        let mut count = 0;
        self.among(files, |_| count += 1);
        count
    }

    /// The blocks that could hold any of `files`, each with its share of them.
    fn blocks_for<'f>(&self, mut files: &'f [u32]) -> impl Iterator<Item = (PostingBlock<'a>, &'f [u32])> {
        std::iter::from_fn(move || {
            let first = *files.first()?;
            let number = self.table.partition_point(|row| fields(row).0 < first);
            let last = self.table.get(number).map_or(u32::MAX, |row| fields(row).0);
            let share = files.split_off(..files.partition_point(|&file| file <= last).max(1))?;
            Some((self.block(number), share))
        })
    }

    #[inline]
    fn block(&self, number: usize) -> PostingBlock<'a> {
        let (base, at) = number.checked_sub(1).map_or((0, 0), |row| fields(&self.table[row]));
        let len = (self.len - number * BLOCK_POSTINGS).min(BLOCK_POSTINGS);
        let split = self.blocks.get(at as usize..).and_then(|bytes| bytes.split_at_checked(len));
        split.map_or_else(PostingBlock::default, |(heads, rest)| PostingBlock { base, heads, rest })
    }
}

impl PostingBlock<'_> {
    #[inline]
    fn postings(self, mut each: impl FnMut(Posting)) {
        let (mut bytes, mut file) = (self.rest, self.base);
        for &head in self.heads {
            let (Some(gap), Some(&next)) = (varint::read(&mut bytes), bytes.first()) else { break };
            // No branch on this could be predicted.
            let has_marks = head >> MARKS_SHIFT;
            bytes = &bytes[usize::from(has_marks)..];
            file = file.wrapping_add(gap);
            each(Posting { file, count_step: head & COUNT_BITS, marks: Marks(next * has_marks) });
        }
    }
}

fn table_rows(postings: usize) -> usize {
    postings.saturating_sub(1) / BLOCK_POSTINGS
}

#[inline]
fn fields(row: &[u8; 8]) -> (u32, u32) {
    let row = u64::from_le_bytes(*row);
    (row as u32, (row >> 32) as u32)
}

/// A test for numbers that are asked about in ascending order.
#[inline]
fn is_among(mut files: &[u32]) -> impl FnMut(u32) -> bool {
    move |file| {
        if files.first().is_some_and(|&first| first < file) {
            files = &files[files.partition_point(|&other| other < file)..];
        }
        files.first() == Some(&file)
    }
}

#[inline]
fn head_of(posting: &Posting) -> u8 {
    posting.count_step | u8::from(posting.marks.0 != 0) << MARKS_SHIFT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_reading_a_list_gives_what_was_encoded() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (len, widest_gap) in [(0, 1), (1, 1), (63, 2), (64, 1), (65, 300), (128, 3), (1000, 4), (500, 40_000)] {
            let mut next_file = 0;
            let posting = |_| {
                let file = next_file + rng.u32(..widest_gap);
                next_file = file + 1;
                let marks = Marks(if rng.bool() { 0 } else { rng.u8(..) });
                Posting::new(file, rng.u32(..2000), marks)
            };
            let postings: Vec<Posting> = (0..len).map(posting).collect();
            let mut bytes = vec![7];
            PostingList::encode(&postings, &mut bytes);
            bytes.push(0xff);
            let list = PostingList::new(&bytes[1..], len);

            let mut decoded = Vec::new();
            list.for_each(|posting| decoded.push(posting));
            assert_eq!(decoded, postings);

            for one_in in [1, 3, 100] {
                let near = postings.iter().flat_map(|posting| [posting.file, posting.file + 1]);
                let mut files: Vec<u32> = near.filter(|_| rng.u32(..one_in) == 0).collect();
                files.dedup();
                let expected: Vec<_> =
                    postings.iter().filter(|posting| files.contains(&posting.file)).copied().collect();
                let mut found = Vec::new();
                list.among(&files, |posting| found.push(posting));
                assert_eq!((list.count_among(&files), &found), (expected.len(), &expected));
            }
        }
    }
}
