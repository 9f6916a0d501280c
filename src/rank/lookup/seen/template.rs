//! A format string or a translated text, as words and the holes that values are filled into.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::literals::is_name;
use crate::base::text::{self, is_unspaced};

#[derive(Debug, PartialEq)]
pub enum Piece {
    /// Folded.
    Word(String),
    Hole,
}

pub struct Template {
    pub pieces: Vec<Piece>,
    /// Whether its first word has a capital.
    pub is_capitalised: bool,
}

impl Template {
    pub fn parse(source: &str) -> Self {
        let mut template = Self { pieces: Vec::new(), is_capitalised: false };
        let (mut fixed, mut rest) = (String::new(), source);
        while let Some(first) = rest.chars().next() {
            if let Some(length) = hole_length(rest, &fixed) {
                template.add_words(&std::mem::take(&mut fixed));
                if template.pieces.last() != Some(&Piece::Hole) {
                    template.pieces.push(Piece::Hole);
                }
                rest = &rest[length..];
            } else {
                let (letter, length) = unescaped(rest).unwrap_or((first, first.len_utf8()));
                fixed.push(letter);
                rest = &rest[length..];
            }
        }
        template.add_words(&fixed);
        template
    }

    fn add_words(&mut self, fixed: &str) {
        for range in word_ranges(fixed) {
            if self.pieces.iter().all(|piece| *piece == Piece::Hole) {
                self.is_capitalised = fixed[range.start..].starts_with(char::is_uppercase);
            }
            self.pieces.push(Piece::Word(text::fold(&fixed[range])));
        }
    }
}

/// Runs of letters and runs of digits. In a script without spaces, each character is a word.
pub fn word_ranges(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut previous = ' ';
    for (at, letter) in text.char_indices() {
        let is_mark = unicode_normalization::char::is_combining_mark(letter);
        if !letter.is_alphanumeric() && !is_mark {
            continue;
        }
        let is_alike = letter.is_numeric() == previous.is_numeric() && !is_unspaced(letter) && !is_unspaced(previous);
        match words.last_mut() {
            Some(word) if word.end == at && (is_alike || is_mark) => word.end += letter.len_utf8(),
            _ => words.push(at..at + letter.len_utf8()),
        }
        previous = letter;
    }
    words
}

/// The length of the placeholder or the markup that opens `rest`.
fn hole_length(rest: &str, before: &str) -> Option<usize> {
    static SIMPLE: LazyLock<Regex> = LazyLock::new(|| {
        let printf = r"%(?:\d+\$|\(\w+\))?[-+#0]*[\d*]*(?:\.[\d*]+)?(?:hh?|ll?|[zjL])?[a-zA-Z@]";
        Regex::new(&format!(r"(?-u)^(?:{printf}|[$:][a-zA-Z_]\w*|\$\d|</?[\w:]+(?: [ -;=?-~]*)?/?>|&\w+;)"))
            .expect("it is valid")
    });
    match rest.as_bytes() {
        [b'{', ..] => bracketed(rest, '{', '}'),
        [b'$' | b'#' | b'%', b'{', ..] => bracketed(rest, '{', '}'),
        [b'\\', b'(', ..] => bracketed(rest, '(', ')'),
        [b':', ..] if before.ends_with(|c| is_name(c) || c == ':') => None,
        [b'%' | b'$' | b':' | b'<' | b'&', ..] => SIMPLE.find(rest).map(|found| found.end()),
        _ => None,
    }
}

/// The offset after the bracket that closes the first one.
pub fn bracketed(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    for (at, bracket) in text.match_indices([open, close]) {
        depth += if bracket.starts_with(open) { 1 } else { -1 };
        if depth == 0 {
            return Some(at + 1);
        }
    }
    None
}

/// The character for which the escape that opens `rest` stands, and the escape's length.
fn unescaped(rest: &str) -> Option<(char, usize)> {
    match rest.as_bytes() {
        [b'\\', b'u' | b'U', ..] => Some((char::from_u32(u32::from_str_radix(rest.get(2..6)?, 16).ok()?)?, 6)),
        [b'\\', b'n' | b'r' | b't' | b'\\', ..] | [b'%', b'%', ..] => Some((' ', 2)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_placeholder_is_a_hole() {
        let holes = r"%ld %-8.2f %1$s %(n)d %@ {} {n} {{n}} ${a.b} #{n} %{n} \(f(n)) $n :count <b>";
        let word = |word: &str| Piece::Word(word.to_owned());
        for hole in holes.split(' ') {
            let template = Template::parse(&format!(r"Gr\u00fcn ({hole}) left\n"));
            assert_eq!(template.pieces, [word("grun"), Piece::Hole, word("left")], "{hole}");
        }
    }
}
