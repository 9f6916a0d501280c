//! What `uses` asks and replies, and the callers that `find` may add.

use serde::{Deserialize, Serialize};

use super::Lines;
use crate::base::rel_path::RelPath;

/// The most uses in one reply, and the most definitions. The rest are only counted.
pub const MAX_USES: usize = 10_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UsesRequest {
    /// As typed: `name`, `Owner.name`, `name()` and so on.
    pub symbol: String,
    /// The most uses to give in full.
    pub limit: usize,
    /// ripgrep's `-g` globs, relative to the root.
    pub globs: Vec<String>,
    /// As in a `FindRequest`.
    pub nested_at: Option<RelPath>,
}

/// Each line that holds the name as a whole word is a definition or a use, and never both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Uses {
    /// The word that was looked for.
    pub name: String,
    /// Those of the owner that was asked for come first.
    pub definitions: Vec<Definition>,
    /// With those that are not listed.
    pub definition_count: usize,
    /// The first so many, with code before tests. A file's are in the order of their lines.
    pub uses: Vec<Use>,
    /// How many uses each file has, listed or not.
    pub counts: Vec<(RelPath, usize)>,
    /// Names that are defined and look like this one, if it is not defined itself.
    pub nearest: Vec<String>,
    /// Which files were left out, and why.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub path: RelPath,
    pub lines: Lines,
    pub symbol: String,
    /// The name of the definition around it.
    pub parent: Option<String>,
    /// Its first line, cut as a use's is.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    pub path: RelPath,
    pub line: u32,
    /// The name of the innermost definition around it, and that of the one around that.
    pub symbol: Option<String>,
    pub parent: Option<String>,
    /// The line without its indentation and secrets. A long one is cut around the name.
    pub text: String,
    pub is_test: bool,
}

/// A few of the places that call a function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Callers {
    pub name: String,
    /// The first call in each calling definition, with code before tests.
    pub calls: Vec<Use>,
    /// Whether there may be others.
    pub has_more: bool,
}

impl Uses {
    /// With those that are not listed.
    pub fn use_count(&self) -> usize {
        self.counts.iter().map(|(_, count)| count).sum()
    }

    /// Whether no searched line holds the name.
    pub fn is_empty(&self) -> bool {
        self.definition_count == 0 && self.counts.is_empty()
    }
}
