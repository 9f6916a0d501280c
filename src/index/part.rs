//! One segment as a snapshot sees it: which of its files are live, and the numbers that they go by.

use std::sync::{Arc, OnceLock};

use super::Role;
use super::liveness::LiveFiles;
use super::segment::{FileInfo, Segment};

/// A file's number in one snapshot.
pub type FileId = u32;

#[derive(Clone)]
pub(super) struct Part {
    pub segment: Arc<Segment>,
    pub live: LiveFiles,
    pub first_id: FileId,
    /// Each file's role under the tree's attributes, once it is asked for. Later snapshots share it until those change.
    pub roles: Arc<OnceLock<Vec<OnceLock<Role>>>>,
}

impl Part {
    /// How many files the segment has, live or not.
    pub fn size(&self) -> usize {
        self.segment.files.len()
    }

    /// The live ones among these.
    pub fn files(&self, numbers: impl Iterator<Item = usize>) -> impl Iterator<Item = (FileId, &FileInfo)> {
        numbers.filter(|&n| self.live.has(n)).map(|n| (self.first_id + n as u32, &self.segment.files[n]))
    }

    pub fn live_numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.size()).filter(|&number| self.live.has(number))
    }
}
