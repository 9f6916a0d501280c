//! Blanks comments and strings, so that nothing in them is taken for code.

use std::ops::Range;

/// Stands for each byte of a string literal, its quotes and line breaks included.
pub const STRING: u8 = 0x01;

/// One kind of comment or string.
#[derive(Clone, Copy)]
pub struct Literal {
    opener: &'static str,
    filler: u8,
    extent: LiteralExtent,
}

/// Given the text and the offset of an opener, the bytes to blank, or `None` if the opener means something else here.
pub type LiteralExtent = fn(&[u8], usize) -> Option<Range<usize>>;

impl Literal {
    pub const fn comment(opener: &'static str, extent: LiteralExtent) -> Self {
        Self { opener, filler: b' ', extent }
    }

    pub const fn string(opener: &'static str, extent: LiteralExtent) -> Self {
        Self { opener, filler: STRING, extent }
    }
}

/// A copy of the text, byte for byte, with spaces for comments and `STRING` for strings. The first literal to fit wins.
pub fn mask(text: &str, literals: &[Literal]) -> Vec<u8> {
    let mut code = text.as_bytes().to_vec();
    let mut firsts: Vec<u8> = literals.iter().map(|literal| literal.opener.as_bytes()[0]).collect();
    firsts.sort_unstable();
    firsts.dedup();
    let openers = ByteSet::new(&firsts);
    let next_opener = |rest: &[u8]| match firsts[..] {
        [a, b, c] => memchr::memchr3(a, b, c, rest),
        _ => openers.find(rest),
    };

    let mut at = 0;
    while let Some(gap) = next_opener(&code[at..]) {
        at += gap;
        let opens =
            |literal: &&Literal| literal.opener.bytes().eq(code[at..].iter().copied().take(literal.opener.len()));
        let found = literals.iter().filter(opens).find_map(|literal| Some((literal, (literal.extent)(&code, at)?)));
        let Some((literal, range)) = found else {
            at += 1;
            continue;
        };
        // A here-document starts on the next line, and the rest of this one is still code.
        at = if range.start <= at { range.end } else { at + literal.opener.len() };
        code[range].fill(literal.filler);
    }
    code
}

/// `memchr` for more than three bytes.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn new(mut bytes: &[u8]) -> Self {
        let mut table = [false; 256];
        while let [byte, rest @ ..] = bytes {
            table[*byte as usize] = true;
            bytes = rest;
        }
        Self(table)
    }

    pub fn find(&self, text: &[u8]) -> Option<usize> {
        let has = |byte: &u8| self.0[usize::from(*byte)];
        // One branch for eight bytes, and none to tell which of them it was.
        let (chunks, tail) = text.as_chunks::<8>();
        for (index, chunk) in chunks.iter().enumerate() {
            let hits = u64::from_le_bytes(chunk.map(|byte| u8::from(has(&byte))));
            if hits != 0 {
                return Some(index * 8 + hits.trailing_zeros() as usize / 8);
            }
        }
        tail.iter().position(has).map(|at| chunks.len() * 8 + at)
    }
}
