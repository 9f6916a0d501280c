//! Collects an outline from byte offsets, which it turns into line numbers.

use super::{Definition, Kind, Outline};

pub struct Builder<'a> {
    text: &'a str,
    outline: Outline<'a>,
    /// The offset last asked about and its line. The next one is near, so counting from here stays linear.
    mark: (usize, u32),
}

/// A statement whose end is not known yet.
#[derive(Clone, Copy)]
pub enum Pending {
    Definition { index: usize },
    Import { line: u32 },
    Other,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, outline: Outline::default(), mark: (0, 1) }
    }

    /// Adds a definition of one line. `name` is a slice of the text.
    pub fn define(&mut self, name: &'a str, kind: Kind, depth: u8) -> Pending {
        let line = self.line_at(name.as_ptr().addr() - self.text.as_ptr().addr());
        self.outline.definitions.push(Definition { name, line, end_line: line, kind, depth });
        Pending::Definition { index: self.outline.definitions.len() - 1 }
    }

    pub fn import(&mut self, start: usize) -> Pending {
        Pending::Import { line: self.line_at(start) }
    }

    /// Ends a statement on the line that has the byte at `last`.
    pub fn end(&mut self, pending: Pending, last: usize) {
        match pending {
            Pending::Definition { index } => {
                let end_line = self.line_at(last);
                let definition = &mut self.outline.definitions[index];
                definition.end_line = end_line.max(definition.line);
            }
            Pending::Import { line } => {
                let end_line = self.line_at(last);
                self.outline.imports.extend(line..=end_line);
            }
            Pending::Other => {}
        }
    }

    pub fn finish(mut self) -> Outline<'a> {
        self.outline.definitions.sort_by_key(|definition| definition.line);
        self.outline.imports.sort_unstable();
        self.outline.imports.dedup();
        self.outline
    }

    fn line_at(&mut self, offset: usize) -> u32 {
        let (mark, line) = self.mark;
        let between = &self.text.as_bytes()[mark.min(offset)..mark.max(offset)];
        let breaks = memchr::memchr_iter(b'\n', between).count() as u32;
        self.mark = (offset, if offset < mark { line - breaks } else { line + breaks });
        self.mark.1
    }
}
