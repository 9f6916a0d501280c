//! Takes secrets out of text before it is stored or logged, and knows which files hold them.
//!
//! `scrub` removes the known shapes, and is for the workspace's own text. What a person or a program said may hold a
//! secret of any shape, so `withhold` also removes each suspect word that the workspace does not hold.
//!
//! The rules are written by hand because every short-lived client runs them: a set of regular expressions would
//! take longer to compile than a whole query may.

mod assigned;
mod fields;
mod files;
mod run;
mod shapes;
mod signals;
mod source;
mod spelling;
mod standing;
mod suspects;
mod urls;

use std::ops::Range;
use std::path::Path;

pub use files::is_secret_file;
pub use source::{Surroundings, in_source};
pub use spelling::IsHeld;
pub use suspects::has_suspect_term;

pub const PLACEHOLDER: &str = "[secret]";
/// Stands for a secret in the memory, where `PLACEHOLDER` would be a word to match.
const OMISSION: &str = "...";

/// The text with `[secret]` in place of each secret of a known shape, or `None` when one's extent cannot be told.
pub fn scrub(text: &str) -> Option<String> {
    let mut secrets = key_blocks(text)?;
    secrets.extend(known_shapes(text));
    Some(replaced(text, secrets, PLACEHOLDER))
}

/// The text with `...` in place of the known shapes, and of the suspect words that fail `is_held`.
pub fn withhold(text: &str, is_held: IsHeld) -> Option<String> {
    let mut secrets = key_blocks(text)?;
    secrets.extend(known_shapes(text));
    secrets.extend(suspects::find(text, &secrets, is_held));
    Some(replaced(text, secrets, OMISSION))
}

/// A line for a log in this folder. A log has no index to ask, so only the folder's own path vouches for a word.
pub fn for_log(message: &str, folder: &Path) -> String {
    let folder = folder.to_string_lossy();
    let is_own = |word: &str| folder.contains(word) || message.contains(&format!("event {word}"));
    withhold(message, &is_own).unwrap_or_else(|| "(held a secret)".into())
}

/// At most `max_bytes` of a text that is yet to be cleaned. It ends sooner if the cut would halve a secret, or part it
/// from what gives it away.
pub fn start_of(text: &str, max_bytes: usize) -> &str {
    /// No rule looks further than this.
    const MARGIN: usize = 1024;
    if text.len() <= max_bytes {
        return text;
    }
    let from = text.floor_char_boundary(max_bytes.saturating_sub(MARGIN));
    let secrets_before = |end: usize| {
        let mut secrets = known_shapes(&text[from..end]);
        secrets.extend(suspects::find(&text[from..end], &secrets, &|_| false));
        secrets.into_iter().map(|secret| from + secret.start..from + secret.end).collect::<Vec<_>>()
    };
    let all = secrets_before(text.floor_char_boundary(max_bytes + MARGIN));
    let mut end = text.floor_char_boundary(max_bytes);
    loop {
        let seen = secrets_before(end);
        let missed = all.iter().filter(|secret| secret.start < end && !seen.contains(secret));
        match missed.map(|secret| secret.start).min() {
            Some(start) => end = text.floor_char_boundary(start),
            None => return &text[..end],
        }
    }
}

fn known_shapes(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<_> = urls::passwords(text).collect();
    shapes::find(text, &mut secrets);
    assigned::find(text, &mut secrets);
    secrets
}

fn replaced(text: &str, mut secrets: Vec<Range<usize>>, placeholder: &str) -> String {
    secrets.sort_unstable_by_key(|secret| secret.start);
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start >= copied {
            clean.push_str(&text[copied..secret.start]);
            clean.push_str(placeholder);
        }
        copied = copied.max(secret.end);
    }
    clean.push_str(&text[copied..]);
    clean
}

/// Private keys in PEM armour, or `None` if one lacks its first or last line.
fn key_blocks(text: &str) -> Option<Vec<Range<usize>>> {
    const MAX_TITLE_BYTES: usize = 40;
    if text.contains("PuTTY-User-Key-File") {
        return None;
    }
    let mut blocks = Vec::new();
    let mut open = None;
    for (at, label) in text.match_indices("PRIVATE KEY") {
        let is_title = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || *byte == b' ';
        let before = &text[..at - text[..at].bytes().rev().take(MAX_TITLE_BYTES).take_while(is_title).count()];
        if !before.ends_with('-') {
            continue;
        }
        let title = text[before.len()..].trim_start();
        if title.starts_with("BEGIN ") {
            open.get_or_insert(before.trim_end_matches('-').len());
        } else if title.starts_with("END ") {
            let after = text[at + label.len()..].trim_start_matches(" BLOCK").trim_start_matches('-');
            blocks.push(open.take()?..text.len() - after.len());
        }
    }
    open.is_none().then_some(blocks)
}

#[cfg(test)]
mod tests;
