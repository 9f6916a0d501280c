//! Orders the files of a `grep`: those that the memory knows best come first, and the rest by path.

use rustc_hash::FxHashMap;

use super::lessons::remembered;
use super::{Scope, saturate};
use crate::base::rel_path::RelPath;
use crate::git::commit_index::FileHistory;
use crate::memory::event::Cue;

pub fn favourites_first(
    scope: &Scope,
    mut paths: Vec<RelPath>,
    cue: Option<&Cue>,
    session: Option<&str>,
) -> Vec<RelPath> {
    let mut special: FxHashMap<&RelPath, f32> = FxHashMap::default();
    let activations = cue.map_or(Vec::new(), |cue| scope.network.activate(cue));
    let active = scope.session(session).into_iter().flat_map(|session| session.activations(scope.now));
    for (file, level) in
        active.filter_map(|(key, level)| Some((scope.resolve(key)?, level))).chain(remembered(scope, &activations))
    {
        *special.entry(scope.path(file)).or_default() += level;
    }
    // Each kind of knowledge outweighs the next: this task, then past use, then commits.
    let favour = |path: &RelPath| 4.0 * special.get(path).unwrap_or(&0.0) + standing(scope, path);
    paths.sort();
    let mut favoured: Vec<(f32, RelPath)> = paths.into_iter().map(|path| (favour(&path), path)).collect();
    favoured.sort_by(|a, b| b.0.total_cmp(&a.0));
    favoured.into_iter().map(|(_, path)| path).collect()
}

/// How much a file is used and changed, whatever the task.
pub fn standing(scope: &Scope, path: &RelPath) -> f32 {
    let used = scope.network.key(path.as_str()).map_or(0.0, |key| scope.network.file_weight(key));
    let changed = scope.commit_index.file(path.as_str()).map_or(0.0, FileHistory::recent_work);
    saturate(used, 1.0) + 0.2 * saturate(changed, 5.0)
}
