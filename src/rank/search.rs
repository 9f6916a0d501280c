//! The two stages of a search: files and commits choose and score the candidates, and then use has its say.

use super::candidates;
use super::features::usage::{self, Evidence};
use super::features::{Feature, Find, Table, Usage};
use super::lessons::Lessons;
use super::query::Form;
use super::query::filter::Filter;
use super::query::matches::Matches;
use super::query::terms::Terms;
use super::ranking::{Entry, Ranking};
use super::request::Asked;
use super::working_set::{self, Scores, WorkingSet};
use super::{Scope, flag};
use crate::index::FileId;
use crate::memory::rates::STRONG_SYNAPSE;
use crate::protocol::FindRequest;

/// How many of the first stage's best files the second judges, beside those that use puts forward.
const REJUDGED: usize = 24;
/// How many of them activation spreads from.
const SPREAD_SOURCES: usize = 3;
/// How many of the files of similar queries become candidates.
const BY_SIMILAR_QUERIES: usize = 8;
/// A file that holds none of the query's words is named only if it is this likely.
const WORTH_A_GUESS: f32 = 0.005;

pub struct Searched {
    pub content: Table<Find>,
    /// None while the memory knows no file.
    pub usage: Option<Table<Usage>>,
    /// Each candidate's probability after the first stage, best first.
    pub by_content: Vec<(FileId, f32)>,
    /// How many files match.
    pub matched: usize,
}

pub struct Search<'a> {
    pub scope: &'a Scope<'a>,
    pub request: &'a FindRequest,
    pub asked: &'a Asked<'a>,
    pub filter: &'a Filter,
    pub lessons: &'a Lessons,
    /// The query is nothing but a path, a name or a trace, so a file with none of its words is no answer.
    pub is_look_up: bool,
}

impl Search<'_> {
    /// Fills the ranking. `nominees` are candidates whatever their score.
    pub fn run(&self, mut nominees: Vec<FileId>, ranking: &mut Ranking) -> Searched {
        let &Self { scope, request, asked, filter, lessons, is_look_up } = self;
        let matches = Matches::new(asked.query(), scope.index, request.typing);
        let working_set =
            if scope.network.knows_files() { WorkingSet::of(scope, asked) } else { WorkingSet::default() };
        let mut in_use = working_set.files(scope);
        let similar = lessons.similar.iter().map(|(&file, &score)| (file, score * flag(matches.relative(file) > 0.0)));
        in_use.extend(scope.best(similar, BY_SIMILAR_QUERIES).into_iter().map(|(file, _)| file));
        nominees.extend(lessons.all.iter().map(|lesson| lesson.member.file));

        let terms = Terms { query: asked.query(), matches: &matches, mentions: &asked.mentions };
        let found = candidates::search(scope, &terms, filter, nominees.clone(), &in_use, request.limit);
        ranking.score(&found.table, &scope.models.find);
        let by_content = scope.best(ranking.entries.iter().map(|entry| (entry.file, entry.probability)), usize::MAX);

        let mut usage = None;
        if scope.network.knows_files() {
            let (wired_to_best, strong_partners) = self.spread(&by_content);
            let mut files: Vec<FileId> =
                by_content.iter().take(REJUDGED.max(request.limit)).map(|&(file, _)| file).collect();
            files.extend(
                nominees.into_iter().chain(in_use).chain(strong_partners.iter().map(|&(_, partner, _)| partner)),
            );
            files.retain(|&file| filter.allows(scope.path(file)));
            files.sort_by_key(|&file| scope.path(file));
            files.dedup();
            let own_matches =
                if asked.is_follow_up() { &Matches::new(&asked.own, scope.index, request.typing) } else { &matches };
            let evidence = Evidence {
                asked,
                matches: own_matches,
                content: &by_content,
                task_breadth: found.table.max(Find::TaskBreadth),
                working_set: &working_set,
                lessons,
                wired_to_best: &wired_to_best,
            };
            let table = usage.insert(Table::new(files));
            usage::describe(scope, &evidence, table);
            ranking.score(table, &scope.models.usage);
            add_reasons(&USE_REASONS, table, &mut ranking.entries);
            add_routes(scope, &strong_partners, &mut ranking.entries);
            let is_worth_a_guess = |entry: &Entry| entry.probability >= WORTH_A_GUESS && !is_look_up;
            ranking.entries.retain(|entry| is_worth_a_guess(entry) || !found.strangers.contains(&entry.file));
        }
        add_reasons(&CONTENT_REASONS, &found.table, &mut ranking.entries);
        add_words(&matches, &mut ranking.entries);
        let unmatched = ranking.entries.iter().filter(|entry| matches.relative(entry.file) == 0.0).count();
        Searched { content: found.table, usage, by_content, matched: matches.count(scope, filter) + unmatched }
    }

    /// One hop from the best files. Each divides its activation by its fan-out, so that a hub lifts nobody far. Also
    /// gives the strong synapses among those, each as its source, its target and its weight.
    fn spread(&self, by_content: &[(FileId, f32)]) -> (Scores, Vec<(FileId, FileId, f32)>) {
        let (mut activation, mut strong) = (Scores::default(), Vec::new());
        let sources = if self.scope.without.spreading { 0 } else { SPREAD_SOURCES };
        for &(source, probability) in by_content.iter().take(sources) {
            let partners: Vec<(FileId, f32)> = working_set::partners(self.scope, source).collect();
            let fan_out = partners.iter().map(|(_, weight)| weight).sum::<f32>().max(1.0).sqrt();
            for (partner, weight) in partners {
                *activation.entry(partner).or_default() += probability * weight / fan_out;
                if weight > STRONG_SYNAPSE && probability >= WORTH_A_GUESS {
                    strong.push((source, partner, weight));
                }
            }
        }
        (activation, strong)
    }
}

