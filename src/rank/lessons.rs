//! Where the memory says that a query leads: direct, pattern and semantic wormholes, and weaker synapses like them.

use rustc_hash::FxHashMap;

use super::features::Claim;
use super::lead::{Lead, Member, Pointer};
use super::spans::staleness::{self, Sighting};
use super::{Scope, cue_of_failure, flag, saturate};
use crate::index::FileId;
use crate::memory::event::Cue;
use crate::memory::rates::FAINT;
use crate::memory::{Activation, Link, Pattern, Spot, TrackRecord, WokenLink};

/// A pattern that matches more files than this says too little.
const MAX_PATTERN_FILES: usize = 8;
/// Each symbol costs a read of its file, so only those of the strongest synapses are looked for.
const MAX_LINKS: usize = 8;

/// What the contexts that a query has woken say of the files.
#[derive(Default)]
pub struct Lessons {
    /// The strongest for each file, strongest first.
    pub all: Vec<Lesson>,
    /// How strongly all the contexts together point to each file.
    pub similar: FxHashMap<FileId, f32>,
    /// The files, and the lines, that were judged wrong for this very query.
    pub rejected: Vec<FileId>,
    pub rejected_spots: Vec<(FileId, Spot)>,
}

pub struct Lesson {
    /// Its weight is the lesson's strength: the queries' overlap, times the synapse, times the say of its context.
    pub member: Member,
    /// It is about an error that was fixed before.
    pub is_fix: bool,
    record: TrackRecord,
    was_confirmed: bool,
}

/// The contexts that a query wakes. Those of errors are matched with what would be kept of it as an error.
pub fn activate(scope: &Scope, text: &str, cue: &Cue) -> Vec<Activation> {
    let mut activations = scope.network.activate(cue);
    if scope.network.knows_errors()
        && text.contains(|c: char| c.is_ascii_digit() || c == '/')
        && let Some(gist) = cue_of_failure(text, scope.index).filter(|gist| gist != cue)
    {
        activations.retain(|activation| !activation.is_error);
        activations.extend(scope.network.activate(&gist).into_iter().filter(|activation| activation.is_error));
    }
    activations
}

/// How strongly the woken contexts, all together, point to each file.
pub fn remembered(scope: &Scope, activations: &[Activation]) -> FxHashMap<FileId, f32> {
    let mut scores = FxHashMap::default();
    for woken in activations.iter().flat_map(|activation| &activation.links) {
        if let Some(file) = scope.resolve(woken.link.file) {
            *scores.entry(file).or_default() += woken.strength();
        }
    }
    scores
}

impl Lessons {
    pub fn of(scope: &Scope, activations: &[Activation], is_allowed: impl Fn(FileId) -> bool) -> Self {
        let inhibitions = activations.iter().flat_map(|activation| &activation.inhibitions);
        let rejected: Vec<FileId> = inhibitions.filter_map(|&(file, _)| scope.resolve(file)).collect();
        let mut rejected_spots = Vec::new();
        for WokenLink { link, .. } in activations.iter().filter(|one| one.is_same).flat_map(|one| &one.links) {
            let wrong = link.spots.iter().filter(|spot| spot.weight < 0.0);
            rejected_spots.extend(wrong.filter_map(|spot| Some((scope.resolve(link.file)?, spot.clone()))));
        }
        let is_allowed = |file: FileId| is_allowed(file) && !rejected.contains(&file);
        let mut all = linked_files(scope, activations, &is_allowed);
        all.extend(activations.iter().flat_map(|activation| guessed_files(scope, activation)));
        all.retain(|lesson| is_allowed(lesson.member.file));
        all.sort_by(|a, b| a.member.file.cmp(&b.member.file).then(b.strength().total_cmp(&a.strength())));
        all.dedup_by_key(|lesson| lesson.member.file);
        let path = |lesson: &Lesson| scope.path(lesson.member.file);
        all.sort_by(|a, b| b.strength().total_cmp(&a.strength()).then_with(|| path(a).cmp(path(b))));
        Self { all, similar: remembered(scope, activations), rejected, rejected_spots }
    }

