//! What has changed among the workspace's files.

use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;

/// What happened between two calls of `Tracker::changes`. The lists are sorted, and share no path.
#[derive(Debug, Default)]
pub struct Changes {
    /// New files, files whose stamp differs, and files that may have been written though their stamp is the same.
    pub written: Vec<(RelPath, Stamp)>,
    pub removed: Vec<RelPath>,
    /// Found by a walk (at the start, after lost events, or for new ignore rules), so it says nothing about use.
    pub rescanned: bool,
    /// Git itself was writing the work tree, so these changes teach nothing.
    pub git_operation: bool,
}
