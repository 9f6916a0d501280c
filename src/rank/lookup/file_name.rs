//! A file as people name it: by its folder and a common name, or by the number in its name.

use super::MAX_MEMBERS;
use crate::base::rel_path::RelPath;
use crate::base::text::{self, are_alike};
use crate::index::{FileId, Marks};
use crate::rank::Scope;
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member};
use crate::rank::query::Query;

/// A longer query is about more than which file it means.
const MAX_WORDS: usize = 12;
/// These say nothing of which file is meant.
const ASIDES: [&str; 11] =
    ["dir", "directory", "file", "find", "folder", "inside", "module", "open", "package", "show", "under"];
/// A shorter number is as likely a status code or a port, unless zeros pad it.
const MIN_DIGITS: usize = 6;
/// What a folder that only has a word in its name counts, and one that is a level further from the file.
const PART_OF_FOLDER: f32 = 0.2;
const PER_LEVEL: f32 = 0.3;

/// The words of a short query that may tell one file from another, in lower case. A long query has none.
pub fn telling_words(query: &Query) -> Vec<String> {
    if !query.is_one_line() || query.text.split_whitespace().count() > MAX_WORDS {
        return Vec::new();
    }
    let words = query.text.split_whitespace().map(|word| {
        let word = word.trim_matches(['`', '"', '\'', ',', '?', '(', ')', '#', '/']);
        text::fold(word.trim_end_matches('.').trim_end_matches("'s"))
    });
    words.filter(|word| !word.is_empty() && !text::is_filler(word) && !ASIDES.contains(&word.as_str())).collect()
}

pub fn look_up(scope: &Scope, words: &[String]) -> Option<Lead> {
    match words {
        [word] => by_number(scope, word),
        _ => (0..words.len()).find_map(|at| by_folder(scope, words, at)),
    }
}

/// How well a word names one of a file's folders, from 0 to 1.
pub fn folder_fit(path: &RelPath, word: &str) -> f32 {
    let stem = text::stem(word);
    let fit = |folder: &str| match folder {
        _ if text::stem(&text::fold(folder)) == stem => 1.0,
        _ if text::terms(folder).iter().any(|term| *term == stem) => PART_OF_FOLDER,
        _ => 0.0,
    };
    // Of `libs/ledger`, the last folder stands for all.
    if let Some((_, last)) = word.rsplit_once('/') {
        return if text::fold(path.folder()).contains(word) { folder_fit(path, last) } else { 0.0 };
    }
    let folders = path.folder().rsplit('/').zip(0..);
    folders.map(|(folder, level)| fit(folder) * PER_LEVEL.powi(level)).fold(0.0, f32::max)
}

pub fn lead(scope: &Scope, files: impl IntoIterator<Item = (FileId, f32)>, why: &str) -> Option<Lead> {
    let best = scope.best(files, MAX_MEMBERS);
    let most = best.first()?.1;
    let members = best.into_iter().map(|(file, weight)| Member::new(file, weight / most, why));
    Some(Lead::new(Claim::IsPath, members.collect())?.with([(Claim::Certainty, 1.0)]))
}

/// `ledger types.ts`, if the word `at` is a file's name. In a sentence, the folder must stand next to it.
fn by_folder(scope: &Scope, words: &[String], at: usize) -> Option<Lead> {
    const WHY: &str = "the query names it and its folder";
    let name = &words[at];
    let (stem, _) = name.rsplit_once('.')?;
    let mut namesakes = scope.index.named(stem);
    namesakes.retain(|&file| are_alike(scope.path(file).name(), name));
    let fitting = |folders: &[&String]| {
        let fit = |file: FileId| folders.iter().map(|word| folder_fit(scope.path(file), word)).product();
        lead(scope, namesakes.iter().map(|&file| (file, fit(file))), WHY)
    };
    let others: Vec<&String> = words.iter().filter(|word| *word != name).collect();
    if let Some(lead) = fitting(&others) {
        return Some(lead.in_own_order());
    }
    if namesakes.len() < 2 {
        return None;
    }
    let mut neighbours = words[..at].last().into_iter().chain(words.get(at + 1));
    neighbours.find_map(|word| fitting(&[word]))
}

/// `20240412101500` or `0012`.
fn by_number(scope: &Scope, word: &str) -> Option<Lead> {
    let is_serial = word.len() >= MIN_DIGITS || (word.len() >= 3 && word.starts_with('0'));
    if !is_serial || !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let mut postings = scope.index.postings(word);
    postings.retain(|posting| posting.marks.has(Marks::IN_FILE_NAME) || posting.marks.has(Marks::IN_FOLDER));
    lead(scope, postings.iter().map(|posting| (posting.file, 1.0)), "its path has this number")
}
