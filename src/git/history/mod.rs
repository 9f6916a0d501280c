//! Reads git's history: commits with the files they changed, and the files of a past commit.
//!
//! Only plumbing commands are run, and messages are taken from the raw objects, so no setting changes what is read.
//! What the commits mean for ranking is the memory's business.

mod cache;
mod diff;
#[cfg(test)]
mod fuzz;
mod head;
mod message;
mod plumbing;
#[cfg(test)]
mod tests;
mod tree;

use serde::{Deserialize, Serialize};

use crate::base::rel_path::RelPath;
pub use cache::CommitCache;
pub use head::HeadStamp;
pub use tree::{BlobId, TreeReader};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// The committer's, in Unix seconds.
    pub time: i64,
    /// Without secrets, like the body.
    pub subject: String,
    /// Its first few hundred bytes, without trailers such as `Signed-off-by`.
    pub body: String,
    /// At most some hundreds. Empty where git cannot tell: at the edge of a shallow clone, or with trees missing.
    pub changes: Vec<FileChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: RelPath,
    pub kind: ChangeKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed { from: RelPath },
}
