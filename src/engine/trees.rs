//! The work trees that are loaded: each from its first request until it is idle or removed.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::repository::Repository;
use super::tree::WorkTree;

#[derive(Default)]
pub struct Trees(Mutex<HashMap<PathBuf, Loaded>>);

struct Loaded {
    tree: Arc<WorkTree>,
    /// Those under way.
    requests: usize,
    last_request: Instant,
}

/// Keeps a work tree loaded for as long as one request needs it.
pub struct Lease<'a> {
    trees: &'a Trees,
    tree: Arc<WorkTree>,
}

impl Trees {
    pub fn lease(&self, root: &Path, repository: &Arc<Repository>) -> Result<Lease<'_>> {
        let id = repository.identity.of_tree(root);
        let mut trees = self.0.lock();
        let loaded = match trees.get_mut(root) {
            Some(loaded) => loaded,
            None => {
                let tree = Arc::new(WorkTree::start(root, id, repository.clone())?);
                trees.entry(root.to_owned()).or_insert(Loaded { tree, requests: 0, last_request: Instant::now() })
            }
        };
        loaded.requests += 1;
        loaded.last_request = Instant::now();
        Ok(Lease { trees: self, tree: loaded.tree.clone() })
    }

    /// The roots of the trees that were removed, or that nobody has asked about for `idle_limit`.
    pub fn spent(&self, idle_limit: Duration) -> Vec<PathBuf> {
        let trees = self.0.lock();
        let resting = trees.iter().filter(|(_, loaded)| loaded.requests == 0);
        let resting: Vec<_> = resting.map(|(root, loaded)| (root.clone(), loaded.last_request)).collect();
        drop(trees);
        let spent = resting.into_iter().filter(|(root, last)| last.elapsed() > idle_limit || !root.is_dir());
        spent.map(|(root, _)| root).collect()
    }

    /// Saves and frees them.
    pub fn unload_spent(&self, idle_limit: Duration) {
        let spent = self.spent(idle_limit);
        let is_unwanted = |root: &PathBuf, loaded: &mut Loaded| loaded.requests == 0 && spent.contains(root);
        let unloaded: Vec<_> = self.0.lock().extract_if(is_unwanted).collect();
        for (root, loaded) in unloaded {
            loaded.tree.close();
            drop(loaded);
            log::info!("unloaded {}", root.display());
        }
    }

    pub fn close(&self) {
        let trees = std::mem::take(&mut *self.0.lock());
        trees.values().for_each(|loaded| loaded.tree.close());
    }
}

impl Deref for Lease<'_> {
    type Target = Arc<WorkTree>;

    fn deref(&self) -> &Arc<WorkTree> {
        &self.tree
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(loaded) = self.trees.0.lock().get_mut(&self.tree.root) {
            loaded.requests = loaded.requests.saturating_sub(1);
        }
    }
}
