//! The synapses that the git history implies.

use rustc_hash::FxHashMap;

use crate::git::commit_index::{CommitIndex, FileHistory};

/// Keeps one shared commit from counting as certainty.
const DOUBT: f32 = 1.0;

pub struct Companion<'a> {
    pub file: &'a FileHistory,
    /// From 0 to 1: the share of the two files' commits that they have in common, large commits counting for less.
    pub weight: f32,
    pub commits: usize,
}

/// The files of this history that changed most with `file` and pass a test, strongest first.
pub fn companions<'a>(
    commit_index: &'a CommitIndex,
    file: &FileHistory,
    count: usize,
    is_wanted: impl Fn(&FileHistory) -> bool,
) -> Vec<Companion<'a>> {
    let mut shared: FxHashMap<u32, (f32, usize)> = FxHashMap::default();
    for commit in file.commits.iter().map(|&number| &commit_index.commits[number as usize]) {
        for &other in &commit.files {
            let (share, commits) = shared.entry(other).or_default();
            (*share, *commits) = (*share + commit.share, *commits + 1);
        }
    }
    let companions = shared.into_iter().map(|(other, (share, commits))| {
        let other = &commit_index.files[other as usize];
        Companion { file: other, weight: share / (DOUBT + (file.ever * other.ever).sqrt()), commits }
    });
    let mut companions: Vec<_> =
        companions.filter(|other| other.file.path != file.path && is_wanted(other.file)).collect();
    companions.sort_by(|a, b| b.weight.total_cmp(&a.weight).then_with(|| a.file.path.cmp(&b.file.path)));
    companions.truncate(count);
    companions
}
