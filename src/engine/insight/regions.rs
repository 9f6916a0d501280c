//! Joins clusters into the few that a picture can show, and names them.
//!
//! Sleep's clusters have a handful of files each, which for 2,000 files is confetti. Clustering the clusters, as the
//! later phases of the Louvain method do, keeps each whole and leaves a few dozen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::memory;

/// Past this many, the smallest are pooled by top folder, as are files in no cluster.
const MAX_DISTRICTS: usize = 48;
/// A deeper folder makes a better name, down to this depth.
const TELLING_DEPTH: usize = 3;
/// A folder can name a district only if it holds more than one of its files in this many.
const ONE_FILE_IN: usize = 6;

pub struct Member<'a> {
    pub path: &'a RelPath,
    /// Any number that it shares with the rest of its cluster.
    pub cluster: Option<u32>,
    /// Positions among the members, with weights.
    pub edges: Vec<(usize, f32)>,
}

/// The districts' names, largest first, and each member's position among them. Members come highest in rank first.
pub fn districts(members: &[Member]) -> (Vec<String>, Vec<usize>) {
    let mut groups = grouped(members.iter().enumerate().map(|(at, member)| member.cluster.ok_or(at)));
    while let Some(fewer) = joined(members, &groups) {
        groups = fewer;
    }
    let group_of = positions(&groups);
    let groups = grouped(members.iter().zip(group_of).map(|(member, group)| {
        let is_kept = group < MAX_DISTRICTS && groups[group].len() > 1;
        if is_kept { Ok(group) } else { Err(member.path.folders().last()) }
    }));

    let mut folders: Vec<&str> = Vec::new();
    let names = groups.iter().map(|group| {
        let paths: Vec<&RelPath> = group.iter().map(|&at| members[at].path).collect();
        let folder = main_folder(&paths);
        let first = paths.iter().find(|path| path.is_within(folder)).unwrap_or(&paths[0]);
        // A folder that is taken, and the root, give way to the first file's own path.
        let name = if folder.is_empty() || folders.contains(&folder) { first.as_str() } else { folder };
        folders.push(folder);
        printable(name.as_bytes())
    });
    (names.collect(), positions(&groups))
}

/// One more level of clustering, unless that joins nothing.
fn joined(members: &[Member], groups: &[Vec<usize>]) -> Option<Vec<Vec<usize>>> {
    let group_of = positions(groups);
    let edges_of = |group: &Vec<usize>| {
        group.iter().flat_map(|&at| &members[at].edges).map(|&(to, weight)| (group_of[to], weight)).collect()
    };
    let edges: Vec<Vec<(usize, f32)>> = groups.iter().map(edges_of).collect();
    let clusters = memory::clusters(&edges, &vec![1.0; groups.len()]);
    let fewer = grouped(group_of.iter().map(|&group| clusters[group].ok_or(group)));
    (fewer.len() < groups.len()).then_some(fewer)
}

/// The positions that have the same key, largest group first.
fn grouped<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<K, Vec<usize>> = BTreeMap::new();
    keys.enumerate().for_each(|(at, key)| groups.entry(key).or_default().push(at));
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

/// Each member's group.
fn positions(groups: &[Vec<usize>]) -> Vec<usize> {
    let mut positions = vec![0; groups.iter().map(Vec::len).sum()];
    for (number, group) in groups.iter().enumerate() {
        group.iter().for_each(|&at| positions[at] = number);
    }
    positions
}

/// The folder that says most about the files: it holds many of them, and is deep.
fn main_folder<'a>(paths: &[&'a RelPath]) -> &'a str {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    paths.iter().flat_map(|path| path.folders()).for_each(|folder| *counts.entry(folder).or_default() += 1);
    let worth = |&(folder, count): &(&str, usize)| count * folder.split('/').count().min(TELLING_DEPTH).pow(2);
    let common = counts.into_iter().filter(|&(_, count)| ONE_FILE_IN * count > paths.len());
    common.max_by_key(worth).map_or("", |(folder, _)| folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clusters_that_are_used_together_join_and_loose_files_go_by_folder() {
        let paths = ["a/1", "a/2", "a/3", "a/4", "b/1", "b/2", "b/3", "b/4", "c/1", "c/2"]
            .map(|path| RelPath::new(path).unwrap());
        let member = |(at, path)| {
            let edges = (0..8).filter(|&other| other != at && other / 4 == at / 4).map(|other| (other, 1.0)).collect();
            Member { path, cluster: (at < 8).then_some(at as u32 / 2), edges }
        };
        let (names, positions) = districts(&paths.iter().enumerate().map(member).collect::<Vec<_>>());
        assert_eq!(positions.iter().map(|&at| names[at].as_str()).collect::<String>(), "aaaabbbbcc");
    }
}
