//! Chooses the workspace of a call: the one from which its hook announced it, or else one of the client's roots, or
//! else the one in which the server was started.
//!
//! All three come from the user or the client. A model's arguments can only choose among the roots.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::base::platform::paths::canonical;
use crate::frontend::agents::{Agent, whereabouts};
use crate::ipc::client::Client;
use crate::protocol::{Asker, CallId, Caller, CallerRequest};
use crate::workspace::location::Location;

/// A call does not wait longer than this to learn its session.
const CALLER_PATIENCE: Duration = Duration::from_secs(2);

/// Where the server was started.
pub struct Start {
    /// By name, since a folder that is removed and made again is no longer the working directory.
    folder: Option<PathBuf>,
    is_working_directory: bool,
    /// As it was then. Its daemon still knows where the session is once the work tree is gone.
    location: Option<Location>,
}

/// What is known of a call.
pub struct Clues {
    pub agent: Option<Agent>,
    pub call: CallId,
    pub is_recorded: bool,
    pub roots: Vec<PathBuf>,
    /// Its `path` argument.
    pub path: Option<PathBuf>,
}

pub struct Workspace {
    pub location: Location,
    pub asker: Asker,
    /// The client's other repositories, unless the call has said where to search.
    pub others: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct NoWorkspace;

impl fmt::Display for NoWorkspace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("there is no workspace to search")
    }
}

impl Start {
    pub fn new(root: Option<PathBuf>) -> Self {
        let folder = std::path::absolute(root.as_deref().unwrap_or(Path::new("."))).ok();
        let location = Location::discover(root.as_deref()).ok();
        let start = Self { folder, is_working_directory: root.is_none(), location };
        if start.is_nowhere() {
            // Without notes, the client's roots may still do.
            let _ = whereabouts::ask_for_notes();
        }
        start
    }

    /// Whether the client started the server where no workspace can be, such as in `~` or `/`.
    fn is_nowhere(&self) -> bool {
        self.is_working_directory && self.location.is_none()
    }

    fn workspace(&self) -> Result<Location> {
        match Location::discover(self.folder.as_deref()) {
            // The working directory follows a folder that is moved.
            Err(error) if self.is_working_directory => Location::discover(None).map_err(|_| error),
            found => found,
        }?
        .enabled()
    }
}

pub fn choose(start: &Start, clues: &Clues) -> Result<Workspace> {
    let offered = match offered(start, &clues.roots) {
        Ok(offered) => offered,
        Err(error) => {
            let former = start.location.iter().filter(|location| location.is_enabled());
            let announced = former.map(|location| ask(location, clues)).find(|caller| caller.tree.is_some());
            let Some(Caller { asker, tree: Some(tree) }) = announced.or_else(|| announced_elsewhere(start, clues))
            else {
                return Err(error.context(NoWorkspace));
            };
            return Ok(Workspace { location: sessions_own(Path::new(&tree))?, asker, others: Vec::new() });
        }
    };
    let path = clues.path.as_deref().filter(|path| path.is_absolute()).and_then(|path| canonical(path).ok());
    let named = path.and_then(|path| offered.iter().position(|location| path.starts_with(&location.root)));
    let mut location = offered[named.unwrap_or(0)].clone();
    let mut caller = ask(&location, clues);
    if named.is_none_or(|at| at == 0) {
        if caller.tree.is_none() {
            caller = announced_elsewhere(start, clues).unwrap_or(caller);
        }
        if let Some(tree) = caller.tree.as_deref().map(Path::new).filter(|tree| *tree != location.root) {
            location = sessions_own(tree)?;
        }
    }
    let is_left_out = |other: &Location| clues.path.is_none() && other.state_dir != location.state_dir;
    let others = offered.into_iter().filter(is_left_out).map(|other| other.root).collect();
    Ok(Workspace { location, asker: caller.asker, others })
}

/// The workspaces of the client's roots, or with none the server's own. If that is among them, it comes first.
fn offered(start: &Start, roots: &[PathBuf]) -> Result<Vec<Location>> {
    let mut offered: Vec<Location> = Vec::new();
    for location in roots.iter().filter_map(|root| Location::discover(Some(root)).ok()) {
        if location.is_enabled() && offered.iter().all(|earlier| earlier.root != location.root) {
            offered.push(location);
        }
    }
    let own = start.workspace();
    if offered.is_empty() {
        return Ok(vec![own?]);
    }
    if let Ok(own) = own
        && let Some(at) = offered.iter().position(|location| location.root == own.root)
    {
        offered.remove(at);
        offered.insert(0, own);
    }
    Ok(offered)
}

/// With no daemon to tell, the call has no session.
fn ask(location: &Location, clues: &Clues) -> Caller {
    let agent = clues.agent.map(|agent| agent.name().to_owned());
    let request = CallerRequest { agent: agent.clone(), call: clues.call, is_recorded: clues.is_recorded };
    let caller = Client::new(location).with_deadline(CALLER_PATIENCE).caller(request);
    caller.unwrap_or(Caller { asker: Asker { session: None, agent, learn: true }, tree: None })
}

/// A server that was started in no workspace follows its session to any repository.
fn announced_elsewhere(start: &Start, clues: &Clues) -> Option<Caller> {
    if !start.is_nowhere() {
        return None;
    }
    let recent = whereabouts::recent(clues.agent?).into_iter().filter_map(|root| sessions_own(&root).ok());
    recent.map(|location| ask(&location, clues)).find(|caller| caller.tree.is_some())
}

fn sessions_own(tree: &Path) -> Result<Location> {
    Location::discover(Some(tree)).and_then(Location::enabled).context("the session's work tree cannot be searched")
}
