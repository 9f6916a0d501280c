//! What files used for one query have in common: a folder, a part of the name and an extension.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::rel_path::RelPath;
use crate::base::text;

/// A shorter part, such as `io`, turns up inside too many other names.
const MIN_PART_BYTES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pattern {
    pub folder: String,
    part: String,
    extension: String,
}

impl Pattern {
    /// The narrowest pattern that covers both files.
    pub fn shared_by(a: &RelPath, b: &RelPath) -> Option<Self> {
        if a == b || a.folder() != b.folder() || a.extension() != b.extension() {
            return None;
        }
        let others = text::parts(b.stem());
        let shared = text::parts(a.stem()).into_iter().filter(|part| others.contains(part));
        let part = shared.max_by_key(String::len).filter(|part| part.len() >= MIN_PART_BYTES)?;
        Some(Self { folder: a.folder().to_owned(), part, extension: a.extension().to_owned() })
    }

    pub fn matches(&self, path: &RelPath) -> bool {
        path.folder() == self.folder
            && path.extension() == self.extension
            && path.stem().to_lowercase().contains(&self.part)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.folder.is_empty() { "" } else { "/" };
        let dot = if self.extension.is_empty() { "" } else { "." };
        write!(f, "{}{slash}*{}*{dot}{}", self.folder, self.part, self.extension)
    }
}
