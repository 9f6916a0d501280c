//! "How was this done last time?": the past commits that did a like thing, whose files serve as a checklist.
//!
//! A commit is close when it changed the files that hold the query's `example`, or else when its message is like the
//! query and it changed the files that the search found. Most queries have none.

mod example;

use rustc_hash::FxHashSet;

use super::query::{Form, Query};
use super::ranking::Entry;
use super::{Scope, flag};
use crate::base::text::{self, term_hash};
use crate::git::commit_index::{CommitIndex, PastCommit};
use crate::index::{FileId, Role};
use crate::protocol::Precedent;
use example::Example;

const MAX_PRECEDENTS: usize = 2;
/// The second must reach this share of the first one's closeness.
const NEARLY_AS_CLOSE: f32 = 0.75;
/// The least closeness of each kind, from replays of three web applications' commits.
const CLOSE_TO_EXAMPLE: f32 = 0.35;
const CLOSE_TO_WORDS: f32 = 0.35;
/// One shared word is a topic, and no like task.
const MIN_SHARED_TERMS: u32 = 2;
/// How many of the search's best files vouch for a commit.
const VOUCHING_FILES: usize = 10;
const ID_DIGITS: usize = 7;

/// The words with which a message says that it adds something, and those with which it says that it does not.
const ADDING: &str = "add added adding adds allow create expose feat feature implement introduce new support";
const UPKEEP: &str = "bump chore cleanup drop fix fixed fixes format lint move refactor remove removed rename revert";
/// A query that opens so asks about the code as it is, and for no change.
const ASKING: &str = "what where which who why";

/// The closest first. `found` is the search's ranking.
pub fn precedents(scope: &Scope, query: &Query, found: &[Entry]) -> Vec<Precedent> {
    if scope.commit_index.commits.is_empty() || !query.title.contains(' ') {
        return Vec::new();
    }
    let messages = compare_messages(query, scope.commit_index);
    let mut close = Example::of(scope, query).map_or(Vec::new(), |example| by_example(scope, &example, &messages));
    let is_question = text::words(query.title).next().is_some_and(|(_, word)| is_listed(word, ASKING));
    if close.is_empty() && !is_question {
        close = by_words(scope, found, &messages);
    }
    close.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let least = close.first().map_or(0.0, |&(_, closeness)| closeness * NEARLY_AS_CLOSE);
    let close = close.into_iter().take_while(|&(_, closeness)| closeness >= least);
    close.filter_map(|(number, _)| describe(scope, &scope.commit_index.commits[number])).take(MAX_PRECEDENTS).collect()
}

/// How like the query's first line a commit's message is.
#[derive(Clone, Copy, Default)]
struct Likeness {
    cosine: f32,
    shared_terms: u32,
}

/// For each commit, by its number.
fn compare_messages(query: &Query, commit_index: &CommitIndex) -> Vec<Likeness> {
    let mut messages = vec![Likeness::default(); commit_index.commits.len()];
    let terms = query.terms.iter().filter(|term| term.in_title && term.form != Form::Joined);
    let terms: Vec<_> = terms.map(|term| commit_index.mentions(term_hash(&term.text))).collect();
    let length = terms.iter().map(|(_, rarity)| rarity * rarity).sum::<f32>().sqrt();
    for (commits, rarity) in terms {
        for &(number, presence) in commits {
            let likeness = &mut messages[number as usize];
            likeness.cosine += rarity * rarity * presence / (length * commit_index.commits[number as usize].norm);
            likeness.shared_terms += 1;
        }
    }
    messages
}

/// The commits that brought in the example or one of its kind, each with its closeness.
fn by_example(scope: &Scope, example: &Example, messages: &[Likeness]) -> Vec<(usize, f32)> {
    let closeness = |number: usize| {
        let commit = &scope.commit_index.commits[number];
        let is_named = example.is_named_in(&commit.source.subject);
        let cover = example.cover(scope, commit, if is_named { 1 } else { 2 });
        let by_message = 1.0 + messages[number].cosine + 0.25 * flag(is_named);
        (number, cover * by_message * intent(&commit.source.subject) * recency(commit))
    };
    let commits = commits_of(scope, example.holders.iter().copied());
    commits.into_iter().map(closeness).filter(|&(_, closeness)| closeness >= CLOSE_TO_EXAMPLE).collect()
}

/// The commits that both the query's words and its best files speak for, each with its closeness.
fn by_words(scope: &Scope, found: &[Entry], messages: &[Likeness]) -> Vec<(usize, f32)> {
    let mut vouched = vec![0.0f32; messages.len()];
    for entry in found.iter().take(VOUCHING_FILES) {
        for number in commits_of(scope, [entry.file]) {
            vouched[number] += entry.probability;
        }
    }
    let alike = messages.iter().enumerate().filter(|(_, message)| message.shared_terms >= MIN_SHARED_TERMS);
    let closeness = |(number, message): (usize, &Likeness)| {
        (number, message.cosine * vouched[number].min(1.0) * recency(&scope.commit_index.commits[number]))
    };
    alike.map(closeness).filter(|&(_, closeness)| closeness >= CLOSE_TO_WORDS).collect()
}

/// The numbers of the commits that changed any of the files.
fn commits_of(scope: &Scope, files: impl IntoIterator<Item = FileId>) -> FxHashSet<usize> {
    let histories = files.into_iter().filter_map(|file| scope.commit_index.file(scope.path(file).as_str()));
    histories.flat_map(|history| &history.commits).map(|&number| number as usize).collect()
}

/// What a commit is worth as a model for an addition, by the first word of its subject that tells.
fn intent(subject: &str) -> f32 {
    let worth = |(_, word): (usize, &str)| match word {
        _ if is_listed(word, ADDING) => Some(1.0),
        _ if is_listed(word, UPKEEP) => Some(0.3),
        _ => None,
    };
    text::words(subject).find_map(worth).unwrap_or(0.7)
}

/// The way in which things are done changes, though slowly.
fn recency(commit: &PastCommit) -> f32 {
    0.7 + 0.3 * commit.freshness
}

fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// None if all its files are gone. What people write comes first, and of that the tests and data last.
fn describe(scope: &Scope, commit: &PastCommit) -> Option<Precedent> {
    let mut files: Vec<FileId> = commit.files.iter().filter_map(|&number| scope.id_in_history(number)).collect();
    if files.is_empty() {
        return None;
    }
    files.sort_by_key(|&file| {
        let role = scope.index.role(file);
        (!is_written(role), role.is(Role::TEST) || role.is(Role::DATA), scope.path(file))
    });
    files.dedup();
    Some(Precedent {
        id: commit.source.id.chars().take(ID_DIGITS).collect(),
        subject: commit.source.subject.clone(),
        files: files.into_iter().map(|file| scope.path(file).clone()).collect(),
    })
}

/// Whether a developer changes such a file by hand.
fn is_written(role: Role) -> bool {
    role.is(Role::SOURCE_LANGUAGE) || !role.is(Role::FOREIGN)
}
