//! Secrets of no known shape. A field is suspect by its spelling or by where it stands, and then has to be cleared: by
//! the workspace, which holds its words, or as everyday language.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::{self, Field, words_of};
use super::signals::{self, Signal};
use super::spelling::{self, IsHeld, is_identifier, is_random, is_wordlike, mixes_letters_and_digits};
use super::standing::{self, Standing};
use crate::base::text::words::is_unspaced;

/// The shortest secret that is looked for where one is announced, and the shortest anywhere else.
const MIN_VALUE_BYTES: usize = 4;
const MIN_SECRET_BYTES: usize = 6;
const MIN_JUMBLE_BYTES: usize = 10;
/// Passwords have these, and names and paths do not.
const SYMBOLS: [char; 9] = ['!', '#', '$', '%', '^', '&', '*', '+', '~'];

/// The stretches that cannot be cleared, in order. `known` are the secrets that have been found by their shapes.
pub fn find(text: &str, known: &[Range<usize>], is_held: IsHeld) -> Vec<Range<usize>> {
    let view = fields::plain_view(text, known);
    let fields = fields::split(&view);
    let standings = standing::of_each(&fields);
    let judge = Judge { is_held, answers: RefCell::default() };
    let mut doomed: Vec<bool> = fields.iter().zip(&standings).map(|(field, &at)| judge.refuses(field, at)).collect();
    doom_jumbles(&fields, &standings, &judge, &mut doomed);
    doom_phrases(&fields, &standings, &mut doomed);
    doom_repeats(&fields, known.iter().filter_map(|secret| text.get(secret.clone())), &judge, &mut doomed);
    doom_pieces(&fields, &judge, &mut doomed);
    stretches(&view, &fields, &doomed)
}

/// Whether any of these terms, whose surroundings are lost, may be a secret. `others` are the rest of their text's.
pub fn has_suspect_term(terms: &[&str], others: &[String], is_held: IsHeld) -> bool {
    // A stem may have lost its word's ending.
    let signal = |stem: &str| ["", "e", "al"].iter().find_map(|ending| signals::of_word(&[stem, ending].concat()));
    let standing = match others.iter().map(String::as_str).chain(terms.iter().copied()).filter_map(signal).max() {
        Some(Signal::Password) => Standing::Beside(Signal::Password),
        Some(_) => Standing::Around,
        None => Standing::Elsewhere,
    };
    let judge = Judge { is_held, answers: RefCell::default() };
    terms.iter().any(|&text| judge.refuses(&Field { at: 0, text, gap: "" }, standing))
}

struct Judge<'a> {
    is_held: IsHeld<'a>,
    /// A pasted log has the same words on every line.
    answers: RefCell<FxHashMap<String, bool>>,
}

impl Judge<'_> {
    fn refuses(&self, field: &Field, standing: Standing) -> bool {
        let (text, is_stranger) = (field.text, |word: &str| !self.knows(word));
        let is_password_like = || text.len() >= MIN_SECRET_BYTES && self.is_password_like(field);
        is_random(text, &|word| self.holds(word))
            || match standing {
                Standing::Elsewhere => false,
                // In a script with no spaces, a field is a whole clause.
                _ if text.starts_with(is_unspaced) => false,
                Standing::Around => is_password_like(),
                // Ports, sizes and years stand next to anything, and a PIN only where it is announced.
                Standing::Value(Signal::Password) if field.is_number() => text.len() >= MIN_VALUE_BYTES,
                _ if field.is_number() => text.len() >= MIN_SECRET_BYTES && is_stranger(text),
                Standing::Beside(signal) => {
                    let is_refused = |word: &str| word.is_ascii() && !is_new_name(word, signal) && is_stranger(word);
                    is_password_like() || text.len() >= MIN_SECRET_BYTES && field.words().any(is_refused)
                }
                // That the workspace holds each word of `red-apple-tree` says nothing of the whole.
                Standing::Value(Signal::Password) if text.contains(['-', '@']) || text.contains(SYMBOLS) => {
                    text.len() >= MIN_VALUE_BYTES && !field.words().all(signals::is_everyday)
                }
                Standing::Value(_) => {
                    is_password_like() || text.len() >= MIN_VALUE_BYTES && field.words().any(is_stranger)
                }
            }
    }

    /// As `hunter22` and `sun$hine` are.
    fn is_password_like(&self, field: &Field) -> bool {
        let is_mixed = |word: &str| word.len() >= MIN_SECRET_BYTES && mixes_letters_and_digits(word);
        let has_symbols = field.text.contains(SYMBOLS) || field.text.contains('@') && !field.text.contains('.');
        field.words().any(|word| is_mixed(word) && !self.holds(word) && !self.is_made_of_known_parts(word))
            || has_symbols && !field.words().all(|word| word.len() > 2 && self.knows(word))
    }

    fn is_made_of_known_parts(&self, word: &str) -> bool {
        let mut are_known = is_identifier(word);
        spelling::each_part(word, |part| are_known = are_known && self.knows(part));
        are_known
    }

    fn knows(&self, word: &str) -> bool {
        word.len() < MIN_VALUE_BYTES || signals::is_everyday(word) || self.holds(word)
    }

    fn holds(&self, word: &str) -> bool {
        let known = self.answers.borrow().get(word).copied();
        known.unwrap_or_else(|| *self.answers.borrow_mut().entry(word.to_owned()).or_insert((self.is_held)(word)))
    }
}

