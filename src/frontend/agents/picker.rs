//! Suggests files and folders for what has been typed after `@` in Claude Code.
//!
//! Paths that hold the typed text come first, then what `find` makes of it, and then paths with its letters in order.
//! This takes the place of the built-in picker, so it has to answer in any folder, and with no daemon.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ignore::WalkBuilder;
use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::base::rel_path::RelPath;
use crate::base::text::{fold, printable};
use crate::frontend::folder::Folder;
use crate::ipc::client::Client;
use crate::protocol::{Answer, Asker, FindRequest, GrepRequest, Tier};
use crate::workspace::location::Location;

/// Claude Code takes no more.
const MAX_SUGGESTIONS: usize = 15;
/// So many of them are kept for what only `find` knows, however many paths match.
const KEPT_FOR_FIND: usize = 5;
/// For the root's daemon, and again for those of its clones. Claude Code waits five seconds.
const PATIENCE: Duration = Duration::from_secs(2);
const WALK_LIMIT: Duration = Duration::from_millis(500);

/// What Claude Code sends at each keystroke.
#[derive(Deserialize)]
pub struct Keystroke {
    query: String,
    cwd: Option<PathBuf>,
    session_id: Option<String>,
}

/// The files below the working directory, by their paths from there.
#[derive(Default)]
struct Known {
    /// The best-known first.
    all: Vec<String>,
    /// What `find` answered.
    found: Vec<String>,
    /// Whether the first of those was learned for this very text.
    has_wormhole: bool,
}

/// Paths from the agent's working directory, or from `root`. A folder's ends in `/`.
pub fn suggest(keystroke: &Keystroke, root: Option<&Path>) -> Result<Vec<String>> {
    let dir = root.or(keystroke.cwd.as_deref()).unwrap_or(Path::new("."));
    ensure!(dir.is_dir(), "cannot work in {}: it is not a directory", dir.display());
    let query = keystroke.query.trim().trim_start_matches("./");
    let location = Location::discover(Some(dir)).and_then(Location::enabled);
    let known = location.and_then(|location| ask(&location, query, keystroke.session_id.clone()));
    let known = known.unwrap_or_else(|_| Known { all: walk(dir), ..Known::default() });
    Ok(ranked(&known, query))
}

/// Neither request leaves a trace in the memory.
fn ask(location: &Location, query: &str, session: Option<String>) -> Result<Known> {
    let folder = Folder::of(Client::new(location).with_deadline(PATIENCE));
    let here = location.relative(&location.cwd);
    let prefix = here.as_ref().map_or(String::new(), |here| format!("{}/", here.as_str()));
    let asker = Asker { session, ..Asker::default() };
    let listing = GrepRequest { within: Vec::from_iter(here), asker, ..GrepRequest::default() };
    let (listed, answer) = thread::scope(|scope| {
        let finding = scope.spawn(|| find(&folder, query, &prefix));
        (folder.grep_files(listing), finding.join().unwrap_or_default())
    });

    let from_here = |path: &RelPath| {
        let rest = path.as_str().strip_prefix(&prefix)?;
        if is_typable(path) { Some(rest.to_owned()) } else { None }
    };
    Ok(Known {
        all: listed?.files.iter().filter_map(|(path, _)| from_here(path)).collect(),
        found: answer.hits.iter().filter_map(|hit| from_here(&hit.path)).collect(),
        has_wormhole: answer.tier == Some(Tier::Wormhole),
    })
}

/// Among the paths with this prefix. A failure gives an empty answer, since the names alone are still worth showing.
fn find(folder: &Folder, query: &str, prefix: &str) -> Answer {
    if query.is_empty() || query.ends_with('/') {
        return Answer::default();
    }
    let globs = if prefix.is_empty() { Vec::new() } else { vec![format!("/{}**", globset::escape(prefix))] };
    let request =
        FindRequest { query: query.into(), limit: MAX_SUGGESTIONS, globs, typing: true, ..Default::default() };
    folder.find(request).unwrap_or_default()
}

