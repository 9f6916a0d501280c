//! The words of a query that no file holds. An asker who is told so can stop looking.

use super::{Query, is_prose};
use crate::base::text::{self, subject};
use crate::index::Index;

const MAX_WORDS: usize = 8;
const MIN_WORD_BYTES: usize = 3;
/// Code shortens words, as `config` does `configured`. A shorter start is shared by chance.
const MIN_SHORTENED_BYTES: usize = 5;
/// Any question about code may use these, and none expects to find them in it.
const ASKING: &str = "called configur defin handl happen implement locat live logic respons set store use";

/// As they were typed. Of a longer text, only the first line's words and the names in its sentences count, since the
/// rest is mostly the writer's own code and output.
pub fn absent_words(query: &Query, index: &Index) -> Vec<String> {
    let mut absent: Vec<String> = Vec::new();
    for (number, line) in query.text.lines().enumerate().filter(|&(number, line)| number == 0 || is_prose(line)) {
        for (_, word) in text::words(line).filter(|(_, word)| word.len() >= MIN_WORD_BYTES) {
            let is_new = !absent.iter().any(|known| known.eq_ignore_ascii_case(word));
            if absent.len() < MAX_WORDS && is_new && (number == 0 || is_name(word)) && is_absent(word, index) {
                absent.push(word.to_owned());
            }
        }
    }
    absent
}

fn is_name(word: &str) -> bool {
    word.contains('_') || word.chars().skip(1).any(char::is_uppercase)
}

fn is_absent(word: &str, index: &Index) -> bool {
    let terms = text::terms(word);
    let is_held = |term: &str| index.frequency(term) > 0;
    if !word.is_ascii() {
        return !terms.is_empty() && !terms.iter().any(|term| is_held(term));
    }
    let Some(whole) = terms.last() else { return false };
    let is_distinctive = subject::is_subject(whole)
        && !text::is_filler(&text::fold(word))
        && !ASKING.split(' ').any(|asking| asking == whole);
    let is_shortened = || terms.len() == 1 && (MIN_SHORTENED_BYTES..whole.len()).any(|end| is_held(&whole[..end]));
    // A run of letters that ends in a digit is another word to the index: `redis` is in `redis7`.
    let is_lengthened =
        || index.completions(&text::fold(word), 1).first().is_some_and(|held| held.ends_with(char::is_numeric));
    is_distinctive && !is_held(whole) && !is_shortened() && !is_lengthened()
}
