//! The ignore rules in force in one folder.
//!
//! The walker of `ignore` is not used, because it cannot enter an ignored folder for the sake of a tracked file, and it
//! skips ignore files saved as UTF-16.

use std::path::Path;
use std::sync::Arc;

use super::ignore_file::{IgnoreFile, MAX_IGNORE_FILE_BYTES, decode};
use super::pattern::Dialect;
use crate::base::read::{read, read_outside};
use crate::base::rel_path::{PathKind, RelPath};
use crate::base::version_control::is_reserved_name;
use crate::git::excludes::IgnoreSettings;

/// The names whose coming, going or change alters the rules of the folder that holds them. Later ones overrule
/// earlier ones.
pub const RULE_FILES: [&str; 5] = [".git", ".gitignore", ".ignore", ".rgignore", ".brainboxignore"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    Included,
    /// Git ignores it, which a tracked file overrules.
    OnlyIfTracked,
    Excluded,
}

/// What a repository's settings add to its `.gitignore` files.
#[derive(Default, PartialEq, Eq)]
pub struct Excludes {
    /// Of its exclude files.
    pub text: String,
    pub dialect: Dialect,
}

/// Cheap to clone: folders with no ignore file of their own share their parent's.
#[derive(Clone, Default)]
pub struct Rules {
    innermost: Option<Arc<Layer>>,
    /// Set below a folder that git ignores, and in a nested work tree.
    only_tracked: bool,
    /// Of the repository that the folder is in.
    git_dialect: Dialect,
}

/// The ignore files of one folder. In each list, later ones overrule earlier ones.
struct Layer {
    outer: Option<Arc<Layer>>,
    /// The length of the folder's path with its closing `/`.
    prefix_len: usize,
    git: Vec<Arc<IgnoreFile>>,
    own: Vec<Arc<IgnoreFile>>,
    /// Git's rules do not reach into a submodule.
    starts_repository: bool,
}

impl Excludes {
    pub fn read(settings: &IgnoreSettings) -> Self {
        let contents = settings.files.iter().filter_map(|file| read_outside(file, MAX_IGNORE_FILE_BYTES).ok());
        Self {
            text: contents.map(|bytes| decode(&bytes) + "\n").collect(),
            dialect: if settings.ignores_case { Dialect::GitIgnoringCase } else { Dialect::Git },
        }
    }
}

impl Rules {
    /// The rules inside `folder`, given those around it. `rule_files` are the [`RULE_FILES`] that it holds, and there
    /// are `excludes` if it is the top of the repository or of a submodule.
    pub fn enter(&self, root: &Path, folder: &str, rule_files: &[&RelPath], excludes: Option<&Excludes>) -> Self {
        let starts_repository = excludes.is_some();
        if rule_files.is_empty() && !starts_repository {
            return self.clone();
        }
        let find = |name: &str| rule_files.iter().find(|path| path.name() == name);
        let load = |name: &str, dialect: Dialect| {
            let bytes = read(root, find(name)?, MAX_IGNORE_FILE_BYTES).ok()?;
            Some(IgnoreFile::shared(&decode(&bytes), dialect))
        };
        let [dot_git, gitignore, own @ ..] = RULE_FILES;
        let is_other_work_tree = !folder.is_empty() && find(dot_git).is_some();
        let only_tracked = !starts_repository && (self.only_tracked || is_other_work_tree);
        let git_dialect = excludes.map_or(self.git_dialect, |excludes| excludes.dialect);
        let excluded = excludes.map(|excludes| IgnoreFile::shared(&excludes.text, git_dialect));
        let layer = Layer {
            outer: self.innermost.clone(),
            prefix_len: if folder.is_empty() { 0 } else { folder.len() + 1 },
            git: excluded.into_iter().chain(load(gitignore, git_dialect)).collect(),
            own: own.into_iter().filter_map(|name| load(name, Dialect::Ripgrep)).collect(),
            starts_repository,
        };
        Self { innermost: Some(Arc::new(layer)), only_tracked, git_dialect }
    }

    /// The same rules, for a folder that is entered only for its tracked files.
    pub fn only_tracked(&self) -> Self {
        Self { only_tracked: true, ..self.clone() }
    }

    /// Judges an entry of the folder that these rules belong to.
    pub fn judge(&self, path: &RelPath, kind: PathKind) -> Inclusion {
        if is_reserved_name(path.name()) {
            return Inclusion::Excluded;
        }
        let layers = || std::iter::successors(self.innermost.as_deref(), |layer| layer.outer.as_deref());
        let ignores = |layer: &Layer, files: &[Arc<IgnoreFile>]| {
            files.iter().rev().find_map(|file| file.ignores(&path.as_str()[layer.prefix_len..], kind))
        };
        match layers().find_map(|layer| ignores(layer, &layer.own)) {
            Some(true) => return Inclusion::Excluded,
            _ if self.only_tracked => return Inclusion::OnlyIfTracked,
            Some(false) => return Inclusion::Included,
            None => {}
        }
        for layer in layers() {
            match ignores(layer, &layer.git) {
                Some(true) => return Inclusion::OnlyIfTracked,
                Some(false) => break,
                // An outer repository's rules do not reach into an inner one.
                None if layer.starts_repository => break,
                None => {}
            }
        }
        Inclusion::Included
    }
}
