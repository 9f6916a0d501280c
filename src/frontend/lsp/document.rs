//! The text of one open file, kept to learn which lines a person changed and to tell that from a reload.

use std::path::Path;

use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent};

use crate::protocol::Lines;

pub struct Document {
    text: String,
    /// The text before the changes that have not been taken yet.
    before: Option<String>,
    /// One of those changes made the text differ from the file, which a reload never does.
    typed: bool,
}

/// Why a change is looked at now.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Pause,
    Save,
}

impl Document {
    pub fn new(text: String) -> Self {
        Self { text, before: None, typed: false }
    }

    /// Applies the changes of one notification to the document, which is saved as `file`.
    pub fn change(&mut self, changes: Vec<TextDocumentContentChangeEvent>, file: &Path) {
        self.before.get_or_insert_with(|| self.text.clone());
        for change in changes {
            match change.range {
                Some(range) => {
                    let (start, end) = (offset(&self.text, range.start), offset(&self.text, range.end));
                    self.text.replace_range(start..end.max(start), &change.text);
                }
                None => self.text = change.text,
            }
        }
        self.typed = self.typed || !self.mirrors(file);
    }

    /// The lines changed since the last call. A change that only brought the editor up to date with the file has none,
    /// unless a save shows that the editor was the one to write it.
    pub fn take_change(&mut self, trigger: Trigger) -> Option<Lines> {
        let (before, typed) = (self.before.take()?, std::mem::take(&mut self.typed));
        if typed || trigger == Trigger::Save { changed_lines(&before, &self.text) } else { None }
    }

    fn mirrors(&self, file: &Path) -> bool {
        // Opening a pipe would block, and no way of saving the text makes it this much longer.
        let may_match =
            file.metadata().is_ok_and(|found| found.is_file() && found.len() <= 4 * self.text.len() as u64 + 8);
        let bytes = if may_match { std::fs::read(file).ok() } else { None };
        let text = self.text.trim_start_matches('\u{feff}');
        bytes.as_deref().and_then(crate::base::text::decode).is_some_and(|saved| saved.lines().eq(text.lines()))
    }
}

/// The byte at a position whose column counts UTF-16 units. One beyond its line, or the text, is moved back inside.
fn offset(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let line = text[start..].lines().next().unwrap_or_default();
    let mut units = 0;
    let at_column = line.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > position.character as usize
    });
    start + at_column.map_or(line.len(), |(at, _)| at)
}

/// The lines of `after` from the first to the last that differs. For a deletion, the line that took its place.
fn changed_lines(before: &str, after: &str) -> Option<Lines> {
    let (had, has) = (before.lines().count(), after.lines().count());
    let head = before.lines().zip(after.lines()).take_while(|(a, b)| a == b).count();
    if head == had && head == has {
        return None;
    }
    let from_the_end = before.lines().rev().zip(after.lines().rev()).take(had.min(has) - head);
    let tail = from_the_end.take_while(|(a, b)| a == b).count();
    let first = (head + 1).min(has).max(1);
    Some(Lines { first: first as u32, last: (has - tail).max(first) as u32 })
}

#[cfg(test)]
pub mod tests {
    use tower_lsp_server::ls_types::Range;

    use super::*;

    pub fn replace(start: (u32, u32), end: (u32, u32), text: &str) -> Vec<TextDocumentContentChangeEvent> {
        let range = Range::new(Position::new(start.0, start.1), Position::new(end.0, end.1));
        vec![TextDocumentContentChangeEvent { range: Some(range), range_length: None, text: text.into() }]
    }

    #[test]
    fn columns_count_utf_16_units_and_stay_inside_the_text() {
        let cases = [
            ((0, 3), (0, 4), "\u{1f600}\u{e9}_\r\nb"),
            ((0, 1), (0, 1), "_\u{1f600}\u{e9}a\r\nb"),
            ((0, 99), (1, 0), "\u{1f600}\u{e9}a_b"),
            ((7, 7), (0, 0), "\u{1f600}\u{e9}a\r\nb_"),
        ];
        for (start, end, expected) in cases {
            let mut document = Document::new("\u{1f600}\u{e9}a\r\nb".into());
            document.change(replace(start, end, "_"), Path::new(""));
            assert_eq!(document.text, expected);
        }
    }

    #[test]
    fn a_change_covers_the_lines_that_differ() {
        let lines = |after| changed_lines("a\nb\nc\n", after).map(|lines| (lines.first, lines.last));
        assert_eq!(lines("a\nx\ny\nb\nc\n"), Some((2, 3)));
        assert_eq!(lines("a\nc\n"), Some((2, 2)));
        assert_eq!(lines("a\nb\n"), Some((2, 2)));
        assert_eq!(lines(""), Some((1, 1)));
        assert_eq!(lines("a\r\nb\r\nc"), None);
    }

    #[test]
    fn a_reload_is_no_change_however_the_file_was_saved() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for saved in [&b"\xc3\xa9\n"[..], b"\xef\xbb\xbf\xc3\xa9\r\n", b"\xe9", b"\xff\xfe\xe9\0\n\0"] {
            std::fs::write(&file, saved).unwrap();
            let mut document = Document::new("old\n".into());
            document.change(replace((0, 0), (0, 3), "\u{e9}"), file.path());
            assert_eq!(document.take_change(Trigger::Pause), None, "{saved:?}");
            document.change(replace((0, 0), (0, 0), "x"), file.path());
            assert_eq!(document.take_change(Trigger::Pause), Some(Lines { first: 1, last: 1 }));
        }
    }
}
