//! What a tree's `.gitattributes` files say is generated or vendored. It overrules a file's name and header.
//!
//! This belongs to a snapshot and not to a segment, since work trees with different attributes share segments. Git is
//! not asked, because the tree may be a past commit or in no repository.

use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{MAX_FILE_BYTES, Role, Source};
use crate::base::path_filter::check_glob;
use crate::base::rel_path::RelPath;

pub const FILE_NAME: &str = ".gitattributes";
const ATTRIBUTES: [(&str, Role); 3] = [
    ("linguist-generated", Role::GENERATED),
    ("gitlab-generated", Role::GENERATED),
    ("linguist-vendored", Role::VENDORED),
];
/// The rules are compiled in pieces, since the library refuses a large set whole.
const RULES_PER_PIECE: usize = 200;

#[derive(Clone, Default)]
pub struct Attributes {
    /// By their folders.
    files: Arc<FxHashMap<String, Arc<AttributeFile>>>,
    has_rules: bool,
}

struct AttributeFile {
    digest: u64,
    pieces: Vec<Piece>,
}

/// Some patterns, and what each of them says.
struct Piece {
    patterns: GlobSet,
    settings: Vec<Vec<(Role, State)>>,
}

#[derive(Clone, Copy)]
enum State {
    Set,
    Unset,
    /// `!name`, which takes back what earlier lines said.
    Unspecified,
}

impl Attributes {
    /// The attributes of a tree that has these files with these digests. None if they are the ones held.
    pub fn updated(&self, source: &dyn Source, files: Vec<(&RelPath, u64)>) -> Option<Self> {
        let held = |path: &RelPath, digest: u64| self.files.get(path.folder()).filter(|file| file.digest == digest);
        if files.len() == self.files.len() && files.iter().all(|&(path, digest)| held(path, digest).is_some()) {
            return None;
        }
        let load = |(path, digest): (&RelPath, u64)| {
            let file = held(path, digest).cloned().unwrap_or_else(|| Arc::new(AttributeFile::read(source, path)));
            (path.folder().to_owned(), file)
        };
        let files: FxHashMap<_, _> = files.into_iter().map(load).collect();
        Some(Self { has_rules: files.values().any(|file| !file.pieces.is_empty()), files: Arc::new(files) })
    }

    pub fn is_empty(&self) -> bool {
        !self.has_rules
    }

    /// The role of a file that has the role `own` by its name and contents.
    pub fn apply(&self, path: &RelPath, own: Role) -> Role {
        let mut role = own;
        let (whole, slashes) = (path.as_str(), path.as_str().match_indices('/'));
        // Outer files come first, and so are overruled.
        for (folder, inside) in [("", whole)].into_iter().chain(slashes.map(|(at, _)| (&whole[..at], &whole[at + 1..])))
        {
            let Some(file) = self.files.get(folder) else { continue };
            for piece in &file.pieces {
                for &(kind, state) in piece.patterns.matches(inside).into_iter().flat_map(|at| &piece.settings[at]) {
                    role = match state {
                        State::Set => role.with(kind),
                        State::Unspecified if own.is(kind) => role.with(kind),
                        State::Unset | State::Unspecified => role.without(kind),
                    };
                }
            }
        }
        role
    }
}

impl AttributeFile {
    /// A bad line costs that line, and a file that cannot be read says nothing.
    fn read(source: &dyn Source, path: &RelPath) -> Self {
        let bytes = source.read(path, MAX_FILE_BYTES).ok();
        let digest = bytes.as_deref().map_or(0, xxh3_64);
        let text = bytes.as_deref().and_then(crate::base::text::decode).unwrap_or_default();
        let rules: Vec<_> = text.lines().filter_map(rule).collect();
        let compile = |rules: &[(globset::Glob, Vec<(Role, State)>)]| {
            let mut patterns = GlobSetBuilder::new();
            for (pattern, _) in rules {
                patterns.add(pattern.clone());
            }
            let settings = rules.iter().map(|(_, settings)| settings.clone()).collect();
            Some(Piece { patterns: patterns.build().ok()?, settings })
        };
        Self { digest, pieces: rules.chunks(RULES_PER_PIECE).filter_map(compile).collect() }
    }
}

fn rule(line: &str) -> Option<(globset::Glob, Vec<(Role, State)>)> {
    let line = line.trim_start();
    if line.starts_with(['#', '!']) || line.starts_with("[attr]") {
        return None;
    }
    let (pattern, rest) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => line.split_once([' ', '\t'])?,
    };
    let settings: Vec<_> = rest.split_whitespace().filter_map(setting).collect();
    if settings.is_empty() {
        return None;
    }
    // Git takes braces literally, and looks for a pattern with no slash in every folder.
    let pattern = pattern.replace('{', "\\{").replace('}', "\\}").replace("[[:space:]]", " ");
    let pattern =
        if pattern.contains('/') { pattern.trim_start_matches('/').to_owned() } else { format!("**/{pattern}") };
    check_glob(&pattern).ok()?;
    Some((GlobBuilder::new(&pattern).literal_separator(true).build().ok()?, settings))
}

fn setting(word: &str) -> Option<(Role, State)> {
    let (name, state) = match word.split_once('=') {
        Some((name, "false")) => (name, State::Unset),
        Some((name, _)) => (name, State::Set),
        None if word.starts_with('-') => (&word[1..], State::Unset),
        None if word.starts_with('!') => (&word[1..], State::Unspecified),
        None => (word, State::Set),
    };
    let (_, kind) = ATTRIBUTES.iter().find(|(known, _)| *known == name)?;
    Some((*kind, state))
}
