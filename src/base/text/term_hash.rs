//! A term as a number, which is how commits and remembered queries hold theirs.

use xxhash_rust::xxh3::xxh3_64;

use super::fold::fold;
use super::words::stem;

pub type TermHash = u32;

pub fn term_hash(term: &str) -> TermHash {
    if term.is_ascii() {
        return xxh3_64(term.as_bytes()) as u32;
    }
    // Earlier releases stored such a term with its accents, and unstemmed.
    xxh3_64(stem(&fold(term)).as_bytes()) as u32
}

#[cfg(test)]
mod tests {
    use super::term_hash;
    use crate::base::text::terms;

    #[test]
    fn a_term_that_was_stored_with_its_accents_still_matches() {
        for stored in ["relatórios", "gerac\u{327}a\u{303}o", "größe", "отчёт", "認証"] {
            assert_eq!(term_hash(stored), term_hash(&terms(stored)[0]), "{stored}");
        }
    }
}
