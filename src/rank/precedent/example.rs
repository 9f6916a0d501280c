//! The `Y` of "add X like Y", and the files that hold it.
//!
//! No message has to spell `Y`: a commit that added it, or another of its kind, changed much the same files.

use std::iter;

use super::{ADDING, is_listed, is_written};
use crate::base::text;
use crate::git::commit_index::PastCommit;
use crate::git::history::ChangeKind;
use crate::index::{FileId, Role};
use crate::rank::Scope;
use crate::rank::query::Query;

/// What stands before an example.
const COMPARING: [&str; 12] = [
    "like",
    "similar to",
    "similarly to",
    "analogous to",
    "same as",
    "way as",
    "just as",
    "as for",
    "as with",
    "as we",
    "modelled on",
    "modeled on",
];
/// After these, "like" compares nothing.
const NOT_COMPARING: &str = "would i'd we'd i we look looks seem seems feel feels something";
const WANTING: &str = "another make need want write";
/// These stand around an example's name: "like we did for the existing `x` option".
const AROUND: &str = "added current existing done one field option flag setting column property";
/// An example is among so many words after the comparison, and has at most so many.
const WITHIN_WORDS: usize = 7;
const MAX_WORDS: usize = 3;
/// How many files are read to see whether the example's parts stand together in them.
const MAX_READ: usize = 32;
/// What more files hold is a common word.
const MAX_HOLDERS: usize = 80;

pub struct Example {
    /// Its parts in lower case, run together.
    spelling: String,
    pub holders: Vec<FileId>,
    /// The holders that exist for its sake: migrations, and files that are named after it.
    own_files: Vec<FileId>,
}

impl Example {
    pub fn of(scope: &Scope, query: &Query) -> Option<Self> {
        let words: Vec<&str> = query.title.split_whitespace().collect();
        let asks_to_add = text::words(query.title).any(|(_, word)| is_listed(word, ADDING) || is_listed(word, WANTING));
        if !asks_to_add {
            return None;
        }
        let start = (0..words.len()).find_map(|at| end_of_comparison(&words, at))?;
        names(&words[start..]).iter().find_map(|name| Self::named(scope, name))
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        run_together(text).contains(&self.spelling)
    }

    /// The cosine of a commit's files and the holders, or 0 if they share fewer than `least`. A new file beside one
    /// of the example's own counts as that one.
    pub fn cover(&self, scope: &Scope, commit: &PastCommit, least: usize) -> f32 {
        let changed: Vec<FileId> = commit.files.iter().filter_map(|&number| scope.id_in_history(number)).collect();
        let added = commit.source.changes.iter().filter(|change| change.kind == ChangeKind::Added);
        let added = added.filter_map(|change| scope.id_in_history(scope.commit_index.number(change.path.as_str())?));
        let is_counterpart = |new: &FileId| {
            let mut own = self.own_files.iter().filter(|own| !changed.contains(own));
            !self.holders.contains(new) && own.any(|&own| scope.path(own).folder() == scope.path(*new).folder())
        };
        let counterparts = added.filter(is_counterpart).take(self.own_files.len()).count();
        let shared = changed.iter().filter(|file| self.holders.contains(file)).count() + counterparts;
        if shared < least {
            return 0.0;
        }
        let written = changed.iter().filter(|&&file| is_written(scope.index.role(file))).count();
        shared as f32 / ((written * self.holders.len()) as f32).sqrt()
    }

