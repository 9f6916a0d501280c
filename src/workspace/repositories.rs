//! What git knows about the workspace: the tracked names and exclude files of its repository and its submodules.
//!
//! Whether that knowledge still holds is checked with a few `stat` calls, so it does not depend on the watcher.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::folder_path::{bytes_prefix, path_of};
use super::rules::Excludes;
use crate::base::platform::paths::canonical;
use crate::base::rel_path::{PathKind, RelPath};
use crate::base::stamp::Stamp;
use crate::git::GitDirs;
use crate::git::excludes::{IgnoreSettings, usual_config_files};
use crate::git::failure::Failure;
use crate::git::tracked::GitIndex;
use crate::protocol::Gap;

/// The repositories by the folder at their top, which is empty for the workspace's own. `None` stands where one may
/// appear later: a root outside git, or a submodule that is not checked out.
#[derive(Default)]
pub struct Repositories(BTreeMap<String, Option<Repository>>);

struct Repository {
    git_dir: PathBuf,
    index: Sourced<GitIndex>,
    excludes: Sourced<Excludes>,
}

/// A value, and the files that it came from as they were just before.
#[derive(Default)]
struct Sourced<T> {
    sources: Vec<(PathBuf, Option<Stamp>)>,
    value: Arc<T>,
}

impl Repositories {
    /// Only the exclude files: enough to start a walk while [`Self::refreshed`] asks git for the rest.
    pub fn without_indexes(root: &Path) -> Self {
        let repository = GitDirs::of(root).map(|dirs| Repository {
            excludes: read_excludes(root, &dirs),
            index: Sourced::default(),
            git_dir: dirs.git_dir,
        });
        Self([(String::new(), repository)].into())
    }

    pub fn is_current(&self, root: &Path) -> bool {
        self.0.iter().all(|(top, repository)| match repository {
            Some(repository) => repository.is_index_current() && repository.excludes.is_current(),
            None => git_dirs_at(root, top).is_none(),
        })
    }

    /// Today's state. Git is asked only about what has changed.
    pub fn refreshed(&self, root: &Path) -> Self {
        let mut fresh = BTreeMap::new();
        let mut tops = vec![String::new()];
        while let Some(top) = tops.pop() {
            let repository = git_dirs_at(root, &top).map(|dirs| {
                let work_tree = path_of(root, &top);
                let old = self.at(&top).filter(|old| old.git_dir == dirs.git_dir);
                let index = old.filter(|old| old.is_index_current()).and_then(|old| old.index.if_current());
                let index = index.unwrap_or_else(|| read_index(&work_tree, &dirs));
                let excludes = old.and_then(|old| old.excludes.if_current());
                let excludes = excludes.unwrap_or_else(|| read_excludes(&work_tree, &dirs));
                tops.extend(index.value.submodules.iter().map(|name| join(&top, name.as_str())));
                Repository { git_dir: dirs.git_dir, index, excludes }
            });
            fresh.insert(top, repository);
        }
        Self(fresh)
    }

    /// The folders where a repository has come, gone or changed its exclude files since `old`.
    pub fn tops_with_new_rules<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a String> {
        self.0.keys().chain(old.0.keys()).filter(|top| self.excludes(top) != old.excludes(top))
    }

    /// Calls `visit` with each name that has entered an index since `old` (true) or left one (false).
    pub fn compare_tracked(&self, old: &Self, mut visit: impl FnMut(RelPath, bool)) {
        for (top, new) in self.present() {
            let new = &new.index.value;
            let Some(old) = old.at(top).map(|old| &old.index.value).filter(|old| !Arc::ptr_eq(old, new)) else {
                continue;
            };
            let mut path = bytes_prefix(top);
            let prefix_len = path.len();
            new.compare(old, |name, is_tracked| {
                path.truncate(prefix_len);
                path.extend_from_slice(name);
                if let Some(path) = RelPath::from_bytes(&path) {
                    visit(path, is_tracked);
                }
            });
        }
    }

