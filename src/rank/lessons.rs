//! Where the memory says that a query leads: direct, pattern and semantic wormholes, and weaker synapses like them.

use super::model::sigmoid;
use super::ranking::{Lead, Member, Ranking};
use super::spans::staleness::{self, Sighting};
use super::{Scope, cue_of_failure, spans};
use crate::base::rel_path::RelPath;
use crate::index::FileId;
use crate::memory::event::Cue;
use crate::memory::rates::FAINT;
use crate::memory::{Activation, Habit, Link, Pattern, WokenLink, failure};
use crate::protocol::Hit;

/// A pattern that matches more files than this says too little.
const MAX_PATTERN_FILES: usize = 8;
/// Each symbol costs a read of its file, so only those of the strongest synapses are looked for.
const MAX_LINKS: usize = 8;

/// A member's weight that only a clear lesson about the same query reaches.
pub const SURE_LESSON: f32 = 0.65;

pub struct Lessons {
    /// The best match, the overlap of the queries times the weight of the synapse, is strong enough to answer alone.
    pub is_wormhole: bool,
    /// The best match is with an error that was fixed before.
    pub is_fix: bool,
    pub lead: Lead,
}

/// The contexts that a query wakes. Those of errors are matched with what would be kept of it as an error.
pub fn activate(scope: &Scope, text: &str, cue: &Cue) -> Vec<Activation> {
    let mut activations = scope.network.activate(cue);
    let may_differ = scope.network.knows_errors() && text.contains(|c: char| c.is_ascii_digit() || c == '/');
    if let Some(gist) = may_differ.then(|| cue_of_failure(text, scope.index)).flatten().filter(|gist| gist != cue) {
        activations.retain(|activation| !activation.is_error);
        activations.extend(scope.network.activate(&gist).into_iter().filter(|activation| activation.is_error));
    }
    activations
}

/// The files that were judged wrong for this query.
pub fn rejected(scope: &Scope, activations: &[Activation]) -> Vec<FileId> {
    let inhibitions = activations.iter().flat_map(|activation| &activation.inhibitions);
    inhibitions.filter_map(|&(file, _)| scope.resolve(file)).collect()
}

/// Where this failure was fixed before, if the memory knows it.
pub fn fix_of(scope: &Scope, message: &str) -> Option<Hit> {
    let cue = scope.network.knows_errors().then(|| cue_of_failure(message, scope.index))??;
    let mut activations = scope.network.activate(&cue);
    let rejected = rejected(scope, &activations);
    activations.retain(|activation| activation.is_error);
    for Activation { text, links, patterns, .. } in &mut activations {
        let may_fix = |file: FileId| failure::may_share_fix(text, &cue.text, scope.path(file).as_str());
        links.retain(|woken| scope.resolve(woken.link.file).is_none_or(may_fix));
        patterns.retain(|_| failure::frames(text).eq(failure::frames(&cue.text)));
    }
    let mut ranking = Ranking::default();
    ranking.blend(scope, recall(scope, &activations, &|file| !rejected.contains(&file))?.lead);
    ranking.top(scope, 1).pop().map(|entry| spans::hit(scope, entry, &[], false))
}

pub fn recall(scope: &Scope, activations: &[Activation], is_allowed: &impl Fn(FileId) -> bool) -> Option<Lessons> {
    let rates = scope.network.rates();
    let (mut members, best_fix) = linked_files(scope, activations, is_allowed);
    members.extend(activations.iter().flat_map(|activation| guessed_files(scope, activation)));
    members.retain(|member| is_allowed(member.file));
    members.sort_by(|a, b| a.file.cmp(&b.file).then(b.weight.total_cmp(&a.weight)));
    members.dedup_by_key(|member| member.file);
    let strength = members.iter().map(|member| member.weight).fold(0.0, f32::max);
    // Sharpened, so that one clear lesson is not diluted by the files that were glanced at on the way.
    members.iter_mut().for_each(|member| member.weight = member.weight.powi(4));
    let lead = Lead::new(mass_of(strength), members).filter(|_| strength >= rates.hybrid_strength)?;
    Some(Lessons { is_wormhole: strength > rates.wormhole_strength, is_fix: best_fix >= strength, lead })
}

