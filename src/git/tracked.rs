//! The names in one git index, packed for a small heap and a quick comparison with the next version.

use std::cmp::Ordering;
use std::io::{self, BufRead};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::GitDirs;
use super::failure::Failure;
use super::run::{command, stream};
use crate::base::rel_path::{PathKind, RelPath};

#[derive(Default)]
pub struct GitIndex {
    text: Vec<u8>,
    /// Into `text`, sorted by name.
    names: Vec<Range<u32>>,
    pub submodules: Vec<RelPath>,
    /// Why git could not list it. Nothing is tracked then.
    pub failure: Option<Failure>,
}

/// Asks git whether it tracks this one file.
pub fn is_tracked(root: &Path, path: &RelPath) -> bool {
    super::output(root, &["ls-files", "--error-unmatch", "--", path.as_str()]).is_ok()
}

/// Those of some files that git tracks with nothing staged. `git checkout` and `git restore` take a file from git's
/// index, so only these can they put back as they were committed.
pub fn with_nothing_staged(root: &Path, mut paths: Vec<RelPath>) -> Vec<RelPath> {
    if paths.is_empty() {
        return paths;
    }
    let list = |command: &[&str]| {
        let mut args = [&["--literal-pathspecs"], command, &["--"]].concat();
        args.extend(paths.iter().map(RelPath::as_str));
        let listing = super::output(root, &args).unwrap_or_default();
        listing.split(|&byte| byte == 0).filter_map(RelPath::from_bytes).collect::<Vec<_>>()
    };
    let tracked = list(&["ls-files", "-z"]);
    let staged = list(&["diff-index", "--cached", "--name-only", "-z", "HEAD"]);
    paths.retain(|path| tracked.contains(path) && !staged.contains(path));
    paths
}

impl GitIndex {
    /// The files in which a change can alter what [`Self::read`] gives.
    pub fn sources(work_tree: &Path, dirs: &GitDirs) -> Vec<PathBuf> {
        let mut sources = vec![dirs.git_dir.join("index")];
        // A submodule that is taken out of the work tree loses its `.git` file and keeps its index.
        let pointer = work_tree.join(".git");
        if pointer.is_file() {
            sources.push(pointer);
        }
        sources
    }

    pub fn read(work_tree: &Path) -> Self {
        let began = Instant::now();
        let listed = stream(command(work_tree).args(["ls-files", "-z", "--stage"]), "ls-files", Self::parse);
        listed.unwrap_or_else(|error| Self { failure: Some(Failure::new(&error, began)), ..Self::default() })
    }

    /// Whether `name` is tracked, or is a folder with something tracked inside.
    pub fn tracks(&self, name: &[u8], kind: PathKind) -> bool {
        let first_from = |wanted: &[u8]| self.name(self.names.partition_point(|span| self.text_of(span) < wanted));
        if first_from(name) == Some(name) {
            return true;
        }
        let prefix = [name, b"/"].concat();
        kind == PathKind::Folder && first_from(&prefix).is_some_and(|first| first.starts_with(&prefix))
    }

    /// Calls `visit` with each name that has entered the index since `old` (true) or left it (false).
    pub fn compare(&self, old: &Self, mut visit: impl FnMut(&[u8], bool)) {
        let (mut new_at, mut old_at) = (0, 0);
        loop {
            let (name, order) = match (self.name(new_at), old.name(old_at)) {
                (Some(new), Some(old)) => (new.min(old), new.cmp(old)),
                (Some(new), None) => (new, Ordering::Less),
                (None, Some(old)) => (old, Ordering::Greater),
                (None, None) => return,
            };
            if order.is_ne() {
                visit(name, order.is_lt());
            }
            new_at += usize::from(order.is_le());
            old_at += usize::from(order.is_ge());
        }
    }

    /// Each entry is `MODE ID STAGE\tNAME`. They are sorted, and a name in conflict is listed once for each side.
    pub fn parse(listing: &mut dyn BufRead) -> io::Result<Self> {
        let mut index = Self::default();
        let mut entry = Vec::new();
        loop {
            entry.clear();
            listing.read_until(0, &mut entry)?;
            if entry.pop() != Some(0) {
                break;
            }
            let Some(name) = memchr::memchr(b'\t', &entry).map(|tab| &entry[tab + 1..]) else { continue };
            if entry.starts_with(b"160000") {
                index.submodules.extend(RelPath::from_bytes(name));
            }
            if index.names.last().is_none_or(|last| index.text_of(last) != name) {
                index.names.push(index.text.len() as u32..(index.text.len() + name.len()) as u32);
                index.text.extend_from_slice(name);
            }
        }
        index.submodules.dedup();
        index.text.shrink_to_fit();
        index.names.shrink_to_fit();
        Ok(index)
    }

    fn name(&self, at: usize) -> Option<&[u8]> {
        self.names.get(at).map(|span| self.text_of(span))
    }

    fn text_of(&self, span: &Range<u32>) -> &[u8] {
        &self.text[span.start as usize..span.end as usize]
    }
}
