//! Reads a model's glob in each way that it may be meant, and spells those ways for ripgrep.
//!
//! ripgrep finds nothing for `src/billing`, `./src/**`, `*.ts,*.tsx` or `app/[id]/*`, and starts every glob at the
//! working directory, whatever folder is searched.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use globset::GlobBuilder;

use crate::base::path_filter::{PathFilter, check_glob};
use crate::base::platform::habits;
use crate::base::platform::paths::slashed;

const ANY_FOLDERS: &str = "**";

pub struct Glob {
    pub is_negated: bool,
    /// Each as the parts between its slashes, from the folder at which it starts.
    readings: Vec<Vec<String>>,
}

/// The globs in `text`, which may be several. `root` is the workspace's.
pub fn parse(text: &str, root: &Path) -> Result<Vec<Glob>> {
    check_glob(text)?;
    if root.join(text).exists() {
        return Ok(vec![Glob::new(text, root)?]);
    }
    let text = text.replace(", ", ",");
    let mut globs = Vec::new();
    for listed in split(&text, &[',', '\n']) {
        // These may as well be part of a name.
        let pieces = split(listed, &[' ', '|', ';']);
        let are_globs = pieces.iter().all(|piece| piece.contains('*') || piece.starts_with('!'));
        for piece in if are_globs { pieces } else { vec![listed] } {
            globs.push(Glob::new(piece, root)?);
        }
    }
    Ok(globs)
}

impl Glob {
    fn new(text: &str, root: &Path) -> Result<Self> {
        let (is_negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        // Where a backslash separates names, it escapes nothing.
        let (text, root) = (slashed(text.into()), slashed(root.to_owned()));
        let text = &*text.to_string_lossy();
        let root = &*root.to_string_lossy();
        let is_root = |start: &str| start == root || (habits().folds_names && start.eq_ignore_ascii_case(root));
        let inside = text.split_at_checked(root.len()).filter(|(start, _)| is_root(start)).map(|(_, rest)| rest);
        let text = inside.filter(|rest| rest.is_empty() || rest.starts_with('/')).unwrap_or(text);
        let mut spellings = vec![text.to_owned()];
        if text.split_once('[').is_some_and(|(before, rest)| !before.ends_with('\\') && rest.contains(']')) {
            spellings.push(text.replace('[', "[[]"));
        }
        if text.contains('|') {
            spellings.push(text.replace("@(", "(").replace('(', "{").replace('|', ",").replace(')', "}"));
        }
        if text.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric) && !rest.contains('/')) {
            spellings.push(format!("*{text}"));
        }
        let check = |spelling: &String| PathFilter::new(Path::new(""), std::slice::from_ref(spelling), &[], &[]);
        let valid: Vec<&String> = spellings.iter().filter(|spelling| check(spelling).is_ok()).collect();
        if valid.is_empty() {
            check(&spellings[0])?;
        }
        Ok(Self { is_negated, readings: valid.into_iter().flat_map(|spelling| readings(spelling)).collect() })
    }

    /// The globs that take the same files of `folder`, and start there. This one may start at any of `starts`. All
    /// folders are relative to the root.
    pub fn within(&self, folder: &Path, starts: &[&Path]) -> BTreeSet<String> {
        let mut globs = BTreeSet::new();
        for (start, reading) in starts.iter().flat_map(|start| self.readings.iter().map(move |one| (start, one))) {
            let start = start.iter().map(|name| globset::escape(&name.to_string_lossy()));
            let parts: Vec<String> = start.chain(reading.iter().cloned()).collect();
            globs.extend(rests_after(&parts, folder).into_iter().map(|at| parts[at..].join("/")));
        }
        globs
    }
}

/// As naming files, and as naming the folders that they are in.
fn readings(text: &str) -> Vec<Vec<String>> {
    let is_anchored = text.trim_end_matches('/').contains('/');
    let anywhere = if is_anchored { None } else { Some(ANY_FOLDERS) };
    let named = split(text, &['/']).into_iter().filter(|part| *part != ".");
    let files: Vec<String> = anywhere.into_iter().chain(named).map(str::to_owned).collect();
    let folders = [&files[..], &[ANY_FOLDERS.to_owned()]].concat();
    match files.last() {
        Some(last) if last == ANY_FOLDERS => vec![files],
        Some(_) if text.ends_with('/') => vec![folders],
        Some(last) if last.contains('*') => vec![files],
        _ => vec![files, folders],
    }
}

/// Where in `parts` a match can go on, once it has got as far as `folder`.
fn rests_after(parts: &[String], folder: &Path) -> BTreeSet<usize> {
    let mut rests = BTreeSet::from([0]);
    for name in folder {
        let mut next = BTreeSet::new();
        while let Some(at) = rests.pop_first() {
            match parts.get(at) {
                Some(part) if part == ANY_FOLDERS => {
                    next.insert(at);
                    rests.insert(at + 1);
                }
                Some(part)
                    if GlobBuilder::new(part).build().is_ok_and(|glob| glob.compile_matcher().is_match(name)) =>
                {
                    next.insert(at + 1);
                }
                _ => {}
            }
        }
        rests = next;
    }
    rests.retain(|&at| at < parts.len());
    rests
}

/// Splits at the separators that are not escaped or in braces or brackets, and leaves out blank pieces.
fn split<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let (mut braces, mut in_brackets, mut is_escaped) = (0_usize, false, false);
    let is_separator = |c: char| {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            _ if in_brackets => in_brackets = c != ']',
            '\\' => is_escaped = true,
            '[' => in_brackets = true,
            '{' => braces += 1,
            '}' => braces = braces.saturating_sub(1),
            _ => return braces == 0 && separators.contains(&c),
        }
        false
    };
    text.split(is_separator).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}
