//! A segment's n-gram filters, stored so that one read tests one gram in many files.
//!
//! Files whose filters have the same size form a matrix, with a row for each bit of the filter and a column for each
//! file. A query then reads a few rows of each matrix, where a filter for each file would cost a cache miss for each.

use std::io::{self, Write};

use super::gram_query::GramQuery;
use super::grams::AddedGrams;

/// The columns that an unaligned read of eight bytes is sure to hold.
const COLUMNS_PER_READ: usize = 56;

/// Follows the last matrix, so that its last row can be read like any other.
const PADDING: [u8; 8] = [0; 8];

/// The matrices of one segment, without their bytes.
pub struct Filters(Vec<Matrix>);

struct Matrix {
    /// It has two to the power of this many rows.
    order: u8,
    at: usize,
    /// The number of each column's file, ascending.
    files: Vec<u32>,
}

/// One file's filter, where it is stored.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    matrix: &'a Matrix,
    bytes: &'a [u8],
    number: usize,
}

/// A file's filter, with that of what it has gained since.
pub struct FileFilter<'a> {
    pub(super) stored: Column<'a>,
    pub(super) added: Option<&'a AddedGrams>,
}

impl Filters {
    /// The layout for files with filters of these orders. Zero stands for no filter.
    pub fn new(orders: impl Iterator<Item = u8>) -> Self {
        let mut matrices: Vec<Matrix> = (0..32).map(|order| Matrix { order, at: 0, files: Vec::new() }).collect();
        for (number, order) in (0..).zip(orders).filter(|&(_, order)| order > 0) {
            matrices[usize::from(order % 32)].files.push(number);
        }
        matrices.retain(|matrix| !matrix.files.is_empty());
        let mut at = 0;
        for matrix in &mut matrices {
            matrix.at = at;
            at += matrix.bytes();
        }
        Self(matrices)
    }

    /// The base-2 logarithm of a filter's size in bits, or zero if it is empty.
    pub fn order_of(filter: &[u64]) -> u8 {
        (filter.len() * 64).checked_ilog2().unwrap_or(0) as u8
    }

    /// The matrices of each file's filter.
    pub fn transposed(filters: &[Vec<u64>]) -> Vec<u8> {
        let layout = Self::new(filters.iter().map(|filter| Self::order_of(filter)));
        let word_of = |file: u32, word: usize| filters[file as usize][word];
        let mut out = vec![0; layout.0.iter().map(Matrix::bytes).sum::<usize>() + PADDING.len()];
        for matrix in &layout.0 {
            let (bytes, width) = (&mut out[matrix.at..], matrix.files.len());
            for word in 0..1 << (matrix.order - 6) {
                for (group, files) in matrix.files.chunks(COLUMNS_PER_READ).enumerate() {
                    let mut rows = [0; 64];
                    rows.iter_mut().zip(files).for_each(|(row, &file)| *row = word_of(file, word));
                    transpose(&mut rows);
                    for (row, columns) in rows.into_iter().enumerate() {
                        let bit = (64 * word + row) * width + group * COLUMNS_PER_READ;
                        let place = bytes[bit / 8..].first_chunk_mut().expect("the padding follows");
                        *place = (u64::from_le_bytes(*place) | columns << (bit % 8)).to_le_bytes();
                    }
                }
            }
        }
        out
    }

    /// Writes the matrices that have these columns, which may come from any segments.
    pub fn write_columns(mut columns: Vec<Column>, out: &mut impl Write) -> io::Result<()> {
        columns.sort_by_key(|column| column.matrix.order);
        let are_neighbours = |a: &Column, b: &Column| std::ptr::eq(a.matrix, b.matrix) && a.number + 1 == b.number;
        for columns in columns.chunk_by(|a, b| a.matrix.order == b.matrix.order) {
            let runs = columns.chunk_by(are_neighbours).flat_map(|run| run.chunks(COLUMNS_PER_READ));
            let runs: Vec<(Column, usize)> = runs.map(|run| (run[0], run.len())).collect();
            // A matrix has a multiple of 64 rows, so no bit is left over at its end.
            let (mut pending, mut pending_bits) = (0u128, 0);
            for row in 0..1 << columns[0].matrix.order {
                for &(first, width) in &runs {
                    pending |= u128::from(first.read(row) & ((1 << width) - 1)) << pending_bits;
                    pending_bits += width;
                    if pending_bits >= 64 {
                        out.write_all(&(pending as u64).to_le_bytes())?;
                        (pending, pending_bits) = (pending >> 64, pending_bits - 64);
                    }
                }
            }
        }
        out.write_all(&PADDING)
    }

