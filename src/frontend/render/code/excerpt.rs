//! Reads the lines of spans from the work tree, as they are now.

use std::ops::Range;
use std::path::Path;

use crate::base::read;
use crate::base::rel_path::RelPath;
use crate::base::text::secrets::{self, PLACEHOLDER, Surroundings};
use crate::base::text::{LineTable, printable};
use crate::index::{MAX_FILE_BYTES, indexed_bytes, whole_text};
use crate::protocol::{Lines, Span};

/// Nearly every span ends within so much of its file.
const FIRST_READ_BYTES: u64 = 1 << 20;
/// A longer line is minified or data, and only a piece of it is shown.
const MAX_LINE_BYTES: usize = 600;
const PIECE_BYTES: usize = 240;
/// Secrets are looked for this far around a piece, so that the cut does not hide what gives one away.
const PIECE_MARGIN: usize = 512;

/// Consecutive lines of a file.
pub struct Excerpt {
    pub lines: Vec<Line>,
    /// The index of the line that best shows the match.
    pub focus: usize,
}

pub struct Line {
    pub number: u32,
    /// Safe to print, and without its line break.
    pub shown: String,
    /// As in the file, with its line break unless it is only a piece.
    pub original: String,
    pub fidelity: Fidelity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    Whole,
    Piece,
    HoldsSecret,
}

/// Why a span's lines cannot be shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Unreadable,
    Changed,
    Secret,
}

/// For each span of one file, the lines that are wanted of it.
pub fn read(root: &Path, path: &RelPath, wanted: &[(&Span, Lines)]) -> Vec<Result<Excerpt, Obstacle>> {
    let all = |obstacle| wanted.iter().map(|_| Err(obstacle)).collect();
    if secrets::is_secret_file(path.as_str()) {
        return all(Obstacle::Secret);
    }
    let last = wanted.iter().map(|(span, _)| span.lines.last).max().unwrap_or(0);
    let Some(bytes) = bytes_through(root, path, last) else { return all(Obstacle::Unreadable) };
    let Some(text) = whole_text(path, &bytes) else { return all(Obstacle::Changed) };
    let (table, surroundings) = (LineTable::new(&text), Surroundings::of(&text));
    wanted.iter().map(|&(span, lines)| Excerpt::new(&table, span, lines, surroundings)).collect()
}

impl Excerpt {
    fn new(table: &LineTable, span: &Span, wanted: Lines, surroundings: Surroundings) -> Result<Self, Obstacle> {
        if !is_in_place(table, span) {
            return Err(Obstacle::Changed);
        }
        let line = |number| {
            let column = if number == span.focus { span.column.unwrap_or(0) } else { 0 };
            Line::new(number, table.line(number), column as usize, surroundings)
        };
        let lines: Vec<Line> = (wanted.first..=wanted.last).map(line).collect();
        let focus = lines.iter().position(|line| line.number == span.focus).unwrap_or(0);
        if lines.is_empty() { Err(Obstacle::Changed) } else { Ok(Self { lines, focus }) }
    }

    /// The part around the focus that can be given letter for letter.
    pub fn verbatim(mut self) -> Result<Self, Obstacle> {
        let is_altered = |line: &Line| line.fidelity != Fidelity::Whole;
        let kept = match self.lines[self.focus].fidelity {
            Fidelity::HoldsSecret => return Err(Obstacle::Secret),
            Fidelity::Piece => self.focus..self.focus + 1,
            Fidelity::Whole => {
                let (above, below) = self.lines.split_at(self.focus);
                let start = above.iter().rposition(is_altered).map_or(0, |at| at + 1);
                start..self.focus + below.iter().position(is_altered).unwrap_or(below.len())
            }
        };
        Ok(Self { focus: self.focus - kept.start, lines: self.lines.drain(kept).collect() })
    }

    /// As many lines around the focus as take at most `room` bytes, and at most `count` of them.
    pub fn window(&self, room: usize, count: usize) -> Range<usize> {
        let (mut window, mut room) = (self.focus..self.focus, room);
        while window.len() < count {
            let fits = |at: usize| self.lines.get(at).is_some_and(|line| line.size() <= room);
            let may_rise = !window.is_empty() && window.start > 0 && fits(window.start - 1);
            // What follows a match says more than what comes before it.
            let should_rise = 2 * (self.focus - window.start + 1) <= window.end - self.focus;
            if may_rise && (should_rise || !fits(window.end)) {
                window.start -= 1;
                room -= self.lines[window.start].size();
            } else if fits(window.end) {
                room -= self.lines[window.end].size();
                window.end += 1;
            } else {
                break;
            }
        }
        // A cut is not worth ending on a blank line.
        let is_spare = |at: usize| at != self.focus && self.lines[at].shown.is_empty();
        if !window.is_empty() && window.len() < self.lines.len() {
            window.start += usize::from(is_spare(window.start));
            window.end -= usize::from(is_spare(window.end - 1));
        }
        window
    }
}