/// Each is given when its feature is above the number.
const USE_REASONS: [(Usage, f32, &str); 5] = [
    (Usage::SimilarQueries, 0.5, "used for similar queries"),
    (Usage::InSession, 0.0, "in use in this session"),
    (Usage::Primed, 0.2, "predicted for this session"),
    (Usage::NamedByDocument, 0.0, "named in a document that the query names"),
    (Usage::EditHeat, 0.4, "edited lately"),
];
const CONTENT_REASONS: [(Find, f32, &str); 5] = [
    (Find::PathNamed, 0.3, "the query names it"),
    (Find::ModuleNamed, 0.3, "the query names its module"),
    (Find::Frame, 0.0, "a frame of the trace"),
    (Find::NameCoveredByTitle, 0.4, "its name matches"),
    (Find::SimilarCommits, 0.6, "changed by similar commits"),
];

fn add_reasons<F: Feature>(reasons: &[(F, f32, &str)], table: &Table<F>, entries: &mut [Entry]) {
    for entry in entries {
        let Some(row) = table.candidates.iter().position(|&file| file == entry.file) else { continue };
        let holding = reasons.iter().filter(|&&(feature, least, _)| table[(row, feature)] > least);
        entry.why.extend(holding.map(|(_, _, reason)| (*reason).to_owned()));
    }
}

fn add_routes(scope: &Scope, synapses: &[(FileId, FileId, f32)], entries: &mut [Entry]) {
    for &(source, partner, weight) in synapses {
        let Some(entry) = entries.iter_mut().find(|entry| entry.file == partner) else { continue };
        let (source, partner) = (scope.path(source), scope.path(partner));
        entry.why.push(format!("often used with {source}"));
        if let Some(explanation) = &mut entry.explanation {
            explanation.activation.push(format!("{source} -> synapse {weight:.2} -> {partner}"));
        }
    }
}

fn add_words(matches: &Matches, entries: &mut [Entry]) {
    const WORDS: usize = 4;
    let files: Vec<FileId> = entries.iter().map(|entry| entry.file).collect();
    for (entry, held) in entries.iter_mut().zip(matches.held_by(&files)) {
        let held = held.into_iter().map(|(number, _)| matches.terms[number].term);
        let mut held: Vec<_> = held.filter(|term| term.form >= Form::Part).collect();
        held.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        if !held.is_empty() {
            let words: Vec<&str> = held.iter().take(WORDS).map(|term| term.spelling.as_str()).collect();
            entry.why.push(format!("mentions {}", words.join(", ")));
        }
    }
}