    /// Whether `path` is tracked, or is a folder with something tracked inside.
    pub fn tracks(&self, path: &RelPath, kind: PathKind) -> bool {
        let owner = path
            .as_str()
            .rmatch_indices('/')
            .find_map(|(end, _)| Some((self.at(&path.as_str()[..end])?, RelPath::new(&path.as_str()[end + 1..])?)));
        let Some((repository, name)) = owner.or_else(|| Some((self.at("")?, path.clone()))) else { return false };
        repository.index.value.tracks(&name.to_bytes(), kind)
    }

    /// None unless `folder` is the top of a repository.
    pub fn excludes(&self, folder: &str) -> Option<&Excludes> {
        self.at(folder).map(|repository| &*repository.excludes.value)
    }

    pub fn git_dirs(&self) -> impl Iterator<Item = &Path> {
        self.present().map(|(_, repository)| repository.git_dir.as_path())
    }

    /// Why git could not say what is tracked, if it could not.
    pub fn failure(&self) -> Option<&Failure> {
        self.present().find_map(|(_, repository)| repository.index.value.failure.as_ref())
    }

    pub fn gap(&self) -> Option<Gap> {
        self.failure()?.gap("the list of tracked files")
    }

    fn at(&self, top: &str) -> Option<&Repository> {
        self.0.get(top)?.as_ref()
    }

    fn present(&self) -> impl Iterator<Item = (&String, &Repository)> {
        self.0.iter().filter_map(|(top, repository)| Some((top, repository.as_ref()?)))
    }
}

impl Repository {
    /// A failure is not kept for long, since its cause may pass with no change to any file.
    fn is_index_current(&self) -> bool {
        let is_retry_due =
            self.index.value.failure.as_ref().is_some_and(|failure| failure.is_retry_due(Instant::now()));
        !is_retry_due && self.index.is_current()
    }
}

impl<T> Sourced<T> {
    fn if_current(&self) -> Option<Self> {
        self.is_current().then(|| Self { sources: self.sources.clone(), value: self.value.clone() })
    }

    /// The stamps are taken first, so a write during `read` shows at the next check.
    fn new(files: impl IntoIterator<Item = PathBuf>, read: impl FnOnce() -> T) -> Self {
        let sources = files.into_iter().map(|file| (file.clone(), Stamp::at(&file))).collect();
        Self { sources, value: Arc::new(read()) }
    }

    fn is_current(&self) -> bool {
        !self.sources.is_empty() && self.sources.iter().all(|(file, stamp)| Stamp::at(file) == *stamp)
    }
}

/// A submodule whose path goes through a link is refused: it could lie outside, or contain itself.
fn git_dirs_at(root: &Path, top: &str) -> Option<GitDirs> {
    let work_tree = path_of(root, top);
    let dirs = GitDirs::of(&work_tree)?;
    if canonical(&work_tree).ok()? == work_tree { Some(dirs) } else { None }
}

fn read_index(work_tree: &Path, dirs: &GitDirs) -> Sourced<GitIndex> {
    Sourced::new(GitIndex::sources(work_tree, dirs), || GitIndex::read(work_tree))
}

fn read_excludes(work_tree: &Path, dirs: &GitDirs) -> Sourced<Excludes> {
    let usual = usual_config_files(dirs);
    let settings = Sourced::new(usual.clone(), || IgnoreSettings::read(work_tree, dirs));
    let IgnoreSettings { files, config_files, .. } = &*settings.value;
    let included = config_files.iter().filter(|file| !usual.contains(file));
    let mut excludes = Sourced::new(files.iter().chain(included).cloned(), || Excludes::read(&settings.value));
    excludes.sources.extend(settings.sources);
    excludes
}

fn join(top: &str, name: &str) -> String {
    if top.is_empty() { name.to_owned() } else { format!("{top}/{name}") }
}
