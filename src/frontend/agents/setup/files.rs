//! Reads and replaces settings files so that nothing in them is lost, and keeps personal ones out of `git status`.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use crate::base::platform::files::ordinary_draft_in;
use crate::base::platform::paths::canonical;
use crate::git;
use crate::workspace::location::{Location, stays_in};

/// Claude Code keeps its history in its settings, which so reach tens of megabytes.
const MAX_BYTES: u64 = 128 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";
const EXCLUDE_LABEL: &str = "# Added by `brainbox setup`\n";

/// A settings file's text. A file that does not exist has an empty one.
#[derive(Default)]
pub struct SettingsFile {
    pub text: String,
    pub exists: bool,
    has_mark: bool,
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self> {
        match fs::metadata(path) {
            Ok(found) => ensure!(found.is_file(), "it is not a file"),
            Err(_) if path.is_symlink() => bail!("it is a link that leads nowhere"),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            Err(error) => return Err(error.into()),
        }
        ensure!(fs::metadata(path)?.len() <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        let text = String::from_utf8(fs::read(path)?).ok().filter(|text| !text.contains('\0'));
        let text = text.context("it is not UTF-8, which agents expect")?;
        let unmarked = text.strip_prefix(BYTE_ORDER_MARK);
        Ok(Self { text: unmarked.unwrap_or(&text).to_owned(), exists: true, has_mark: unmarked.is_some() })
    }

    /// For a look at one of the user's own files, where one that cannot be read says nothing.
    pub fn text_or_empty(path: &Path) -> String {
        Self::read(path).unwrap_or_default().text
    }

    /// As `read`, for an agent's file. One in the project must not lead out of its files: a clone can bring a link.
    pub fn read_for(location: Option<&Location>, path: &Path) -> Result<Self> {
        if let Some(Location { root, .. }) = location.filter(|location| path.starts_with(&location.root)) {
            let is_inside = stays_in(root, path) && !stays_in(&root.join(".git"), path);
            ensure!(is_inside, "a link leads from it out of the workspace; `--user` changes your own settings");
        }
        Self::read(path)
    }

    /// Replaces the file in one step. It keeps its permissions, and a link to it stays a link.
    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        let path = if self.exists { canonical(path)? } else { path.to_owned() };
        let folder = path.parent().context("it is in no folder")?;
        fs::create_dir_all(folder)?;
        // Claude Code goes on to keep the account's details in its file, and any other's draft starts private too.
        let is_private = self.exists || path.ends_with(".claude.json");
        let mut draft = if is_private { NamedTempFile::new_in(folder)? } else { ordinary_draft_in(folder)? };
        if self.exists {
            let permissions = fs::metadata(&path)?.permissions();
            ensure!(!permissions.readonly(), "it is read-only");
            draft.as_file().set_permissions(permissions)?;
        }
        write!(draft, "{}{text}", if self.has_mark { BYTE_ORDER_MARK } else { "" })?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        Ok(())
    }
}

/// Deletes a file, and the one or two folders above it if they held nothing else.
pub fn delete(path: &Path, keep: &Path) -> Result<()> {
    fs::remove_file(path)?;
    let folders = path.ancestors().skip(1).take(2).take_while(|folder| !keep.starts_with(folder));
    // This fails, as it should, at a folder that is not empty.
    let _ = folders.into_iter().try_for_each(fs::remove_dir);
    Ok(())
}

pub fn is_tracked(location: &Location, path: &Path) -> bool {
    let name = location.git.as_ref().and(location.relative(path));
    name.is_some_and(|name| git::tracked::is_tracked(&location.root, &name))
}

/// Adds `path` to the repository's own list of ignored files, which is not committed.
pub fn exclude(location: &Location, path: &Path) -> Result<()> {
    edit_excludes(location, path, |text, entry| {
        if text.contains(entry) {
            return text.to_owned();
        }
        let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        format!("{text}{line_end}{entry}")
    })
}

/// Undoes [`exclude`].
pub fn stop_excluding(location: &Location, path: &Path) -> Result<()> {
    edit_excludes(location, path, |text, entry| text.replace(entry, ""))
}

/// `change` is given the list's text and the entry for `path`, and returns the new text.
fn edit_excludes(location: &Location, path: &Path, change: impl FnOnce(&str, &str) -> String) -> Result<()> {
    let (Some(dirs), Some(name)) = (&location.git, location.relative(path)) else { return Ok(()) };
    let list = git::excludes::own_file(dirs);
    if !stays_in(&dirs.common_dir, &list) {
        return Ok(());
    }
    let edit = || {
        let old = SettingsFile::read(&list)?;
        let entry = format!("{EXCLUDE_LABEL}/{}\n", name.as_str());
        let text = change(&old.text, &entry);
        if text == old.text { Ok(()) } else { old.write(&list, &text) }
    };
    edit().with_context(|| format!("cannot change {}", list.display()))
}
