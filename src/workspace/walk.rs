//! Looks at the disk: one path, or a whole tree on all cores. It remembers nothing.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result};

use super::folder_path::{bytes_prefix, path_of};
use super::gaps::Refusal;
use super::location::holds_states;
use super::repositories::Repositories;
use super::rules::{Inclusion, RULE_FILES, Rules};
use crate::base::platform::paths::canonical;
use crate::base::read::{is_exhaustion, resolve};
use crate::base::rel_path::{PathKind, RelPath};
use crate::base::stamp::Stamp;
use crate::base::version_control::{GIT_FOLDER_ENTRIES, is_git_folder};

/// Fewer folders than this are listed sooner than a thread starts.
const FOLDERS_PER_THREAD: usize = 16;

/// Called with folders just before they are listed, so that no later write in them can go unseen.
pub type BeforeListing<'a> = &'a mut dyn FnMut(Vec<PathBuf>);

pub struct Walk<'a> {
    /// Canonical.
    pub root: &'a Path,
    pub repositories: &'a Repositories,
    /// How many more files and folders may be taken.
    pub room: AtomicUsize,
}

/// Why a folder, or a part of it, was left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Excess {
    TooMany,
    TooDeep,
}

#[derive(Default)]
pub struct Walked {
    pub files: Vec<(RelPath, Stamp)>,
    /// Every link that the rules admit, wherever it leads.
    pub links: Vec<(RelPath, Symlink)>,
    pub unreadable: Vec<(RelPath, Refusal)>,
    /// The folders that were listed, with the rules inside each.
    pub folders: Vec<(String, Rules)>,
    pub left_out: Vec<(String, Excess)>,
    /// The folders below the root that have a `.git`.
    pub with_git: Vec<String>,
    /// The folders still to list, with the rules around each.
    unlisted: Vec<(String, Rules)>,
}

pub struct Symlink {
    /// Of whatever it leads to.
    pub stamp: Option<Stamp>,
    /// Set if that is a regular file below the root, which makes the link one of the workspace's files.
    pub target: Option<RelPath>,
    pub is_outside_folder: bool,
}

