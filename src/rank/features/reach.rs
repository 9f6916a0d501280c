//! Which parts of the project some commits have gone into. It speaks for files that none of them has changed yet.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::rel_path::RelPath;
use crate::git::commit_index::CommitIndex;

/// Each value is a share of the commits' weight.
#[derive(Default)]
pub struct Reach<'a> {
    files: FxHashMap<&'a str, f32>,
    folders: FxHashMap<&'a str, f32>,
    endings: FxHashMap<&'a str, f32>,
}

impl<'a> Reach<'a> {
    /// `commits` are numbers in the index, with weights. `doubt` weighs as a commit that changed nothing.
    pub fn of(commit_index: &'a CommitIndex, commits: &[(usize, f32)], doubt: f32) -> Self {
        let total = doubt + commits.iter().map(|(_, weight)| weight).sum::<f32>();
        let mut reach = Self::default();
        for &(number, weight) in commits {
            let commit = &commit_index.commits[number];
            let paths = commit.files.iter().map(|&file| &commit_index.files[file as usize].path);
            add(&mut reach.files, paths.clone().map(RelPath::as_str), weight / total);
            add(&mut reach.folders, paths.clone().flat_map(ancestors), weight / total);
            add(&mut reach.endings, paths.map(ending), weight / total);
        }
        reach
    }

    pub fn file(&self, path: &RelPath) -> f32 {
        share(&self.files, path.as_str()).sqrt()
    }

    /// The mean over the folders around a file, from the outermost to its own.
    pub fn area(&self, path: &RelPath) -> f32 {
        let total: f32 = ancestors(path).map(|folder| share(&self.folders, folder).sqrt()).sum();
        total / ancestors(path).count() as f32
    }

    pub fn ending(&self, path: &RelPath) -> f32 {
        share(&self.endings, ending(path))
    }
}

/// Credits each name once, however many of a commit's files have it.
fn add<'a>(shares: &mut FxHashMap<&'a str, f32>, names: impl Iterator<Item = &'a str>, weight: f32) {
    for name in names.collect::<FxHashSet<_>>() {
        *shares.entry(name).or_default() += weight;
    }
}

fn share(shares: &FxHashMap<&str, f32>, name: &str) -> f32 {
    shares.get(name).copied().unwrap_or(0.0)
}

/// The root counts only for the files that lie directly in it.
fn ancestors(path: &RelPath) -> impl Iterator<Item = &str> {
    let folder = path.folder();
    folder.match_indices('/').map(|(at, _)| &folder[..at]).chain([folder])
}

fn ending(path: &RelPath) -> &str {
    path.name().rsplit('.').next().unwrap_or("")
}
