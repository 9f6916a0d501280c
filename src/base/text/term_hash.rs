//! A term as a number, which is how commits and remembered queries hold theirs.

pub type TermHash = u32;

pub fn term_hash(term: &str) -> TermHash {
    xxhash_rust::xxh3::xxh3_64(term.as_bytes()) as u32
}
