//! Cuts a text into fields: the stretches that may each be a secret, or a word that announces one.

use std::ops::Range;

use super::run::run;
use crate::base::text::words::is_unspaced;

/// These join words into one field, as in `api-key`, `v1.2` and `p@ss`.
const GLUE: &str = "_-.+@#$%^&*!?~";
const ENTITIES: [(&str, u8); 6] =
    [("&quot;", b'"'), ("&apos;", b'\''), ("&#39;", b'\''), ("&lt;", b'<'), ("&gt;", b'>'), ("&amp;", b';')];

pub struct Field<'a> {
    pub at: usize,
    /// It begins and ends with a letter or a digit.
    pub text: &'a str,
    /// All that lies between the field before and this one.
    pub gap: &'a str,
}

impl<'a> Field<'a> {
    pub fn range(&self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        words_of(self.text)
    }

    /// Whether no space parts it from the field before.
    pub fn is_attached(&self) -> bool {
        !self.gap.is_empty() && self.gap.bytes().all(|byte| byte.is_ascii_graphic())
    }

    pub fn is_number(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }
}

pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub fn split(text: &str) -> Vec<Field<'_>> {
    let (mut fields, mut end) = (Vec::new(), 0);
    while let Some((skipped, first)) = text[end..].char_indices().find(|(_, c)| c.is_alphanumeric()) {
        // In a script with no spaces, a password stands right next to its sentence.
        let belongs = |c: char| c.is_alphanumeric() && is_unspaced(c) == is_unspaced(first);
        let (at, rest) = (end + skipped, &text[end + skipped..]);
        let length = rest.find(|c| !belongs(c) && !GLUE.contains(c)).unwrap_or(rest.len());
        let field = rest[..length].trim_end_matches(|c| !belongs(c));
        fields.push(Field { at, text: field, gap: &text[end..at] });
        end = at + field.len();
    }
    fields
}

/// The text as its reader takes it, with every offset unchanged: an escape such as `%40` or `\n` becomes a run of the
/// character that it stands for, and each secret that is known already becomes one short field.
pub fn plain_view(text: &str, known: &[Range<usize>]) -> String {
    let (mut bytes, mut at) = (text.as_bytes().to_vec(), 0);
    while at < bytes.len() {
        match escape(&bytes[at..]) {
            Some((length, meant)) => {
                bytes[at..at + length].fill(meant);
                at += length;
            }
            None => at += 1,
        }
    }
    for secret in known.iter().filter(|secret| !secret.is_empty()) {
        bytes[text.floor_char_boundary(secret.start)..text.ceil_char_boundary(secret.end)].fill(b' ');
        bytes[text.floor_char_boundary(secret.start)] = b'0';
    }
    String::from_utf8(bytes).expect("whole characters were replaced by ASCII")
}

/// The length of the escape that opens `text`, and the punctuation or space that it stands for.
fn escape(text: &[u8]) -> Option<(usize, u8)> {
    let coded = |length: usize| {
        let byte = u8::from_str_radix(str::from_utf8(&text[length - 2..length]).ok()?, 16).ok()?;
        if byte.is_ascii_punctuation() || byte.is_ascii_whitespace() { Some((length, byte)) } else { None }
    };
    match text {
        [b'%', b'2', b'5', _, _, ..] => coded(5).or_else(|| coded(3)),
        [b'%', _, _, ..] => coded(3),
        [b'\\', b'u', b'0', b'0', _, _, ..] => coded(6),
        [b'\\', b'x', _, _, ..] => coded(4),
        [b'\\', b'n' | b'r' | b't' | b'b' | b's', ..] => Some((2, b' ')),
        [b'\\', meant, ..] if meant.is_ascii_punctuation() => Some((2, *meant)),
        [0x1b, b'[', code @ ..] => {
            let length = run(code, |byte| byte.is_ascii_digit() || byte == b';');
            if code.get(length)?.is_ascii_alphabetic() { Some((length + 3, b' ')) } else { None }
        }
        // The line in a link to a file.
        [b'#', b'L', b'0'..=b'9', ..] => Some((2, b',')),
        [b'&', ..] => {
            let (name, meant) = ENTITIES.iter().find(|(name, _)| text.starts_with(name.as_bytes()))?;
            Some((name.len(), *meant))
        }
        _ => None,
    }
}
