//! The lines of one file that hold a symbol, and the definitions that they lie in.

use super::excerpt::{clipped, excerpt};
use super::symbol::Symbol;
use crate::base::rel_path::RelPath;
use crate::base::text::{self, LineTable};
use crate::index::outline::Kind;
use crate::index::{IndexedDefinition, Role};
use crate::protocol::Lines;
use crate::protocol::uses::{Definition, Use};

/// A method's receiver or class is among the first so many words of its line, as in `func (c *Cart) Add`.
const RECEIVER_WITHIN: usize = 4;

pub struct Mentions<'a> {
    symbol: &'a Symbol,
    path: &'a RelPath,
    role: Role,
    text: &'a str,
    lines: LineTable<'a>,
    definitions: &'a [IndexedDefinition],
}

/// A line that holds the symbol.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub line: u32,
    /// Of the line's first mention, in the file's text.
    offset: usize,
    /// The symbol's definition, if one begins on this line.
    pub defines: Option<&'a IndexedDefinition>,
    /// The innermost other definition that holds the line.
    pub within: Option<&'a IndexedDefinition>,
}

impl<'a> Mentions<'a> {
    pub fn new(symbol: &'a Symbol, path: &'a RelPath, text: &'a str, definitions: &'a [IndexedDefinition]) -> Self {
        Self { symbol, path, role: Role::of(path), text, lines: LineTable::new(text), definitions }
    }

    /// In the order of their lines.
    pub fn iter(&self) -> impl Iterator<Item = Mention<'a>> {
        let mut previous = 0;
        self.symbol.offsets(self.text).filter_map(move |offset| {
            let line = self.lines.number_at(offset);
            if std::mem::replace(&mut previous, line) == line { None } else { Some(self.mention(line, offset)) }
        })
    }

    /// The mention's line, before and after the symbol's word.
    pub fn sides(&self, mention: &Mention) -> (&'a str, &'a str) {
        let (before, rest) = self.lines.line(mention.line).split_at(self.column(mention));
        (before, &rest[self.symbol.word().len()..])
    }

    /// Rust keeps unit tests beside the code, in a module named for them.
    pub fn is_test(&self, mention: &Mention) -> bool {
        let is_test_module = |definition: &IndexedDefinition| {
            definition.kind == Kind::Type && matches!(definition.name(&self.lines), Some("tests" | "test"))
        };
        self.role.is(Role::TEST) || self.outward(mention.within).any(is_test_module)
    }

    /// Whether the owner that was asked for is around the definition, is its receiver, or is its file or folder.
    pub fn is_owned(&self, definition: &'a IndexedDefinition) -> bool {
        let Some(owner) = self.symbol.owner.as_deref() else { return false };
        self.outward(self.parent(definition)).any(|around| around.name(&self.lines) == Some(owner))
            || text::words(self.lines.line(definition.line)).take(RECEIVER_WITHIN).any(|(_, word)| word == owner)
            || self.path.stem() == owner
            || self.path.folder().rsplit('/').next() == Some(owner)
    }

    pub fn to_definition(&self, mention: &Mention, definition: &IndexedDefinition) -> Definition {
        Definition {
            path: self.path.clone(),
            lines: Lines { first: definition.line, last: definition.end_line },
            symbol: self.name(Some(definition)).unwrap_or_default(),
            parent: self.name(self.parent(definition)),
            text: self.excerpt(mention),
        }
    }

    pub fn to_use(&self, mention: &Mention) -> Use {
        // A section's title says enough without its chapter's.
        let member = mention.within.filter(|within| within.kind != Kind::Heading);
        Use {
            path: self.path.clone(),
            line: mention.line,
            symbol: self.name(mention.within),
            parent: self.name(member.and_then(|member| self.parent(member))),
            text: self.excerpt(mention),
            is_test: self.is_test(mention),
        }
    }

    fn mention(&self, line: u32, offset: usize) -> Mention<'a> {
        let begun = &self.definitions[..self.definitions.partition_point(|definition| definition.line <= line)];
        let is_namesake_here = |definition: &IndexedDefinition| {
            definition.line == line && definition.name(&self.lines).is_some_and(|name| self.symbol.is_named(name))
        };
        let here = &begun[begun.partition_point(|definition| definition.line < line)..];
        let defines = here.iter().find(|definition| definition.kind.defines() && is_namesake_here(definition));
        let within =
            self.outward(begun.last()).find(|definition| definition.holds(line) && !is_namesake_here(definition));
        Mention { line, offset, defines, within }
    }

    /// A definition, and all that are around it.
    fn outward(&self, first: Option<&'a IndexedDefinition>) -> impl Iterator<Item = &'a IndexedDefinition> {
        std::iter::successors(first, |definition| self.parent(definition))
    }

    fn parent(&self, definition: &IndexedDefinition) -> Option<&'a IndexedDefinition> {
        self.definitions.get(definition.parent?)
    }

    fn name(&self, definition: Option<&IndexedDefinition>) -> Option<String> {
        definition?.name(&self.lines).map(clipped)
    }

    fn column(&self, mention: &Mention) -> usize {
        mention.offset - self.lines.range(1, mention.line - 1).len()
    }

    fn excerpt(&self, mention: &Mention) -> String {
        excerpt(self.lines.line(mention.line), self.column(mention), self.symbol.word())
    }
}
