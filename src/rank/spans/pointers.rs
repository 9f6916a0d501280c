//! The lines to which a look-up or the memory points, as opposed to those that the model chooses.

use super::cut::{self, MAX_SPAN_LINES};
use super::file::CutFile;
use crate::memory::Spot;
use crate::protocol::Lines;
use crate::rank::lead::Pointer;

/// Lines that are offered, and what is known of them.
#[derive(Clone, Copy)]
pub struct Choice {
    pub lines: Lines,
    /// The position of its definition among the file's.
    pub definition: Option<usize>,
    /// The line to land on and the offset in it, unless that is left to the query's terms.
    pub focus: Option<(u32, Option<u32>)>,
    pub is_exact: bool,
    /// The probability that they are right if the file is.
    pub share: f32,
}

impl Choice {
    pub fn of_piece(file: &CutFile, row: usize, share: f32) -> Self {
        let piece = &file.pieces[row];
        Self { lines: piece.lines, definition: piece.definition, focus: None, is_exact: false, share }
    }
}

/// `shares` are the model's, for each piece. So is each choice's share, for now.
pub fn resolve(file: &CutFile, pointer: &Pointer, shares: &[f32]) -> Vec<Choice> {
    match pointer {
        Pointer::Line { line, column } => from_line(file, *line, *column, shares).into_iter().collect(),
        Pointer::Site { line, column } => {
            let site = |row| Choice {
                focus: Some((*line, Some(*column))),
                is_exact: true,
                ..Choice::of_piece(file, row, shares[row])
            };
            let row = file.piece_at(*line).filter(|&row| file.pieces[row].lines.holds(*line));
            row.map(site).or_else(|| from_line(file, *line, Some(*column), shares)).into_iter().collect()
        }
        Pointer::Definition { name, line } => {
            let is_meant = |&at: &usize| line.is_none_or(|line| file.definitions[at].line == line);
            let defining = named(file, name).filter(|&at| file.definitions[at].kind.defines());
            defining.filter(is_meant).filter_map(|at| of_definition(file, at, shares)).collect()
        }
        Pointer::Spot(spot) => of_spot(file, spot, shares).into_iter().collect(),
    }
}

/// The lines that a spot stands for today.
pub fn lines_of_spot(file: &CutFile, spot: &Spot, shares: &[f32]) -> Option<Lines> {
    Some(of_spot(file, spot, shares)?.lines)
}

/// It begins at that very line, so that a program which goes to a result's line gets there.
fn from_line(file: &CutFile, line: u32, column: Option<u32>, shares: &[f32]) -> Option<Choice> {
    let line = line.clamp(1, file.table.count());
    let row = file.piece_at(line);
    let last = row.map_or(line, |row| file.pieces[row].lines.last.max(line));
    Some(Choice {
        lines: Lines { first: line, last },
        definition: file.definition_at(line),
        focus: Some((line, column)),
        is_exact: column.is_some(),
        share: row.map_or(0.0, |row| shares[row]),
    })
}

/// The whole of it, or its first piece if it is long.
fn of_definition(file: &CutFile, position: usize, shares: &[f32]) -> Option<Choice> {
    let definition = &file.definitions[position];
    let row = file.piece_at(definition.line)?;
    let lines = cut::whole(definition, &file.layout).unwrap_or(file.pieces[row].lines);
    Some(Choice {
        lines,
        definition: Some(position),
        focus: Some((definition.line, None)),
        is_exact: false,
        share: shares[row],
    })
}

fn of_spot(file: &CutFile, spot: &Spot, shares: &[f32]) -> Option<Choice> {
    let lines = Lines { first: spot.first, last: spot.last.min(file.table.count()) };
    if let Some(name) = &spot.symbol
        && !named(file, name).any(|at| file.lines_of(at).overlaps(lines))
    {
        // The definition has moved, or is gone.
        let nearest = named(file, name).min_by_key(|&at| file.definitions[at].line.abs_diff(spot.first))?;
        return of_definition(file, nearest, shares);
    }
    if lines.first > lines.last {
        return None;
    }
    let touched = (0..file.pieces.len()).filter(|&row| file.pieces[row].lines.overlaps(lines));
    let is_own = |row: &usize| {
        spot.symbol.is_some() && file.pieces[*row].definition.and_then(|at| file.name(at)) == spot.symbol.as_deref()
    };
    let row = touched.clone().find(is_own).or(touched.clone().next())?;
    let piece = Choice::of_piece(file, row, shares[row]);
    Some(if spot.is_partial || lines.count() > MAX_SPAN_LINES { piece } else { Choice { lines, ..piece } })
}

fn named<'a>(file: &'a CutFile, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    (0..file.definitions.len()).filter(move |&position| file.name(position) == Some(name))
}
