//! A query's postings, and a rough score for every file that has any: enough to choose the candidates.

use super::filter::Filter;
use super::rough::RoughScores;
use super::{Form, Query, Term};
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::index::{FileId, Holders, Index, Marks, Posting, Role};
use crate::rank::{Scope, flag, saturate};

/// BM25's usual constants.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// How many words a half-typed one may stand for.
const MAX_COMPLETIONS: usize = 24;

pub struct Matches<'a> {
    pub terms: Vec<MatchedTerm<'a>>,
    rough: RoughScores,
    best_rough: f32,
}

pub struct MatchedTerm<'a> {
    pub term: &'a Term,
    /// Its own, and for a half-typed word those of the words that it begins.
    holders: Vec<Holders<'a>>,
    pub spread: Spread,
}

/// Where in the workspace a term stands.
#[derive(Default)]
pub struct Spread {
    /// The files that have a definition of this very name.
    pub definers: Vec<FileId>,
    /// How many files have it within a definition's name, and within their own.
    pub in_definitions: usize,
    pub in_file_names: usize,
    pub occurrences: u64,
}

impl<'a> Matches<'a> {
    /// While `typing`, the last word also matches the words that it begins.
    pub fn new(query: &'a Query, index: &'a Index, typing: bool) -> Self {
        let is_half_typed = typing && query.text.ends_with(char::is_alphanumeric);
        let last_word = is_half_typed.then(|| text::parts(query.text).pop()).flatten();
        let holders_of = |term: &Term| match &last_word {
            Some(prefix) if text::stem(prefix) == term.text => completed(term, prefix, index),
            _ => vec![index.holders(&term.text)],
        };
        let holders: Vec<Vec<Holders>> = query.terms.iter().map(holders_of).collect();
        let postings = holders.iter().flatten().map(|holders| *holders.count_bounds().end()).sum();
        let mut rough = RoughScores::new(postings, index.id_bound());
        let matched = |(term, holders): (&'a Term, Vec<Holders<'a>>)| {
            let spread = add_scores(term, &holders, index, &mut rough);
            MatchedTerm { term, holders, spread }
        };
        let terms = query.terms.iter().zip(holders).map(matched).collect();
        Self { terms, best_rough: rough.best().max(f32::MIN_POSITIVE), rough }
    }

    /// How many of the files that pass a filter match.
    pub fn count(&self, scope: &Scope, filter: &Filter) -> usize {
        if filter.allows_all() {
            return self.rough.iter().filter(|&(_, score)| score > 0.0).count();
        }
        self.rough.iter().filter(|&(file, score)| score > 0.0 && filter.allows(scope.path(file))).count()
    }

    /// A file's rough score as a share of the best.
    pub fn relative(&self, file: FileId) -> f32 {
        self.rough.get(file) / self.best_rough
    }

    /// For each of some files, the terms that it holds, in the query's order, each by its place in `terms`.
    pub fn held_by(&self, files: &[FileId]) -> Vec<Vec<(usize, Posting)>> {
        let mut rows: Vec<usize> = (0..files.len()).collect();
        rows.sort_unstable_by_key(|&row| files[row]);
        let ascending: Vec<FileId> = rows.iter().map(|&row| files[row]).collect();
        let mut held: Vec<Vec<(usize, Posting)>> = vec![Vec::new(); files.len()];
        for (number, matched) in self.terms.iter().enumerate() {
            for holders in &matched.holders {
                holders.among(&ascending, |posting| {
                    let terms = &mut held[rows[ascending.partition_point(|&file| file < posting.file)]];
                    match terms.last_mut().filter(|(last, _)| *last == number) {
                        Some((_, of_other_word)) => of_other_word.absorb(&posting),
                        None => terms.push((number, posting)),
                    }
                });
            }
        }
        held
    }

