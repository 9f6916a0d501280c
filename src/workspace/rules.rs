//! The ignore rules in force in one folder.
//!
//! `ignore` does the matching. Its walker is not used, because it cannot enter an ignored folder for the sake of a
//! tracked file, and it skips ignore files saved as UTF-16.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::read::read;
use crate::rel_path::RelPath;

/// The rest of a longer ignore file is not read.
pub const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// The names whose coming, going or change alters the rules of the folder that holds them. Later ones overrule
/// earlier ones.
pub const RULE_FILES: [&str; 4] = [".git", ".gitignore", ".ignore", ".brainboxignore"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Included,
    /// Git ignores it, which a tracked file overrules.
    OnlyIfTracked,
    Excluded,
}

/// Cheap to clone: folders with no ignore file of their own share their parent's.
#[derive(Clone, Default)]
pub struct Rules {
    innermost: Option<Arc<Layer>>,
    /// Set below a folder that git ignores, and in a nested work tree.
    only_tracked: bool,
}

/// The ignore files of one folder.
struct Layer {
    outer: Option<Arc<Layer>>,
    /// The length of the folder's path with its closing `/`.
    prefix_len: usize,
    git: Gitignore,
    own: Gitignore,
    /// Git's rules do not reach into a submodule.
    starts_repository: bool,
}

impl Rules {
    /// The rules inside `folder`, given those around it. `rule_files` are the [`RULE_FILES`] that it holds, and
    /// `excludes` is the text of git's exclude files if it is the top of the repository or of a submodule.
    pub fn enter(&self, root: &Path, folder: &str, rule_files: &[&RelPath], excludes: Option<&str>) -> Self {
        let find = |name: &str| rule_files.iter().find(|path| path.name() == name);
        let text_of = |name: &str| {
            let bytes = find(name).and_then(|path| read(root, path, MAX_IGNORE_FILE_BYTES).ok());
            bytes.map(|bytes| decode(&bytes)).unwrap_or_default()
        };
        let [dot_git, gitignore, ignore, brainboxignore] = RULE_FILES;
        let starts_repository = excludes.is_some();
        let is_other_work_tree = !folder.is_empty() && find(dot_git).is_some();
        let only_tracked = !starts_repository && (self.only_tracked || is_other_work_tree);
        if rule_files.is_empty() && !starts_repository {
            return self.clone();
        }
        let layer = Layer {
            outer: self.innermost.clone(),
            prefix_len: if folder.is_empty() { 0 } else { folder.len() + 1 },
            git: compile(folder, excludes.unwrap_or("").lines().chain(text_of(gitignore).lines()).map(literal_braces)),
            own: compile(folder, text_of(ignore).lines().chain(text_of(brainboxignore).lines()).map(Cow::from)),
            starts_repository,
        };
        Self { innermost: Some(Arc::new(layer)), only_tracked }
    }

    /// The same rules, for a folder that is entered only for its tracked files.
    pub fn only_tracked(&self) -> Self {
        Self { only_tracked: true, ..self.clone() }
    }

    /// Judges an entry of the folder that these rules belong to.
    pub fn judge(&self, path: &RelPath, is_folder: bool) -> Verdict {
        if path.name() == ".git" {
            return Verdict::Excluded;
        }
        let layers = || std::iter::successors(self.innermost.as_deref(), |layer| layer.outer.as_deref());
        let ignores = |layer: &Layer, patterns: &Gitignore| match patterns
            .matched(&path.as_str()[layer.prefix_len..], is_folder)
        {
            Match::None => None,
            decided => Some(decided.is_ignore()),
        };
        match layers().find_map(|layer| ignores(layer, &layer.own)) {
            Some(true) => return Verdict::Excluded,
            _ if self.only_tracked => return Verdict::OnlyIfTracked,
            Some(false) => return Verdict::Included,
            None => {}
        }
        let by_git = layers().find_map(|layer| ignores(layer, &layer.git).or(layer.starts_repository.then_some(false)));
        if by_git == Some(true) { Verdict::OnlyIfTracked } else { Verdict::Included }
    }
}

/// An ignore file's text, with no carriage returns.
pub fn decode(bytes: &[u8]) -> String {
    // A Windows shell's `echo x >> .gitignore` appends UTF-16 with no mark, which is ASCII once the zeros are gone.
    let without_zeros = || String::from_utf8_lossy(bytes).replace(['\0', '\u{feff}'], "").into();
    crate::text::decode(bytes).unwrap_or_else(without_zeros).replace('\r', "\n")
}

/// A bad pattern costs that line only.
fn compile<'a>(folder: &str, lines: impl Iterator<Item = Cow<'a, str>>) -> Gitignore {
    let complain = |error: &ignore::Error| log::warn!("skipping an ignore rule in {folder:?}: {error}");
    let mut builder = GitignoreBuilder::new(".");
    let mut is_empty = true;
    for line in lines {
        is_empty &= builder.add_line(None, &line).inspect_err(complain).is_err();
    }
    if is_empty { Gitignore::empty() } else { builder.build().inspect_err(complain).unwrap_or(Gitignore::empty()) }
}

/// Git takes braces literally, as in `{{cookiecutter.name}}/build`, where `ignore` would see alternatives.
fn literal_braces(line: &str) -> Cow<'_, str> {
    if line.contains(['{', '}']) && !line.contains('\\') {
        line.replace('{', "\\{").replace('}', "\\}").into()
    } else {
        line.into()
    }
}
