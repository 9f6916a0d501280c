//! Takes secrets out of text before it is stored or logged, and knows which files hold them.
//!
//! The rules are written by hand because every short-lived client runs them: a set of regular expressions would
//! take longer to compile than a whole query may.

mod assigned;
mod files;
mod run;
mod shapes;
mod source;
mod urls;

use std::ops::Range;

pub use files::is_secret_file;
pub use source::{Surroundings, in_source};

pub const PLACEHOLDER: &str = "[secret]";

/// The text with `[secret]` in place of each secret, or `None` when a secret's extent cannot be told.
pub fn scrub(text: &str) -> Option<String> {
    let mut secrets = key_blocks(text)?;
    secrets.extend(urls::passwords(text));
    shapes::find(text, &mut secrets);
    assigned::find(text, &mut secrets);
    secrets.sort_unstable_by_key(|secret| secret.start);

    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start >= copied {
            clean.push_str(&text[copied..secret.start]);
            clean.push_str(PLACEHOLDER);
        }
        copied = copied.max(secret.end);
    }
    clean.push_str(&text[copied..]);
    Some(clean)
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
