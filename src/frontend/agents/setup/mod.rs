//! Registers brainbox in the agents' settings, and takes it out again. All else in those files stays as it is.

mod block;
pub(super) mod files;
mod form;
mod hook_tables;
pub(super) mod json;
mod json_hooks;
mod plugin;
mod registrations;
pub(super) mod toml;

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use super::find_program;
use crate::base::platform::paths::{canonical, slashed};
use files::SettingsFile;
use form::Form;
pub use form::{Launch, Registration};
pub use registrations::{Part, SetupScope, candidates, claude_code_settings, main_work_tree, registration};

/// What became of a registration, or would in a dry run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    Added,
    Updated,
    Removed,
    /// The user has something else in its place.
    Forgone,
}

/// How settings name this program: by its bare name where that finds it, since that holds after an upgrade and on a
/// teammate's machine.
pub fn own_program(scope: SetupScope) -> Result<String> {
    let own = env::current_exe().and_then(canonical).context("cannot find brainbox's own binary")?;
    let is_on_path = find_program("brainbox").is_some_and(|found| canonical(found).is_ok_and(|found| found == own));
    if is_on_path || matches!(scope, SetupScope::Shared(_)) {
        return Ok("brainbox".into());
    }
    slashed(own).to_str().map(str::to_owned).context("brainbox's path is not UTF-8: put it on the PATH")
}

pub fn add(registration: &Registration, scope: SetupScope, launch: &Launch, dry_run: bool) -> Result<Change> {
    let old = SettingsFile::read_for(scope.location(), &registration.file)?;
    let is_there = registration.is_in(&old.text)?;
    if matches!(registration.form, Form::Picker) && !is_there && has_other_picker(scope)? {
        return Ok(Change::Forgone);
    }
    let text = registration.added_to(&old.text, launch)?;
    let change = match (text == old.text, is_there) {
        (true, _) => Change::None,
        (false, true) => Change::Updated,
        (false, false) => Change::Added,
    };
    if !dry_run {
        if change != Change::None {
            old.write(&registration.file, &text)?;
        }
        match scope {
            // People go on to write in such a file, and would not expect git to ignore it.
            _ if matches!(registration.form, Form::Instructions) => {}
            SetupScope::Local(location) if !old.exists => files::exclude(location, &registration.file)?,
            SetupScope::Shared(location) => files::stop_excluding(location, &registration.file)?,
            _ => {}
        }
    }
    Ok(change)
}

pub fn remove(registration: &Registration, scope: SetupScope, dry_run: bool) -> Result<Change> {
    let old = match SettingsFile::read_for(scope.location(), &registration.file) {
        // Instructions are often a link to elsewhere, and `add` never writes to those.
        Err(_) if matches!(registration.form, Form::Instructions) => return Ok(Change::None),
        read => read?,
    };
    let text = registration.removed_from(&old.text)?;
    if text == old.text {
        return Ok(Change::None);
    }
    if !dry_run {
        let is_spent = text.chars().all(|c| c.is_whitespace() || c == '{' || c == '}');
        let is_someones = registration.file.is_symlink() || (!text.is_empty() && is_tracked(registration, scope));
        if is_spent && !is_someones {
            let keep = scope
                .location()
                .map(|location| location.root.clone())
                .filter(|root| registration.file.starts_with(root));
            files::delete(
                &registration.file,
                keep.as_deref().or(registration.file.parent()).unwrap_or(Path::new("/")),
            )?;
        } else {
            old.write(&registration.file, &text)?;
        }
        if let Some(location) = scope.location()
            && !registration.file.exists()
        {
            files::stop_excluding(location, &registration.file)?;
        }
    }
    Ok(Change::Removed)
}

/// Whether the registration's file is one that the team shares through git.
pub fn is_tracked(registration: &Registration, scope: SetupScope) -> bool {
    scope.location().is_some_and(|location| files::is_tracked(location, &registration.file))
}

/// Whether these settings, or wider ones that they would override, put another program behind `@`.
fn has_other_picker(scope: SetupScope) -> Result<bool> {
    let scopes = match scope.location() {
        Some(location) => vec![scope, SetupScope::Shared(location), SetupScope::User],
        None => vec![scope],
    };
    for scope in scopes {
        let text = SettingsFile::read_for(scope.location(), &claude_code_settings(scope)?).unwrap_or_default().text;
        if json::value(&text).get(json::PICKER).is_some() && json::picker_program(&text)?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}
