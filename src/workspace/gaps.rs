//! What belongs to the workspace and cannot be read, and whether that is still so.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Instant;

use crate::base::platform::files;
use crate::base::rel_path::RelPath;
use crate::base::retry::Retry;
use crate::base::text::counted;
use crate::protocol::Gap;

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Gaps {
    /// The files that were listed, and whose contents the index lacks.
    pub unread: Unreadable,
    /// The folders that a walk could not list, and the entries that it could not look at.
    pub unlisted: Unreadable,
    /// Set if git could not say what it tracks.
    pub git: Option<Gap>,
}

/// Some paths, each with the system's reason for refusing it.
#[derive(Clone, Default)]
pub struct Unreadable {
    refusals: Arc<BTreeMap<RelPath, Refusal>>,
    retry: Option<Retry>,
}

/// The system's number for an error.
#[derive(Clone, Copy)]
pub struct Refusal(i32);

impl Gaps {
    pub fn all(&self) -> impl Iterator<Item = Gap> {
        self.unread.gap_within(&[]).into_iter().chain(self.of_listing())
    }

    /// For a request that opens the files itself, and so finds out which of them it cannot read.
    pub fn of_listing(&self) -> impl Iterator<Item = Gap> {
        self.unlisted.gap_within(&[]).into_iter().chain(self.git.clone())
    }
}

impl Refusal {
    /// None if the path has gone or become something else, or if brainbox itself declined to read it.
    pub fn of(error: &io::Error) -> Option<Self> {
        error.raw_os_error().filter(|_| !files::is_no_file(error)).map(Self)
    }
}

impl Unreadable {
    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.refusals.keys()
    }

    pub fn insert(&mut self, path: RelPath, refusal: Refusal) {
        Arc::make_mut(&mut self.refusals).insert(path, refusal);
    }

    pub fn remove(&mut self, path: &RelPath) {
        if self.refusals.contains_key(path) {
            Arc::make_mut(&mut self.refusals).remove(path);
        }
    }

    /// Forgets the paths at and below `top`, which is empty for the root.
    pub fn remove_within(&mut self, top: &str) {
        if self.paths().any(|path| path.is_within(top)) {
            Arc::make_mut(&mut self.refusals).retain(|path, _| !path.is_within(top));
        }
    }

    /// Tries the paths again if that is due, and gives those that are no longer refused. No event tells of that.
    pub fn recovered(&mut self, try_path: impl Fn(&RelPath) -> io::Result<()>) -> Vec<RelPath> {
        let began = Instant::now();
        if self.refusals.is_empty() || self.retry.is_some_and(|retry| !retry.is_due(began)) {
            return Vec::new();
        }
        let is_refused = |path: &RelPath| try_path(path).is_err_and(|error| Refusal::of(&error).is_some());
        let recovered = self.paths().filter(|path| !is_refused(path)).cloned().collect();
        self.retry = Some(Retry::after_try(began));
        recovered
    }

    /// Names the first path in one of `folders`, and counts the others. No folder stands for the whole workspace.
    pub fn gap_within(&self, folders: &[RelPath]) -> Option<Gap> {
        let is_inside = |path: &RelPath| folders.is_empty() || folders.iter().any(|top| path.is_within(top.as_str()));
        let mut inside = self.refusals.iter().filter(|(path, _)| is_inside(path));
        let (first, Refusal(number)) = inside.next()?;
        let what = match inside.count() {
            0 => first.to_string(),
            others => format!("{first} and {}", counted(others, "other path")),
        };
        let remedy = "give your user the right to read it, or name it in .brainboxignore".to_owned();
        Some(Gap { what, cause: io::Error::from_raw_os_error(*number).to_string(), remedy })
    }
}
