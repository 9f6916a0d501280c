//! What the indexer tells whoever listens to it.

use std::sync::Arc;

use crate::base::rel_path::RelPath;
use crate::index::{Changed, Index};

/// One round of changes to a work tree.
pub struct ChangeSet {
    pub before: Arc<Index>,
    pub removed: Vec<RelPath>,
    pub written: Vec<Changed>,
    /// False if git or a rescan is behind it.
    pub is_use: bool,
}

impl ChangeSet {
    /// A round in which no file has changed.
    pub fn empty(index: Arc<Index>) -> Self {
        Self { before: index, removed: Vec::new(), written: Vec::new(), is_use: false }
    }
}

/// Gets each round with the index that has it, before any request that waits for that index goes on. A merge is an
/// empty round.
pub type Listener = Box<dyn Fn(ChangeSet, Arc<Index>) + Send>;
