//! What the index knows about one term in one file, and how a list of those is encoded.
//!
//! An entry of a list is the gap from the previous file, a head byte (count, form of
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
/// Enough for the longest entry after its gap.
const LOOKAHEAD: usize = 16;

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

    /// Appends this entry to a list whose last file is `previous`, or 0 if it is empty.
    #[inline]
    pub(super) fn encode(&self, previous: u32, out: &mut Vec<u8>) {
        varint::write(out, self.file - previous);
        let without_first = self.passages & self.passages.wrapping_sub(1);
        let without_two = without_first & without_first.wrapping_sub(1);
        let form = u8::from(self.passages != 0) + u8::from(without_first != 0) + u8::from(without_two != 0);
        let has_marks = self.marks != Marks::default();
        // Each byte is written whether it counts or not, since no branch on these could be predicted.
        let mut bytes = [0; 12];
        bytes[0] = self.count | form << FORM_SHIFT | if has_marks { HAS_MARKS } else { 0 };
        bytes[1] = self.marks.0;
        let mut len = 1 + usize::from(has_marks);
        if form == MASK_FORM {
            let present = len;
            bytes[present] = 0;
            len += 1;
            for (place, byte) in self.passages.to_le_bytes().into_iter().enumerate() {
                bytes[len] = byte;
                bytes[present] |= u8::from(byte != 0) << place;
                len += usize::from(byte != 0);
            }
        } else {
            (bytes[len], bytes[len + 1]) = (self.passages.trailing_zeros() as u8, without_first.trailing_zeros() as u8);
            len += usize::from(form);
        }
        out.extend_from_slice(&bytes);
        out.truncate(out.len() - bytes.len() + len);
    }
}

/// The entries of one list. It reads ahead, so at least `LOOKAHEAD` bytes of anything must follow the list.
pub struct Postings<'a> {
    bytes: &'a [u8],
    left: u32,
    file: u32,
}

impl<'a> Postings<'a> {
    pub fn new(bytes: &'a [u8], files: u32) -> Self {
        Self { bytes, left: files, file: 0 }
    }
}

impl Iterator for Postings<'_> {
    type Item = Posting;

    #[inline]
    fn next(&mut self) -> Option<Posting> {
        self.left = self.left.checked_sub(1)?;
        self.file = self.file.checked_add(varint::read(&mut self.bytes)?)?;
        let bytes: &[u8; LOOKAHEAD] = self.bytes.first_chunk()?;
        let (head, has_marks) = (bytes[0], bytes[0] >> 7);
        let (form, marks) = (head >> FORM_SHIFT & 3, Marks(bytes[1] * has_marks));
        let (mut len, mut passages) = (1 + usize::from(has_marks), 0);
        if form == MASK_FORM {
            let present = bytes[len];
            len += 1;
            for place in 0..8 {
                let is_present = present >> place & 1;
                passages |= u64::from(bytes[len] * is_present) << (8 * place);
                len += usize::from(is_present);
            }
        } else {
            passages = u64::from(form >= 1) << (bytes[len] & 63) | u64::from(form == 2) << (bytes[len + 1] & 63);
            len += usize::from(form);
        }
        self.bytes = &self.bytes[len..];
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
        postings.iter().for_each(|posting| posting.encode(posting.file.saturating_sub(300), &mut bytes));
        bytes.extend([0xff; LOOKAHEAD]);
        assert_eq!(Postings::new(&bytes, 500).collect::<Vec<_>>(), postings);
    }
}
