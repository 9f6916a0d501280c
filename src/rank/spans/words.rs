//! The features of a piece that come from the query's words in its lines.

use super::cut::Shape;
use super::file::CutFile;
use super::finds::Occurrence;
use super::lines::LineKind;
use super::wanted::{MAX_NEEDLES, Wanted};
use crate::protocol::Lines;
use crate::rank::features::{Place, Table};
use crate::rank::query::Form;
use crate::rank::{flag, saturate};

/// Words this far apart, in bytes, are neighbours.
const MAX_PHRASE_GAP: u32 = 5;
/// A quotation that stands in a file more often says nothing of where.
const MAX_QUOTE_SITES: usize = 6;

type Counts = [f32; MAX_NEEDLES];

/// Each needle's weight within this file: the fewer of its pieces hold the term, the more.
pub fn local_weights(file: &CutFile, wanted: &Wanted) -> (Counts, Counts) {
    let mut holders: Counts = [0.0; MAX_NEEDLES];
    for piece in &file.pieces {
        let counts = count(file.finds.within(piece.lines).iter());
        holders.iter_mut().zip(counts).for_each(|(holders, count)| *holders += count.min(1.0));
    }
    let (pieces, mut weights) = (file.pieces.len() as f32, [0.0; MAX_NEEDLES]);
    for (number, needle) in wanted.needles.iter().enumerate() {
        weights[number] = needle.weight.sqrt() * ((pieces + 1.0) / (holders[number] + 0.5)).ln().max(0.05);
    }
    (weights, holders)
}

pub fn describe(file: &CutFile, wanted: &Wanted, table: &mut Table<Place, usize>) {
    let (local, holders) = local_weights(file, wanted);
    for (row, piece) in file.pieces.iter().enumerate() {
        let found = file.finds.within(piece.lines);
        if found.is_empty() {
            continue;
        }
        let half = half_count(piece.lines);
        let all = count(found.iter());
        let in_comments = count(found.iter().filter(|one| file.layout.kind(one.line) == LineKind::Comment));
        let mut add = |feature: Place, value: f32| table[(row, feature)] += value;
        for (number, needle) in wanted.needles.iter().enumerate().filter(|&(number, _)| all[number] > 0.0) {
            let (term, score) = (needle.term, saturate(all[number], half));
            add(Place::Body, needle.weight * score);
            add(Place::Coverage, needle.weight * all[number].min(1.0) / wanted.total_weight);
            add(Place::Local, local[number] * score);
            add(Place::LocalTitle, local[number] * score * flag(term.in_title));
            add(Place::LocalProse, local[number] * score * flag(term.in_prose));
            add(Place::LocalCode, local[number] * score * flag(term.as_code || term.form == Form::Joined));
            add(Place::InCode, local[number] * saturate((all[number] - in_comments[number]).max(0.0), half));
            add(Place::InComments, local[number] * saturate(in_comments[number], half));
            add(Place::Exclusive, needle.weight * all[number].min(1.0) / holders[number].max(1.0));
        }
        add(Place::BestLine, file.finds.best_line(piece.lines, &local).map_or(0.0, |(_, weight)| weight));
        add(Place::Phrases, saturate(phrases(found, wanted, &local), 4.0));
    }
    describe_quotes(file, wanted, table);
    describe_wholes(file, &local, table);
    let floors = [
        (0.1, &[Place::Body][..]),
        (0.5, &[Place::Exclusive]),
        (1.0, &[Place::Local, Place::LocalTitle, Place::LocalProse, Place::LocalCode, Place::Whole]),
        (1.0, &[Place::InCode, Place::InComments, Place::BestLine]),
    ];
    for (floor, scores) in floors {
        scores.iter().for_each(|&score| table.scale(score, floor));
    }
    describe_surroundings(file, table);
}

fn count<'a>(found: impl Iterator<Item = &'a Occurrence>) -> Counts {
    let mut counts = [0.0; MAX_NEEDLES];
    found.for_each(|occurrence| counts[usize::from(occurrence.needle)] += occurrence.worth);
    counts
}

/// As in BM25, longer lines need a term more often to get half of its weight.
fn half_count(lines: Lines) -> f32 {
    0.5 + lines.count() as f32 / 40.0
}

/// The weight of the pairs of terms that follow each other both here and in the query.
fn phrases(found: &[Occurrence], wanted: &Wanted, weights: &Counts) -> f32 {
    let order = |occurrence: &Occurrence| wanted.needles[usize::from(occurrence.needle)].term.order;
    let mut best: Counts = [0.0; MAX_NEEDLES];
    for (at, first) in found.iter().enumerate() {
        let near = found[at + 1..].iter().take_while(|second| second.start <= first.end + MAX_PHRASE_GAP);
        for second in near
            .filter(|second| second.start >= first.end && (1..=2).contains(&order(second).wrapping_sub(order(first))))
        {
            let (first, second) = (usize::from(first.needle), usize::from(second.needle));
            best[first] = best[first].max(weights[first].min(weights[second]));
        }
    }
    best.iter().sum()
}

fn describe_quotes(file: &CutFile, wanted: &Wanted, table: &mut Table<Place, usize>) {
    let mut scores = vec![0.0; file.pieces.len()];
    for quote in &wanted.quotes {
        let sites: Vec<usize> = quote.find_iter(file.text.as_bytes()).take(MAX_QUOTE_SITES + 1).collect();
        if sites.len() <= MAX_QUOTE_SITES {
            let pieces = sites.iter().filter_map(|&site| file.piece_at(file.table.number_at(site)));
            pieces.for_each(|piece| scores[piece] += 1.0 / sites.len() as f32);
        }
    }
    table.fill(Place::Quoted, |piece| saturate(scores[piece], 1.0));
}

/// A block has a share in what the rest of its definition holds.
fn describe_wholes(file: &CutFile, weights: &Counts, table: &mut Table<Place, usize>) {
    let mut scores: Vec<Option<f32>> = vec![None; file.definitions.len()];
    for (row, piece) in file.pieces.iter().enumerate() {
        table[(row, Place::Whole)] = match piece.definition {
            Some(position) if piece.shape == Shape::Block => *scores[position].get_or_insert_with(|| {
                let lines = file.lines_of(position);
                let counts = count(file.finds.within(lines).iter());
                counts.iter().zip(weights).map(|(&count, weight)| weight * saturate(count, half_count(lines))).sum()
            }),
            _ => table[(row, Place::Local)],
        };
    }
}

fn describe_surroundings(file: &CutFile, table: &mut Table<Place, usize>) {
    let scores: Vec<f32> = table.column(Place::Local).collect();
    let mut sorted = scores.clone();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let rank = |score: f32| sorted.partition_point(|&other| other > score) as f32;
    table.fill(Place::LocalRank, |row| flag(scores[row] > 0.0) / (1.0 + rank(scores[row])).sqrt());
    let at = |row: usize| scores.get(row).copied().unwrap_or(0.0);
    table.fill(Place::Beside, |row| at(row.wrapping_sub(1)).max(at(row + 1)));

    let outermost = |row: usize| file.pieces[row].definition.map(|own| file.definitions[own].parent.unwrap_or(own));
    let mut best = vec![0.0f32; file.definitions.len()];
    for (row, &score) in scores.iter().enumerate() {
        if let Some(owner) = outermost(row) {
            best[owner] = best[owner].max(score);
        }
    }
    table.fill(Place::Kin, |row| outermost(row).map_or(scores[row], |owner| best[owner]));
    let best_coverage = table.max(Place::Coverage);
    table.fill(Place::BestCoverage, |_| best_coverage);
}
