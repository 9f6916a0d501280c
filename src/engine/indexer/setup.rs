//! All that the indexer is told about a work tree.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::access::Access;
use crate::index::Library;

#[derive(Clone)]
pub struct TreeSetup {
    pub root: PathBuf,
    pub library: Arc<Library>,
    /// Where the barrier puts its marker files.
    pub markers: PathBuf,
    pub max_files: usize,
    pub access: Access,
}
