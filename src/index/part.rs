//! One segment as a snapshot sees it: which of its files are live, and the numbers that they go by.

use std::sync::{Arc, OnceLock};

use super::Role;
use super::segment::{FileInfo, Segment};

/// A file's number in one snapshot.
pub type FileId = u32;

#[derive(Clone)]
pub(super) struct Part {
    pub segment: Arc<Segment>,
    pub live: Arc<Vec<bool>>,
    pub live_count: usize,
    pub first_id: FileId,
    /// The numbers of the files that are not live, once [`Self::dead`] has worked them out.
    pub dead: OnceLock<Arc<[u32]>>,
    /// Each file's role under the tree's attributes, once it is asked for. Later snapshots share it until those change.
    pub roles: Arc<OnceLock<Vec<Role>>>,
}

impl Part {
    pub fn files(&self, numbers: impl Iterator<Item = usize>) -> impl Iterator<Item = (FileId, &FileInfo)> {
        numbers.filter(|&n| self.live[n]).map(|n| (self.first_id + n as u32, &self.segment.files[n]))
    }

    pub fn dead(&self) -> &[u32] {
        if self.live_count == self.live.len() {
            return &[];
        }
        self.dead.get_or_init(|| (0..).zip(&*self.live).filter(|(_, is_live)| !**is_live).map(|(n, _)| n).collect())
    }
}
