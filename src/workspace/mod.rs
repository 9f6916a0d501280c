//! Which files belong to the workspace, what has changed among them, and their bytes.
//!
//! `docs/internals/workspace.md` has the rules and the promise. This layer knows nothing of what the files say.

mod changes;
mod file_set;
mod folder_path;
#[cfg(test)]
mod fuzz;
mod gaps;
mod git_locks;
mod ignore_file;
mod inbox;
pub mod location;
mod pattern;
mod repositories;
mod rules;
mod spelling;
#[cfg(all(test, unix))]
mod tests;
mod tracker;
mod walk;
mod watcher;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::base::rel_path::{PathKind, RelPath};
use crate::base::stamp::Stamp;
use crate::base::version_control::is_git_folder;
use crate::git::GitDirs;
use crate::git::excludes::IgnoreSettings;
use crate::protocol::Nested;
pub use gaps::{Gaps, Refusal, Unreadable};
pub use rules::RULE_FILES;
use rules::{Excludes, Inclusion, Rules};
pub use tracker::Tracker;

/// The workspace's files, from one walk and with no watcher.
#[derive(Default)]
pub struct Listing {
    /// Sorted.
    pub files: Vec<(RelPath, Stamp)>,
    /// What a limit has kept out, if anything.
    pub shortfall: Option<String>,
    pub nested: Arc<Nested>,
    pub gaps: Gaps,
}

pub fn list(root: &Path, max_files: usize) -> Result<Listing> {
    let mut set = file_set::FileSet::new(root, max_files);
    set.rescan(&mut |_| {})?;
    Ok(Listing {
        files: set.take_changes().written,
        shortfall: set.shortfall(),
        nested: set.nested(),
        gaps: set.gaps(),
    })
}

/// Whether the ignore rules cover `folder` or a folder above it. It lists nothing.
pub fn is_ignored(root: &Path, folder: &RelPath) -> bool {
    let mut way: Vec<RelPath> = folder.folders().filter_map(RelPath::new).collect();
    way.reverse();
    let mut rules = Rules::default();
    way.iter().chain([folder]).any(|step| {
        let name = |name: &&str| RelPath::new(format!("{}/{name}", step.folder()).trim_start_matches('/'));
        let files: Vec<RelPath> = RULE_FILES[1..].iter().filter_map(name).collect();
        let around = folder_path::path_of(root, step.folder());
        let excludes = GitDirs::of(&around).map(|dirs| Excludes::read(&IgnoreSettings::read(&around, &dirs)));
        rules = rules.enter(root, step.folder(), &files.iter().collect::<Vec<_>>(), excludes.as_ref());
        rules.judge(step, PathKind::Folder) != Inclusion::Included || is_git_folder(&step.to_path(root))
    })
}
