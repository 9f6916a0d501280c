//! Which files a search covers, and in what order.
//!
//! The daemon knows the workspace's files. What is named but lies beyond them is listed here, by a walk.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use ignore::WalkBuilder;

use super::totals::Totals;
use super::{Options, pattern};
use crate::base::path_filter::PathFilter;
use crate::base::platform::paths::{canonical, slashed};
use crate::base::rel_path::RelPath;
use crate::base::version_control::{is_git_folder, is_reserved_name};
use crate::frontend::folder::{Folder, Listed};
use crate::git::GitDirs;
use crate::protocol::{Bulk, GrepRequest};
use crate::workspace;
use crate::workspace::location::Location;

pub struct Target {
    /// As it is printed: absolute, or relative to the working directory.
    pub path: PathBuf,
    /// The user named this very file, so it is searched even if binary, and missed if gone.
    pub is_named: bool,
    /// None for written code, and for a file that was named or that the daemon does not know.
    pub bulk: Option<Bulk>,
}

/// The named files, then the workspace's files in the named folders, best-known first, then those folders' others.
/// What cannot be listed is noted in `totals`.
pub fn list(location: &Location, options: &Options, totals: &mut Totals) -> Result<Vec<Target>> {
    let filter = PathFilter::new(&location.cwd, &options.globs, &options.types, &options.types_not)?;
    let (mut targets, mut folders) = (Vec::new(), Vec::new());
    let working_directory = [PathBuf::new()];
    for path in if options.paths.is_empty() { &working_directory } else { &options.paths[..] } {
        match canonical(location.cwd.join(path)) {
            Ok(real) if real.is_dir() => folders.push(SearchedFolder::new(location, path, real)),
            Ok(_) => targets.push(Target { path: path.clone(), is_named: true, bulk: None }),
            Err(error) => totals.failures.push(format!("{}: {error}", path.display())),
        }
    }

    let mut take = |folder: &SearchedFolder, below: &Path, bulk: Option<Bulk>| {
        let path = slashed(folder.spelling.join(below));
        if filter.allows(folder.spelling, &path) {
            targets.push(Target { path, is_named: false, bulk });
        }
    };
    let Listed { files, shortfall, unsearched } = workspace_files(location, options, &folders)?;
    totals.failures.extend(shortfall);
    totals.unsearched = unsearched;
    for (file, bulk) in files {
        let name = file.to_bytes();
        if let Some((folder, below)) = folders.iter().find_map(|folder| Some((folder, folder.below(&name)?))) {
            take(folder, &below, bulk);
        }
    }
    for folder in &folders {
        for entry in folder.walk().into_iter().flatten() {
            ensure!(!options.is_cancelled.load(Ordering::Relaxed), "the search was cancelled");
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    take(folder, entry.path().strip_prefix(&folder.real)?, None);
                }
                Ok(_) => {}
                Err(error) => totals.failures.push(error.to_string()),
            }
        }
    }

    if options.paths.len() > 1 || folders.iter().any(|folder| folder.standing == Standing::Ignored) {
        let mut seen = HashSet::new();
        targets.retain(|target| seen.insert(target.path.clone()));
    }
    if options.sort_by_path {
        targets.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    }
    Ok(targets)
}

/// The files in `folders` that the index cannot rule out.
fn workspace_files(location: &Location, options: &Options, folders: &[SearchedFolder]) -> Result<Listed> {
    let known = folders.iter().filter(|folder| folder.standing != Standing::Foreign);
    let within: Vec<Option<RelPath>> = known.map(|folder| RelPath::below(&location.root, &folder.real)).collect();
    if within.is_empty() {
        return Ok(Listed::default());
    }
    Folder::new(location).grep_files(GrepRequest {
        text: options.patterns.join(" "),
        filter: pattern::filter(options),
        // The root has no name, and stands for all the others.
        within: within.into_iter().collect::<Option<_>>().unwrap_or_default(),
        asker: options.asker.clone(),
    })
}

/// A folder to be searched.
struct SearchedFolder<'a> {
    /// How the user wrote it, which is how its files are printed. Empty for the working directory.
    spelling: &'a Path,
    real: PathBuf,
    /// What the workspace's names for its files start with.
    prefix: Option<Vec<u8>>,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    InWorkspace,
    /// Only its tracked files are the workspace's. Naming it asks for all the others.
    Ignored,
    /// Outside the workspace, or in another work tree inside it, where it has its own ignore rules.
    Foreign,
}

impl<'a> SearchedFolder<'a> {
    fn new(location: &Location, spelling: &'a Path, real: PathBuf) -> Self {
        let inside = real.strip_prefix(&location.root).ok();
        let standing = inside.map_or(Standing::Foreign, |inside| Standing::of(location, inside));
        let prefix = inside
            .map(|inside| RelPath::from_path(inside).map_or(Vec::new(), |name| [&*name.to_bytes(), b"/"].concat()));
        Self { spelling, real, prefix, standing }
    }

    /// The rest of a workspace file's name, if the file is in this folder.
    fn below<'n>(&self, name: &'n [u8]) -> Option<Cow<'n, Path>> {
        if self.standing == Standing::Foreign {
            return None;
        }
        let prefix = self.prefix.as_deref()?;
        name.strip_prefix(prefix).map(ByteSlice::to_path_lossy)
    }

    /// A walk for the files that the daemon does not know, if there are any.
    fn walk(&self) -> Option<ignore::Walk> {
        let mut walk = WalkBuilder::new(&self.real);
        match self.standing {
            Standing::InWorkspace => return None,
            Standing::Ignored => walk.standard_filters(false),
            // The workspace's own ignore files have no say in another tree, and this walker would follow their links.
            Standing::Foreign => {
                walk.add_custom_ignore_filename(".rgignore").add_custom_ignore_filename(".brainboxignore");
                walk.hidden(false).parents(self.prefix.is_none())
            }
        };
        let is_version_control = |entry: &ignore::DirEntry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            entry.file_name().to_str().is_some_and(is_reserved_name) || (is_folder && is_git_folder(entry.path()))
        };
        Some(walk.filter_entry(move |entry| !is_version_control(entry)).sort_by_file_name(Ord::cmp).build())
    }
}

impl Standing {
    /// For the folder `inside`, which is relative to the root.
    fn of(location: &Location, inside: &Path) -> Self {
        if inside.as_os_str().is_empty() {
            return Self::InWorkspace;
        }
        // A submodule keeps its git directory in its parent's, and shares it with no other work tree.
        let is_submodule = |theirs: &GitDirs| {
            let is_ours = |ours: &GitDirs| theirs.git_dir.starts_with(&ours.common_dir);
            theirs.git_dir == theirs.common_dir && location.git.as_ref().is_some_and(is_ours)
        };
        let starts_other_tree = |folder: &Path| {
            folder.file_name().is_some_and(|name| {
                name == ".git" || GitDirs::of(&location.root.join(folder)).is_some_and(|dirs| !is_submodule(&dirs))
            })
        };
        if inside.ancestors().any(starts_other_tree) {
            return Self::Foreign;
        }
        let folder = RelPath::from_path(inside);
        if folder.is_some_and(|folder| workspace::is_ignored(&location.root, &folder)) {
            Self::Ignored
        } else {
            Self::InWorkspace
        }
    }
}
