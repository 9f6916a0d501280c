//! One file, read and cut into pieces.

use super::cut::{self, Piece};
use super::finds::Finds;
use super::lines::Layout;
use super::wanted::Wanted;
use crate::base::text::LineTable;
use crate::index::{FileId, IndexedDefinition};
use crate::protocol::Lines;
use crate::rank::Scope;

pub struct CutFile<'a> {
    pub id: FileId,
    pub text: &'a str,
    pub table: LineTable<'a>,
    pub layout: Layout,
    pub definitions: Vec<IndexedDefinition>,
    pub pieces: Vec<Piece>,
    pub finds: Finds,
}

impl<'a> CutFile<'a> {
    pub fn new(scope: &Scope, id: FileId, text: &'a str, wanted: &Wanted) -> Self {
        let (table, definitions) = (LineTable::new(text), scope.index.definitions(id));
        let layout = Layout::of(&table);
        let (pieces, finds) = (cut::cut(&definitions, &layout), Finds::new(text, &table, wanted));
        Self { id, text, table, layout, definitions, pieces, finds }
    }

    pub fn name(&self, position: usize) -> Option<&'a str> {
        self.definitions.get(position)?.name(&self.table)
    }

    /// The position of the piece that holds a line, or else of the last one before it.
    pub fn piece_at(&self, line: u32) -> Option<usize> {
        self.pieces.partition_point(|piece| piece.lines.first <= line).checked_sub(1)
    }

    /// The position of the innermost definition that holds a line.
    pub fn definition_at(&self, line: u32) -> Option<usize> {
        self.definitions.iter().rposition(|definition| definition.holds(line))
    }

    pub fn lines_of(&self, position: usize) -> Lines {
        let definition = &self.definitions[position];
        Lines { first: definition.line, last: definition.end_line }
    }

    /// Where a part of the text begins.
    pub fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr())
    }
}
