//! Registers brainbox in the agents' settings, and takes it out again. All else in those files stays as it is.

pub(super) mod files;
pub(super) mod json;
mod links;
mod plugin;
pub(super) mod toml;

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use super::find_program;
use files::Settings;
pub use links::{Launch, Link, Scope, links, main_work_tree};

/// What became of a link, or would in a dry run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    Added,
    Updated,
    Removed,
}

/// How settings name this program: by its bare name where that finds it, since that holds after an upgrade and on a
/// teammate's machine.
pub fn own_program(scope: Scope) -> Result<String> {
    let own = env::current_exe().and_then(|own| own.canonicalize()).context("cannot find brainbox's own binary")?;
    let is_on_path = find_program("brainbox").is_some_and(|found| found.canonicalize().is_ok_and(|found| found == own));
    if is_on_path || matches!(scope, Scope::Shared(_)) {
        return Ok("brainbox".into());
    }
    own.to_str().map(str::to_owned).context("brainbox's path is not UTF-8: put it on the PATH")
}

pub fn add(link: &Link, scope: Scope, launch: &Launch, dry_run: bool) -> Result<Change> {
    let old = Settings::read_for(scope.location(), &link.file)?;
    let text = link.added_to(&old.text, launch)?;
    let change = match link.program_in(&old.text)? {
        _ if text == old.text => Change::None,
        Some(_) => Change::Updated,
        None => Change::Added,
    };
    if !dry_run {
        if change != Change::None {
            old.write(&link.file, &text)?;
        }
        match scope {
            Scope::Local(location) if !old.exists => files::set_excluded(location, &link.file, true)?,
            Scope::Shared(location) => files::set_excluded(location, &link.file, false)?,
            _ => {}
        }
    }
    Ok(change)
}

pub fn remove(link: &Link, scope: Scope, dry_run: bool) -> Result<Change> {
    let old = Settings::read_for(scope.location(), &link.file)?;
    let text = link.removed_from(&old.text)?;
    if text == old.text {
        return Ok(Change::None);
    }
    if !dry_run {
        let is_spent = text.chars().all(|c| c.is_whitespace() || c == '{' || c == '}');
        let is_someones = link.file.is_symlink() || (!text.is_empty() && is_tracked(link, scope));
        if is_spent && !is_someones {
            let keep =
                scope.location().map(|location| location.root.clone()).filter(|root| link.file.starts_with(root));
            files::delete(&link.file, keep.as_deref().or(link.file.parent()).unwrap_or(Path::new("/")))?;
        } else {
            old.write(&link.file, &text)?;
        }
        if let Some(location) = scope.location().filter(|_| !link.file.exists()) {
            files::set_excluded(location, &link.file, false)?;
        }
    }
    Ok(Change::Removed)
}

/// Whether the link's file is one that the team shares through git.
pub fn is_tracked(link: &Link, scope: Scope) -> bool {
    scope.location().is_some_and(|location| files::is_tracked(location, &link.file))
}
