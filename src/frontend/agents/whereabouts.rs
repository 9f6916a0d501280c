//! Leads an MCP server that was started in no workspace, such as in `~`, to the daemon that its agent's hooks talk to.
//!
//! A note holds only a workspace's path. The daemon there still has to confirm that it has heard of the call.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::Agent;
use super::places::home;
use crate::base::platform::files::make_private_folder;

/// Long enough for a user to allow a call that has been announced.
const RECENT: Duration = Duration::from_secs(10 * 60);

/// Hooks leave no notes until a server has called this.
pub fn ask_for_notes() -> Result<()> {
    Ok(make_private_folder(&folder()?)?)
}

/// Says that `agent` is about to call a tool from the workspace at `root`. Fails if no server has asked for notes.
pub fn note(agent: Agent, root: &Path) -> Result<()> {
    let (root, folder) = (root.to_str().context("the path is not text")?, folder()?);
    let mut draft = NamedTempFile::new_in(&folder)?;
    draft.write_all(root.as_bytes())?;
    draft.persist(folder.join(format!("{agent}.{:016x}", xxhash_rust::xxh3::xxh3_64(root.as_bytes()))))?;
    for (_, old) in notes().filter(|(age, _)| *age > RECENT) {
        fs::remove_file(old)?;
    }
    Ok(())
}

/// The workspaces from which `agent` has lately called a tool, the latest first.
pub fn recent(agent: Agent) -> Vec<PathBuf> {
    let is_its_own = |file: &Path| file.file_stem().is_some_and(|name| name == agent.name());
    let mut notes: Vec<_> = notes().filter(|(age, file)| *age <= RECENT && is_its_own(file)).collect();
    notes.sort();
    notes.into_iter().filter_map(|(_, file)| fs::read_to_string(file).ok()).map(PathBuf::from).collect()
}

/// Each note's age and file.
fn notes() -> impl Iterator<Item = (Duration, PathBuf)> {
    let entries = folder().into_iter().flat_map(fs::read_dir).flatten().flatten();
    entries.filter_map(|entry| {
        let written = entry.metadata().ok()?.modified().ok()?;
        Some((written.elapsed().unwrap_or_default(), entry.path()))
    })
}

fn folder() -> Result<PathBuf> {
    Ok(home()?.join(".local/state/brainbox/callers"))
}
