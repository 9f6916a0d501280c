//! Chooses the candidates for `next`, and gathers their features.

use rustc_hash::FxHashMap;

use super::files;
use super::situation::{MAX_ANCHORS, Situation};
use crate::base::text::{self, LineTable};
use crate::index::{FileId, Marks, outline};
use crate::rank::features::history::{self, Recollection};
use crate::rank::features::{Next, Table};
use crate::rank::query::matches::{MatchedTerm, Matches};
use crate::rank::query::{Form, Query};
use crate::rank::{Scope, flag, lessons, neighbours, saturate};

/// For how many of the task's files the text is read.
const MAX_READ_ANCHORS: usize = 3;
const MAX_NAMES: usize = 60;
/// A name that more files than this define or use ties none of them to the last file.
const MAX_DEFINERS: usize = 4;
const MAX_USERS: usize = 60;

pub type Scores = FxHashMap<FileId, f32>;

/// Each kind of evidence as scores, with how many of its best files it may put forward.
#[derive(Default)]
struct Evidence(Vec<(Next, usize, Scores)>);

pub fn candidates(scope: &Scope, situation: &Situation, limit: usize) -> Table<Next> {
    let mut evidence = Evidence::default();
    let searches = situation.session.map_or(&[][..], |session| &session.searches);
    let all_searches = searches.iter().rev().map(|cue| cue.text.as_str()).collect::<Vec<_>>().join("\n");
    let texts = [searches.last().map_or("", |cue| &cue.text), &all_searches];
    let [last_search, all_searches] = texts.map(|text| Query::parse(text, scope.index));
    let task = situation.task.map_or_else(|| Query::parse("", scope.index), |cue| Query::recalled(cue, scope.index));
    let [of_task, of_last_search, of_searches] =
        [&task, &last_search, &all_searches].map(|q| Matches::new(q, scope.index, false));
    let recollection = Recollection::of(&task, scope.commit_index);

    let likely = situation.session.iter().flat_map(|session| &session.likely);
    let likely: Scores = likely.filter_map(|(path, p)| Some((scope.index.id_of(path.as_str())?, *p))).collect();
    evidence.0.push((Next::Likely, 20, likely.iter().map(|(&file, p)| (file, p.sqrt())).collect()));
    evidence.0.push((Next::DefinesSearched, 5, definers(&of_searches)));
    evidence.0.push((Next::DefinesTask, 5, definers(&of_task)));
    let activations = situation.task.map_or(Vec::new(), |cue| scope.network.activate(cue));
    let own_lesson = |file: &FileId| situation.used.contains(file);
    let remembered = lessons::remembered(scope, &activations).into_iter().filter(|(file, _)| !own_lesson(file));
    evidence.0.push((Next::Remembered, 5, remembered.map(|(file, score)| (file, saturate(score, 0.2))).collect()));
    if !scope.without.spreading {
        evidence.add_links(scope, &situation.anchors);
    }
    evidence.add_structure(scope, situation);

    let is_new = |&(file, _): &(FileId, f32)| !situation.used.contains(&file);
    let mut files: Vec<FileId> = Vec::new();
    for (_, count, scores) in &evidence.0 {
        // Where the evidence cannot tell files apart, the task's words do.
        let scored = scores.iter().map(|(&file, &score)| (file, score * (1.0 + of_task.relative(file)))).filter(is_new);
        files.extend(scope.best(scored, *count).iter().map(|&(file, _)| file));
    }
    for (matches, count) in [(&of_task, limit.max(20)), (&of_last_search, 8), (&of_searches, 10)] {
        files.extend(matches.leaders(scope, |file| !situation.used.contains(&file), count));
    }
    files.extend(recollection.leaders(scope).filter(|file| !situation.used.contains(file)).take(6));
    for &anchor in situation.anchors.iter().take(2) {
        let folder = scope.path(anchor).folder();
        let siblings = scope.index.files_in(folder);
        let appeal =
            siblings.map(|(file, info)| (file, 0.1 + of_task.relative(file) + 0.02 * (info.words as f32).ln_1p()));
        files.extend(scope.best(appeal.filter(is_new), 6).iter().map(|&(file, _)| file));
    }
    files.sort_by_key(|&file| scope.path(file));
    files.dedup();

    let mut table = Table::new(files);
    for (feature, _, scores) in &evidence.0 {
        table.fill(*feature, |file| scores.get(&file).copied().unwrap_or(0.0));
    }
    for (feature, matches) in
        [(Next::Task, &of_task), (Next::LastSearch, &of_last_search), (Next::Searches, &of_searches)]
    {
        table.fill(feature, |file| matches.relative(file));
    }
    table.fill(Next::LogLikely, |file| likely.get(&file).map_or(0.0, |p| (1.0 + (p + 0.0005).ln() / 8.0).max(0.0)));
    table.fill(Next::SimilarCommits, |file| recollection.similarity(scope, file));
    table.scale(Next::SimilarCommits, 0.05);
    for (row, held) in of_task.held_by(&table.candidates).into_iter().enumerate() {
        let in_name = held.iter().filter(|(_, posting)| posting.marks.has(Marks::IN_FILE_NAME));
        table[(row, Next::TaskInName)] =
            saturate(in_name.map(|&(number, _)| of_task.terms[number].term.weight).sum(), 0.5);
    }
    let left: f32 = table.candidates.iter().filter_map(|file| likely.get(file)).sum();
    table.fill(Next::LikelyLeft, |_| left.min(1.0));
    files::describe(scope, situation, &mut table);
    table
}

