//! What a change still lacks: the files that past changes like it also touched.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::rel_path::RelPath;
use crate::git::commit_index::CommitIndex;
use crate::index::FileId;
use crate::rank::Scope;

/// How far back each file's commits count.
const MAX_COMMITS: usize = 200;
/// The weight of imagined commits that changed nothing else, so that one real commit proves little.
const DOUBT: f32 = 2.0;
/// A file that came along less often than this is not named.
const USUAL: f32 = 0.08;

/// Each file that is not among the `changed`, with the share of like commits in which it came along.
pub fn missing(scope: &Scope, changed: &[RelPath]) -> Vec<(FileId, f32)> {
    let commit_index = scope.commit_index;
    let known: FxHashSet<u32> = changed.iter().filter_map(|path| commit_index.number(path.as_str())).collect();
    let unknown = changed.iter().filter(|path| commit_index.number(path.as_str()).is_none());
    let mut pasts: Vec<Vec<u32>> =
        known.iter().map(|&file| commit_index.files[file as usize].commits.clone()).collect();
    pasts.extend(births(commit_index, unknown));
    pasts.iter_mut().for_each(|commits| commits.truncate(MAX_COMMITS));
    let mut shared: FxHashMap<u32, f32> = FxHashMap::default();
    pasts.iter().flatten().for_each(|&commit| *shared.entry(commit).or_default() += 1.0);

    // Each changed file has its own say, since a diff may hold several changes. Among its commits, those that share
    // more of the diff count for more.
    let mut strongest: FxHashMap<u32, f32> = FxHashMap::default();
    for commits in &pasts {
        let (mut together, mut total) = (FxHashMap::<u32, f32>::default(), DOUBT);
        for number in commits {
            let commit = &commit_index.commits[*number as usize];
            let weight = shared[number] * commit.share * (0.2 + 0.8 * commit.freshness);
            total += weight;
            commit.files.iter().for_each(|&file| *together.entry(file).or_default() += weight);
        }
        for (file, weight) in together.into_iter().filter(|(file, _)| !known.contains(file)) {
            let most = strongest.entry(file).or_default();
            *most = most.max(weight / total);
        }
    }
    let usual = strongest.into_iter().filter(|&(_, share)| share >= USUAL);
    usual.filter_map(|(file, share)| Some((scope.id_in_history(file)?, share))).collect()
}

/// A new file has no past, so it takes the commits that added one of its kind to its folder, newest first.
fn births<'a>(commit_index: &'a CommitIndex, new: impl Iterator<Item = &'a RelPath>) -> impl Iterator<Item = Vec<u32>> {
    let kind = |path: &'a RelPath| (path.folder(), path.extension());
    let mut births: FxHashMap<(&str, &str), Vec<u32>> = new.map(|path| (kind(path), Vec::new())).collect();
    for history in commit_index.files.iter().filter(|history| history.born.is_some()) {
        if let Some(commits) = births.get_mut(&kind(&history.path)) {
            commits.extend(history.commits.last());
        }
    }
    births.into_values().map(|mut commits| {
        commits.sort_unstable();
        commits.dedup();
        commits
    })
}