    /// One lesson as a lead.
    pub fn lead(&self, lesson: &Lesson) -> Option<Lead> {
        let rival = self.all.iter().find(|other| other.member.file != lesson.member.file).map_or(0.0, Lesson::strength);
        Some(Lead::new(Claim::IsLesson, vec![lesson.member.clone()])?.with([
            (Claim::Strength, lesson.strength()),
            (Claim::Rival, rival),
            (Claim::Hits, saturate(lesson.record.hits, 1.0)),
            (Claim::Misses, saturate(lesson.record.misses, 1.0)),
            (Claim::WasConfirmed, flag(lesson.was_confirmed)),
        ]))
    }
}

impl Lesson {
    pub fn strength(&self) -> f32 {
        self.member.weight
    }
}

/// The files that synapses lead to.
fn linked_files(scope: &Scope, activations: &[Activation], is_allowed: &impl Fn(FileId) -> bool) -> Vec<Lesson> {
    let links = activations.iter().flat_map(|activation| activation.links.iter().map(move |link| (activation, link)));
    let mut links: Vec<_> = links.filter(|(_, woken)| woken.strength() >= FAINT).collect();
    links.sort_by(|(_, a), (_, b)| b.strength().total_cmp(&a.strength()));
    let mut lessons = Vec::new();
    for (activation, woken) in links {
        let file = scope.resolve(woken.link.file);
        let sighting = match &woken.link.symbol {
            Some(symbol) if lessons.len() < MAX_LINKS => staleness::follow(scope, symbol, file),
            _ => file.map(|file| Sighting { file, is_defined: false, trust: 1.0 }),
        };
        if let Some(sighting) = sighting.filter(|sighting| is_allowed(sighting.file)) {
            lessons.push(Lesson {
                member: linked(scope, activation, woken, &sighting),
                is_fix: activation.is_error,
                record: activation.record,
                was_confirmed: woken.link.edits + woken.link.good_verdicts > 0,
            });
        }
    }
    lessons
}

/// The files that only a context's patterns lead to. A guess must not take the place of a file that was really used.
fn guessed_files(scope: &Scope, activation: &Activation) -> Vec<Lesson> {
    let is_guess =
        |member: &Member| activation.links.iter().all(|woken| scope.resolve(woken.link.file) != Some(member.file));
    let mut lessons = Vec::new();
    for (pattern, weight) in activation.patterns.iter().filter(|(_, weight)| weight * activation.overlap >= FAINT) {
        let route = route(activation, activation.overlap, &format!("pattern synapse {weight:.2} -> {pattern}"));
        for member in matching(scope, pattern, weight * activation.overlap).into_iter().filter(is_guess) {
            let member = Member { route: Some(route.clone()), ..member };
            lessons.push(Lesson { member, is_fix: false, record: activation.record, was_confirmed: false });
        }
    }
    lessons
}

fn linked(scope: &Scope, activation: &Activation, woken: &WokenLink, seen: &Sighting) -> Member {
    let &WokenLink { ref link, weight, overlap } = woken;
    let (file, weight) = (seen.file, weight * seen.trust);
    let symbol = if seen.is_defined { link.symbol.as_ref().map(|symbol| symbol.name.clone()) } else { None };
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
    // Lines are of the file that they were learned in, while a definition may have moved to another.
    let spots = if scope.resolve(link.file) == Some(file) { &link.spots[..] } else { &[] };
    let best = spots.first().map_or(0.0, |best| best.weight);
    let spots = spots.iter().filter(|spot| spot.weight > 0.0 && spot.weight >= best / 2.0).cloned().map(Pointer::Spot);
    let mut pointers: Vec<Pointer> = spots.collect();
    if pointers.is_empty() {
        pointers.extend(symbol.map(|name| Pointer::Definition { name, line: None }));
    }
    let why = format!("{verb} {which} {query} {times}");
    Member { route: Some(route), ..Member::new(file, weight * overlap, why).at(pointers) }
}

fn matching(scope: &Scope, pattern: &Pattern, weight: f32) -> Vec<Member> {
    let files = scope.index.files_in(&pattern.folder).filter(|(_, info)| pattern.matches(&info.path));
    let members: Vec<_> = files.map(|(file, _)| Member::new(file, weight, format!("matches {pattern}"))).collect();
    if members.len() > MAX_PATTERN_FILES { Vec::new() } else { members }
}

fn route(activation: &Activation, overlap: f32, rest: &str) -> String {
    format!("query -> context {:?} (overlap {overlap:.2}) -> {rest}", activation.text.lines().next().unwrap_or(""))
}
