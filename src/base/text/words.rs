//! The one tokenizer, for files, paths, queries and commit messages.
//!
//! Text falls into *words* (`getUserNames`). A word has *spellings*: its parts and the whole, folded (`get`, `user`,
//! `names`, `getusernames`). The stem of a spelling is a *term*, which is what the index and the memory store.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use super::fold::unaccented;

/// The flag that goes with a term: whether it is a whole word, or a part of one.
const WHOLE: bool = true;
const PART: bool = false;

/// Longer runs are data, such as a hash or base64.
const MAX_WORD_BYTES: usize = 80;
/// A longer spelling is a whole identifier, which nobody inflects.
const MAX_STEMMED_BYTES: usize = 18;

/// The words of `text` with their byte offsets.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    words_where(text, |word| !is_rare_number(word))
}

/// The words of a path or a query, in which any number may be a name: `20240412101500`, `3f2a1b9c`.
pub fn words_and_numbers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    words_where(text, |word| word.len() >= 3 || !is_rare_number(word))
}

/// Whether a word begins with a digit, and would only swell the dictionary if it were taken from contents. Status
/// codes, ports and ticket numbers are searched for, and so are `0012_add_notes` and a sentence that opens with a count.
#[inline]
pub fn is_rare_number(word: &str) -> bool {
    if !word.as_bytes().first().is_some_and(u8::is_ascii_digit) {
        return false;
    }
    let (number, rest) = word.split_at(word.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'_')).count());
    if rest.is_empty() {
        return !(3..=5).contains(&number.len()) || number.contains('_');
    }
    rest.is_ascii() && !(number.len() > 3 && number.ends_with('_'))
}

/// The Han characters of a longer word. Each may be a word itself, so the index has them beside the pairs.
pub fn han_characters(word: &str) -> impl Iterator<Item = &str> {
    let is_long = !word.is_ascii() && word.chars().nth(1).is_some();
    let searched = if is_long { word } else { "" };
    searched.matches(is_han)
}

#[inline]
fn words_where(text: &str, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut edges = WordEdges { text, next_block: 0, edges: 0, ends_in_word: false };
    std::iter::from_fn(move || {
        loop {
            let start = edges.next()?;
            let word = &text[start..edges.next().unwrap_or(text.len())];
            match word.len() {
                1 => {}
                // Scripts without spaces run on for whole sentences.
                length if length > MAX_WORD_BYTES && word.is_ascii() => {}
                _ if !is_wanted(word) => {}
                _ => return Some((start, word)),
            }
        }
    })
}

/// Calls `each` with every part of `word`, and last with the whole if it has several. The flag marks the spelling that
/// stands for the whole word.
pub fn spellings(word: &str, mut each: impl FnMut(&str, bool)) {
    if word.len() <= MAX_WORD_BYTES && word.is_ascii() {
        return ascii_spellings(word.as_bytes(), each);
    }
    // A sign such as `½` falls into digits and a stroke.
    let word = unaccented(word).replace(|c| !is_letter(c), "_");
    if word.chars().any(is_unspaced) {
        return unspaced_spellings(&word, &mut each);
    }
    any_spellings(&word, each);
}

/// `any_spellings` with no allocation and few branches, for nearly all words.
fn ascii_spellings(word: &[u8], mut each: impl FnMut(&str, bool)) {
    let (mut whole, mut len) = ([0; MAX_WORD_BYTES], 0);
    // A bit for each offset in `whole` at which a part begins.
    let (mut starts, mut previous) = (0u128, b'_');
    for (at, &byte) in word.iter().enumerate() {
        let ends_acronym = || matches!(word[at + 1..], [b'a'..=b'z', b'a'..=b'z', ..]);
        let is_hump = byte.is_ascii_uppercase() & !previous.is_ascii_uppercase();
        if is_hump | (previous == b'_') || (ends_acronym() && byte.is_ascii_uppercase()) {
            starts |= 1 << len;
        }
        whole[len] = byte.to_ascii_lowercase();
        len += usize::from(byte != b'_');
        previous = byte;
    }
    let whole = std::str::from_utf8(&whole[..len]).expect("it is ASCII");
    let (mut ends, mut start) = ((starts | 1 << len) & !1, 0);
    if ends.count_ones() > 1 {
        while ends != 0 {
            let end = ends.trailing_zeros() as usize;
            emit_part(&whole[start..end], &mut each);
            (start, ends) = (end, ends & (ends - 1));
        }
    }
    if len > 1 {
        each(whole, WHOLE);
    }
}