impl Evidence {
    /// One hop from the task's files, through commits and through synapses.
    fn add_links(&mut self, scope: &Scope, anchors: &[FileId]) {
        let [mut last, mut any, mut first, mut only, mut wired_last, mut wired_any] = <[Scores; 6]>::default();
        for (rank, &anchor) in
            anchors.iter().enumerate().filter(|&(rank, _)| rank < MAX_ANCHORS || rank == anchors.len() - 1)
        {
            let own_commits = scope.commit_index.file(scope.path(anchor).as_str()).map_or(0.0, |history| history.ever);
            for (number, share) in history::co_changes(scope, anchor).into_iter().filter(|&(_, share)| share > 0.003) {
                let Some(file) = scope.id_in_history(number) else { continue };
                raise(&mut any, file, share.sqrt());
                raise(&mut last, file, share.sqrt() * flag(rank == 0));
                raise(&mut first, file, share.sqrt() * flag(rank == anchors.len() - 1));
                raise(
                    &mut only,
                    file,
                    (share * own_commits / (scope.commit_index.files[number as usize].ever + 1.0)).min(1.0).sqrt(),
                );
            }
            let partners =
                scope.network.key(scope.path(anchor).as_str()).into_iter().flat_map(|key| scope.network.partners(key));
            for (file, weight) in
                partners.filter_map(|(key, weight)| Some((scope.resolve(key)?, saturate(weight, 0.3))))
            {
                raise(&mut wired_any, file, weight);
                raise(&mut wired_last, file, weight * flag(rank == 0));
            }
        }
        self.0.extend([
            (Next::ChangesWithLast, 12, last),
            (Next::ChangesWithAny, 12, any),
            (Next::ChangesWithFirst, 0, first),
            (Next::ChangesOnlyWith, 3, only),
            (Next::WiredToLast, 8, wired_last),
            (Next::WiredToAny, 8, wired_any),
        ]);
    }

