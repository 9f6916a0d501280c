//! The part of a line that is shown for a use.

use crate::base::text::secrets;

const MAX_BYTES: usize = 160;
/// Secrets are looked for in more than is shown, so that the cut does not hide what gives one away.
const SCRUBBED_BYTES: usize = 8 * MAX_BYTES;
const CUT: &str = "…";

/// The line around `word`, which is at the offset `at`, without indentation or secrets.
pub fn excerpt(line: &str, at: usize, word: &str) -> String {
    let indentation = line.len() - line.trim_start().len();
    let (wide, at) = around(line.trim(), at.saturating_sub(indentation), word.len(), SCRUBBED_BYTES);
    let Some(clean) = secrets::scrub(&wide) else { return "[secret]".to_owned() };
    let at = clean.match_indices(word).map(|(other, _)| other).min_by_key(|other| other.abs_diff(at));
    around(&clean, at.unwrap_or(0), word.len(), MAX_BYTES).0
}

/// About `bytes` of the text around the `len` bytes at `at`, and where those are in it.
fn around(text: &str, at: usize, len: usize, bytes: usize) -> (String, usize) {
    let bytes = bytes.max(len);
    // What follows a name, such as a call's arguments, says more than what comes before it.
    let start = at.saturating_sub((bytes - len) / 3).min(text.len().saturating_sub(bytes));
    let (start, end) = (text.floor_char_boundary(start), text.ceil_char_boundary(start + bytes));
    let (head, tail) = (if start > 0 { CUT } else { "" }, if end < text.len() { CUT } else { "" });
    (format!("{head}{}{tail}", &text[start..end]), head.len() + at - start)
}

/// A name, which may be a whole heading, as it is shown.
pub fn clipped(name: &str) -> String {
    name[..name.floor_char_boundary(MAX_BYTES)].to_owned()
}