/// Whether a word is a name that code is yet to have. Beside "password" it must itself be about such things, since
/// people do choose `purple_monkey` and `MySecretHorse`.
fn is_new_name(word: &str, signal: Signal) -> bool {
    let is_capitalised = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let mut is_related = signal != Signal::Password;
    spelling::each_part(word, |part| is_related |= signals::is_everyday(part) && part.len() > 3 && !is_capitalised);
    (is_related || word.ends_with("Error") || word.ends_with("Exception")) && is_identifier(word)
}

/// A generated password is cut by its own punctuation into scraps, each too short to be judged.
fn doom_jumbles(fields: &[Field], standings: &[Standing], judge: &Judge, doomed: &mut [bool]) {
    let is_scrap = |field: &Field| field.text.is_ascii() && !(field.text.len() > 3 && is_wordlike(field.text));
    let mut start = 0;
    for run in fields.chunk_by(|a, b| b.is_attached() && is_scrap(a) && is_scrap(b)) {
        let numbers = start..start + run.len();
        start = numbers.end;
        let is_announced = standings[numbers.clone()].iter().any(|&standing| standing > Standing::Around);
        let length = run[run.len() - 1].range().end - run[0].at;
        if length < if is_announced { MIN_SECRET_BYTES } else { MIN_JUMBLE_BYTES } || !is_scrap(&run[0]) {
            continue;
        }
        let has = |class: fn(char) -> bool| usize::from(run.iter().any(|field| field.text.contains(class)));
        let classes = has(char::is_uppercase) + has(char::is_lowercase) + has(char::is_numeric);
        let has_both_cases = has(char::is_uppercase) + has(char::is_lowercase) == 2;
        let is_odd = |c: char| !c.is_alphanumeric() && !"_-./:,".contains(c);
        let has_symbols =
            run[1..].iter().any(|field| field.gap.contains(is_odd)) || has(|c| SYMBOLS.contains(&c) || c == '@') > 0;
        let is_announced_value = standings[numbers.start] == Standing::Value(Signal::Password) && run.len() > 1;
        if is_announced_value
            || has_symbols && classes >= 2 && (is_announced || has_both_cases)
            || classes == 3 && length >= 2 * MIN_JUMBLE_BYTES
        {
            let words = run.iter().flat_map(Field::words);
            let is_word = |word: &&str| word.len() > 2 && (is_wordlike(word) || word.len() > 3) && judge.holds(word);
            if words.filter(is_word).map(str::len).sum::<usize>() * 2 < length {
                doomed[numbers].fill(true);
            }
        }
    }
}

/// An announced phrase in quotes is one secret, whatever its words.
fn doom_phrases(fields: &[Field], standings: &[Standing], doomed: &mut [bool]) {
    for (first, &standing) in standings.iter().enumerate() {
        if let Standing::Value(signal) = standing
            && let Some(last) = standing::end_of_quotation(fields, first).filter(|&last| last > first)
        {
            let is_everyday = || fields[first..=last].iter().flat_map(Field::words).all(signals::is_everyday);
            if doomed[first..=last].contains(&true) || signal == Signal::Password && !is_everyday() {
                doomed[first..=last].fill(true);
            }
        }
    }
}

/// A secret that is announced once may be said again with no warning.
fn doom_repeats<'a>(fields: &[Field<'a>], known: impl Iterator<Item = &'a str>, judge: &Judge, doomed: &mut [bool]) {
    let refused = fields.iter().zip(&*doomed).filter(|(_, is_doomed)| **is_doomed);
    let texts = refused.map(|(field, _)| standing::attached_value(field).unwrap_or(field.text));
    let secrets: FxHashSet<&str> = texts.chain(known).flat_map(words_of).collect();
    if secrets.is_empty() {
        return;
    }
    for (field, is_doomed) in fields.iter().zip(doomed) {
        *is_doomed = *is_doomed || field.words().any(|word| secrets.contains(word) && !judge.knows(word));
    }
}

/// What touches a secret is a piece of it, up to the first real word.
fn doom_pieces(fields: &[Field], judge: &Judge, doomed: &mut [bool]) {
    let is_piece = |field: &Field| {
        let is_word = |word: &str| judge.holds(word) || signals::is_everyday(word) || !word.is_ascii();
        let is_long_name = field.text.len() >= MIN_JUMBLE_BYTES && judge.is_made_of_known_parts(field.text);
        let is_name = is_long_name || is_wordlike(field.text) && field.words().all(is_word);
        !is_name && !field.is_any(&["pw", "pwd", "p"])
    };
    for number in 1..fields.len() {
        doomed[number] |= doomed[number - 1] && fields[number].is_attached() && is_piece(&fields[number]);
    }
    for number in (1..fields.len()).rev() {
        doomed[number - 1] |= doomed[number] && fields[number].is_attached() && is_piece(&fields[number - 1]);
    }
}

/// The doomed fields, with the symbols at their ends. Those that touch make one stretch.
fn stretches(view: &str, fields: &[Field], doomed: &[bool]) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for (number, field) in fields.iter().enumerate().filter(|&(number, _)| doomed[number]) {
        let Range { start, end } = field.range();
        let start = match standing::attached_value(field) {
            Some(_) => start + 1,
            None => view[..start].trim_end_matches(SYMBOLS).len(),
        };
        let end = view.len() - view[end..].trim_start_matches(SYMBOLS).len();
        match stretches.last_mut() {
            Some(last) if doomed[number - 1] && field.is_attached() => last.end = end,
            _ => stretches.push(start..end),
        }
    }
    stretches
}
