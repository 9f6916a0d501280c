//! Takes secrets out of what the memory is to keep. The index vouches for the words that the workspace holds, so one
//! that is not ready vouches for fewer, and more is taken out.

use crate::base::logs::is_named_like_log;
use crate::base::text::{self, secrets};
use crate::index::Index;

/// A word in more files than this is not in logs alone.
const MAX_LOGS: usize = 4;

/// None if the text cannot be cleaned.
pub fn cleaned(text: &str, index: &Index) -> Option<String> {
    secrets::withhold(text, &|word| is_held(word, index))
}

fn is_held(word: &str, index: &Index) -> bool {
    let mut is_held = false;
    text::spellings(word, |spelling, is_whole| is_held |= is_whole && has_term(&text::stem(spelling), index));
    is_held
}

/// A log has whatever a program printed, and so vouches for nothing.
fn has_term(term: &str, index: &Index) -> bool {
    let holders = index.holders(term);
    *holders.count_bounds().start() > MAX_LOGS
        || holders.to_vec().iter().any(|posting| !is_named_like_log(&index.file(posting.file).path))
}
