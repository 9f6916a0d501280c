//! The features of a piece that come from the name of its definition, and of the one around that.

use rustc_hash::FxHashMap;

use super::cut::Shape;
use super::file::CutFile;
use super::wanted::Wanted;
use crate::base::text;
use crate::index::outline::Kind;
use crate::protocol::Lines;
use crate::rank::features::{Place, Table};
use crate::rank::query::{Form, Term};
use crate::rank::{flag, saturate};

/// How many of the best pieces are read for the names that they use.
const CALLERS: usize = 3;

/// What the query holds of one name.
#[derive(Clone, Copy, Default)]
pub struct NameMatch<'a> {
    pub weight: f32,
    title_weight: f32,
    /// The share of the name's letters that the query's terms cover.
    covered: f32,
    /// The word of the query that is the whole name.
    whole: Option<&'a Term>,
}

pub fn name_match<'a>(file: &CutFile, wanted: &Wanted<'a>, position: usize) -> NameMatch<'a> {
    let (mut found, line) = (NameMatch::default(), file.definitions[position].line);
    let occurrences = file.finds.within(Lines { first: line, last: line });
    if occurrences.is_empty() {
        return found;
    }
    let Some(name) = file.name(position).map(|name| name.trim_matches('_')) else { return found };
    let start = file.offset_of(name) as u32;
    let (end, mut covered_to, mut letters) = (start + name.len() as u32, start, 0);
    for occurrence in occurrences.iter().filter(|one| one.start >= start && one.end <= end) {
        let needle = &wanted.needles[usize::from(occurrence.needle)];
        found.weight += occurrence.worth * needle.weight;
        found.title_weight += occurrence.worth * needle.weight * flag(needle.term.in_title);
        letters += occurrence.end.saturating_sub(occurrence.start.max(covered_to));
        covered_to = covered_to.max(occurrence.end);
        let is_whole = (occurrence.start, occurrence.end) == (start, end) && occurrence.worth == 1.0;
        if is_whole && needle.term.form != Form::Part {
            found.whole = Some(needle.term);
        }
    }
    found.covered = (letters as f32 / name.bytes().filter(|&byte| byte != b'_').count().max(1) as f32).min(1.0);
    found
}

/// Call it once the features of the words are there.
pub fn describe(file: &CutFile, wanted: &Wanted, table: &mut Table<Place, usize>) {
    let matches: Vec<NameMatch> = (0..file.definitions.len()).map(|at| name_match(file, wanted, at)).collect();
    let mut namesakes: FxHashMap<usize, f32> = FxHashMap::default();
    matches.iter().filter_map(|found| found.whole).for_each(|term| *namesakes.entry(term.order).or_default() += 1.0);
    for (row, piece) in file.pieces.iter().enumerate() {
        let Some(position) = piece.definition.or_else(|| declared_in(file, piece.lines, &matches)) else { continue };
        let definition = &file.definitions[position];
        // The lines between a type's members are the type's, as its members are.
        let is_between_members = piece.shape == Shape::Block && matches!(definition.kind, Kind::Type | Kind::Block);
        let owner = if is_between_members { Some(position) } else { definition.parent };
        let (own, owner) = (matches[position], owner.map(|owner| matches[owner]).unwrap_or_default());
        let mut set = |feature: Place, value: f32| table[(row, feature)] = value;
        set(Place::Name, own.weight);
        set(Place::TitleName, own.title_weight);
        set(Place::NameCovered, own.covered);
        set(Place::OwnerName, owner.weight);
        if let Some(term) = own.whole {
            let alone = 1.0 / namesakes[&term.order].sqrt();
            set(Place::Named, alone * saturate(term.weight, 0.3));
            set(Place::NamedInTitle, alone * flag(term.in_title));
            set(Place::NamedAsCode, alone * flag(term.as_code));
            set(Place::NamedInProse, alone * flag(term.in_prose && (term.as_code || term.capitalised)));
        }
        if let Some(term) = owner.whole {
            set(Place::OwnerNamed, saturate(term.weight, 0.3));
            set(Place::OwnerNamedInTitle, flag(term.in_title));
            set(Place::Member, flag(own.whole.is_some_and(|member| member.owner == Some(term.order))));
        }
    }
    [Place::Name, Place::TitleName, Place::OwnerName].into_iter().for_each(|score| table.scale(score, 0.5));
    describe_calls(file, table);
}

/// The declaration in a stretch whose name matches best.
fn declared_in(file: &CutFile, lines: Lines, matches: &[NameMatch]) -> Option<usize> {
    let from = file.definitions.partition_point(|definition| definition.line < lines.first);
    let inside = (from..file.definitions.len()).take_while(|&at| file.definitions[at].line <= lines.last);
    inside.filter(|&at| matches[at].weight > 0.0).max_by(|&a, &b| matches[a].weight.total_cmp(&matches[b].weight))
}

/// The fault is often in a helper of the function that the query names.
fn describe_calls(file: &CutFile, table: &mut Table<Place, usize>) {
    let promise = |row: usize| (table[(row, Place::Local)] + table[(row, Place::Named)]) / 2.0;
    let mut best: Vec<(usize, f32)> = (0..file.pieces.len()).map(|row| (row, promise(row))).collect();
    best.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut called: FxHashMap<&str, f32> = FxHashMap::default();
    for &(row, promise) in best.iter().take(CALLERS) {
        let piece = &file.pieces[row];
        let own = piece.definition.and_then(|position| file.name(position));
        let words = text::words(file.table.range(piece.lines.first, piece.lines.last)).map(|(_, word)| word);
        for word in words.filter(|word| Some(*word) != own) {
            called.entry(word).or_insert(promise);
        }
    }
    let name = |row: usize| file.name(file.pieces[row].definition?);
    table.fill(Place::CalledByBest, |row| name(row).and_then(|name| called.get(name)).copied().unwrap_or(0.0));
}
