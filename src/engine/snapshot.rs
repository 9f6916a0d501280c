//! All that one request works on. Nothing in it changes, so a handler holds no lock.

use std::path::Path;
use std::sync::Arc;

use super::indexer::IndexSnapshot;
use crate::base::clock;
use crate::git::commit_index::CommitIndex;
use crate::index::Checkout;
use crate::memory::{Network, TreeId};
use crate::rank::model::Models;
use crate::rank::{Scope, Without};

/// What an answer may draw on beside the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draws {
    ContentAlone,
    /// The memory, and the git history if it is ready.
    OnMemory,
    /// The memory and the git history, which is waited for.
    OnEverything,
}

pub struct Snapshot<'a> {
    pub tree: TreeId,
    pub checkout: Checkout<'a>,
    pub files: IndexSnapshot,
    pub commit_index: Arc<CommitIndex>,
    pub network: Arc<Network>,
    pub draws: Draws,
    /// False if some write may be missing from the index.
    pub is_fresh: bool,
    /// False if the history was wanted, and is still being read.
    pub has_history: bool,
}

impl Snapshot<'_> {
    pub fn scope(&self) -> Scope<'_> {
        Scope {
            index: &self.files.index,
            source: &self.checkout,
            network: &self.network,
            commit_index: &self.commit_index,
            models: Models::shipped(),
            tree: self.tree,
            now: clock::now(),
            without: Without::default(),
        }
    }

    pub fn root(&self) -> &Path {
        self.checkout.0
    }

    pub fn is_behind(&self) -> bool {
        !self.is_fresh || !self.has_history
    }
}
