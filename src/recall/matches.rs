//! A query's postings, and a rough score for every file that has any: enough to choose the candidates.

use super::filter::Filter;
use super::query::{Form, Query, Term};
use super::{Scope, flag, saturate};
use crate::index::{FileId, Index, Marks, Posting, Role};
use crate::rel_path::RelPath;

/// BM25's usual constants.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// How many words a half-typed one may stand for.
const MAX_COMPLETIONS: usize = 24;

pub struct Matches<'a> {
    pub terms: Vec<(&'a Term, Vec<Posting>)>,
    /// By `FileId`.
    pub rough: Vec<f32>,
    pub best_rough: f32,
}

impl<'a> Matches<'a> {
    /// While `typing`, the last word also matches the words that it begins.
    pub fn new(query: &'a Query, index: &Index, typing: bool) -> Self {
        let last_word =
            crate::text::parts(query.text).pop().filter(|_| typing && query.text.ends_with(char::is_alphanumeric));
        let postings_of = |term: &Term| match &last_word {
            Some(prefix) if crate::text::stem(prefix) == term.text => completed(term, prefix, index),
            _ => index.postings(&term.text),
        };
        let terms: Vec<_> = query.terms.iter().map(|term| (term, postings_of(term))).collect();
        let mut rough = vec![0.0; index.id_bound()];
        let lengths = index.relative_lengths();
        for (term, postings) in &terms {
            let weight = term.weight * if term.in_title { 2.0 } else { 1.0 };
            for posting in postings {
                let mut score = bm25(posting.count(), lengths[posting.file as usize]);
                if posting.marks != Marks::default() {
                    score += 0.6 * saturate(f32::from(posting.marks.definitions()), 1.0)
                        + 0.6 * flag(posting.marks.has(Marks::DEFINED) && term.form != Form::Part)
                        + flag(posting.marks.has(Marks::IN_FILE_NAME))
                        + 0.4 * flag(posting.marks.has(Marks::IN_FOLDER));
                }
                rough[posting.file as usize] += weight * score;
            }
        }
        let best_rough = rough.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        Self { terms, rough, best_rough }
    }

    /// Every file that matches, with its rough score.
    pub fn scored(&self) -> impl Iterator<Item = (FileId, f32)> {
        (0..).zip(self.rough.iter().copied()).filter(|&(_, score)| score > 0.0)
    }

    /// A file's rough score as a share of the best.
    pub fn relative(&self, file: FileId) -> f32 {
        self.rough[file as usize] / self.best_rough
    }

    /// The terms that a file holds.
    pub fn of(&self, file: FileId) -> impl Iterator<Item = (usize, &'a Term, &Posting)> {
        self.terms.iter().enumerate().filter_map(move |(number, (term, postings))| {
            let position = postings.binary_search_by_key(&file, |posting| posting.file).ok()?;
            Some((number, *term, &postings[position]))
        })
    }

    /// The best files, with tests and prose handicapped so that they cannot crowd the code out, and then the best few
    /// of any kind.
    pub fn leaders(&self, scope: &Scope, allowed: &[(FileId, f32)], count: usize) -> Vec<FileId> {
        let pool = scope.best(allowed.iter().copied(), 8 * count);
        let handicap = |role: Role| match role {
            _ if role.is(Role::FOREIGN) || role.is(Role::LEDGER) => 0.5,
            _ if role.is(Role::TEST) || role.is(Role::DOC) || role.is(Role::EXAMPLE) => 0.65,
            _ => 1.0,
        };
        let fair = pool.iter().map(|&(file, score)| (file, score * handicap(scope.index.file(file).role)));
        scope.best(fair, count).iter().chain(pool.iter().take(count / 5)).map(|&(file, _)| file).collect()
    }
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
            let length = scope.index.relative_lengths()[posting.file as usize];
            scores[posting.file as usize] += term.weight * bm25(posting.count(), length);
        }
    }
    let allowed = (0..).zip(scores).filter(|&(file, score)| score > 0.0 && filter.allows(scope.path(file)));
    Ok(scope.best(allowed, count).into_iter().map(|(file, _)| scope.path(file).clone()).collect())
}

fn completed(term: &Term, prefix: &str, index: &Index) -> Vec<Posting> {
    let mut words = index.completions(prefix, MAX_COMPLETIONS);
    // Half a word can be longer than the stem of the whole: `configurat` and `configur`.
    let shorter = (prefix.len().saturating_sub(4).max(4)..prefix.len()).filter_map(|end| prefix.get(..end));
    words.extend(shorter.chain([term.text.as_str()]).map(str::to_owned));
    let mut postings: Vec<Posting> = words.iter().flat_map(|word| index.postings(word)).collect();
    postings.sort_by_key(|posting| posting.file);
    postings.dedup_by(|other, kept| (other.file == kept.file).then(|| kept.absorb(other)).is_some());
    postings
}
