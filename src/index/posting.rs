//! What the index knows about one term in one file, and how a list of those is encoded.
//!
//! A list is its length and then its entries. An entry is the gap from the previous file, a head byte (count, form of
//! the passages, whether marks follow), the marks if any, and the passages as one or two numbers or as a mask.

use super::varint;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Posting {
    /// Bit `n` is set when the file's passage `n` holds the term.
    pub passages: u64,
    /// The file's number: in its segment on disk, and in the whole index once decoded.
    pub file: u32,
    count: u8,
    pub marks: Marks,
}

/// Where a term stands, beside the body. The low four bits count the definitions whose names hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    /// It is the whole name of a definition.
    pub const DEFINED: Self = Self(0x80);
    pub const IN_FILE_NAME: Self = Self(0x40);
    pub const IN_FOLDER: Self = Self(0x20);
    pub const IMPORTED: Self = Self(0x10);

    pub fn has(self, mark: Self) -> bool {
        self.0 & mark.0 != 0
    }

    pub fn set(&mut self, mark: Self) {
        self.0 |= mark.0;
    }

    pub fn definitions(self) -> u8 {
        self.0 & 0x0f
    }

    pub fn count_definition(&mut self) {
        self.0 += u8::from(self.definitions() < 0x0f);
    }
}

/// The counts that five bits can tell apart. Scores saturate, so the high ones need no precision.
const COUNTS: [u16; 32] = [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 19, 22, 26, 30, 36, 44, 54, 66, 80, 100, 128, 160, 200, 260, 350,
    500, 800, 1500,
];
const HAS_MARKS: u8 = 0x80;
const FORM_SHIFT: u8 = 5;
/// The form that is followed by a byte naming the mask's non-zero bytes, and then by those.
const MASK_FORM: u8 = 3;

impl Posting {
    pub fn new(file: u32, count: u32, marks: Marks, passages: u64) -> Self {
        let count = if count <= 10 { count as usize } else { COUNTS.partition_point(|&c| u32::from(c) <= count) - 1 };
        Self { passages, file, count: count as u8, marks }
    }

    /// Takes in the posting of another term in the same file, as if the two terms were one.
    pub fn absorb(&mut self, other: &Self) {
        self.passages |= other.passages;
        self.count = self.count.max(other.count);
        self.marks.0 |= other.marks.0;
    }

    /// About how often the body holds the term.
    pub fn count(&self) -> f32 {
        f32::from(COUNTS[usize::from(self.count & 0x1f)])
    }
}

/// Appends a list, whose files must ascend.
pub fn encode(postings: impl ExactSizeIterator<Item = Posting>, out: &mut Vec<u8>) {
    varint::write(out, postings.len() as u32);
    let mut previous = 0;
    for posting in postings {
        varint::write(out, posting.file - previous);
        previous = posting.file;
        let form = (posting.passages.count_ones() as u8).min(MASK_FORM);
        let has_marks = posting.marks != Marks::default();
        out.push(posting.count | form << FORM_SHIFT | if has_marks { HAS_MARKS } else { 0 });
        if has_marks {
            out.push(posting.marks.0);
        }
        if form == MASK_FORM {
            let bytes = posting.passages.to_le_bytes();
            out.push(bytes.iter().rev().fold(0, |present, &byte| present << 1 | u8::from(byte != 0)));
            out.extend(bytes.iter().filter(|&&byte| byte != 0));
        } else {
            let ends =
                [posting.passages.trailing_zeros() as u8, 63u8.wrapping_sub(posting.passages.leading_zeros() as u8)];
            out.extend(&ends[..usize::from(form)]);
        }
    }
}

/// The entries of the list at the start of `bytes`.
pub struct Postings<'a> {
    bytes: &'a [u8],
    left: u32,
    file: u32,
}

impl<'a> Postings<'a> {
    pub fn new(mut bytes: &'a [u8]) -> Self {
        let left = varint::read(&mut bytes).unwrap_or(0);
        Self { bytes, left, file: 0 }
    }

    pub fn remaining(&self) -> usize {
        self.left as usize
    }

    #[inline]
    fn byte(&mut self) -> Option<u8> {
        self.bytes.split_off_first().copied()
    }
}

impl Iterator for Postings<'_> {
    type Item = Posting;

    #[inline]
    fn next(&mut self) -> Option<Posting> {
        self.left = self.left.checked_sub(1)?;
        self.file = self.file.checked_add(varint::read(&mut self.bytes)?)?;
        let head = self.byte()?;
        let marks = Marks(if head & HAS_MARKS != 0 { self.byte()? } else { 0 });
        let mut passages = 0;
        match head >> FORM_SHIFT & 3 {
            MASK_FORM => {
                let mut present = self.byte()?;
                while present != 0 {
                    passages |= u64::from(self.byte()?) << (8 * present.trailing_zeros());
                    present &= present - 1;
                }
            }
            numbers => {
                for _ in 0..numbers {
                    passages |= 1 << (self.byte()? & 63);
                }
            }
        }
        Some(Posting { passages, file: self.file, count: head & 0x1f, marks })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_decodes_to_what_was_encoded() {
        let mut rng = fastrand::Rng::with_seed(1);
        let postings: Vec<Posting> = (0..500)
            .map(|n| {
                let passages = (0..rng.usize(..6)).fold(0, |mask, _| mask | 1 << rng.u32(..64));
                Posting::new(n * 300, rng.u32(..2000), Marks(rng.u8(..) & rng.u8(..) & rng.u8(..)), passages)
            })
            .collect();
        let mut bytes = Vec::new();
        encode(postings.iter().copied(), &mut bytes);
        assert_eq!(Postings::new(&bytes).collect::<Vec<_>>(), postings);
    }
}
