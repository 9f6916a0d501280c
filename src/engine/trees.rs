//! The work trees that are loaded: each from its first request until it is idle or removed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

use super::Shared;
use super::tree::WorkTree;

/// The grove and the tree's own thread. Any further holder is a request.
const RESTING_HOLDERS: usize = 2;

#[derive(Default)]
pub struct Grove(Mutex<HashMap<PathBuf, Arc<WorkTree>>>);

impl Grove {
    pub(super) fn tree(&self, root: &Path, shared: &Arc<Shared>) -> Result<Arc<WorkTree>> {
        let mut trees = self.0.lock();
        let tree = match trees.get(root) {
            Some(tree) => tree.clone(),
            None => trees.entry(root.to_owned()).insert_entry(WorkTree::open(root, shared.clone())?).get().clone(),
        };
        tree.touch();
        Ok(tree)
    }

    pub fn has_spent(&self, idle_limit: Duration) -> bool {
        self.0.lock().values().any(|tree| is_spent(tree, idle_limit))
    }

    /// Saves and frees the trees that were removed, or that nobody has asked about for `idle_limit`.
    pub fn unload_spent(&self, idle_limit: Duration) {
        let spent: Vec<_> = self.0.lock().extract_if(|_, tree| is_spent(tree, idle_limit)).collect();
        for (root, tree) in spent {
            tree.close();
            drop(tree);
            log::info!("unloaded {}", root.display());
        }
    }

    pub fn close(&self) {
        let trees = std::mem::take(&mut *self.0.lock());
        trees.values().for_each(|tree| tree.close());
    }
}

fn is_spent(tree: &Arc<WorkTree>, idle_limit: Duration) -> bool {
    Arc::strong_count(tree) <= RESTING_HOLDERS && (tree.idle_for() > idle_limit || !tree.root.is_dir())
}
