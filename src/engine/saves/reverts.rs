//! Notices when a file that was edited a short while ago has its earlier contents again.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::base::rel_path::RelPath;
use crate::git::marks::Position;

/// After this long, an edit has stood.
const RECENT: Duration = Duration::from_secs(60 * 60);
const MAX_FILES: usize = 256;
const MAX_STARTS: usize = 16;

pub struct Reverts {
    root: PathBuf,
    edited: FxHashMap<RelPath, Edited>,
    /// Counts the prompts and the answers.
    task: u64,
}

struct Edited {
    /// The digest that each task found the file with, oldest first. The steps within a task are left out, since to take
    /// a debugging line out again does not undo the task's work.
    starts: Vec<u64>,
    /// These three are of the last edit.
    task: u64,
    time: Instant,
    position: Position,
}

impl Reverts {
    pub fn new(root: PathBuf) -> Self {
        Self { root, edited: FxHashMap::default(), task: 0 }
    }

    pub fn begin_task(&mut self) {
        self.task += 1;
    }

    /// `before` is the digest that the file had until this edit.
    pub fn note_edit(&mut self, path: &RelPath, before: u64) {
        self.edited.retain(|_, edited| edited.time.elapsed() < RECENT);
        let position = Position::read(&self.root);
        let earlier = self.edited.remove(path).filter(|edited| edited.position == position);
        let is_same_task = earlier.as_ref().is_some_and(|edited| edited.task == self.task);
        let mut starts = earlier.map_or(Vec::new(), |edited| edited.starts);
        if !is_same_task && starts.len() < MAX_STARTS {
            starts.push(before);
        }
        if self.edited.len() < MAX_FILES {
            self.edited.insert(path.clone(), Edited { starts, task: self.task, time: Instant::now(), position });
        }
    }

    /// Whether the file, with this digest, is as it was before a recent edit that git has not put anywhere.
    pub fn is_undone(&self, path: &RelPath, digest: u64) -> bool {
        self.edited.get(path).is_some_and(|edited| {
            edited.starts.contains(&digest)
                && edited.time.elapsed() < RECENT
                && edited.position == Position::read(&self.root)
        })
    }

    /// Lets go of the edits that a return to this digest has undone.
    pub fn settle(&mut self, path: &RelPath, digest: u64) {
        let Some(edited) = self.edited.get_mut(path) else { return };
        edited.starts.truncate(edited.starts.iter().position(|&start| start == digest).unwrap_or(0));
        // The next edit starts from these contents.
        edited.task = u64::MAX;
    }

    pub fn forget(&mut self, path: &RelPath) {
        self.edited.remove(path);
    }
}
