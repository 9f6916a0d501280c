//! How the postings of one term in one segment are stored.
//!
//! A list is a table and then blocks of postings. The table has a row for each block but the first: the last file
//! before it, and its offset. A block is a head byte for each posting, then each one's gap and marks, and last each
//! one's passages. So scoring every file reads no passages, and finding a few files reads only their blocks.

use super::posting::{FullPosting, Marks, Posting};
use super::varint;

const BLOCK_POSTINGS: usize = 64;

/// A head has the count in its low bits, then the form of the passages, and whether marks follow the gap.
const COUNT_BITS: u8 = 0x1f;
const FORM_SHIFT: u8 = 5;
const MARKS_SHIFT: u8 = 7;
/// A lower form is a number of passages, of one byte each. This one is a byte that says which bytes of the mask are
/// not zero, and then those.
const MASK_FORM: u8 = 3;
const MAX_PASSAGES_BYTES: usize = 9;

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
    pub fn encode(postings: &[FullPosting], out: &mut Vec<u8>) {
        let table_at = out.len();
        out.resize(table_at + 8 * table_rows(postings.len()), 0);
        let (blocks_at, mut previous) = (out.len(), 0u32);
        for (number, block) in postings.chunks(BLOCK_POSTINGS).enumerate() {
            if let Some(row) = number.checked_sub(1) {
                let fields = [previous, (out.len() - blocks_at) as u32].map(u32::to_le_bytes);
                out[table_at + 8 * row..][..8].copy_from_slice(fields.as_flattened());
            }
            out.extend(block.iter().map(head_of));
            for FullPosting { posting, .. } in block {
                varint::write(out, posting.file - std::mem::replace(&mut previous, posting.file));
                out.push(posting.marks.0);
                out.truncate(out.len() - usize::from(posting.marks.0 == 0));
            }
            block.iter().for_each(|full| write_passages(full.passages, out));
        }
    }

    /// The list of `len` postings that `bytes` begin with. At least `MAX_PASSAGES_BYTES` of anything must follow it.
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

    /// Appends every posting, with its passages.
    pub fn decode(&self, out: &mut Vec<FullPosting>) {
        for block in (0..=self.table.len()).map(|number| self.block(number)) {
            let start = out.len();
            let mut bytes = block.postings(|posting| out.push(FullPosting { posting, passages: 0 }));
            for (full, form) in out[start..].iter_mut().zip(block.heads.iter().map(|&head| form_in(head))) {
                full.passages = read_passages(form, bytes);
                bytes = bytes.get(passages_len(form, bytes)..).unwrap_or(&[]);
            }
        }
    }

    /// Calls `each` with the postings of those of `files`, which ascend, that the list has.
    pub fn among(&self, files: &[u32], mut each: impl FnMut(FullPosting)) {
        for (block, files) in self.blocks_for(files) {
            block.full_postings(is_among(files), &mut each);
        }
    }

    /// How many of `files`, which ascend, the list has.
    pub fn count_among(&self, files: &[u32]) -> usize {
        let mut count = 0;
        for (block, files) in self.blocks_for(files) {
            let mut is_wanted = is_among(files);
            block.postings(|posting| count += usize::from(is_wanted(posting.file)));
        }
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

impl<'a> PostingBlock<'a> {
    /// Returns the bytes of the passages.
    #[inline]
    fn postings(self, mut each: impl FnMut(Posting)) -> &'a [u8] {
        let (mut bytes, mut file) = (self.rest, self.base);
        for &head in self.heads {
            let (Some(gap), Some(&next)) = (varint::read(&mut bytes), bytes.first()) else { break };
            // No branch on this could be predicted.
            let has_marks = head >> MARKS_SHIFT;
            bytes = &bytes[usize::from(has_marks)..];
            file = file.wrapping_add(gap);
            each(Posting { file, count_step: head & COUNT_BITS, marks: Marks(next * has_marks) });
        }
        bytes
    }

    #[inline]
    fn full_postings(self, mut is_wanted: impl FnMut(u32) -> bool, mut each: impl FnMut(FullPosting)) {
        let (mut wanted, mut count, mut place) = ([(0, Posting::default()); BLOCK_POSTINGS], 0, 0);
        let mut passages = self.postings(|posting| {
            wanted[count] = (place, posting);
            count += usize::from(is_wanted(posting.file));
            place += 1;
        });
        let form = |place: u8| form_in(self.heads[usize::from(place)]);
        let mut passed = 0;
        for &(place, posting) in &wanted[..count] {
            for skipped in std::mem::replace(&mut passed, place)..place {
                passages = passages.get(passages_len(form(skipped), passages)..).unwrap_or(&[]);
            }
            each(FullPosting { posting, passages: read_passages(form(place), passages) });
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
fn form_of(passages: u64) -> u8 {
    let without_one = passages & passages.wrapping_sub(1);
    let without_two = without_one & without_one.wrapping_sub(1);
    u8::from(passages != 0) + u8::from(without_one != 0) + u8::from(without_two != 0)
}

#[inline]
fn form_in(head: u8) -> u8 {
    head >> FORM_SHIFT & MASK_FORM
}

#[inline]
fn head_of(FullPosting { posting, passages }: &FullPosting) -> u8 {
    posting.count_step | form_of(*passages) << FORM_SHIFT | u8::from(posting.marks.0 != 0) << MARKS_SHIFT
}

#[inline]
fn write_passages(passages: u64, out: &mut Vec<u8>) {
    let (form, mut bytes) = (form_of(passages), [0; MAX_PASSAGES_BYTES]);
    let mut len = usize::from(form);
    if form == MASK_FORM {
        len = 1;
        for (place, byte) in passages.to_le_bytes().into_iter().enumerate() {
            bytes[len] = byte;
            bytes[0] |= u8::from(byte != 0) << place;
            len += usize::from(byte != 0);
        }
    } else {
        (bytes[0], bytes[1]) = (passages.trailing_zeros() as u8, passages.checked_ilog2().unwrap_or(0) as u8);
    }
    // Copying a fixed length is one instruction, where any other is a call.
    out.extend_from_slice(&bytes);
    out.truncate(out.len() - bytes.len() + len);
}

#[inline]
fn passages_len(form: u8, bytes: &[u8]) -> usize {
    let of_mask = 1 + bytes.first().map_or(0, |present| present.count_ones() as usize);
    std::hint::select_unpredictable(form == MASK_FORM, of_mask, usize::from(form))
}

#[inline]
fn read_passages(form: u8, bytes: &[u8]) -> u64 {
    let Some(bytes) = bytes.first_chunk::<MAX_PASSAGES_BYTES>() else { return 0 };
    if form != MASK_FORM {
        return u64::from(form >= 1) << (bytes[0] % 64) | u64::from(form == 2) << (bytes[1] % 64);
    }
    let (mut passages, mut at) = (0, 1);
    for place in 0..8 {
        let is_present = bytes[0] >> place & 1;
        passages |= u64::from(bytes[at] * is_present) << (8 * place);
        at += usize::from(is_present);
    }
    passages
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
                let passages = (0..[0, 1, 2, 3, 40][rng.usize(..5)]).fold(0, |mask, _| mask | 1 << rng.u32(..64));
                FullPosting { posting: Posting::new(file, rng.u32(..2000), marks), passages }
            };
            let postings: Vec<FullPosting> = (0..len).map(posting).collect();
            let mut bytes = vec![7];
            PostingList::encode(&postings, &mut bytes);
            bytes.extend([0xff; MAX_PASSAGES_BYTES]);
            let list = PostingList::new(&bytes[1..], len);

            let (mut plain, mut full) = (Vec::new(), Vec::new());
            list.for_each(|posting| plain.push(posting));
            list.decode(&mut full);
            assert!(plain.iter().eq(postings.iter().map(|full| &full.posting)));
            assert_eq!(full, postings);

            for one_in in [1, 3, 100] {
                let near = postings.iter().flat_map(|full| [full.posting.file, full.posting.file + 1]);
                let mut files: Vec<u32> = near.filter(|_| rng.u32(..one_in) == 0).collect();
                files.dedup();
                let expected: Vec<_> = full.iter().filter(|full| files.contains(&full.posting.file)).copied().collect();
                let mut found = Vec::new();
                list.among(&files, |posting| found.push(posting));
                assert_eq!((list.count_among(&files), &found), (expected.len(), &expected));
            }
        }
    }
}