fn any_spellings(word: &str, mut each: impl FnMut(&str, bool)) {
    let mut whole = String::with_capacity(word.len());
    let mut start = 0;
    let mut previous = '_';
    let mut chars = word.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '_' {
            previous = c;
            continue;
        }
        // `HTTPServer` splits before the `S`, but the plural of `URLs` stays.
        let ends_acronym = || chars.clone().take_while(|next| next.is_lowercase()).nth(1).is_some();
        let boundary = previous == '_' || (c.is_uppercase() && (!previous.is_uppercase() || ends_acronym()));
        if boundary && whole.len() > start {
            emit_part(&whole[start..], &mut each);
            start = whole.len();
        }
        if c.is_ascii() {
            whole.push(c.to_ascii_lowercase());
        } else {
            whole.extend(c.to_lowercase());
        }
        previous = c;
    }
    if start > 0 {
        emit_part(&whole[start..], &mut each);
    }
    if whole.len() > 1 {
        each(&whole, WHOLE);
    }
}

pub fn stem(spelling: &str) -> Cow<'_, str> {
    if spelling.len() <= MAX_STEMMED_BYTES
        && may_have_suffix(spelling)
        && spelling.bytes().all(|byte| byte.is_ascii_lowercase())
    {
        Stemmer::create(Algorithm::English).stem(spelling)
    } else {
        Cow::Borrowed(spelling)
    }
}

/// Every term of `text`, in order and with repeats.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for (_, word) in words(text) {
        spellings(word, |spelling, _| terms.push(stem(spelling).into_owned()));
    }
    terms
}

/// The smallest spellings of `text`: a word's parts, or the word if it has none.
pub fn parts(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for (_, word) in words(text) {
        let before = parts.len();
        spellings(word, |spelling, whole| {
            if !whole || parts.len() == before {
                parts.push(spelling.to_owned());
            }
        });
    }
    parts
}

/// The offsets at which runs of letters begin and end, in turn. It looks at 64 bytes at a time, with no branch for
/// each: the end of a word cannot be predicted.
struct WordEdges<'a> {
    text: &'a str,
    next_block: usize,
    /// Those left in the block before `next_block`, as bits.
    edges: u64,
    ends_in_word: bool,
}

impl Iterator for WordEdges<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.edges == 0 {
            if self.next_block >= self.text.len() {
                return None;
            }
            let letters = letter_mask(self.text, self.next_block);
            self.edges = letters ^ (letters << 1 | u64::from(self.ends_in_word));
            self.ends_in_word = letters >> 63 != 0;
            self.next_block += 64;
        }
        let edge = self.next_block - 64 + self.edges.trailing_zeros() as usize;
        self.edges &= self.edges - 1;
        Some(edge)
    }
}

/// A bit for each of the 64 bytes from `start`, set if the byte belongs to a letter, a digit or an underscore.
fn letter_mask(text: &str, start: usize) -> u64 {
    let rest = &text.as_bytes()[start..];
    let mut block = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 64];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    if !block.is_ascii() {
        for (at, byte) in (start..).zip(&mut block).filter(|(_, byte)| !byte.is_ascii()) {
            *byte = if text[text.floor_char_boundary(at)..].starts_with(is_letter) { b'a' } else { b' ' };
        }
    }
    let eighths = block.as_chunks().0.iter().map(|bytes| ascii_letter_mask(u64::from_le_bytes(*bytes)));
    eighths.rev().fold(0, |mask, eighth| mask << 8 | eighth)
}

/// The same for the eight ASCII bytes of a number, all at once.
fn ascii_letter_mask(bytes: u64) -> u64 {
    const EACH: u64 = 0x0101_0101_0101_0101;
    /// Moves the lowest bit of each byte into the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    // The sum carries into a byte's high bit exactly when the byte is at least `least`.
    let at_least = |bytes: u64, least: u8| bytes + EACH * u64::from(0x80 - least);
    let within = |bytes: u64, first: u8, last: u8| at_least(bytes, first) & !at_least(bytes, last + 1);
    let letters = within(bytes | (EACH * 0x20), b'a', b'z') | within(bytes, b'0', b'9') | within(bytes, b'_', b'_');
    (letters >> 7 & EACH).wrapping_mul(GATHER) >> 56
}

