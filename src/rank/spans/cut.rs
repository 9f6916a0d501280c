//! Cuts a file into the pieces that an answer can offer: its innermost definitions, the blocks of the long ones, and the
//! stretches in between. Each begins with the comment above it, and no two overlap.

use super::lines::{Layout, LineKind};
use crate::index::IndexedDefinition;
use crate::index::outline::Kind;
use crate::protocol::Lines;

pub const MAX_SPAN_LINES: u32 = 80;
/// What is too long to offer whole is cut until it is no longer than this, and into no shorter parts than that.
const MAX_BLOCK_LINES: u32 = 32;
const MIN_BLOCK_LINES: u32 = 8;
/// A longer comment above a definition is a piece of its own.
const MAX_COMMENT_LINES: u32 = 20;
/// A function that is no longer than this stays whole, whatever is defined inside it.
const SHORT_FUNCTION_LINES: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub lines: Lines,
    /// The position, among the file's definitions, of the one that it is or that it lies in.
    pub definition: Option<usize>,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Whole,
    /// A part of a definition.
    Block,
    /// It lies in no definition.
    Stretch,
}

/// In the order of their lines.
pub fn cut(definitions: &[IndexedDefinition], layout: &Layout) -> Vec<Piece> {
    let mut holds_code = vec![false; definitions.len()];
    for definition in definitions.iter().filter(|definition| definition.kind != Kind::Value) {
        if let Some(holds) = definition.parent.and_then(|parent| holds_code.get_mut(parent)) {
            *holds = true;
        }
    }
    let mut cutter = Cutter { layout, pieces: Vec::new(), next_line: 1, open: Vec::new() };
    for (position, definition) in definitions.iter().enumerate() {
        let end_line = definition.end_line.min(layout.line_count());
        // Declarations of one line, such as constants and fields, are read together with their neighbours.
        let is_declaration = end_line == definition.line && definition.kind != Kind::Function;
        if definition.line < cutter.next_line || definition.line > end_line || is_declaration {
            continue;
        }
        cutter.close_before(definition.line);
        let top =
            if definition.kind == Kind::Heading { definition.line } else { cutter.comment_above(definition.line) };
        cutter.fill_to(top - 1);
        let length = end_line - definition.line + 1;
        let is_short_function = definition.kind == Kind::Function && length <= SHORT_FUNCTION_LINES;
        cutter.open.push((position, end_line));
        if length <= MAX_SPAN_LINES && (!holds_code[position] || is_short_function) {
            cutter.take_whole(position, definition.line, end_line);
        }
    }
    cutter.close_before(u32::MAX);
    cutter.fill_to(layout.line_count());
    cutter.pieces
}

/// A definition with as much of the comment above it as a span can hold, unless it is too long for one.
pub fn whole(definition: &IndexedDefinition, layout: &Layout) -> Option<Lines> {
    let last = definition.end_line.min(layout.line_count()).max(definition.line);
    if last - definition.line >= MAX_SPAN_LINES {
        return None;
    }
    let floor = (last + 1).saturating_sub(MAX_SPAN_LINES).max(definition.line.saturating_sub(MAX_COMMENT_LINES)).max(1);
    Some(Lines { first: comment_above(layout, definition.line, floor), last })
}

struct Cutter<'a> {
    layout: &'a Layout,
    pieces: Vec<Piece>,
    /// The first line that no piece has yet.
    next_line: u32,
    /// The definitions around that line, innermost last, each with its last line.
    open: Vec<(usize, u32)>,
}