/// The folder's own entries, and as many files below it as there is time for: it may be a whole home directory.
fn walk(dir: &Path) -> Vec<String> {
    let began = Instant::now();
    let entries = |depth| {
        let mut walk = WalkBuilder::new(dir);
        walk.hidden(false).require_git(false).max_depth(depth).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten()
    };
    let deeper = entries(None).take_while(|_| began.elapsed() < WALK_LIMIT);
    let name = |entry: ignore::DirEntry| {
        let path = RelPath::below(dir, entry.path()).filter(is_typable)?;
        let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
        Some(format!("{}{slash}", path.as_str()))
    };
    entries(Some(1)).chain(deeper).filter_map(name).collect()
}

/// A name with a line end, a control character or a stray byte cannot be put into a prompt.
fn is_typable(path: &RelPath) -> bool {
    printable(&path.to_bytes()) == path.as_str()
}

fn ranked(known: &Known, query: &str) -> Vec<String> {
    let files = known.found.iter().chain(&known.all);
    let entries = distinct(files.flat_map(|file| with_folders(file)));
    if query.is_empty() {
        let top = entries.into_iter().filter(|entry| !entry.trim_end_matches('/').contains('/'));
        return top.take(MAX_SUGGESTIONS).map(String::from).collect();
    }
    let typed = fold(query);
    let mut named: Vec<(Fit, &str)> =
        entries.iter().filter_map(|&entry| Some((Fit::of(entry, &typed)?, entry))).collect();
    named.sort_by_key(|(fit, _)| *fit);
    let named = named.iter().map(|(_, entry)| *entry);
    let found = known.found.iter().map(String::as_str);

    let wormhole = found.clone().take(usize::from(known.has_wormhole));
    let best_named = named.clone().take(MAX_SUGGESTIONS - KEPT_FOR_FIND);
    let mut suggestions = distinct(wormhole.chain(best_named).chain(found).chain(named.take(MAX_SUGGESTIONS)));
    if suggestions.len() < MAX_SUGGESTIONS {
        suggestions = distinct(suggestions.into_iter().chain(with_its_letters(&entries, query)));
    }
    suggestions.into_iter().take(MAX_SUGGESTIONS).map(String::from).collect()
}

/// How a path holds the typed text. Less is better, and each field outweighs the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// A path was typed, and this one does not begin so.
    is_elsewhere: bool,
    /// The text ends in a folder above it, and not in its own name.
    is_deeper: bool,
    starts_inside_name: bool,
    ends_inside_name: bool,
}

impl Fit {
    fn of(path: &str, typed: &str) -> Option<Self> {
        let path = fold(path);
        let is_from_top = typed.contains('/') && path.starts_with(typed);
        let at = if is_from_top { 0 } else { path.rfind(typed)? };
        let rest = path[at + typed.len()..].trim_end_matches('/');
        let is_extension = rest.starts_with('.') && !typed.ends_with('/');
        Some(Self {
            is_elsewhere: !is_from_top,
            is_deeper: rest.contains('/'),
            starts_inside_name: at > 0 && !path[..at].ends_with('/'),
            ends_inside_name: !rest.is_empty() && !is_extension,
        })
    }
}

/// The closest first.
fn with_its_letters<'a>(entries: &[&'a str], query: &str) -> Vec<&'a str> {
    let atom = Atom::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
    let score = |&entry: &&'a str| Some((atom.score(Utf32Str::new(entry, &mut buffer), &mut matcher)?, entry));
    let mut scored: Vec<(u16, &str)> = entries.iter().filter_map(score).collect();
    scored.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    scored.into_iter().take(MAX_SUGGESTIONS).map(|(_, entry)| entry).collect()
}

/// The folders that hold `path`, outermost first, and then itself.
fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..=at]).chain([path])
}

fn distinct<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = FxHashSet::default();
    paths.filter(|&path| seen.insert(path)).collect()
}
