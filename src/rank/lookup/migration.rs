//! "latest migration" and "migration 12".

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::file_name::{folder_fit, lead};
use crate::base::rel_path::RelPath;
use crate::index::{FileId, Role};
use crate::rank::Scope;
use crate::rank::lead::Lead;

const LATEST: [&str; 4] = ["last", "latest", "newest", "recent"];
/// These fit any migration.
const ASIDES: [&str; 12] =
    ["added", "alembic", "database", "db", "number", "open", "schema", "script", "sql", "version", "whats", "wheres"];
/// So many numbers in a row, as in `2024_04_12_101500`, name a step by themselves.
const DATE_NUMBERS: usize = 4;
const MAX_LATEST: usize = 5;
/// What a step weighs beside the next newer one, and what a test's or an undoing step does beside another.
const EACH_OLDER: f32 = 0.2;
const SIDE_STEP: f32 = 0.01;

pub fn look_up(scope: &Scope, words: &[String]) -> Option<Lead> {
    let is_subject = |word: &str| matches!(word, "migration" | "migrations");
    let is_date = matches!(words, [word] if numbers(word).len() >= DATE_NUMBERS);
    if !is_date && !words.iter().any(|word| is_subject(word)) {
        return None;
    }
    let words = words.iter().map(String::as_str).filter(|word| !is_subject(word) && !ASIDES.contains(word));
    let (which, folders): (Vec<&str>, Vec<&str>) =
        words.partition(|word| LATEST.contains(word) || !numbers(word).is_empty());
    let [which] = which[..] else { return None };
    let mut steps: Vec<FileId> = scope.index.migrations().map(|(file, _)| file).collect();
    steps.retain(|&file| folders.iter().all(|word| folder_fit(scope.path(file), word) > 0.0));
    if LATEST.contains(&which) {
        return Some(lead(scope, latest(scope, steps), "one of the newest migrations")?.in_own_order());
    }
    let wanted = numbers(which);
    steps.retain(|&file| {
        let path = scope.path(file);
        numbers(path.name()).starts_with(&wanted) || place(path).1.starts_with(&wanted)
    });
    lead(scope, steps.into_iter().map(|file| (file, worth(scope, file))), "the migration of this number")
}

/// The newest steps with their weights. The steps of one series go by their numbers, and all else by git.
fn latest(scope: &Scope, steps: Vec<FileId>) -> Vec<(FileId, f32)> {
    let mut all_series: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
    for file in steps {
        all_series.entry(place(scope.path(file)).0).or_default().push(file);
    }
    let mut newest = Vec::new();
    for mut series in all_series.into_values() {
        let number = |file: FileId| place(scope.path(file)).1;
        // Now and then a hash has only digits.
        let is_numbered = 2 * series.iter().filter(|&&file| !number(file).is_empty()).count() > series.len();
        // A step that git does not know is uncommitted, unless the history does not reach back to most of them.
        let known = series.iter().filter(|&&file| birth(scope, file).is_some()).count();
        let unknown = if 2 * known >= series.len() { (0, 0) } else { (u64::MAX, 0) };
        let age = |file: FileId| birth(scope, file).unwrap_or(unknown);
        series.sort_by_cached_key(|&file| {
            let number = if is_numbered { number(file) } else { Vec::new() };
            (Reverse(number), undoes(scope.path(file)), age(file), scope.path(file))
        });
        // No step is newer than the one that follows it.
        let mut oldest = (0, 0);
        for (rank, file) in series.into_iter().take(MAX_LATEST).enumerate() {
            oldest = oldest.max(age(file));
            newest.push((is_foreign(scope, file), oldest, rank, Reverse(number(file)), scope.path(file), file));
        }
    }
    newest.sort();
    newest.into_iter().zip(0..).take(MAX_LATEST).map(|((.., file), rank)| (file, EACH_OLDER.powi(rank))).collect()
}

/// How long before HEAD git saw it added: in seconds, and then in commits.
fn birth(scope: &Scope, file: FileId) -> Option<(u64, u32)> {
    let history = scope.commit_index.file(scope.path(file).as_str())?;
    Some(((history.born? * 86_400.0) as u64, history.commits.last().map_or(u32::MAX, |number| number + 1)))
}

fn worth(scope: &Scope, file: FileId) -> f32 {
    if is_foreign(scope, file) || undoes(scope.path(file)) { SIDE_STEP } else { 1.0 }
}

fn is_foreign(scope: &Scope, file: FileId) -> bool {
    [Role::TEST, Role::EXAMPLE, Role::FOREIGN].into_iter().any(|role| scope.index.role(file).is(role))
}

fn undoes(path: &RelPath) -> bool {
    path.stem().rsplit(['.', '_']).next() == Some("down")
}

/// A step's series, which is the folder above its numbered ones, and its numbers in those and in its name.
fn place(path: &RelPath) -> (&str, Vec<u64>) {
    let is_unnumbered = |folder: &&str| folder.rsplit('/').next().is_some_and(|last| numbers(last).is_empty());
    let series = path.folders().find(is_unnumbered).unwrap_or("");
    (series, path.as_str()[series.len()..].split('/').flat_map(numbers).collect())
}

/// The numbers with which a name opens: `2024_04_12_add`, `V1.10__add`. A hash such as `3f2a` has none.
fn numbers(name: &str) -> Vec<u64> {
    let name = name.to_ascii_lowercase();
    let name = ["version", "v", "m"].iter().find_map(|mark| name.strip_prefix(mark)).unwrap_or(&name);
    name.split(['_', '-', '.']).map_while(|group| group.parse().ok()).collect()
}
