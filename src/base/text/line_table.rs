//! Lines of a text by number, counted from 1.

const USUAL_LINE_BYTES: usize = 24;

pub struct LineTable<'a> {
    text: &'a str,
    starts: Vec<u32>,
}

impl<'a> LineTable<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = Vec::with_capacity(text.len() / USUAL_LINE_BYTES + 1);
        starts.push(0);
        // A break at the very end starts no line.
        let (blocks, rest) = text.as_bytes()[..text.len().saturating_sub(1)].as_chunks();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        for (block, at) in blocks.iter().chain([&last]).zip((0u32..).step_by(64)) {
            let mut breaks = break_mask(block);
            while breaks != 0 {
                starts.push(at + breaks.trailing_zeros() + 1);
                breaks &= breaks - 1;
            }
        }
        Self { text, starts }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// A line with its line break, or nothing past the end.
    pub fn line(&self, number: u32) -> &'a str {
        self.range(number, number)
    }

    pub fn range(&self, first: u32, last: u32) -> &'a str {
        self.text.get(self.start_of(first)..self.start_of(last.saturating_add(1))).unwrap_or("")
    }

    /// The number of the line that holds a byte offset.
    pub fn number_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start as usize <= offset) as u32
    }

    /// The offset at which a line begins.
    pub fn start_of(&self, number: u32) -> usize {
        self.starts.get(number.saturating_sub(1) as usize).map_or(self.text.len(), |&start| start as usize)
    }
}

/// A bit for each line break. Lines are too short for `memchr`, which pays for a call for each.
#[inline]
fn break_mask(block: &[u8; 64]) -> u64 {
    /// Moves the lowest bit of each byte into the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(byte == b'\n'));
    flags
        .as_chunks()
        .0
        .iter()
        .rev()
        .fold(0, |mask, eight| mask << 8 | u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_lines_that_splitting_gives() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 1..300 {
            let text: String = (0..len).map(|_| ['\n', 'a', '\r', '\u{10a}'][rng.usize(..4)]).collect();
            let table = LineTable::new(&text);
            assert!((1..=table.count()).map(|number| table.line(number)).eq(text.split_inclusive('\n')), "{text:?}");
        }
        assert_eq!((LineTable::new("").count(), LineTable::new("").line(1)), (1, ""));
    }
}