    /// None if no file holds the name, or too many do.
    fn named(scope: &Scope, name: &str) -> Option<Self> {
        let file_name = name.rsplit('/').next()?;
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let is_file = scope.index.named(stem).iter().any(|&file| scope.path(file).name() == file_name);
        // Of `Owner.member`, only the member is spelled wherever it is used.
        let name = if is_file { stem } else { file_name.rsplit(['.', ':']).next()? };
        let (parts, spelling) = (text::parts(name), run_together(name));
        let holding = |spelling: &str| {
            let files = scope.index.postings(&text::stem(spelling)).into_iter().map(|posting| posting.file);
            files.filter(|&file| is_written(scope.index.role(file))).collect::<Vec<_>>()
        };
        let mut holders = holding(&spelling);
        if holders.len() > MAX_HOLDERS {
            return None;
        }
        let is_in_path = |file: FileId| run_together(scope.path(file).as_str()).contains(&spelling);
        // To the index, `retry-delay` and `getRetryDelay` only have the parts of `retry_delay`.
        if let [first, rest @ ..] = &parts[..]
            && !rest.is_empty()
        {
            let mut others = holding(first);
            for files in rest.iter().map(|part| holding(part)) {
                others.retain(|file| files.binary_search(file).is_ok());
            }
            others.retain(|file| holders.binary_search(file).is_err());
            let promise = |file: FileId| {
                let commits = scope.commit_index.file(scope.path(file).as_str()).map_or(0.0, |history| history.ever);
                (file, if is_in_path(file) { f32::MAX } else { 1.0 + commits })
            };
            let others = scope.best(others.into_iter().map(promise), MAX_READ).into_iter().map(|(file, _)| file);
            let spells = |file: FileId| scope.text(file).is_some_and(|text| stand_together(&text, &parts));
            holders.extend(others.filter(|&file| is_in_path(file) || spells(file)));
        }
        let is_own = |file: &FileId| {
            scope.index.role(*file).is(Role::MIGRATION) || run_together(scope.path(*file).name()).contains(&spelling)
        };
        let own_files = holders.iter().copied().filter(is_own).collect();
        if holders.is_empty() { None } else { Some(Self { spelling, holders, own_files }) }
    }
}

/// If a comparison begins at this word, the position of the word after it.
fn end_of_comparison(words: &[&str], at: usize) -> Option<usize> {
    if at > 0 && is_listed(words[at - 1], NOT_COMPARING) {
        return None;
    }
    let is_here = |phrase: &&str| {
        let said = words[at..].iter().map(|word| word.trim_start_matches('(')).chain(iter::repeat(""));
        phrase.split(' ').zip(said).all(|(wanted, word)| wanted.eq_ignore_ascii_case(word))
    };
    COMPARING.into_iter().find(is_here).map(|phrase| at + phrase.split(' ').count())
}

/// What the words after a comparison may name, the likeliest first: code, or else the first plain words.
fn names(words: &[&str]) -> Vec<String> {
    let near = words.iter().take(WITHIN_WORDS).map(|word| word.trim_end_matches([',', '.', ';', ':', '?', '!', ')']));
    let bare = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let is_code = |word: &&str| word.contains(['_', '-', '.', '/', '`']) || text::parts(word).len() > 1;
    let mut names: Vec<String> = near.clone().find(is_code).map(bare).into_iter().collect();
    let is_aside = |word: &String| text::is_filler(&word.to_lowercase()) || is_listed(word, AROUND);
    let plain = near.map(bare).skip_while(is_aside).take_while(|word| !is_aside(word));
    let plain: Vec<String> = plain.take(MAX_WORDS).collect();
    names.extend((1..=plain.len()).rev().map(|count| plain[..count].join(" ")));
    names
}

fn run_together(text: &str) -> String {
    text::parts(text).concat()
}

/// Whether the parts follow each other somewhere, in any case, with at most one mark between two.
fn stand_together(text: &str, parts: &[String]) -> bool {
    let text = text.to_ascii_lowercase();
    memchr::memmem::find_iter(text.as_bytes(), &parts[0]).any(|at| {
        let mut parts = parts.iter().map(String::as_str);
        let rest = parts.try_fold(&text[at..], |rest, part| {
            rest.strip_prefix(['-', '_', ' ', '.']).unwrap_or(rest).strip_prefix(part)
        });
        rest.is_some()
    })
}