/// The files that synapses lead to, and the weight of the best among them that fixed an error.
fn linked_files(scope: &Scope, activations: &[Activation], is_allowed: &impl Fn(FileId) -> bool) -> (Vec<Member>, f32) {
    let links = activations.iter().flat_map(|activation| activation.links.iter().map(move |link| (activation, link)));
    let mut links: Vec<_> = links.filter(|(_, woken)| woken.strength() >= FAINT).collect();
    links.sort_by(|(_, a), (_, b)| b.strength().total_cmp(&a.strength()));
    let (mut members, mut best_fix) = (Vec::new(), 0.0f32);
    for (activation, woken) in links {
        let file = scope.resolve(woken.link.file);
        let sighting = match woken.link.symbol.as_ref().filter(|_| members.len() < MAX_LINKS) {
            Some(symbol) => staleness::follow(scope, symbol, file),
            None => file.map(|file| Sighting { file, is_defined: false, trust: 1.0 }),
        };
        if let Some(sighting) = sighting.filter(|sighting| is_allowed(sighting.file)) {
            let member = linked(scope, activation, woken, &sighting);
            best_fix = best_fix.max(if activation.is_error { member.weight } else { 0.0 });
            members.push(member);
        }
    }
    (members, best_fix)
}

/// The files that only a context's patterns lead to. A guess must not take the place of a file that was really used.
fn guessed_files(scope: &Scope, activation: &Activation) -> Vec<Member> {
    let is_guess =
        |member: &Member| activation.links.iter().all(|woken| scope.resolve(woken.link.file) != Some(member.file));
    let mut members = Vec::new();
    for (pattern, weight) in activation.patterns.iter().filter(|(_, weight)| weight * activation.overlap >= FAINT) {
        let route = route(activation, activation.overlap, &format!("pattern synapse {weight:.2} -> {pattern}"));
        let matching = matching(scope, pattern, weight * activation.overlap).into_iter().filter(is_guess);
        members.extend(matching.map(|member| Member { route: Some(route.clone()), ..member }));
    }
    members
}

/// The winners of a repeated search, once the first is strong enough. They have the search's confidence and no more.
pub fn repeat(scope: &Scope, habit: &Habit) -> Option<(Lead, Option<Lead>)> {
    let ((first, weight), others) =
        habit.winners.split_first().filter(|((_, weight), _)| *weight > scope.network.rates().wormhole_strength)?;
    let member =
        |path: &RelPath, weight| Some(Member::new(scope.index.id_of(path.as_str())?, weight, "won this search before"));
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

fn linked(scope: &Scope, activation: &Activation, woken: &WokenLink, seen: &Sighting) -> Member {
    let &WokenLink { ref link, weight, overlap } = woken;
    let (file, weight) = (seen.file, weight * seen.trust);
    let symbol = link.symbol.as_ref().filter(|_| seen.is_defined).map(|symbol| symbol.name.clone());
    // Only the symbol's own terms can make the overlap greater than the context's, and without it they mean nothing.
    let overlap = if symbol.is_some() { overlap } else { activation.overlap };
    let (verb, times) = match link {
        Link { edits: 1.., .. } => ("edited after", link.edits),
        Link { good_verdicts: 1.., .. } => ("marked good for", link.good_verdicts),
        _ => ("read after", link.reads),
    };
    let which = if overlap > 0.99 { "this" } else { "a similar" };
    let query = if activation.is_error { "error" } else { "query" };
    let times = if times == 1 { "once".to_owned() } else { format!("{times} times") };
    let kind = symbol.as_ref().map_or("direct".to_owned(), |name| format!("semantic ({name})"));
    let route = route(activation, overlap, &format!("{kind} synapse {weight:.2} -> {}", scope.path(file)));
    Member {
        symbol,
        route: Some(route),
        ..Member::new(file, weight * overlap, format!("{verb} {which} {query} {times}"))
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