impl Line {
    fn new(number: u32, whole: &str, column: usize, surroundings: Surroundings) -> Self {
        let line = whole.strip_suffix('\n').unwrap_or(whole);
        let line = line.strip_suffix('\r').unwrap_or(line);
        let is_long = line.len() > MAX_LINE_BYTES;
        let kept = if is_long { piece_around(line, column) } else { 0..line.len() };
        let masked = masked(line, kept.clone(), surroundings);
        let fidelity = match masked {
            Some(_) => Fidelity::HoldsSecret,
            None if is_long => Fidelity::Piece,
            None => Fidelity::Whole,
        };
        let (head, tail) = (if kept.start > 0 { "…" } else { "" }, if kept.end < line.len() { "…" } else { "" });
        let shown = [head, &with_tabs(masked.as_deref().unwrap_or(&line[kept.clone()])), tail].concat();
        let original = if is_long { &line[kept] } else { whole };
        Self { number, shown, original: original.to_owned(), fidelity }
    }

    /// In bytes, with its number, a tab and a line break.
    pub fn size(&self) -> usize {
        self.shown.len() + self.number.max(1).ilog10() as usize + 3
    }
}

/// The start of a file, up to the end of line `last` at least.
fn bytes_through(root: &Path, path: &RelPath, last: u32) -> Option<Vec<u8>> {
    let first_read = FIRST_READ_BYTES.max(indexed_bytes(path));
    let start = read::read(root, path, first_read).ok()?;
    let has_line = || whole_text(path, &start).is_none_or(|text| LineTable::new(&text).count() > last);
    if (start.len() as u64) < first_read || has_line() {
        return Some(start);
    }
    read::read(root, path, MAX_FILE_BYTES).ok()
}

/// The file may have been written since it was ranked. If its lines have moved, the preview is no longer at the focus.
fn is_in_place(table: &LineTable, span: &Span) -> bool {
    let line = table.line(span.focus);
    let mut words = span.preview.as_deref().unwrap_or_default().split(|c: char| !c.is_alphanumeric());
    span.lines.last <= table.count() && words.all(|word| PLACEHOLDER.contains(word) || line.contains(word))
}

fn piece_around(line: &str, column: usize) -> Range<usize> {
    let start = column.saturating_sub(PIECE_BYTES / 3).min(line.len().saturating_sub(PIECE_BYTES));
    line.floor_char_boundary(start)..line.ceil_char_boundary(start + PIECE_BYTES)
}

/// The kept part of a line with its secrets replaced, if it has any.
fn masked(line: &str, kept: Range<usize>, surroundings: Surroundings) -> Option<String> {
    let from = line.floor_char_boundary(kept.start.saturating_sub(PIECE_MARGIN));
    let searched = &line[from..line.ceil_char_boundary(kept.end + PIECE_MARGIN)];
    let (mut clean, mut copied) = (String::new(), kept.start);
    for secret in secrets::in_source(searched, surroundings) {
        let (start, end) = (line.floor_char_boundary(from + secret.start), line.ceil_char_boundary(from + secret.end));
        if end > copied && start < kept.end {
            clean += &line[copied..start.max(copied)];
            clean += PLACEHOLDER;
            copied = end.min(kept.end);
        }
    }
    if clean.is_empty() { None } else { Some(clean + &line[copied..kept.end]) }
}

/// Tabs stay, since an edit has to quote the indentation as it is.
fn with_tabs(line: &str) -> String {
    line.split('\t').map(|part| printable(part.as_bytes())).collect::<Vec<_>>().join("\t")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(last: u32, focus: u32, preview: &str) -> Span {
        let (lines, preview) = (Lines { first: 1, last }, Some(preview.to_owned()));
        Span { lines, symbol: None, confidence: 0.5, focus, column: None, preview, within: None, is_exact: false }
    }

    fn excerpt(text: &str, span: &Span) -> Result<Excerpt, Obstacle> {
        Excerpt::new(&LineTable::new(text), span, span.lines, Surroundings::of(text))
    }

    #[test]
    fn lines_that_have_moved_are_not_shown() {
        let span = span(2, 2, "dial(port, \"[sec");
        assert!(excerpt("def run():\n    dial(port, \"x\")\n", &span).is_ok());
        for text in ["import net\ndef run():\n    dial(port)\n", "dial(port)\n", ""] {
            assert!(excerpt(text, &span).err() == Some(Obstacle::Changed), "{text:?}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_file_that_is_gone_or_leads_outside_has_no_lines() {
        let (root, outside) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
        std::os::unix::fs::symlink(outside.path(), root.path().join("link.py")).unwrap();
        let span = span(1, 1, "");
        for name in ["gone.py", "link.py"] {
            let found = read(root.path(), &RelPath::new(name).unwrap(), &[(&span, span.lines)]);
            assert!(matches!(found[..], [Err(Obstacle::Unreadable)]), "{name}");
        }
    }

    #[test]
    fn a_long_line_is_cut_around_its_match() {
        let line = format!("{0}needle{0}", "é;".repeat(500));
        let span = Span { column: Some(1500), ..span(2, 1, "") };
        let found = excerpt(&format!("{line}\nnext\n"), &span).ok().unwrap();
        let Line { shown, original, .. } = &found.lines[0];
        assert!(original.contains("needle") && original.len() < 250 && line.contains(original), "{original}");
        assert_eq!(*shown, format!("…{original}…"));
        assert_eq!(found.verbatim().ok().unwrap().lines.len(), 1);
    }

    #[test]
    fn a_window_holds_the_focus_and_more_below_it_than_above() {
        let found = excerpt(&"x\n".repeat(9), &span(9, 5, "x")).ok().unwrap();
        assert_eq!([found.window(3, 9), found.window(24, 9), found.window(99, 99)], [4..4, 2..8, 0..9]);
    }
}