    /// Tests, imports and shared names.
    fn add_structure(&mut self, scope: &Scope, situation: &Situation) {
        let ones = |files: Vec<FileId>| files.into_iter().map(|file| (file, 1.0));
        let (mut counterparts, mut imports) = (Scores::default(), Scores::default());
        for (rank, &anchor) in situation.anchors.iter().enumerate().take(MAX_ANCHORS) {
            counterparts.extend(ones(neighbours::counterparts(scope, anchor)));
            let text = if rank < MAX_READ_ANCHORS { scope.text(anchor).unwrap_or_default() } else { String::new() };
            let outline = outline::scan(scope.path(anchor), &text);
            imports.extend(ones(neighbours::imports(scope, anchor, &text, &outline.imports)));
            if rank > 0 {
                continue;
            }
            let importers = neighbours::importers(scope, anchor);
            let exclusiveness = 1.0 / (importers.len() as f32).ln_1p().max(1.0);
            let visit = situation.session.and_then(|session| session.task_visits().next());
            let lines = visit.filter(|visit| scope.resolve(visit.file) == Some(anchor)).and_then(|visit| visit.lines);
            let (first, last) = lines.unwrap_or((1, u32::MAX));
            let defined = outline.definitions.iter().filter(|d| d.end_line >= first && d.line <= last).map(|d| d.name);
            let used = text::words(LineTable::new(&text).range(first, last)).map(|(_, word)| word);
            self.0.extend([
                (Next::CounterpartOfLast, 0, counterparts.clone()),
                (Next::ImportedByLast, 10, imports.clone()),
                (Next::ImportsLast, 6, importers.into_iter().map(|file| (file, exclusiveness)).collect()),
                (Next::DefinesWhatLastUses, 8, sharing(scope, anchor, used, Sharers::Definers)),
                (Next::UsesWhatLastDefines, 8, sharing(scope, anchor, defined, Sharers::Users)),
            ]);
        }
        self.0.extend([(Next::CounterpartOfAny, 10, counterparts), (Next::ImportedByAny, 5, imports)]);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sharers {
    Definers,
    Users,
}

/// The other files that define, or else that use, the commonest of some names.
fn sharing<'a>(scope: &Scope, own: FileId, names: impl Iterator<Item = &'a str>, sharers: Sharers) -> Scores {
    let defining = sharers == Sharers::Definers;
    let mut counts: FxHashMap<&str, u32> = FxHashMap::default();
    let is_distinctive = |name: &&str| name.len() >= 5 && name.contains(|c: char| c == '_' || c.is_uppercase());
    names.filter(is_distinctive).for_each(|name| *counts.entry(name).or_default() += 1);
    let mut names: Vec<(&str, u32)> = counts.into_iter().collect();
    names.sort_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    let mut scores = Scores::default();
    for (name, count) in names.into_iter().take(MAX_NAMES) {
        let mut postings = text::terms(name).last().map_or(Vec::new(), |term| scope.index.postings(term));
        postings.retain(|posting| !defining || posting.marks.has(Marks::DEFINED));
        if postings.len() <= if defining { MAX_DEFINERS } else { MAX_USERS } {
            let worth = (count as f32).ln_1p() / postings.len() as f32;
            postings.iter().filter(|p| p.file != own).for_each(|p| *scores.entry(p.file).or_default() += worth);
        }
    }
    scores.values_mut().for_each(|score| *score = saturate(*score, 2.0));
    scores
}

/// The files that define a query's words, each word shared among its definers.
fn definers(matches: &Matches) -> Scores {
    let mut scores = Scores::default();
    for MatchedTerm { term, spread, .. } in matches.terms.iter().filter(|matched| matched.term.form != Form::Part) {
        for &file in spread.definers.iter().filter(|_| spread.definers.len() <= MAX_USERS) {
            *scores.entry(file).or_default() += term.weight / spread.definers.len() as f32;
        }
    }
    scores.values_mut().for_each(|score| *score = saturate(*score, 0.5));
    scores
}

pub fn raise(scores: &mut Scores, file: FileId, score: f32) {
    let known = scores.entry(file).or_default();
    *known = known.max(score);
}
