//! A file's definitions as the index keeps them.

use xxhash_rust::xxh3::xxh3_64;

use super::outline::{self, Definition, Kind, Outline};
use super::role::Role;
use super::{MAX_FILE_BYTES, varint};
use crate::base::rel_path::RelPath;
use crate::base::text::LineTable;

/// In the order of their numbers.
const KINDS: [Kind; 5] = [Kind::Type, Kind::Function, Kind::Value, Kind::Block, Kind::Heading];

/// A definition without its name, which `Index::names` has, and the file's text too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexedDefinition {
    pub line: u32,
    pub end_line: u32,
    pub kind: Kind,
    /// How many definitions enclose it.
    pub depth: u8,
    /// The position, among the file's definitions, of the one directly around it.
    pub parent: Option<usize>,
    column: u32,
    name_bytes: u32,
    /// Of the definition's text. Comparing these tells which definition a save has changed. Zero for a one-line value.
    pub digest: u32,
}

impl IndexedDefinition {
    pub fn name<'a>(&self, lines: &LineTable<'a>) -> Option<&'a str> {
        lines.line(self.line).get(self.column as usize..)?.get(..self.name_bytes as usize)
    }

    /// Whether the names have the same place and length, which is all that can be told without the text.
    pub fn has_name_like(&self, other: &Self) -> bool {
        (self.column, self.name_bytes) == (other.column, other.name_bytes)
    }

    pub fn holds(&self, line: u32) -> bool {
        (self.line..=self.end_line).contains(&line)
    }
}

/// Translations, lock files and data share their formats with configuration, but their keys define nothing.
pub fn indexed_outline<'a>(path: &RelPath, role: Role, text: &'a str) -> Outline<'a> {
    if role.is(Role::BULK) && outline::has_keys(path) { Outline::default() } else { outline::scan_or_skip(path, text) }
}

pub fn encode_definitions(definitions: &[Definition], lines: &LineTable, out: &mut Vec<u8>) {
    let mut previous = 0;
    for definition in definitions {
        let line = definition.line.max(previous);
        let extent = definition.end_line.saturating_sub(line);
        let column = definition.name.as_ptr().addr().saturating_sub(lines.line(line).as_ptr().addr());
        let digest = if definition.kind == Kind::Value && extent == 0 {
            0
        } else {
            xxh3_64(lines.range(line, line + extent).as_bytes()) as u32 >> 11
        };
        let kind_and_depth = definition.kind as u32 + KINDS.len() as u32 * u32::from(definition.depth);
        for number in [line - previous, extent, kind_and_depth, column as u32, definition.name.len() as u32, digest] {
            varint::write(out, number);
        }
        previous = line;
    }
}

pub fn decode_definitions(mut bytes: &[u8]) -> Vec<IndexedDefinition> {
    let mut line = 0u32;
    let decoded = std::iter::from_fn(|| {
        let mut number = || varint::read(&mut bytes);
        line = line.checked_add(number()?)?;
        // No indexed file has more lines than bytes, so readers can do sums with these.
        let end_line = line.checked_add(number()?).filter(|&end| line > 0 && u64::from(end) <= MAX_FILE_BYTES)?;
        let kind_and_depth = number()? as usize;
        let (kind, depth) = (KINDS[kind_and_depth % KINDS.len()], u8::try_from(kind_and_depth / KINDS.len()).ok()?);
        Some(IndexedDefinition {
            line,
            end_line,
            kind,
            depth,
            parent: None,
            column: number()?,
            name_bytes: number()?,
            digest: number()?,
        })
    });
    let mut definitions: Vec<IndexedDefinition> = Vec::new();
    for definition in decoded {
        let mut outward = std::iter::successors(definitions.len().checked_sub(1), |&at| definitions[at].parent);
        let parent =
            outward.find(|&at| definitions[at].depth < definition.depth && definitions[at].holds(definition.line));
        definitions.push(IndexedDefinition { parent, ..definition });
    }
    definitions
}
