//! The one tokenizer, for files, paths, queries and commit messages.
//!
//! Text falls into *words* (`getUserNames`). A word has *spellings*: its parts and the whole, folded (`get`, `user`,
//! `names`, `getusernames`). The stem of a spelling is a *term*, which is what the index and the memory store.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

/// Longer runs are data, such as a hash or base64.
const MAX_WORD_BYTES: usize = 80;
/// A longer spelling is a whole identifier, which nobody inflects.
const MAX_STEMMED_BYTES: usize = 18;

/// The words of `text` with their byte offsets.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = skip_while(text, at, false);
            at = skip_while(text, start, true);
            let word = &text[start..at];
            match word.len() {
                0 => return None,
                1 => {}
                // Scripts without spaces run on for whole sentences.
                length if length > MAX_WORD_BYTES && word.is_ascii() => {}
                _ if word.as_bytes()[0].is_ascii_digit() && !is_memorable_number(word) => {}
                _ => return Some((start, word)),
            }
        }
    })
}

/// Calls `each` with every part of `word`, and last with the whole if it has several. The flag marks the spelling that
/// stands for the whole word.
pub fn spellings(word: &str, mut each: impl FnMut(&str, bool)) {
    if !word.is_ascii() && word.chars().any(is_unspaced) {
        return unspaced_spellings(word, &mut each);
    }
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
        each(&whole, true);
    }
}

pub fn stem(spelling: &str) -> Cow<'_, str> {
    if spelling.len() <= MAX_STEMMED_BYTES && spelling.bytes().all(|byte| byte.is_ascii_lowercase()) {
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

fn skip_while(text: &str, mut at: usize, in_word: bool) -> usize {
    const ASCII_WORD: [bool; 128] = {
        let mut table = [false; 128];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    while let Some(&byte) = text.as_bytes().get(at) {
        let (is_word, width) = match ASCII_WORD.get(usize::from(byte)) {
            Some(&is_word) => (is_word, 1),
            None => text[at..].chars().next().map_or((false, 1), |c| (is_letter(c), c.len_utf8())),
        };
        if is_word != in_word {
            break;
        }
        at += width;
    }
    at
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&c)
}

/// Status codes, ports and ticket numbers are searched for. Other numbers would only swell the dictionary.
fn is_memorable_number(word: &str) -> bool {
    (3..=5).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn emit_part(part: &str, each: &mut impl FnMut(&str, bool)) {
    if part.len() > 1 {
        each(part, false);
    }
}

/// Thai, kana, Han and Hangul, where a run of letters is more than one word.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{2ffff}')
}

/// Overlapping pairs of letters stand in for the words that no space marks.
fn unspaced_spellings(word: &str, each: &mut dyn FnMut(&str, bool)) {
    let chars: Vec<char> = word.chars().collect();
    for run in chars.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
        if is_unspaced(run[0]) {
            run.windows(run.len().min(2)).for_each(|pair| each(&String::from_iter(pair), false));
        } else {
            spellings(&String::from_iter(run), &mut *each);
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
            ("\u{c9}t\u{e9}Chaud", "\u{e9}t\u{e9} chaud \u{e9}t\u{e9}chaud"),
            ("\u{8a8d}\u{8a3c}\u{51e6}api", "\u{8a8d}\u{8a3c} \u{8a3c}\u{51e6} api"),
        ] {
            assert_eq!(terms(text).join(" "), wanted, "{text}");
        }
    }

    #[test]
    fn parts_leave_the_whole_out() {
        assert_eq!(parts("userAuth.test"), ["user", "auth", "test"]);
    }
}
