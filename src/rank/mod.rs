//! Answers "where is it?" and "what comes next?" from one snapshot of the index and the memory.
//!
//! It changes nothing and opens nothing: the few files that it reads come through `Source`. `docs/internals/ranking.md` walks
//! through an answer.

mod bid;
mod candidates;
mod cleaning;
mod cue;
pub mod features;
mod files;
mod find;
pub mod fitting;
#[cfg(test)]
mod fuzz;
mod grep_order;
pub mod hint;
mod lead;
mod lessons;
mod lookup;
pub mod model;
mod neighbours;
mod next;
mod order;
mod precedent;
mod query;
mod ranking;
mod request;
mod search;
mod spans;
#[cfg(test)]
mod tests;
pub mod uses;
mod working_set;
pub mod workings;

pub use bid::bid;
pub use cleaning::{MAX_CUE_BYTES, cleaned, is_clean};
pub use cue::{cue_as_typed, cue_of, cue_of_failure, cue_of_request, place_of, place_read};
pub use files::index_stamp;
pub use find::find;
pub use grep_order::{favourites_first, standing};
pub use next::next;
pub use query::matches::plain_bm25;
pub use request::Timing;

use crate::base::rel_path::RelPath;
use crate::git::commit_index::CommitIndex;
use crate::index::{FileId, Index, Source, read_indexed_text};
use crate::memory::{FileKey, Network, Session, TreeId};
use model::Models;

/// Everything that an answer may draw on.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub index: &'a Index,
    pub source: &'a dyn Source,
    pub network: &'a Network,
    pub commit_index: &'a CommitIndex,
    pub models: &'a Models,
    /// The work tree that the answer is for.
    pub tree: TreeId,
    /// Unix milliseconds.
    pub now: i64,
    pub without: Without,
}

/// Mechanisms that `eval` has turned off, to measure their worth.
#[derive(Clone, Copy, Debug, Default)]
pub struct Without {
    pub spreading: bool,
    pub myelination: bool,
    pub priming: bool,
}

impl<'a> Scope<'a> {
    /// The file that a neuron stands for in this work tree, if it exists now under any of its names.
    pub fn resolve(&self, key: FileKey) -> Option<FileId> {
        let moved_in_git = |name: &RelPath| self.index.id_of(self.commit_index.file(name.as_str())?.path.as_str());
        let mut names = self.network.names(key);
        names
            .find_map(|name| self.index.id_of(name.as_str()))
            .or_else(|| self.network.names(key).find_map(moved_in_git))
    }

    fn path(&self, file: FileId) -> &'a RelPath {
        &self.index.file(file).path
    }

    fn session(&self, name: Option<&str>) -> Option<&'a Session> {
        self.network.session(name?)
    }

    /// The indexed part of a file's text. A secret, binary or huge file has none.
    fn text(&self, file: FileId) -> Option<String> {
        let info = self.index.file(file);
        if info.contents.is_text() { read_indexed_text(self.source, &info.path) } else { None }
    }

    /// The best `count` of some scored files. Ties go by path, so that no answer depends on how the index was built.
    fn best(&self, scored: impl IntoIterator<Item = (FileId, f32)>, count: usize) -> Vec<(FileId, f32)> {
        self.best_allowed(scored, count, |_| true)
    }

    /// The same among the files that pass a test, which is put only to those that score well enough.
    fn best_allowed(
        &self,
        scored: impl IntoIterator<Item = (FileId, f32)>,
        count: usize,
        is_allowed: impl Fn(FileId) -> bool,
    ) -> Vec<(FileId, f32)> {
        let order =
            |a: &(FileId, f32), b: &(FileId, f32)| b.1.total_cmp(&a.1).then_with(|| self.path(a.0).cmp(self.path(b.0)));
        // Cutting the list back now and then gives a floor, which turns nearly all of a long one away at once.
        let (mut best, mut floor) = (Vec::new(), 0.0);
        scored.into_iter().for_each(|file| {
            if file.1 >= floor && file.1 > 0.0 && is_allowed(file.0) {
                best.push(file);
                if best.len() > count.saturating_mul(3) {
                    floor = best.select_nth_unstable_by(count, order).1.1;
                    best.truncate(count);
                }
            }
        });
        if best.len() > count {
            best.select_nth_unstable_by(count, order);
            best.truncate(count);
        }
        best.sort_unstable_by(order);
        best
    }
}

/// Maps 0 to infinity onto 0 to 1, reaching a half at `half`.
fn saturate(value: f32, half: f32) -> f32 {
    value / (value + half)
}

fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}
