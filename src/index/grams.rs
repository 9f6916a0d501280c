//! The n-gram filter of one file: a Bloom filter, with one hash, over every run of four bytes in it.
//!
//! `grep` skips a file whose filter lacks a gram that the pattern needs. A filter is a power of two of words, and a
//! gram's bit is its hash modulo that size, so a filter can be halved by laying one half over the other. Filters are
//! stored: a change to `fold`, `hash` or the bit order needs a new index format.

use std::sync::Arc;

use memchr::memmem;

/// Bytes in a gram. With three, most source files hold most grams of any identifier.
pub const GRAM_LEN: usize = 4;

/// The Kelvin sign and the long s: the only characters beyond ASCII that match an ASCII letter when case is ignored.
/// The rare file with either gets a filter that passes everything, so that no query has to allow for them.
pub const ASCII_LOOKALIKES: [char; 2] = ['\u{212a}', '\u{17f}'];

const WORD_BITS: usize = u64::BITS as usize;
const MAX_BITS: usize = 1 << 24;
/// Enough for megabytes of a log, whose lines are much alike, and still cheap to copy.
const ADDED_BITS: usize = 1 << 19;

/// Builds filters. It keeps its table between files, so each indexing thread should have one.
#[derive(Default)]
pub struct GramScratch {
    /// A byte for each bit. Setting a bit in a word would have to wait for the last write to that word.
    flags: Vec<u8>,
}

impl GramScratch {
    /// The filter of a file whose searched contents are `bytes`.
    pub fn filter_of(&mut self, bytes: &[u8]) -> Vec<u64> {
        if has_lookalike(bytes) {
            return vec![u64::MAX];
        }
        // Sparse enough even if no gram repeats.
        let most_bits = (bytes.len() * 2).next_power_of_two().clamp(WORD_BITS, MAX_BITS);
        let (most_fill, usual_bits) = bounds(bytes.len());
        let mut filter = self.filter_with(most_bits.min(usual_bits), bytes);
        if most_bits > usual_bits && fill(filter.iter().copied()) > most_fill {
            filter = vec![0; most_bits / WORD_BITS];
            add_grams(bytes, &mut filter);
        }

        let mut words = &mut filter[..];
        while words.len() > 1 && fill_when_halved(words) <= most_fill {
            let (low, high) = words.split_at_mut(words.len() / 2);
            low.iter_mut().zip(high).for_each(|(low, high)| *low |= *high);
            words = low;
        }
        words.to_vec()
    }

    fn filter_with(&mut self, bits: usize, bytes: &[u8]) -> Vec<u64> {
        /// Moves the lowest bit of each byte into the highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        self.flags.clear();
        self.flags.resize(bits, 0);
        let last_bit = bits - 1;
        let flags = &mut self.flags[..=last_bit];
        for gram in bytes.array_windows() {
            flags[hash(*gram) as usize & last_bit] = 1;
        }
        let packed = |flags: &[u8; WORD_BITS]| {
            let eighths = flags.as_chunks().0.iter().map(|eight| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56);
            eighths.rev().fold(0, |word, eighth| word << 8 | eighth)
        };
        flags.as_chunks().0.iter().map(packed).collect()
    }
}

/// The filter of what a file has gained at its end since it was indexed.
#[derive(Clone)]
pub struct AddedGrams(Arc<[u64]>);

impl AddedGrams {
    pub fn of(bytes: &[u8], earlier: Option<&Self>) -> Self {
        let mut words = earlier.map_or_else(|| vec![0; ADDED_BITS / WORD_BITS], |earlier| earlier.0.to_vec());
        if has_lookalike(bytes) {
            words.fill(u64::MAX);
        }
        add_grams(bytes, &mut words);
        Self(words.into())
    }

    pub fn may_hold(&self, hash: u32) -> bool {
        may_hold(&self.0, hash)
    }
}

fn add_grams(bytes: &[u8], words: &mut [u64]) {
    let last_word = words.len() - 1;
    for gram in bytes.array_windows() {
        let bit = hash(*gram) as usize;
        words[(bit / WORD_BITS) & last_word] |= 1 << (bit % WORD_BITS);
    }
}

/// Gives both cases of an ASCII letter one value. It merges other pairs of bytes too, which loses little and lets a
/// whole gram be folded in one instruction.
pub const fn fold(byte: u8) -> u8 {
    byte | 0x20
}

pub fn hash(gram: [u8; GRAM_LEN]) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let folded = u32::from_le_bytes(gram) | u32::from_le_bytes([fold(0); GRAM_LEN]);
    // The low half of the product does not depend on every byte.
    (u64::from(folded).wrapping_mul(GOLDEN_RATIO) >> 32) as u32
}

/// Whether the file may hold the gram with this hash: the plain reading that `Filters` must agree with.
pub fn may_hold(filter: &[u64], hash: u32) -> bool {
    filter[(hash as usize / WORD_BITS) % filter.len()] >> (hash as usize % WORD_BITS) & 1 != 0
}

/// The share of set bits that a filter may reach, which is also the chance that it passes an absent gram. A large
/// file gets a sparser one, since searching it in vain costs more. With it comes a size that is nearly always enough.
fn bounds(file_len: usize) -> (f32, usize) {
    match file_len {
        ..0x1_0000 => (0.40, 1 << 15),
        0x1_0000..0x8_0000 => (0.25, 1 << 17),
        _ => (0.10, 1 << 19),
    }
}

fn fill(words: impl ExactSizeIterator<Item = u64>) -> f32 {
    let bits = words.len() * WORD_BITS;
    words.map(u64::count_ones).sum::<u32>() as f32 / bits as f32
}

fn fill_when_halved(words: &[u64]) -> f32 {
    let (low, high) = words.split_at(words.len() / 2);
    fill(low.iter().zip(high).map(|(low, high)| low | high))
}

fn has_lookalike(bytes: &[u8]) -> bool {
    let holds = |c: &char| memmem::find(bytes, c.encode_utf8(&mut [0; 4]).as_bytes()).is_some();
    !bytes.is_ascii() && ASCII_LOOKALIKES.iter().any(holds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_holds_every_gram_and_stays_sparse() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut scratch = GramScratch::default();
        for len in [200_000, 0, 3, 4, 100, 5000] {
            let text: Vec<u8> = (0..len).map(|_| rng.u8(b'a'..=b'p')).collect();
            let filter = scratch.filter_of(&text);
            assert!(text.to_ascii_uppercase().array_windows().all(|gram| may_hold(&filter, hash(*gram))));
            let fill = filter.iter().map(|word| word.count_ones()).sum::<u32>() as f32 / (filter.len() * 64) as f32;
            assert!(fill <= bounds(len).0 && (len < 100 || fill > bounds(len).0 / 2.0), "{len}: {fill}");
        }
    }

    #[test]
    fn the_stored_form_does_not_drift() {
        assert_eq!(GramScratch::default().filter_of(b"Brainbox"), [0x0008_0010_0080_8001]);
    }
}
