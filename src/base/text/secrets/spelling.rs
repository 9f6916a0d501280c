//! Tells what was drawn at random, or made up to be hard to guess, from words and from names that are made of words.

use super::fields::words_of;
use crate::base::text::filler::is_filler;
use crate::base::text::words::spellings;

/// Whether the workspace holds a word.
pub type IsHeld<'a> = &'a dyn Fn(&str) -> bool;

const MIN_RANDOM_BYTES: usize = 8;
/// In one case and with no digit among its letters, a shorter field is an abbreviation or a label, as `ticket4711` is.
const MIN_PLAIN_RANDOM_BYTES: usize = 16;
/// A name may have this many characters that belong to no word, as `toUtf8V2` has.
const MAX_ODD_BYTES: usize = 5;
/// A shorter number is a date, a time or a count.
const MIN_RANDOM_DIGITS: usize = 11;
const SHORT_WORDS: [&str; 14] = ["id", "db", "ui", "io", "js", "ts", "py", "rs", "go", "os", "fs", "ip", "ok", "md"];
/// Names have these, as in `base64` and `sha256sum`.
const ROUND_NUMBERS: [&str; 7] = ["16", "32", "64", "128", "256", "384", "512"];

/// For each letter, how often each other follows it in the distinct words of this project's source and docs. A step is
/// a factor of two, and 6 is chance. Words average about 7, and random letters less than 4.
const PAIRS: [&[u8; 26]; 26] = [
    b"27872572716979271989665461",
    b"74427111631722620662600141",
    b"81638328627731932668612140",
    b"74269350830531730574631151",
    b"85897764633879475998476752",
    b"60336630801632720545621141",
    b"61218056601545520764600011",
    b"83238202701341731556520240",
    b"76877771114779861788271616",
    b"40104001302000410050400000",
    b"42138321600314430163301030",
    b"83469432924833840376651070",
    b"86338122722463770253501030",
    b"74888694726546752389554241",
    b"55774562646889772977867532",
    b"82348236703732771867603151",
    b"00100000000310100200600000",
    b"94669462906576852787654060",
    b"72729437806654774389745350",
    b"83649438902643850887604362",
    b"66656451600668460777120313",
    b"60108022700010500230101030",
    b"61337115602305600553000100",
    b"41525002500230260016100340",
    b"22324212400444460354203103",
    b"40006100300200300020000224",
];

pub fn is_random(field: &str, is_held: IsHeld) -> bool {
    // Asking the workspace is the cost, and spelling alone clears nearly every word.
    let is_odd = |is_held: IsHeld| words_of(field).map(|word| odd_bytes(word, is_held)).sum::<usize>() > MAX_ODD_BYTES;
    let shortest = if words_of(field).all(is_plain) { MIN_PLAIN_RANDOM_BYTES } else { MIN_RANDOM_BYTES };
    field.len() >= shortest && is_odd(&|_| false) && is_odd(is_held)
}

/// Whether it is mostly made of words, by its spelling alone.
pub fn is_wordlike(field: &str) -> bool {
    let wordy: usize = words_of(field).map(|word| wordy_bytes(word, &|_| false)).sum();
    wordy >= 3 && wordy * 3 >= field.len() * 2
}

/// Whether it is written as code writes a name of several words: `resetToken`, `ResetToken` or `RESET_TOKEN`.
pub fn is_identifier(word: &str) -> bool {
    let has_humps = word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
    (has_humps || word.contains('_')) && odd_bytes(word, &|_| false) <= 2
}

pub fn mixes_letters_and_digits(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic)
}

/// Calls `each` with the smallest spellings of a word: its parts, or itself if it has none.
pub fn each_part(word: &str, mut each: impl FnMut(&str)) {
    let mut has_parts = false;
    spellings(word, |spelling, is_whole| {
        if !is_whole || !has_parts {
            each(spelling);
        }
        has_parts = true;
    });
}

fn is_plain(word: &str) -> bool {
    let letters = word.trim_matches(|c: char| c.is_ascii_digit());
    let is_all = |case: fn(&char) -> bool| letters.chars().all(|c| case(&c) || c == '_' || !c.is_ascii());
    if letters.is_empty() {
        word.len() < MIN_RANDOM_DIGITS
    } else {
        is_all(char::is_ascii_lowercase) || is_all(char::is_ascii_uppercase)
    }
}

fn odd_bytes(word: &str, is_held: IsHeld) -> usize {
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    if is_number && word.len() < MIN_RANDOM_DIGITS || word.len() <= 3 && !mixes_letters_and_digits(word) {
        return 0;
    }
    // A large workspace holds most short strings by chance.
    if word.len() > 3 && is_held(word) {
        return 0;
    }
    let wordy = if is_choppy(word) { 0 } else { wordy_bytes(word, is_held) };
    word.bytes().filter(u8::is_ascii_alphanumeric).count().saturating_sub(wordy)
}

/// Random text changes between small letters, capitals and digits at every second or third character, and a name at
/// one in five. A word's own capital is no change.
fn is_choppy(word: &str) -> bool {
    const MIN_BYTES: usize = 12;
    let is_change = |&[before, a, b]: &[u8; 3]| {
        a.is_ascii_lowercase() && b.is_ascii_uppercase()
            || before.is_ascii_uppercase() && a.is_ascii_uppercase() && b.is_ascii_lowercase()
            || a.is_ascii_alphabetic() && b.is_ascii_digit()
            || a.is_ascii_digit() && b.is_ascii_alphabetic()
    };
    word.len() >= MIN_BYTES
        && word.as_bytes().array_windows().filter(|three| is_change(three)).count() * 10 >= word.len() * 3
}

fn wordy_bytes(word: &str, is_held: IsHeld) -> usize {
    let (mut wordy, mut parts) = (0, 0);
    each_part(word, |part| {
        let is_word = match part.len() {
            ..=2 => is_filler(part) || SHORT_WORDS.contains(&part),
            _ => is_spoken(part) || is_held(part),
        };
        wordy += if is_word { part.len() } else { 0 };
        parts += 1;
    });
    // Random capitals cut a string into parts so short that many are words by chance.
    if parts > 2 && word.len() < parts * 3 { 0 } else { wordy }
}

/// Whether a part in lower case is a word, perhaps with a small or round number, or is a year or the like.
fn is_spoken(part: &str) -> bool {
    let Some(start) = part.find(|c: char| c.is_ascii_digit()) else { return is_pronounceable(part) };
    let (before, rest) = part.split_at(start);
    let (number, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let is_word = |letters: &str| letters.len() >= 3 && is_pronounceable(letters);
    match (before, after) {
        ("", "") => number.len() <= 4,
        _ => {
            (number.len() == 1 || ROUND_NUMBERS.contains(&number))
                && is_word(before)
                && (after.is_empty() || is_word(after))
        }
    }
}

fn is_pronounceable(letters: &str) -> bool {
    if !letters.bytes().all(|byte| byte.is_ascii_lowercase()) {
        // Nothing is known of other alphabets, in which nobody generates keys.
        return letters.chars().all(char::is_alphabetic);
    }
    let score = |&[a, b]: &[u8; 2]| usize::from(PAIRS[usize::from(a - b'a')][usize::from(b - b'a')] - b'0');
    2 * letters.as_bytes().array_windows().map(score).sum::<usize>() >= 11 * letters.len().saturating_sub(1)
}
