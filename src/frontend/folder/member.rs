//! One repository of a folder, and its paths as seen from the folder's root.

use std::path::Path;
use std::time::SystemTime;

use super::left_out::Reason;
use crate::base::rel_path::RelPath;
use crate::ipc::client::Client;
use crate::protocol::{Hit, Source};
use crate::workspace::location::Location;

#[derive(Clone, Debug)]
pub struct Member {
    /// Where it is in the folder. The root's own work tree has no name.
    pub at: Option<RelPath>,
    pub client: Client,
}

impl Member {
    pub(super) fn top(client: Client) -> Self {
        Self { at: None, client }
    }

    pub fn location(&self) -> &Location {
        self.client.location()
    }

    /// The clone that this one's daemon has named.
    pub(super) fn open(&self, clone: &RelPath) -> Result<Self, Reason> {
        let root = clone.to_path(&self.location().root);
        match Location::discover(Some(&root)) {
            Ok(found) if found.repository() == self.location().repository() && found.root == root => Err(Reason::Twin),
            Ok(found) if found.root == root && found.git.is_some() => {
                Ok(Self { at: Some(self.outer(clone)), client: self.client.at(&found) })
            }
            // A file there only points to a repository, which may be long gone.
            _ if root.join(".git").is_file() => Err(Reason::Orphan),
            _ => Err(Reason::Failed("its .git is damaged".to_owned())),
        }
    }

    pub(super) fn source(&self) -> Source {
        if self.at.is_some() { Source::Above } else { Source::Inside }
    }

    /// When git last worked in it.
    pub(super) fn last_used(&self) -> Option<SystemTime> {
        let changed = |file: &Path| file.metadata().and_then(|found| found.modified()).ok();
        let git_dir = &self.location().git.as_ref()?.git_dir;
        changed(&git_dir.join("index")).max(changed(&git_dir.join("HEAD")))
    }

    /// The folder's name for one of its files.
    pub fn outer(&self, path: &RelPath) -> RelPath {
        self.at.as_ref().map_or_else(|| path.clone(), |at| at.join(path))
    }

    /// Its own name for one of the folder's files. Its root has none.
    pub fn inner(&self, path: &RelPath) -> Option<RelPath> {
        let Some(at) = &self.at else { return Some(path.clone()) };
        RelPath::new(path.as_str().strip_prefix(at.as_str())?.strip_prefix('/')?)
    }

    pub(super) fn lift(&self, path: &mut RelPath) {
        *path = self.outer(path);
    }

    pub(super) fn lift_hits(&self, hits: &mut [Hit]) {
        hits.iter_mut().for_each(|hit| self.lift(&mut hit.path));
    }
}