    /// The best files, with tests and prose handicapped so that they cannot crowd the code out, and then the best few
    /// of any kind.
    pub fn leaders(&self, scope: &Scope, is_allowed: impl Fn(FileId) -> bool, count: usize) -> Vec<FileId> {
        let pool = scope.best_allowed(self.rough.iter(), 8 * count, is_allowed);
        let handicap = |role: Role| match role {
            _ if role.is(Role::SOURCE_LANGUAGE) => 0.65,
            _ if role.is(Role::BULK) || role.is(Role::LEDGER) => 0.5,
            _ if role.is(Role::TEST) || role.is(Role::DOC) || role.is(Role::EXAMPLE) => 0.65,
            _ => 1.0,
        };
        let fair = pool.iter().map(|&(file, score)| (file, score * handicap(scope.index.role(file))));
        scope.best(fair, count).iter().chain(pool.iter().take(count / 5)).map(|&(file, _)| file).collect()
    }
}

/// Adds a term to the rough score of every file that holds it.
fn add_scores(term: &Term, holders: &[Holders], index: &Index, rough: &mut RoughScores) -> Spread {
    let (weight, mut spread) = (term.weight * if term.in_title { 2.0 } else { 1.0 }, Spread::default());
    let bonus = |marks: Marks| {
        0.6 * saturate(f32::from(marks.definitions()), 1.0)
            + 0.6 * flag(marks.has(Marks::DEFINED) && term.form != Form::Part)
            + flag(marks.has(Marks::IN_FILE_NAME))
            + 0.4 * flag(marks.has(Marks::IN_FOLDER))
    };
    let mean_words = index.mean_words();
    let mut add = |posting: Posting, words: f32| {
        let Posting { file, marks, .. } = posting;
        let mut score = bm25(posting.count().into(), words / mean_words);
        if marks != Marks::default() {
            score += bonus(marks);
            spread.definers.extend(marks.has(Marks::DEFINED).then_some(file));
            spread.in_definitions += usize::from(marks.definitions() > 0);
            spread.in_file_names += usize::from(marks.has(Marks::IN_FILE_NAME));
        }
        spread.occurrences += u64::from(posting.count());
        rough.add(file, weight * score);
    };
    match holders {
        [only] => only.for_each_with_words(add),
        several => united(several).into_iter().for_each(|posting| add(posting, index.file(posting.file).words as f32)),
    }
    spread
}

/// BM25's term score, from 0 to 1, in a file of a length relative to the mean.
pub fn bm25(count: f32, length: f32) -> f32 {
    saturate(count, K1 * (1.0 - B + B * length))
}

/// The best files by BM25 over their bodies and nothing else: the baseline that `eval` compares with.
pub fn plain_bm25(scope: &Scope, text: &str, globs: &[String], count: usize) -> anyhow::Result<Vec<RelPath>> {
    let filter = Filter::new(globs, &[])?;
    let mut scores = vec![0.0; scope.index.id_bound()];
    for term in Query::parse(text, scope.index).terms.iter().filter(|term| term.form != Form::Joined) {
        for posting in scope.index.postings(&term.text) {
            let length = scope.index.relative_length(posting.file);
            scores[posting.file as usize] += term.weight * bm25(posting.count().into(), length);
        }
    }
    let allowed = (0..).zip(scores).filter(|&(file, score)| score > 0.0 && filter.allows(scope.path(file)));
    Ok(scope.best(allowed, count).into_iter().map(|(file, _)| scope.path(file).clone()).collect())
}

fn completed<'a>(term: &Term, prefix: &str, index: &'a Index) -> Vec<Holders<'a>> {
    let mut words = index.completions(prefix, MAX_COMPLETIONS);
    // Half a word can be longer than the stem of the whole: `configurat` and `configur`.
    let shorter = (prefix.len().saturating_sub(4).max(4)..prefix.len()).filter_map(|end| prefix.get(..end));
    words.extend(shorter.chain([term.text.as_str()]).map(str::to_owned));
    words.iter().map(|word| index.holders(word)).collect()
}

/// The postings of several terms, as if they were one.
fn united(holders: &[Holders]) -> Vec<Posting> {
    let mut postings: Vec<Posting> = holders.iter().flat_map(Holders::to_vec).collect();
    postings.sort_by_key(|posting| posting.file);
    postings.dedup_by(|other, kept| (other.file == kept.file).then(|| kept.absorb(other)).is_some());
    postings
}