    /// The filter of the file with this number and order, if it has one.
    pub fn column<'a>(&'a self, bytes: &'a [u8], number: usize, order: u8) -> Option<Column<'a>> {
        let matrix = self.0.iter().find(|matrix| matrix.order == order)?;
        Some(Column { matrix, bytes, number: matrix.files.partition_point(|&file| (file as usize) < number) })
    }

    /// Calls `each` with the number of every file that has a filter and can have a match.
    pub fn passing(&self, bytes: &[u8], query: &GramQuery, mut each: impl FnMut(usize)) {
        for matrix in &self.0 {
            for (group, files) in matrix.files.chunks(COLUMNS_PER_READ).enumerate() {
                let row = |gram| matrix.read(bytes, gram, group * COLUMNS_PER_READ);
                let mut passing = query.passing((1 << files.len()) - 1, &row);
                while passing != 0 {
                    each(files[passing.trailing_zeros() as usize] as usize);
                    passing &= passing - 1;
                }
            }
        }
    }
}

impl FileFilter<'_> {
    /// Whether the file can have a match.
    pub fn passes(&self, query: &GramQuery) -> bool {
        let is_added = |gram| self.added.is_some_and(|added| added.may_hold(gram));
        query.passing(1, &|gram| self.stored.read(gram) | u64::from(is_added(gram))) != 0
    }
}

impl Column<'_> {
    #[inline]
    fn read(&self, gram: u32) -> u64 {
        self.matrix.read(self.bytes, gram, self.number)
    }
}

impl Matrix {
    fn bytes(&self) -> usize {
        (self.files.len() << self.order) / 8
    }

    /// A gram's bit in the files from `column` on.
    #[inline]
    fn read(&self, bytes: &[u8], gram: u32, column: usize) -> u64 {
        let bit = (gram as usize & ((1 << self.order) - 1)) * self.files.len() + column;
        let word = bytes.get(self.at + bit / 8..).and_then(<[u8]>::first_chunk);
        word.map_or(u64::MAX, |word| u64::from_le_bytes(*word) >> (bit % 8))
    }
}

/// Mirrors a square of bits in its diagonal, by swapping ever smaller squares.
fn transpose(rows: &mut [u64; 64]) {
    let mut mask = u64::MAX;
    for size in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << size;
        for pair in rows.chunks_exact_mut(2 * size) {
            let (upper, lower) = pair.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> size ^ *lower) & mask;
                *upper ^= swapped << size;
                *lower ^= swapped;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::grams::GramScratch;

    #[test]
    fn the_matrices_pass_the_files_that_their_own_filters_pass() {
        let (mut rng, mut scratch) = (fastrand::Rng::with_seed(5), GramScratch::default());
        let mut text = |len: usize| (0..len).map(|_| rng.u8(b'a'..=b'f')).collect::<Vec<u8>>();
        let filters: Vec<Vec<u64>> =
            (0..400).map(|n| if n % 50 == 7 { Vec::new() } else { scratch.filter_of(&text(n % 9 * 40)) }).collect();
        let bytes = Filters::transposed(&filters);
        let orders: Vec<u8> = filters.iter().map(|filter| Filters::order_of(filter)).collect();
        let layout = Filters::new(orders.iter().copied());
        for query in (0..50).map(|n| GramQuery::literal(&text(3 + n % 4))) {
            let filtered = || (0..400).filter(|&n| orders[n] > 0);
            let expected: Vec<usize> = filtered().filter(|&n| query.may_match(&filters[n])).collect();
            let mut passing = Vec::new();
            layout.passing(&bytes, &query, |number| passing.push(number));
            passing.sort_unstable();
            assert_eq!(passing, expected);
            let own = |n: usize| FileFilter { stored: layout.column(&bytes, n, orders[n]).unwrap(), added: None };
            assert!(filtered().filter(|&n| own(n).passes(&query)).eq(expected));
        }
    }
}
