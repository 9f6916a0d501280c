//! The ignore rules in force in one folder.
//!
//! `ignore` does the matching. Its walker is not used, because it cannot enter an ignored folder for the sake of a
//! tracked file, and it skips ignore files saved as UTF-16.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::base::path_filter::check_glob;
use crate::base::read::read;
use crate::base::rel_path::{PathKind, RelPath};

/// The rest of a longer ignore file is not read.
pub const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;
const PIECE_BYTES: usize = 16 << 10;

/// The names whose coming, going or change alters the rules of the folder that holds them. Later ones overrule
/// earlier ones.
pub const RULE_FILES: [&str; 4] = [".git", ".gitignore", ".ignore", ".brainboxignore"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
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
    git: Patterns,
    own: Patterns,
    /// Git's rules do not reach into a submodule.
    starts_repository: bool,
}

/// Compiled in pieces, since the library refuses a large set whole. Later ones overrule earlier ones.
struct Patterns(Vec<Gitignore>);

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
    pub fn judge(&self, path: &RelPath, kind: PathKind) -> Inclusion {
        let is_folder = kind == PathKind::Folder;
        if path.name() == ".git" {
            return Inclusion::Excluded;
        }
        let layers = || std::iter::successors(self.innermost.as_deref(), |layer| layer.outer.as_deref());
        let ignores =
            |layer: &Layer, patterns: &Patterns| patterns.ignore(&path.as_str()[layer.prefix_len..], is_folder);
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

impl Patterns {
    /// None if no pattern matches.
    fn ignore(&self, path: &str, is_folder: bool) -> Option<bool> {
        let mut matches = self.0.iter().rev().map(|piece| piece.matched(path, is_folder));
        matches.find(|found| !found.is_none()).map(|found| found.is_ignore())
    }
}

/// An ignore file's text, with no carriage returns.
pub fn decode(bytes: &[u8]) -> String {
    // A Windows shell's `echo x >> .gitignore` appends UTF-16 with no mark, which is ASCII once the zeros are gone.
    let without_zeros = || String::from_utf8_lossy(bytes).replace(['\0', '\u{feff}'], "").into();
    let mut text = crate::base::text::decode(bytes).unwrap_or_else(without_zeros).replace('\r', "\n");
    if bytes.len() as u64 >= MAX_IGNORE_FILE_BYTES {
        log::warn!("reading only the first {} of an ignore file", crate::base::text::size(MAX_IGNORE_FILE_BYTES));
        // The start of a pattern, such as the `*` of `*.log`, may match far more than the whole.
        text.truncate(text.rfind('\n').unwrap_or(0));
    }
    text
}

/// A bad pattern costs that line only.
fn compile<'a>(folder: &str, lines: impl Iterator<Item = Cow<'a, str>>) -> Patterns {
    // The line is not quoted: git's configuration may name any file as a list of excludes.
    let complain = |error: &ignore::Error| {
        let cause = if let ignore::Error::Glob { err, .. } = error { err } else { "it cannot be compiled" };
        log::warn!("skipping an ignore rule in {folder:?}: {cause}");
    };
    let (mut pieces, mut room) = (Vec::new(), 0);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Err(error) = check_glob(&line) {
            log::warn!("skipping an ignore rule in {folder:?}: {error}");
            continue;
        }
        if line.len() > room {
            pieces.push(GitignoreBuilder::new("."));
            room = PIECE_BYTES;
        }
        room -= line.len();
        if let Some(piece) = pieces.last_mut()
            && let Err(error) = piece.add_line(None, &line)
        {
            complain(&error);
        }
    }
    let mut built = Vec::new();
    for piece in pieces {
        match piece.build() {
            Ok(patterns) => built.push(patterns),
            Err(error) => complain(&error),
        }
    }
    Patterns(built)
}

/// Git takes braces literally, as in `{{cookiecutter.name}}/build`, where `ignore` would see alternatives.
fn literal_braces(line: &str) -> Cow<'_, str> {
    if line.contains(['{', '}']) && !line.contains('\\') {
        line.replace('{', "\\{").replace('}', "\\}").into()
    } else {
        line.into()
    }
}
