//! What `map` replies, and an agent is told when its session starts.

use serde::{Deserialize, Serialize};

use super::{Bulk, Lines};
use crate::base::rel_path::RelPath;

/// An overview of a work tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub files: usize,
    /// The busiest first.
    pub areas: Vec<Area>,
    /// The files that are in no area, the most numerous first.
    pub folded: Vec<Folded>,
    /// The leading files of the groups that are used together, as of the last sleep.
    pub clusters: Vec<Vec<RelPath>>,
    /// What the session's task has used, edited files first.
    pub working_set: Vec<Used>,
    /// Why something was left out.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    /// Empty for the root.
    pub folder: String,
    /// How many files are in it and in no area further down.
    pub files: usize,
    pub most_used: Vec<RelPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Folded {
    pub kind: Bulk,
    pub files: usize,
    /// The innermost folder that has most of them. Empty for the root.
    pub folder: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Used {
    pub path: RelPath,
    pub lines: Option<Lines>,
    pub is_edited: bool,
}
