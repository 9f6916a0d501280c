//! Finds words or a path in a text, knowing only their length and their hash.

use percent_encoding::percent_decode_str;

use super::digest::{checksum, short_digest};
use crate::base::text;

/// Shorter words count only on their own, since nearly any text has them inside another word.
const MIN_INNER_BYTES: usize = 4;
/// What sets a name such as `Makefile` off from the words of a sentence.
const MARKUP: [char; 6] = ['`', '*', '[', '@', '"', '\''];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PhraseKind {
    Words,
    Path,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    pub kind: PhraseKind,
    pub bytes: usize,
    pub checksum: u8,
    pub digest: u128,
}

impl PhraseKind {
    /// The one spelling in which phrases of this kind are compared.
    pub fn plain(self, text: &str) -> String {
        match self {
            Self::Words => folded(text),
            Self::Path => {
                let unescaped = percent_decode_str(text).decode_utf8_lossy().replace("\\ ", " ").replace("\\_", "_");
                folded(&unescaped).replace('\\', "/").replace("//", "/")
            }
        }
    }
}

impl Phrase {
    pub fn new(kind: PhraseKind, text: &str, salt: &str) -> Self {
        let plain = kind.plain(text);
        Self { kind, bytes: plain.len(), checksum: checksum(plain.as_bytes()), digest: hash(&plain, salt) }
    }

    /// The text must be as `PhraseKind::plain` gives it.
    pub fn is_in(&self, plain: &str, salt: &str) -> bool {
        let bytes = plain.as_bytes();
        let Some(first) = bytes.get(..self.bytes) else { return false };
        let mut sum = checksum(first);
        for (start, end) in (0..).zip(self.bytes..=bytes.len()) {
            if sum == self.checksum
                && let Some(found) = plain.get(start..end)
                && self.stands_apart(&plain[..start], found, &plain[end..])
                && hash(found, salt) == self.digest
            {
                return true;
            }
            if let Some(&next) = bytes.get(end) {
                sum = sum.wrapping_add(next).wrapping_sub(bytes[start]);
            }
        }
        false
    }

    fn stands_apart(&self, before: &str, found: &str, after: &str) -> bool {
        match self.kind {
            PhraseKind::Words if found.len() >= MIN_INNER_BYTES || found.contains(text::is_unspaced) => true,
            PhraseKind::Words => !before.ends_with(is_letter) && !after.starts_with(is_letter),
            PhraseKind::Path => {
                let looks_like_path = found.contains(['/', '.'])
                    || before.ends_with('/')
                    || after.starts_with('/')
                    || before.ends_with(MARKUP);
                looks_like_path && begins_path(before) && ends_path(after)
            }
        }
    }
}

/// Whether a path that follows this is not the end of another one, as `a.rs` is of `lib/a.rs` and of `data.rs`.
fn begins_path(before: &str) -> bool {
    let rest = before.trim_end_matches(|c| is_letter(c) || "_-./~".contains(c));
    let lead = &before[rest.len()..];
    let has_letters = lead.contains(is_letter);
    if !lead.ends_with('/') {
        return !has_letters && (!lead.ends_with('.') || lead.ends_with(".."));
    }
    // Where another machine has the workspace is not known, so any absolute path or URL may lead there.
    let is_absolute = lead.starts_with(['/', '~']) || rest.ends_with('$') || is_absolute_up_to_space(rest);
    let is_side_of_diff = matches!(lead.trim_start_matches(['-', '_']), "a/" | "b/");
    !has_letters || is_absolute || is_side_of_diff
}

/// As `/Users/me/My ` is.
fn is_absolute_up_to_space(text: &str) -> bool {
    let word = text.strip_suffix(' ').and_then(|text| text.rsplit([' ', '"', '\'', '`', ':']).next());
    word.is_some_and(|word| word.starts_with(['/', '~']) && !word.contains('.'))
}

/// Whether a path before this is not the start of another one, as `a.rs` is of `a.rs.bak`.
fn ends_path(after: &str) -> bool {
    !after.trim_start_matches(['_', '-', '.']).starts_with(is_letter)
}

/// Of a script that has spaces, and so would have one between two words.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && !text::is_unspaced(c)
}

/// By way of upper case, in which `ß` is `SS` and Greek has one sigma.
fn folded(text: &str) -> String {
    text::fold(&text.to_uppercase()).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn hash(plain: &str, salt: &str) -> u128 {
    short_digest(salt, "phrase", plain)
}
