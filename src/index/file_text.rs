//! The text that the index sees in a file. Lines and columns of definitions are those of this text, so all that reads
//! a file to find them goes through here. Every line has the number that it has on disk.

use std::borrow::Cow;

use super::segment::Contents;
use super::{MAX_FILE_BYTES, MAX_WORDS_BYTES, Source, notebook};
use crate::base::rel_path::RelPath;
use crate::base::text;

/// Like git, look for the NUL of a binary file only near the start.
pub(super) const SNIFFED_BYTES: usize = 8192;

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    !is_utf16 && memchr::memchr(0, &bytes[..bytes.len().min(SNIFFED_BYTES)]).is_some()
}

/// The part of a file's text that is indexed, as the file is now. An unreadable or binary file has none.
pub fn read_indexed_text(source: &dyn Source, path: &RelPath) -> Option<String> {
    let bytes = source.read(path, indexed_bytes(path)).ok()?;
    indexed_text(path, &bytes).map(|(text, _)| text.into_owned())
}

/// All of a file's text. It begins with the part that is indexed.
pub fn whole_text<'a>(path: &RelPath, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    cells(path, bytes).map(Cow::Owned).or_else(|| text::decode(bytes))
}

/// How much of a file its indexed text may come from.
pub fn indexed_bytes(path: &RelPath) -> u64 {
    if notebook::is_notebook(path) { MAX_FILE_BYTES } else { MAX_WORDS_BYTES as u64 }
}

/// The part that is indexed, and whether that is all.
pub(super) fn indexed_text<'a>(path: &RelPath, bytes: &'a [u8]) -> Option<(Cow<'a, str>, Contents)> {
    let contents = |kept: usize, all: usize| if kept < all { Contents::LongText } else { Contents::Text };
    let Some(mut text) = cells(path, bytes) else {
        let head = &bytes[..bytes.len().min(MAX_WORDS_BYTES)];
        return Some((text::decode(head)?, contents(head.len(), bytes.len())));
    };
    // The empty lines that stand for outputs use up none of the limit.
    let (all, breaks) = (text.len(), memchr::memchr_iter(b'\n', text.as_bytes()).count());
    let kept = text.floor_char_boundary(MAX_WORDS_BYTES + breaks);
    text.truncate(kept);
    Some((Cow::Owned(text), contents(kept, all)))
}

fn cells(path: &RelPath, bytes: &[u8]) -> Option<String> {
    if notebook::is_notebook(path) { notebook::cells_as_text(&text::decode(bytes)?) } else { None }
}
