//! Which of the files that went in one round of changes are the files that came.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::rel_path::RelPath;
use crate::engine::indexer::ChangeSet;
use crate::index::{FileId, Index};

/// A definition that more of the files had than this is boilerplate, and tells none of them apart.
const MAX_HOLDERS: usize = 4;

/// Pairs files with the same contents, and then those that have at least half of their definitions in common.
pub fn find(changes: &ChangeSet, after: &Index) -> Vec<(RelPath, RelPath)> {
    let before = &*changes.before;
    let mut gone = only_in(before, after, changes.removed.iter());
    if gone.is_empty() {
        return Vec::new();
    }
    let mut by_contents: FxHashMap<u64, Vec<FileId>> = FxHashMap::default();
    gone.iter().for_each(|&old| by_contents.entry(before.file(old).digest).or_default().push(old));
    let (mut pairs, mut unpaired) = (FxHashMap::default(), Vec::new());
    for new in only_in(after, before, changes.written.iter().map(|(path, _)| path)) {
        let info = after.file(new);
        match by_contents.get_mut(&info.digest).filter(|twins| !twins.is_empty()) {
            Some(twins) => {
                let namesake = twins.iter().position(|&twin| before.file(twin).path.name() == info.path.name());
                pairs.insert(twins.remove(namesake.unwrap_or(0)), new);
            }
            None => unpaired.push(new),
        }
    }
    gone.retain(|old| !pairs.contains_key(old));
    let mut taken = FxHashSet::default();
    for (_, old, new) in similar((before, &gone), (after, &unpaired)) {
        if !pairs.contains_key(&old) && taken.insert(new) {
            pairs.insert(old, new);
        }
    }
    let named = pairs.into_iter().map(|(old, new)| (before.file(old).path.clone(), after.file(new).path.clone()));
    let mut moves: Vec<_> = named.collect();
    moves.sort();
    moves
}

/// Of these paths, the files with some text that one index has and the other lacks.
fn only_in<'a>(index: &Index, other: &Index, paths: impl Iterator<Item = &'a RelPath>) -> Vec<FileId> {
    let ids = paths.filter(|path| other.id_of(path.as_str()).is_none()).filter_map(|path| index.id_of(path.as_str()));
    ids.filter(|&id| index.file(id).words > 0).collect()
}

/// The pairs that are alike, with the share of their definitions that is the same, best first.
fn similar((before, gone): (&Index, &[FileId]), (after, new): (&Index, &[FileId])) -> Vec<(f32, FileId, FileId)> {
    if gone.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let digests = |index: &Index, file: FileId| -> FxHashSet<u32> {
        index.definitions(file).iter().map(|definition| definition.digest).filter(|&digest| digest != 0).collect()
    };
    let mut holders: FxHashMap<u32, Vec<(FileId, usize)>> = FxHashMap::default();
    for &old in gone {
        let own = digests(before, old);
        own.iter().for_each(|&digest| holders.entry(digest).or_default().push((old, own.len())));
    }
    let mut alike = Vec::new();
    for &new in new {
        let (own, mut shared) = (digests(after, new), FxHashMap::<(FileId, usize), usize>::default());
        let held = own.iter().filter_map(|digest| holders.get(digest)).filter(|files| files.len() <= MAX_HOLDERS);
        held.flatten().for_each(|&holder| *shared.entry(holder).or_default() += 1);
        alike
            .extend(shared.into_iter().map(|((old, size), same)| (same as f32 / size.max(own.len()) as f32, old, new)));
    }
    alike.retain(|&(share, ..)| share >= 0.5);
    alike.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    alike
}