impl Walk<'_> {
    pub fn everything(&self, before_listing: BeforeListing) -> Result<Walked> {
        self.descend(Walked { unlisted: vec![Default::default()], ..Walked::default() }, before_listing)
    }

    /// What is at `path` and below it. `rules` are those of its folder.
    pub fn one(&self, path: &RelPath, rules: &Rules, before_listing: BeforeListing) -> Result<Walked> {
        let mut found = Walked::default();
        let metadata = path.to_path(self.root).symlink_metadata();
        self.admit(path.clone(), metadata.as_ref().is_ok_and(Metadata::is_dir), rules, || metadata, &mut found)?;
        if !self.take_room(found.entries()) {
            return Ok(Walked { left_out: vec![(path.folder().to_owned(), Excess::TooMany)], ..Walked::default() });
        }
        self.descend(found, before_listing)
    }

    /// Goes one level at a time, so that the watches of a level are added in one batch. The threads are its own,
    /// because a query must not wait for a shared pool that is busy indexing.
    fn descend(&self, mut found: Walked, before_listing: BeforeListing) -> Result<Walked> {
        while !found.unlisted.is_empty() {
            let level = std::mem::take(&mut found.unlisted);
            before_listing(level.iter().map(|(folder, _)| path_of(self.root, folder)).collect());
            let next = AtomicUsize::new(0);
            let work = |found: &mut Walked| -> Result<()> {
                while let Some((folder, rules)) = level.get(next.fetch_add(1, Ordering::Relaxed)) {
                    self.list(folder, rules, found).with_context(|| format!("cannot list {folder:?}"))?;
                }
                Ok(())
            };
            let threads = match level.len() / FOLDERS_PER_THREAD {
                0 | 1 => 1,
                wanted => wanted.min(thread::available_parallelism().map_or(1, NonZero::get)),
            };
            thread::scope(|scope| -> Result<()> {
                let help = || {
                    let mut share = Walked::default();
                    work(&mut share).map(|()| share)
                };
                let spawn = |_| thread::Builder::new().name("walk".into()).spawn_scoped(scope, help).ok();
                let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
                work(&mut found)?;
                for helper in helpers {
                    found.absorb(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
                }
                Ok(())
            })?;
        }
        Ok(found)
    }

    /// A folder that does not fit is left out whole, which leaves the room to the smaller ones.
    fn list(&self, folder: &str, around: &Rules, found: &mut Walked) -> io::Result<()> {
        let mut name = bytes_prefix(folder);
        let prefix_len = name.len();
        let on_disk = path_of(self.root, folder);
        if holds_states(&on_disk) {
            return Ok(());
        }
        let listing = fs::read_dir(&on_disk);
        if listing.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::InvalidFilename) {
            found.left_out.push((folder.to_owned(), Excess::TooDeep));
            return Ok(());
        }
        let room = self.room.load(Ordering::Relaxed);
        let listing = listing.and_then(|listing| listing.take(room.saturating_add(1)).collect::<io::Result<Vec<_>>>());
        let Some(listing) = found.tolerate(folder, listing)? else { return Ok(()) };
        let entries: Vec<(RelPath, DirEntry)> = (listing.into_iter())
            .filter_map(|entry| {
                name.truncate(prefix_len);
                name.extend(entry.file_name().as_encoded_bytes());
                Some((RelPath::from_bytes(&name)?, entry))
            })
            .collect();
        if entries.len() > room || !self.take_room(entries.len()) {
            found.left_out.push((folder.to_owned(), Excess::TooMany));
            return Ok(());
        }
        let most = found.entries() + entries.len();
        let rule_files: Vec<_> =
            entries.iter().map(|(path, _)| path).filter(|path| RULE_FILES.contains(&path.name())).collect();
        if !folder.is_empty() && rule_files.iter().any(|path| path.name() == ".git") {
            found.with_git.push(folder.to_owned());
        }
        let mut rules = around.enter(self.root, folder, &rule_files, self.repositories.excludes(folder));
        let may_be_git_folder = entries.iter().any(|(path, _)| path.name() == GIT_FOLDER_ENTRIES[0]);
        if may_be_git_folder && !folder.is_empty() && is_git_folder(&on_disk) {
            // A test's fixture may be one, and is tracked.
            rules = rules.only_tracked();
        }
        for (path, entry) in entries {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            self.admit(path, is_folder, &rules, || entry.metadata(), found)?;
        }
        // What is ignored takes no room.
        self.room.fetch_add(most.saturating_sub(found.entries()), Ordering::Relaxed);
        found.folders.push((folder.to_owned(), rules));
        Ok(())
    }

    fn take_room(&self, entries: usize) -> bool {
        self.room.try_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(entries)).is_ok()
    }

    /// The one place that decides what belongs to the workspace. What does not costs no `stat`.
    fn admit(
        &self,
        path: RelPath,
        is_folder: bool,
        rules: &Rules,
        metadata: impl FnOnce() -> io::Result<Metadata>,
        found: &mut Walked,
    ) -> io::Result<()> {
        let path_kind = if is_folder { PathKind::Folder } else { PathKind::File };
        let inclusion = rules.judge(&path, path_kind);
        match inclusion {
            Inclusion::Included => {}
            Inclusion::OnlyIfTracked if self.repositories.tracks(&path, path_kind) => {}
            Inclusion::OnlyIfTracked | Inclusion::Excluded => return Ok(()),
        }
        if is_folder {
            let rules = if inclusion == Inclusion::Included { rules.clone() } else { rules.only_tracked() };
            found.unlisted.push((path.as_str().to_owned(), rules));
            return Ok(());
        }
        match found.tolerate(path.as_str(), metadata())? {
            Some(metadata) if metadata.is_file() => found.files.push((path, Stamp::of(&metadata))),
            Some(metadata) if metadata.is_symlink() => {
                let followed = path.to_path(self.root).metadata().ok();
                let stamp = followed.as_ref().map(Stamp::of);
                let is_outside_folder = followed.as_ref().is_some_and(Metadata::is_dir)
                    && canonical(path.to_path(self.root)).is_ok_and(|real| !real.starts_with(self.root));
                let target = followed.filter(Metadata::is_file).and_then(|_| resolve(self.root, &path).ok());
                if let (Some(stamp), Some(_)) = (stamp, &target) {
                    found.files.push((path.clone(), stamp));
                }
                found.links.push((path, Symlink { stamp, target, is_outside_folder }));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Walked {
    fn entries(&self) -> usize {
        self.files.len() + self.links.len() + self.unlisted.len()
    }

    /// A path that has vanished or cannot be read costs that path only.
    fn tolerate<T>(&mut self, path: &str, result: io::Result<T>) -> io::Result<Option<T>> {
        match (result, RelPath::new(path)) {
            (Ok(value), _) => Ok(Some(value)),
            (Err(error), Some(path)) if !is_exhaustion(&error) => {
                self.unreadable.extend(Refusal::of(&error).map(|refusal| (path, refusal)));
                Ok(None)
            }
            (Err(error), _) => Err(error),
        }
    }

    fn absorb(&mut self, other: Self) {
        self.files.extend(other.files);
        self.links.extend(other.links);
        self.unreadable.extend(other.unreadable);
        self.folders.extend(other.folders);
        self.left_out.extend(other.left_out);
        self.with_git.extend(other.with_git);
        self.unlisted.extend(other.unlisted);
    }
}

/// Does to one path what a walk would, to see whether that still fails.
pub fn probe(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| entry.map(drop))?;
    }
    Ok(())
}
