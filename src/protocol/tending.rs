//! What is asked and replied when the memory is corrected.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::rel_path::RelPath;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Forget {
    /// A file or a folder.
    Path(RelPath),
    Query(String),
    Agent(String),
    All,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forgotten {
    /// Erased whole or in part.
    pub events: u64,
    /// Damaged stores that were set aside, and may still hold them.
    pub untouched: Vec<PathBuf>,
}
