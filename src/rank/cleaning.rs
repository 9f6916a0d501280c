//! Takes secrets out of what the memory is to keep. The index vouches for the words that the workspace holds, so one
//! that is not ready vouches for fewer, and more is taken out.

use crate::base::logs::is_named_like_log;
use crate::base::text::{self, secrets};
use crate::index::Index;
use crate::memory::event::Cue;
use crate::memory::failure;

pub const MAX_CUE_BYTES: usize = 200;
/// A word in more files than this is not in logs alone.
const MAX_LOGS: usize = 4;

/// None if the text cannot be cleaned.
pub fn cleaned(text: &str, index: &Index) -> Option<String> {
    secrets::withhold(text, &|word| is_held(word, index))
}

/// Whether cleaning would leave a stored cue as it is. Its terms may come from beyond the end of its text.
pub fn is_clean(cue: &Cue, index: &Index) -> bool {
    let stored = failure::without_frames(&cue.text);
    let is_cut = |word: &str| stored.ends_with(word) && !index.completions(&text::fold(word), 1).is_empty();
    let may_be_cut = cue.text.len() + char::MAX_LEN_UTF8 > MAX_CUE_BYTES;
    let clean = secrets::withhold(stored, &|word| is_held(word, index) || may_be_cut && is_cut(word));

    let said = text::terms(stored);
    let beyond: Vec<&str> = cue.terms.keys().filter(|term| !said.contains(term)).map(String::as_str).collect();
    clean.as_deref() == Some(stored)
        && (beyond.is_empty() || !secrets::has_suspect_term(&beyond, &said, &|term| has_term(term, index)))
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
