//! What an agent did, in no client's dialect, and the check against the disk that turns it into an `ReportKind`.

use std::borrow::Cow;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use memchr::memmem;

use crate::base::platform::paths::slashed;
use crate::base::read::read;
use crate::base::rel_path::RelPath;
use crate::base::text::secrets;
use crate::protocol::{Lines, ReportKind};
use crate::workspace::location::Location;

/// A larger file is not opened to work out line numbers.
const MAX_MEASURED_BYTES: u64 = 4 << 20;
/// A prompt may have a whole log pasted in. Only its start is sent to the daemon.
const MAX_TEXT_BYTES: usize = 32 << 10;
/// Allows for the tests that a command often runs after its edit.
const JUST_CHANGED: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq)]
pub enum ToolEvent {
    Prompt(String),
    /// A question put to brainbox.
    Search(String),
    /// A pattern for any other search tool.
    Grep(String),
    Error(String),
    Read(PathBuf, Portion),
    Edit(PathBuf, Portion),
    /// An edit only if the file has just changed.
    PossibleEdit(PathBuf),
    /// As with `mv`, the target may be the folder that it went into.
    Move(PathBuf, PathBuf),
    /// What was not committed of this file or folder was undone.
    Revert(PathBuf),
    /// The same for the whole work tree around this folder.
    Reset(PathBuf),
    End,
}

/// A part of a file, as far as the agent's own words tell.
#[derive(Clone, Debug, PartialEq)]
pub enum Portion {
    Whole,
    /// Some lines, with no saying which.
    Unknown,
    Lines(u32, u32),
    /// From this line to the end.
    From(u32),
    /// So many lines at the end.
    Last(u32),
    /// Wherever this text now stands.
    Text(String),
}

impl ToolEvent {
    /// None for a pattern that holds no word to learn from, such as `**/*.rs`.
    pub fn grep(pattern: &str) -> Option<Self> {
        let name = pattern.rsplit_once("*.").map_or(pattern, |(name, _extension)| name);
        name.contains(char::is_alphanumeric).then(|| Self::Grep(pattern.to_owned()))
    }

    /// Makes relative paths start at `dir`.
    pub fn under(self, dir: &Path) -> Self {
        match self {
            Self::Read(path, portion) => Self::Read(joined(dir, &path), portion),
            Self::Edit(path, portion) => Self::Edit(joined(dir, &path), portion),
            Self::PossibleEdit(path) => Self::PossibleEdit(joined(dir, &path)),
            Self::Move(from, to) => Self::Move(joined(dir, &from), joined(dir, &to)),
            Self::Revert(path) => Self::Revert(joined(dir, &path)),
            Self::Reset(folder) => Self::Reset(joined(dir, &folder)),
            other => other,
        }
    }

    /// None for what the disk does not bear out: a path that is no file of this workspace, a move that did not happen.
    pub fn into_report_kind(self, location: &Location) -> Option<ReportKind> {
        let said = |mut text: String| {
            text.truncate(secrets::start_of(&text, MAX_TEXT_BYTES).len());
            (!text.trim().is_empty()).then_some(text)
        };
        let file = |path: &Path| if path.is_file() { location.relative(path) } else { None };
        let place =
            |path: &Path, portion: Portion| file(path).map(|path| (portion.lines_in(&location.root, &path), path));
        Some(match self {
            Self::Prompt(text) => ReportKind::Prompt { text: said(text)? },
            Self::Search(text) => ReportKind::Search { text: said(text)? },
            Self::Grep(text) => ReportKind::Grep { text: said(text)? },
            Self::Error(text) => ReportKind::Error { text: said(without_root(&text, &location.root))? },
            Self::Read(path, portion) => place(&path, portion).map(|(lines, path)| ReportKind::Read { path, lines })?,
            Self::Edit(path, portion) => place(&path, portion).map(|(lines, path)| ReportKind::Edit { path, lines })?,
            Self::PossibleEdit(path) => {
                let age = fs::metadata(&path).ok()?.modified().ok()?.elapsed().unwrap_or_default();
                if age >= JUST_CHANGED {
                    return None;
                }
                ReportKind::Edit { path: file(&path)?, lines: None }
            }
            Self::Move(from, to) => {
                let inside = to.join(from.file_name()?);
                let to = if inside.exists() { inside } else { to };
                if from.exists() || !to.exists() {
                    return None;
                }
                match location.relative(&from) {
                    Some(from) => ReportKind::Rename { from, to: location.relative(&to)? },
                    // A draft made elsewhere was put in place.
                    None => ReportKind::Edit { path: file(&to)?, lines: None },
                }
            }
            Self::Revert(path) if path.is_file() => ReportKind::Revert { path: file(&path)? },
            Self::Revert(folder) => {
                work_tree_around(&folder, location)?;
                ReportKind::RevertAll { within: location.relative(&folder) }
            }
            Self::Reset(folder) => {
                ReportKind::RevertAll { within: location.relative(&work_tree_around(&folder, location)?) }
            }
            Self::End => ReportKind::End,
        })
    }
}