impl Cutter<'_> {
    fn comment_above(&self, line: u32) -> u32 {
        comment_above(self.layout, line, self.next_line)
    }

    fn take_whole(&mut self, position: usize, line: u32, end_line: u32) {
        if line - self.next_line > MAX_COMMENT_LINES || end_line - self.next_line >= MAX_SPAN_LINES {
            self.fill_to(line - 1);
        }
        self.push(self.next_line, end_line, Some(position), Shape::Whole);
        self.next_line = end_line + 1;
    }

    fn close_before(&mut self, line: u32) {
        while let Some(&(_, end_line)) = self.open.last().filter(|(_, end_line)| *end_line < line) {
            self.fill_to(end_line);
            self.open.pop();
        }
    }

    /// Makes pieces of the lines up to `last`, which lie directly in the innermost open definition, if any.
    fn fill_to(&mut self, last: u32) {
        if last < self.next_line {
            return;
        }
        match self.open.last() {
            Some(&(position, _)) => self.push_blocks(self.next_line, last, Some(position), Shape::Block),
            None => self.push_paragraphs(self.next_line, last),
        }
        self.next_line = last + 1;
    }

    /// A comment after a line of code begins a new piece, as it begins the next setting in a file of them.
    fn push_paragraphs(&mut self, from: u32, last: u32) {
        let (mut first, mut has_code) = (from, false);
        for line in from..=last {
            let kind = self.layout.kind(line);
            let is_outermost = self.layout.at(line).indent == 0;
            let follows_blank = self.layout.kind(line - 1) == LineKind::Blank && kind != LineKind::Blank;
            let is_long_enough = line - first >= MIN_BLOCK_LINES;
            let opens = if kind == LineKind::Comment { has_code } else { follows_blank && is_long_enough };
            if opens && is_outermost {
                self.push_blocks(first, line - 1, None, Shape::Stretch);
                (first, has_code) = (line, false);
            }
            has_code |= !matches!(kind, LineKind::Blank | LineKind::Comment);
        }
        self.push_blocks(first, last, None, Shape::Stretch);
    }

    fn push_blocks(&mut self, mut first: u32, last: u32, definition: Option<usize>, shape: Shape) {
        while last.saturating_sub(first) >= MAX_BLOCK_LINES {
            let latest = (first + MAX_BLOCK_LINES).min(last + 1 - MIN_BLOCK_LINES);
            let starts = (first + MIN_BLOCK_LINES..=latest).rev();
            let next = starts.min_by_key(|&line| self.cost_of_starting_at(line)).unwrap_or(latest);
            self.push(first, next - 1, definition, shape);
            first = next;
        }
        self.push(first, last, definition, shape);
    }

    /// A block begins best far out, after an empty line, and above its comment.
    fn cost_of_starting_at(&self, line: u32) -> u32 {
        let (here, above) = (self.layout.at(line), self.layout.kind(line - 1));
        match (here.kind, above) {
            (LineKind::Blank | LineKind::Closing, _) => u32::MAX,
            (_, LineKind::Comment | LineKind::Annotation) => 1000 + u32::from(here.indent),
            (_, LineKind::Blank) => 2 * u32::from(here.indent),
            (LineKind::Comment | LineKind::Branch, _) => 2 * u32::from(here.indent) + 1,
            _ => 2 * u32::from(here.indent) + 2,
        }
    }

    /// Without the empty lines at its ends. Closing brackets alone are no piece.
    fn push(&mut self, first: u32, last: u32, definition: Option<usize>, shape: Shape) {
        let has_text = |line: &u32| self.layout.kind(*line) != LineKind::Blank;
        let (Some(first), Some(last)) = ((first..=last).find(has_text), (first..=last).rfind(has_text)) else { return };
        if (first..=last).any(|line| !matches!(self.layout.kind(line), LineKind::Blank | LineKind::Closing)) {
            self.pieces.push(Piece { lines: Lines { first, last }, definition, shape });
        }
    }
}

/// The first line of the comments and annotations directly above a line, and no earlier than `floor`.
fn comment_above(layout: &Layout, line: u32, floor: u32) -> u32 {
    let belongs = |above: &u32| matches!(layout.kind(*above), LineKind::Comment | LineKind::Annotation);
    (floor..line).rev().take_while(belongs).last().unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::LineTable;
    use crate::fuzz;
    use crate::index::Library;

    #[test]
    fn pieces_are_short_do_not_overlap_and_leave_out_no_code() {
        let writer = fuzz::index(Library::default());
        for (path, text) in fuzz::files() {
            let definitions = writer.index().definitions(writer.index().id_of(path.as_str()).unwrap());
            let layout = Layout::of(&LineTable::new(text));
            let pieces = cut(&definitions, &layout);
            assert!(pieces.windows(2).all(|pair| pair[0].lines.last < pair[1].lines.first), "{path}");
            assert!(pieces.iter().all(|piece| piece.lines.last - piece.lines.first < MAX_SPAN_LINES), "{path}");
            for line in
                (1..=layout.line_count()).filter(|&n| !matches!(layout.kind(n), LineKind::Blank | LineKind::Closing))
            {
                assert!(pieces.iter().any(|piece| piece.lines.holds(line)), "{path}:{line}");
            }
        }
    }
}
