//! The one spelling of a workspace file's name, used by the index, the memory and the wire.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::platform::{habits, paths};

/// No system opens a longer path, so one from outside is refused.
pub const MAX_PATH_BYTES: usize = 4096;

/// A byte that is not UTF-8 is held as this private-use code point plus its value, so that every name is a string and
/// none is lost.
const ESCAPE_BASE: u32 = 0xF700;

/// A path below the workspace root, with `/` between its parts and no `.`, `..` or empty part. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(Arc<str>);

/// What a path names. Ignore rules and git's index treat the two differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    File,
    Folder,
}

impl RelPath {
    /// Takes text in this type's own spelling, as `as_str` gives it.
    pub fn new(text: &str) -> Option<Self> {
        let inside = !text.contains('\0')
            && text.as_bytes().split(|&byte| byte == b'/').all(|part| !matches!(part, b"" | b"." | b".."));
        inside.then(|| Self(text.into()))
    }

    /// Takes a relative name as the file system or git spells it.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        if let Ok(text) = std::str::from_utf8(bytes)
            && (text.is_ascii() || !text.chars().any(is_escape))
        {
            let is_composed = text.is_ascii() || !habits().composes_names;
            return if is_composed { Self::new(text) } else { Self::new(&text.nfc().collect::<String>()) };
        }
        let escape = |byte: u8| char::from_u32(ESCAPE_BASE + u32::from(byte));
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            for c in chunk.valid().chars() {
                if is_escape(c) {
                    text.extend(c.encode_utf8(&mut [0; 4]).bytes().filter_map(escape));
                } else {
                    text.push(c);
                }
            }
            text.extend(chunk.invalid().iter().copied().filter_map(escape));
        }
        Self::new(&text)
    }

    /// The name of `path` below `root`, by spelling alone.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        Self::from_path(path.strip_prefix(root).ok()?)
    }

    /// Takes a relative path in this system's spelling.
    pub fn from_path(path: &Path) -> Option<Self> {
        Self::from_bytes(paths::slashed(path.to_owned()).as_os_str().as_encoded_bytes())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name as the file system spells it.
    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        if self.0.is_ascii() {
            return Cow::Borrowed(self.0.as_bytes());
        }
        let mut bytes = Vec::with_capacity(self.0.len());
        for c in self.0.chars() {
            if is_escape(c) {
                bytes.push((u32::from(c) - ESCAPE_BASE) as u8);
            } else {
                bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
            }
        }
        Cow::Owned(bytes)
    }

    /// It lies below `root` on every system, even if another system gave the name a backslash or a drive letter.
    pub fn to_path(&self, root: &Path) -> PathBuf {
        paths::below(root, &self.to_bytes())
    }

    pub fn join(&self, below: &Self) -> Self {
        Self(format!("{}/{}", self.0, below.0).into())
    }

    /// The folder that holds it, which is empty at the root.
    pub fn folder(&self) -> &str {
        split_last(&self.0, b'/').map_or("", |(folder, _)| folder)
    }

    /// The folders that hold it, innermost first, without the root.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.rmatch_indices('/').map(|(end, _)| &self.0[..end])
    }

    pub fn name(&self) -> &str {
        split_last(&self.0, b'/').map_or(&self.0, |(_, name)| name)
    }

    /// The name without its extension. The dot that opens a dot-file is no extension.
    pub fn stem(&self) -> &str {
        self.split_name().0
    }

    pub fn extension(&self) -> &str {
        self.split_name().1
    }

    /// Whether this is `other` or lies inside it.
    pub fn is_within(&self, other: &str) -> bool {
        other.is_empty() || self.0.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    fn split_name(&self) -> (&str, &str) {
        let name = self.name();
        split_last(name, b'.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
    }
}

/// `rsplit_once` for an ASCII separator. It is faster on short texts, and some queries split every path.
fn split_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

fn is_escape(c: char) -> bool {
    (ESCAPE_BASE + 0x80..=ESCAPE_BASE + 0xFF).contains(&u32::from(c))
}

impl TryFrom<String> for RelPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::new(&text).ok_or_else(|| format!("{text:?} is not a path inside the workspace"))
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// One line that is safe on a terminal.
impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&crate::base::text::printable(&self.to_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back_byte_for_byte() {
        for name in [&b"src/a.rs"[..], "caf\u{e9}/[id].tsx".as_bytes(), b"caf\xe9.txt", "\u{f7e9}".as_bytes()] {
            assert_eq!(RelPath::from_bytes(name).unwrap().to_bytes(), name);
        }
    }

    #[test]
    fn paths_that_leave_the_workspace_are_refused() {
        for text in ["", "/etc/passwd", "../a", "a/../../b", "a//b", "./a", "a\0"] {
            assert_eq!(RelPath::new(text), None, "{text:?}");
        }
    }

    #[test]
    fn a_name_from_another_system_stays_below_the_root() {
        let root = std::env::temp_dir();
        for text in [r"..\x", r"a\..\..\x", r"\x", r"\\host\share\x", "C:x", r"C:\x", "C:/x", ".. /x"] {
            let path = std::path::absolute(RelPath::new(text).unwrap().to_path(&root)).unwrap();
            let depth = path.strip_prefix(&root).map(|below| below.components().count());
            assert_eq!(depth, Ok(text.split('/').count()), "{text} became {path:?}");
        }
    }

    #[test]
    fn a_dot_file_has_no_extension() {
        let path = RelPath::new("a/b/.env").unwrap();
        assert_eq!((path.folder(), path.stem(), path.extension()), ("a/b", ".env", ""));
        assert!(path.is_within("a/b") && !path.is_within("a/b/.e"));
    }
}