impl Portion {
    /// `count` lines from line `first`, where either may be left out.
    pub fn window(first: Option<u32>, count: Option<u32>) -> Self {
        match (first.unwrap_or(1).max(1), count) {
            (first, Some(count @ 1..)) => Self::Lines(first, first.saturating_add(count - 1)),
            (1, _) => Self::Whole,
            (first, _) => Self::From(first),
        }
    }

    fn lines_in(&self, root: &Path, path: &RelPath) -> Option<Lines> {
        let content = || {
            let is_small = fs::metadata(path.to_path(root)).ok()?.len() <= MAX_MEASURED_BYTES;
            if is_small { read(root, path, MAX_MEASURED_BYTES).ok() } else { None }
        };
        let (first, last) = match self {
            Self::Whole | Self::Unknown => return None,
            Self::Lines(first, last) => (*first, *last),
            Self::From(first) => (*first, line_count(&content()?)),
            Self::Last(count) => {
                let last = line_count(&content()?);
                (last.saturating_sub(*count) + 1, last)
            }
            Self::Text(text) => place_of(text, &content()?)?,
        };
        (1 <= first && first <= last).then_some(Lines { first, last })
    }
}

/// On Windows, tools write a path in either of two ways.
fn without_root(text: &str, root: &Path) -> String {
    let folder = root.join("");
    text.replace(&*folder.to_string_lossy(), "").replace(&*slashed(folder).to_string_lossy(), "")
}

/// The root of the workspace or of a clone in it. None for a branch's name, or a folder elsewhere.
fn work_tree_around(folder: &Path, location: &Location) -> Option<PathBuf> {
    Some(Location::discover(Some(folder)).ok()?.root).filter(|root| root.starts_with(&location.root))
}

/// `path` seen from `dir`, with `.` and `..` worked out by spelling alone, as a shell's `cd` does.
pub fn joined(dir: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in dir.join(path).components() {
        match (part, result.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(result.pop()),
            _ => result.push(part),
        }
    }
    result
}

/// The lines of the one place where `text` stands. Clients write `\n` even into files that end their lines otherwise.
fn place_of(text: &str, content: &[u8]) -> Option<(u32, u32)> {
    let (text, content) = (without_returns(text.trim().as_bytes()), without_returns(content));
    let mut places = memmem::find_iter(&content, &text);
    let start = places.next()?;
    if text.is_empty() || places.next().is_some() {
        return None;
    }
    Some((line_count(&content[..=start]), line_count(&content[..start + text.len()])))
}

fn without_returns(bytes: &[u8]) -> Cow<'_, [u8]> {
    match memchr::memchr(b'\r', bytes) {
        Some(_) => bytes.iter().copied().filter(|&byte| byte != b'\r').collect(),
        None => bytes.into(),
    }
}

fn line_count(content: &[u8]) -> u32 {
    let unfinished = content.last().is_some_and(|&byte| byte != b'\n');
    u32::try_from(memchr::memchr_iter(b'\n', content).count() + usize::from(unfinished)).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_measured_against_the_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "\u{feff}one\r\ntwo\r\nsame\r\nsame\r\nfive").unwrap();
        let root = file.path().parent().unwrap();
        let path = RelPath::below(root, file.path()).unwrap();
        let lines = |portion: Portion| portion.lines_in(root, &path).map(|lines| (lines.first, lines.last));
        assert_eq!(lines(Portion::Text("one\ntwo\n".into())), Some((1, 2)));
        assert_eq!(lines(Portion::Text("five".into())), Some((5, 5)));
        assert_eq!(lines(Portion::Text("same".into())), None);
        assert_eq!(lines(Portion::Text(String::new())), None);
        assert_eq!(lines(Portion::Last(2)), Some((4, 5)));
        assert_eq!(lines(Portion::Last(50)), Some((1, 5)));
        assert_eq!(lines(Portion::From(3)), Some((3, 5)));
        assert_eq!(lines(Portion::From(9)), None);
    }

    #[test]
    fn paths_are_joined_by_spelling() {
        for (dir, path, wanted) in [("/a/b", "../c/./d", "/a/c/d"), ("/a", "/../x", "/x"), ("a", "../../b", "../b")] {
            assert_eq!(joined(Path::new(dir), Path::new(path)), Path::new(wanted));
        }
    }
}
