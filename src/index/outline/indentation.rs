//! Walks code whose structure shows in its indentation.
//!
//! That includes the languages that close a block with `end`: people indent them faithfully, while matching each `end`
//! with its keyword would take a parser.

use super::builder::{Builder, Pending};
use super::cursor::Cursor;
use super::languages::{Language, Layout};
use super::literals::line_end;
use super::statement::CodeScope;

const TAB_WIDTH: usize = 8;

/// A recognised statement that the lines so far have not ended.
struct OpenBlock {
    pending: Pending,
    inner: CodeScope,
    indent: usize,
    /// Whether its closing `end` or `}` has come.
    is_closed: bool,
}

pub fn walk<'a>(text: &'a str, code: &[u8], language: &Language, builder: &mut Builder<'a>) {
    let mut blocks: Vec<OpenBlock> = Vec::new();
    // The offset of the last byte of code so far.
    let mut last = 0;
    let mut next_line = 0;
    while next_line < code.len() {
        let (start, end) = (next_line, line_end(code, next_line));
        next_line = end + 1;
        let first = end - code[start..end].trim_ascii_start().len();
        if first == end {
            continue;
        }
        let indent = indent_at(text, start);
        let mut cursor = Cursor::new(text, &code[..end], first);
        // A statement that is plainly unfinished goes on, however its next line is indented.
        let is_joined = language.layout == Layout::Indentation
            && matches!(code[last], b',' | b'(' | b'[' | b'{' | b'\\')
            && !matches!(cursor.peek_word(), "def" | "class" | "async");
        if !is_joined {
            while let Some(block) = blocks.pop_if(|block| !block.takes(cursor, indent, language.layout)) {
                builder.end(block.pending, last);
            }
            let scope = blocks.last().map_or(CodeScope::Top, |block| block.inner);
            if scope != CodeScope::Opaque
                && let Ok(depth) = u8::try_from(blocks.len())
                && let Some(statement) = (language.recognise)(&mut cursor, scope)
            {
                let pending = statement.record(builder, first, depth);
                blocks.push(OpenBlock { pending, inner: statement.inner, indent, is_closed: false });
            }
        }
        last = code[..end].trim_ascii_end().len() - 1;
    }
    for block in blocks {
        builder.end(block.pending, last);
    }
}

/// The width of the blanks that open the line at `start`.
pub fn indent_at(text: &str, start: usize) -> usize {
    let width = |byte: &u8| match byte {
        b' ' => Some(1),
        b'\t' => Some(TAB_WIDTH),
        _ => None,
    };
    text.as_bytes()[start..].iter().map_while(width).sum()
}

impl OpenBlock {
    /// Whether the line belongs to this block.
    fn takes(&mut self, line: Cursor, indent: usize, layout: Layout) -> bool {
        if self.is_closed || indent != self.indent {
            return !self.is_closed && indent > self.indent;
        }
        let word = if layout == Layout::End { line.peek_word() } else { "" };
        self.is_closed = word == "end" || layout == Layout::End && line.sees("}") && !line.sees("}, ");
        matches!(line.peek(), b')' | b']' | b'}')
            || layout == Layout::End && line.sees("{")
            || matches!(word, "end" | "rescue" | "else" | "ensure" | "catch" | "after")
            || self.inner == CodeScope::Members && matches!(word, "private" | "protected" | "public")
    }
}