/// Whether it ends as some suffix of the English stemmer does. Half of all identifiers do not.
fn may_have_suffix(spelling: &str) -> bool {
    matches!(
        spelling.as_bytes(),
        [.., b'e' | b'i' | b'l' | b's' | b'y']
            | [.., b'e', b'd' | b'r']
            | [.., b'i', b'c']
            | [.., b'n', b'g' | b't']
            | [.., b'o', b'n' | b'r']
            | [.., b's', b'm']
    )
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

fn emit_part(part: &str, each: &mut impl FnMut(&str, bool)) {
    if part.len() > 1 {
        each(part, PART);
    }
}

/// Thai, kana, Han and Hangul, where a run of letters is more than one word.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{2ffff}')
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}')
}

/// Overlapping pairs of letters stand in for the words that no space marks.
fn unspaced_spellings(word: &str, each: &mut dyn FnMut(&str, bool)) {
    let chars: Vec<char> = word.chars().collect();
    for run in chars.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
        if is_unspaced(run[0]) {
            run.windows(run.len().min(2)).for_each(|pair| each(&String::from_iter(pair), PART));
        } else {
            any_spellings(&String::from_iter(run), &mut *each);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_folds_and_stems() {
        for (text, wanted) in [
            ("getUserNames", "get user name getusernam"),
            ("get_user_name", "get user name getusernam"),
            ("HTTPServer URLs", "http server httpserver url"),
            ("signed signing", "sign sign"),
            ("__init__ x 0x1f 404 utf8", "init 404 utf8"),
            ("\u{c9}t\u{e9}Chaud", "ete chaud etechaud"),
            ("e\u{301}te\u{301} \u{ff21}\u{ff30}\u{ff29} \u{2714}\u{fe0f}", "ete api"),
            ("0012_add 20240412101500 1_000 1_u8", "0012 add 0012add"),
            ("\u{8a8d}\u{8a3c}\u{51e6}api", "\u{8a8d}\u{8a3c} \u{8a3c}\u{51e6} api"),
        ] {
            assert_eq!(terms(text).join(" "), wanted, "{text}");
        }
    }

    fn random_text(rng: &mut fastrand::Rng, alphabet: &str, most: usize) -> String {
        let alphabet: Vec<char> = alphabet.chars().collect();
        (0..rng.usize(..=most)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
    }

    #[test]
    fn the_fast_paths_agree_with_the_plain_ones() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let text = random_text(&mut rng, "azAZ_ \n@[`{/:\u{e9}\u{2014}\u{8a8d}\u{1f600}", 200);
            let plain = text.split(|c| !is_letter(c) && c != '_').filter(|word| word.len() > 1);
            assert!(words(&text).map(|(_, word)| word).eq(plain), "{text}");

            let (word, mut fast, mut plain) = (random_text(&mut rng, "abAB_1", MAX_WORD_BYTES), Vec::new(), Vec::new());
            ascii_spellings(word.as_bytes(), |spelling, whole| fast.push((spelling.to_owned(), whole)));
            any_spellings(&word, |spelling, whole| plain.push((spelling.to_owned(), whole)));
            assert_eq!(fast, plain, "{word}");
        }
    }

    #[test]
    fn no_ending_that_the_stemmer_changes_is_passed_over() {
        let letters = || 'a'..='z';
        let endings = letters().flat_map(|a| letters().flat_map(move |b| letters().map(move |c| [a, b, c])));
        for ending in endings.map(String::from_iter).filter(|ending| !may_have_suffix(ending)) {
            for word in ["", "organiza", "organizat", "replacem", "national"].map(|start| format!("{start}{ending}")) {
                assert_eq!(Stemmer::create(Algorithm::English).stem(&word), word);
            }
        }
    }

    #[test]
    fn parts_leave_the_whole_out() {
        assert_eq!(parts("userAuth.test"), ["user", "auth", "test"]);
    }
}
