//! Where the memory says that a query leads: direct, pattern and semantic wormholes, and weaker synapses like them.

use super::Scope;
use super::model::sigmoid;
use super::ranking::{Lead, Member};
use crate::index::FileId;
use crate::memory::rates::{FAINT, HYBRID_STRENGTH, WORMHOLE_STRENGTH};
use crate::memory::{Activation, Habit, Link, Pattern};
use crate::text::LineTable;

/// A pattern that matches more files than this says too little.
const MAX_PATTERN_FILES: usize = 8;
/// What is left of a synapse's strength when its symbol is no longer in the file.
const SYMBOL_GONE: f32 = 0.7;

/// A member's weight that only a clear lesson about the same query reaches.
pub const SURE_LESSON: f32 = 0.65;

pub struct Lessons {
    /// Of the best match: the overlap of the queries times the weight of the synapse.
    pub strength: f32,
    pub lead: Lead,
}

pub fn recall(scope: &Scope, activations: &[Activation], is_allowed: &impl Fn(FileId) -> bool) -> Option<Lessons> {
    let mut members: Vec<Member> = Vec::new();
    for activation in activations {
        for (link, weight, overlap) in activation.links.iter().filter(|(_, weight, overlap)| weight * overlap >= FAINT)
        {
            members
                .extend(scope.resolve(link.file).map(|file| linked(scope, activation, link, file, *weight, *overlap)));
        }
        for (pattern, weight) in activation.patterns.iter().filter(|(_, weight)| weight * activation.overlap >= FAINT) {
            let route = route(activation, activation.overlap, &format!("pattern synapse {weight:.2} -> {pattern}"));
            // A guess must not outrank, nor take the place of, a file that was really used.
            let is_guess = |member: &Member| {
                !activation.links.iter().any(|(link, ..)| scope.resolve(link.file) == Some(member.file))
            };
            let matching = matching(scope, pattern, weight * activation.overlap).into_iter().filter(is_guess);
            members.extend(matching.map(|member| Member { route: Some(route.clone()), ..member }));
        }
    }
    members.retain(|member| is_allowed(member.file));
    members.sort_by(|a, b| a.file.cmp(&b.file).then(b.weight.total_cmp(&a.weight)));
    members.dedup_by_key(|member| member.file);
    let strength = members.iter().map(|member| member.weight).fold(0.0, f32::max);
    // Sharpened, so that one clear lesson is not diluted by the files that were glanced at on the way.
    members.iter_mut().for_each(|member| member.weight = member.weight.powi(4));
    let lead = Lead::new(mass_of(strength), members).filter(|_| strength >= HYBRID_STRENGTH)?;
    Some(Lessons { strength, lead })
}

/// The winners of a repeated search, once the first is strong enough. They have the search's confidence and no more.
pub fn repeat(scope: &Scope, habit: &Habit) -> Option<(Lead, Option<Lead>)> {
    let ((first, weight), others) =
        habit.winners.split_first().filter(|((_, weight), _)| *weight > WORMHOLE_STRENGTH)?;
    let member = |path: &crate::rel_path::RelPath, weight| {
        Some(Member::new(scope.index.id_of(path.as_str())?, weight, "won this search before"))
    };
    let mut rest: Vec<Member> = others.iter().filter_map(|(path, weight)| member(path, *weight)).collect();
    if let Some((pattern, weight)) = habit.pattern.as_ref().filter(|(_, weight)| *weight >= FAINT) {
        let is_new = |member: &Member| habit.winners.iter().all(|(path, _)| path != scope.path(member.file));
        rest.extend(matching(scope, pattern, *weight).into_iter().filter(is_new));
    }
    Some((Lead::new(habit.confidence, vec![member(first, *weight)?])?, Lead::new(0.5, rest)))
}

/// How likely the memory is to be right at a strength: seldom at the hybrid threshold, and nearly always at 1.
fn mass_of(strength: f32) -> f32 {
    sigmoid(8.5 * (strength - 0.57))
}

fn linked(scope: &Scope, activation: &Activation, link: &Link, file: FileId, weight: f32, overlap: f32) -> Member {
    let defines = |name: &String| {
        let text = scope.text(file).unwrap_or_default();
        let lines = LineTable::new(&text);
        scope.index.spans(file).iter().any(|span| span.name(&lines) == Some(name))
    };
    let symbol = link.symbol.as_ref().map(|symbol| symbol.name.clone()).filter(defines);
    // Only the symbol's own terms can make the overlap greater than the context's, and without it they mean nothing.
    let overlap = if symbol.is_some() { overlap } else { activation.overlap };
    let weight = weight * if link.symbol.is_some() && symbol.is_none() { SYMBOL_GONE } else { 1.0 };
    let (verb, times) = if link.edits > 0 { ("edited", link.edits) } else { ("read", link.reads) };
    let query = if overlap > 0.99 { "this query" } else { "a similar query" };
    let times = if times == 1 { "once".to_owned() } else { format!("{times} times") };
    let kind = symbol.as_ref().map_or("direct".to_owned(), |name| format!("semantic ({name})"));
    let route = route(activation, overlap, &format!("{kind} synapse {weight:.2} -> {}", scope.path(file)));
    Member {
        symbol,
        route: Some(route),
        ..Member::new(file, weight * overlap, format!("{verb} after {query} {times}"))
    }
}

fn matching(scope: &Scope, pattern: &Pattern, weight: f32) -> Vec<Member> {
    let files = scope.index.files_under(&pattern.folder).filter(|(_, info)| pattern.matches(&info.path));
    let members: Vec<_> = files.map(|(file, _)| Member::new(file, weight, format!("matches {pattern}"))).collect();
    if members.len() > MAX_PATTERN_FILES { Vec::new() } else { members }
}

fn route(activation: &Activation, overlap: f32, rest: &str) -> String {
    format!("query -> context {:?} (overlap {overlap:.2}) -> {rest}", activation.text.lines().next().unwrap_or(""))
}
