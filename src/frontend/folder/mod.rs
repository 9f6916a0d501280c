//! Asks a work tree together with the clones in it, and gives one reply with paths from its root.
//!
//! Each repository keeps its own daemon. The root's is asked first, and names the clones in its reply, so a work tree
//! with none costs no more than the one request. `docs/internals/folders.md` has the design.

mod answers;
mod find;
mod gather;
mod hooks;
mod left_out;
mod map;
mod member;
mod next;
mod reports;
mod search;
mod shares;

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use crate::base::rel_path::RelPath;
use crate::ipc::client::Client;
use crate::protocol::Request;
use crate::workspace;
use crate::workspace::location::Location;
pub use hooks::Receipts;
pub use member::Member;
pub use search::Listed;

/// Cheap to make and to clone.
#[derive(Clone, Debug)]
pub struct Folder {
    top: Member,
    /// When a hook has to be done.
    hurry: Option<Instant>,
}

impl Folder {
    /// Connects to nothing yet.
    pub fn new(location: &Location) -> Self {
        Self::of(Client::new(location))
    }

    /// The clones are asked by clients like this one.
    pub fn of(client: Client) -> Self {
        Self { top: Member::top(client), hurry: None }
    }

    /// The root's own work tree, then the clones that are searched with it, and which others are not. It starts their
    /// daemons.
    pub fn members(&self) -> Result<(Vec<Member>, Option<String>)> {
        let gathered = self.ask_all(|_| Some(Request::Nested), |_| Some(()))?;
        Ok((gathered.replies.into_iter().map(|(member, ())| member).collect(), gathered.left_out.always()))
    }

    /// Ends the root's daemon and those of the clones that it knows.
    pub fn stop(&self) -> Result<()> {
        stop(&self.top)
    }
}

/// The workspace at `project`, seen from `found`'s working directory, if `found` is a clone in it. Otherwise `found`.
pub fn around(found: Location, project: &Path) -> Location {
    if project.starts_with(&found.root) {
        return found;
    }
    let Ok(outer) = Location::discover(Some(project)) else { return found };
    let is_clone = RelPath::below(&outer.root, &found.root).is_some_and(|at| !workspace::is_ignored(&outer.root, &at));
    if is_clone && outer.repository() != found.repository() && outer.is_enabled() {
        Location { cwd: found.cwd, ..outer }
    } else {
        found
    }
}

fn stop(member: &Member) -> Result<()> {
    // A daemon that is stuck has to be stopped all the same.
    let hurried = member.client.clone().with_deadline(gather::PATIENCE);
    let status = hurried.running().ok().flatten().map(|daemon| daemon.status);
    member.client.stop()?;
    let clones = status.iter().flat_map(|status| &status.clones);
    clones.filter_map(|clone| member.open(clone).ok()).try_for_each(|clone| stop(&clone))
}
