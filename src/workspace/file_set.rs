//! The workspace's files as last seen, and how to bring a part of them, or all, in line with the disk.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};

use super::changes::Changes;
use super::folder_path::path_of;
use super::gaps::{Gaps, Unreadable};
use super::inbox::Touched;
use super::repositories::Repositories;
use super::rules::{RULE_FILES, Rules};
use super::spelling;
use super::walk::{BeforeListing, Excess, Symlink, Walk, Walked, probe};
use crate::base::platform::paths::canonical;
use crate::base::rel_path::{PathKind, RelPath};
use crate::base::stamp::{NANOS_PER_SECOND, Stamp};
use crate::base::text::{counted, printable};
use crate::base::version_control::GIT_FOLDER_ENTRIES;
use crate::protocol::Nested;

/// How far a file's time may lag behind the clock: a few kernel ticks, or FAT's two seconds where times are whole.
const FINE_TICK_NS: i64 = 20_000_000;
const COARSE_TICK_NS: i64 = 2 * NANOS_PER_SECOND;
const MAX_SHOWN_BYTES: usize = 80;

pub struct FileSet {
    /// Canonical, as the watcher reports paths.
    root: PathBuf,
    files: BTreeMap<RelPath, Stamp>,
    links: BTreeMap<RelPath, Symlink>,
    /// Under `None` are those that can change with no event, since what they lead to is missing or not watched.
    links_by_target: OnceCell<BTreeMap<Option<RelPath>, Vec<RelPath>>>,
    /// The folders that were listed, and so are watched. The root's name is empty.
    folders: BTreeMap<String, Rules>,
    /// The folders that a limit has kept out, whole or in part.
    left_out: BTreeMap<String, Excess>,
    /// The listed folders that have a `.git`, the root aside.
    with_git: BTreeMap<String, ()>,
    nested: OnceCell<Arc<Nested>>,
    max_files: usize,
    repositories: Repositories,
    unreadable: Unreadable,
    /// The paths to report. They wait here through a failed update.
    unreported: Vec<RelPath>,
    /// Whether every file is to be reported as well, which after a first walk saves a look-up for each.
    is_all_new: bool,
    rules_changed: bool,
    /// When the last finished update began.
    looked_at_ns: i64,
}

/// What to look at again: paths spelled like a [`RelPath`], or empty for the root. Folders sort before their contents.
pub type Suspects = BTreeSet<String>;

impl FileSet {
    pub fn new(root: &Path, max_files: usize) -> Self {
        Self {
            root: canonical(root).unwrap_or_else(|_| root.to_owned()),
            files: BTreeMap::new(),
            links: BTreeMap::new(),
            links_by_target: OnceCell::new(),
            folders: BTreeMap::new(),
            left_out: BTreeMap::new(),
            with_git: BTreeMap::new(),
            nested: OnceCell::new(),
            max_files,
            repositories: Repositories::default(),
            unreadable: Unreadable::default(),
            unreported: Vec::new(),
            is_all_new: false,
            rules_changed: false,
            looked_at_ns: 0,
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn folder_count(&self) -> usize {
        self.folders.len()
    }

    pub fn repositories(&self) -> &Repositories {
        &self.repositories
    }

    /// A submodule is tracked, and so is part of the workspace.
    pub fn nested(&self) -> Arc<Nested> {
        let nested = self.nested.get_or_init(|| {
            let folders = self.with_git.keys().filter_map(|folder| RelPath::new(folder));
            let clones = folders.filter(|folder| !self.repositories.tracks(folder, PathKind::Folder)).collect();
            let links = self.links.iter().filter(|(_, link)| link.is_outside_folder);
            Arc::new(Nested { clones, links: links.map(|(path, _)| path.clone()).collect() })
        });
        nested.clone()
    }

    /// What a limit has kept out, and what to do about it.
    pub fn shortfall(&self) -> Option<String> {
        let (folder, excess) = self.left_out.first_key_value()?;
        let shown = &folder[..folder.floor_char_boundary(MAX_SHOWN_BYTES)];
        let name = format!("./{}{}", printable(shown.as_bytes()), if shown == folder { "" } else { "..." });
        let others = Some(self.left_out.len() - 1).filter(|&count| count > 0);
        let others = others.map_or(String::new(), |count| format!(" and {}", counted(count, "other folder")));
        let cause = match excess {
            Excess::TooDeep => "its path is too long for the system to open; name it in .brainboxignore".to_owned(),
            Excess::TooMany => format!(
                "the workspace has more than {} files and folders; name some in .brainboxignore or raise max_files in \
                 config.toml, and run `brainbox stop`",
                self.max_files
            ),
        };
        Some(format!("files in {name}{others} are left out: {cause}"))
    }

    pub fn gaps(&self) -> Gaps {
        Gaps { unlisted: self.unreadable.clone(), git: self.repositories.gap(), ..Gaps::default() }
    }

    /// Whether a walk would now get somewhere that the last one could not.
    pub fn has_recovered(&mut self) -> bool {
        !self.unreadable.recovered(|path| probe(&path.to_path(&self.root))).is_empty()
    }

    /// Walks the whole workspace, while git lists what is tracked.
    pub fn rescan(&mut self, before_listing: BeforeListing) -> Result<()> {
        let started = now_ns();
        self.root.read_dir().with_context(|| format!("cannot read the workspace {}", self.root.display()))?;
        if self.folders.is_empty() {
            self.repositories = Repositories::without_indexes(&self.root);
        }
        let (found, repositories) = thread::scope(|scope| -> Result<_> {
            let (repositories, root) = (&self.repositories, &self.root);
            let refresh = || repositories.refreshed(root);
            let git = thread::Builder::new().name("git-index".into()).spawn_scoped(scope, refresh)?;
            let found = self.walk("").everything(before_listing)?;
            Ok((found, git.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
        })?;
        self.replace("", found);
        let mut suspects = Suspects::new();
        self.adopt(repositories, &mut suspects);
        self.revisit(suspects, before_listing)?;
        self.looked_at_ns = started;
        Ok(())
    }

    /// What may have changed: the paths of the events, and what changes with no event of its own.
    pub fn suspects(&mut self, touched: &Touched) -> Suspects {
        let mut suspects = Suspects::new();
        for path in touched.keys().chain(&self.stale_links(touched)) {
            if self.alters_rules(path) && self.folders.contains_key(path.folder()) {
                self.rules_changed = true;
                suspects.insert(path.folder().to_owned());
            } else {
                let suspect = self.outermost_unlisted(path.as_str());
                // A folder that was too large is not counted again for each write in it.
                if suspect == path.as_str() || !self.left_out.contains_key(suspect) {
                    suspects.insert(suspect.to_owned());
                }
            }
        }
        if !self.repositories.is_current(&self.root) {
            self.adopt(self.repositories.refreshed(&self.root), &mut suspects);
        }
        suspects
    }

    /// The listed folders at and below the suspects, whose watches may now be on something else.
    pub fn folders_within(&self, suspects: &Suspects) -> Vec<PathBuf> {
        let listed = suspects.iter().filter(|suspect| self.folders.contains_key(*suspect));
        let folders: BTreeSet<_> = listed.flat_map(|top| within(&self.folders, top)).map(|(name, _)| name).collect();
        folders.into_iter().map(|folder| path_of(&self.root, folder)).collect()
    }

    /// Looks at the suspects again. Files that were written are reported even if their stamps hide it.
    pub fn update(&mut self, suspects: Suspects, touched: &Touched, before_listing: BeforeListing) -> Result<()> {
        let started = now_ns();
        self.revisit(suspects, before_listing)?;
        // That includes the files of a folder that was moved away and back: a reader may have missed them meanwhile.
        let written = touched.iter().filter(|(_, written)| **written);
        let files = written.flat_map(|(path, _)| within(&self.files, path.as_str()));
        self.unreported.extend(files.map(|(path, _)| path.clone()));
        self.looked_at_ns = started;
        Ok(())
    }

    /// Everything that has changed since the last call, sorted.
    pub fn take_changes(&mut self) -> Changes {
        let mut paths = std::mem::take(&mut self.unreported);
        paths.sort();
        paths.dedup();
        let mut changes = Changes { rescanned: std::mem::take(&mut self.rules_changed), ..Changes::default() };
        if std::mem::take(&mut self.is_all_new) {
            changes.written = self.files.iter().map(|(path, stamp)| (path.clone(), *stamp)).collect();
            paths.retain(|path| !self.files.contains_key(path));
        }
        for path in paths {
            match self.files.get_key_value(&path) {
                Some((path, stamp)) => changes.written.push((path.clone(), *stamp)),
                None => changes.removed.push(path),
            }
        }
        changes
    }

    /// That includes an entry with which its folder may become a git folder, or cease to be one.
    fn alters_rules(&self, path: &RelPath) -> bool {
        let [head, ..] = GIT_FOLDER_ENTRIES;
        if GIT_FOLDER_ENTRIES.contains(&path.name()) && !path.folder().is_empty() {
            return path.name() == head || path_of(&self.root, path.folder()).join(head).exists();
        }
        RULE_FILES.contains(&path.name())
    }

    fn stale_links(&self, touched: &Touched) -> Vec<RelPath> {
        let is_stale = |(path, link): &(&RelPath, &Symlink)| {
            link.target.as_ref().is_some_and(|target| touched.contains_key(target))
                || Stamp::at(&path.to_path(&self.root)) != link.stamp
        };
        // Anything but an edit may have changed the way to a link's target.
        let is_edit = |path: &RelPath| {
            self.is_plain_file(path.as_str())
                && path.to_path(&self.root).symlink_metadata().is_ok_and(|now| now.is_file())
        };
        if self.links.is_empty() || !touched.keys().all(is_edit) {
            return self.links.iter().filter(is_stale).map(|(path, _)| path.clone()).collect();
        }
        let by_target = self.links_by_target.get_or_init(|| {
            let mut by_target: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (path, link) in self.links.iter().filter(|(_, link)| link.target.is_some() || link.stamp.is_none()) {
                let watched = link.target.clone().filter(|file| self.files.contains_key(file));
                by_target.entry(watched).or_default().push(path.clone());
            }
            by_target
        });
        let targets = touched.keys().cloned().map(Some).chain([None]);
        let links = targets.filter_map(|target| by_target.get(&target)).flatten();
        links.filter(|path| is_stale(&(path, &self.links[*path]))).cloned().collect()
    }

    fn is_plain_file(&self, path: &str) -> bool {
        self.files.contains_key(path) && !self.links.contains_key(path)
    }

    /// For a walk that will replace all that is at and below `top`.
    fn walk(&self, top: &str) -> Walk<'_> {
        let all = self.files.len() + self.links.len() + self.folders.len();
        let replaced =
            within(&self.files, top).count() + within(&self.links, top).count() + within(&self.folders, top).count();
        let room = self.max_files.saturating_sub(all - replaced).into();
        Walk { root: &self.root, repositories: &self.repositories, room }
    }

    /// Takes git's new state. Only a name that is tracked but missing, or present but no longer tracked, can change
    /// sides, so a commit or a branch switch costs no walk.
    fn adopt(&mut self, repositories: Repositories, suspects: &mut Suspects) {
        let old = std::mem::replace(&mut self.repositories, repositories);
        self.nested.take();
        for top in self.repositories.tops_with_new_rules(&old) {
            self.rules_changed = true;
            suspects.insert(self.outermost_unlisted(top).to_owned());
        }
        // What comes and goes with a failure of git was written by nobody.
        self.rules_changed |= old.failure().is_some() != self.repositories.failure().is_some();
        let mut files = self.files.keys().peekable();
        self.repositories.compare_tracked(&old, |path, is_tracked| {
            // At the start every name comes, and in order, so the next file is nearly always the one.
            while files.next_if(|file| **file < path).is_some() {}
            let is_present = files.next_if_eq(&&path).is_some() || self.files.contains_key(&path);
            if is_tracked != is_present && !self.folders.contains_key(path.as_str()) {
                suspects.insert(self.outermost_unlisted(path.as_str()).to_owned());
            }
        });
    }

    /// `path`, or the first folder on the way to it that has not been listed: there the rules are known.
    fn outermost_unlisted<'a>(&self, path: &'a str) -> &'a str {
        ancestors(path).find(|folder| !self.folders.contains_key(*folder)).unwrap_or(path)
    }

    /// Drops what the disk has under another spelling, and suspects that spelling in its place.
    fn respell(&mut self, suspects: &mut Suspects) {
        let is_known = |path: &RelPath| self.files.contains_key(path) || self.folders.contains_key(path.as_str());
        let known_in = |folder: &str| {
            let folders = within(&self.folders, folder).filter_map(|(name, _)| RelPath::new(name));
            let files = within(&self.files, folder).map(|(path, _)| path).filter(|path| path.folder() == folder);
            folders.filter(|path| path.folder() == folder).chain(files.cloned()).collect()
        };
        let paths = suspects.iter().filter_map(|path| RelPath::new(path));
        let respelled = spelling::check(&self.root, paths, is_known, known_in);
        for path in respelled.absent {
            suspects.remove(path.as_str());
            self.replace(path.as_str(), Walked::default());
        }
        suspects.extend(respelled.present);
    }

    fn revisit(&mut self, mut suspects: Suspects, before_listing: BeforeListing) -> Result<()> {
        self.respell(&mut suspects);
        if suspects.contains("") {
            let found = self.walk("").everything(before_listing)?;
            self.replace("", found);
            return Ok(());
        }
        let outermost = suspects.iter().filter(|path| !ancestors(path).any(|folder| suspects.contains(folder)));
        for path in outermost.filter_map(|path| RelPath::new(path)) {
            let Some(rules) = self.folders.get(path.folder()) else { continue };
            let found = self.walk(path.as_str()).one(&path, rules, before_listing)?;
            self.replace(path.as_str(), found);
        }
        Ok(())
    }

    /// Makes `found` all that there is at and below `top`, and notes the differences.
    fn replace(&mut self, top: &str, mut found: Walked) {
        found.files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        // An edit leaves links and folders alone, and so all that was worked out from them.
        let is_same_file = matches!(&found.files[..], [(path, _)] if path.as_str() == top);
        if is_same_file && found.links.is_empty() && self.is_plain_file(top) {
            return self.merge_files(top, found.files);
        }
        if self.files.is_empty() {
            // Built in one go, the map's nodes are full: half the memory of inserting one by one.
            self.files = found.files.into_iter().collect();
            self.is_all_new = true;
        } else {
            self.merge_files(top, found.files);
        }
        self.unreadable.remove_within(top);
        for (path, refusal) in found.unreadable {
            self.unreadable.insert(path, refusal);
        }
        remove_within(&mut self.links, top);
        self.links.extend(found.links);
        self.links_by_target.take();
        remove_within(&mut self.folders, top);
        self.folders.extend(found.folders);
        remove_within(&mut self.left_out, top);
        self.left_out.extend(found.left_out);
        remove_within(&mut self.with_git, top);
        self.with_git.extend(found.with_git.into_iter().map(|folder| (folder, ())));
        self.nested.take();
    }

    fn merge_files(&mut self, top: &str, found: Vec<(RelPath, Stamp)>) {
        let now = now_ns();
        let mut found = found.into_iter().peekable();
        let (mut written, mut removed) = (Vec::new(), Vec::new());
        for (path, old) in within(&self.files, top) {
            written.extend(std::iter::from_fn(|| found.next_if(|(new, _)| new < path)));
            match found.next_if(|(new, _)| new == path) {
                Some((_, stamp)) if stamp == *old && !self.may_hide_a_write(stamp, now) => {}
                Some(file) => written.push(file),
                None => removed.push(path.clone()),
            }
        }
        for path in removed {
            self.files.remove(&path);
            self.unreported.push(path);
        }
        for (path, stamp) in written.into_iter().chain(found) {
            self.files.insert(path.clone(), stamp);
            self.unreported.push(path);
        }
    }

    /// A file written twice in one tick of the file system's clock, with our last look in between, keeps its stamp.
    fn may_hide_a_write(&self, stamp: Stamp, now: i64) -> bool {
        let tick = if stamp.ctime_ns % NANOS_PER_SECOND == 0 { COARSE_TICK_NS } else { FINE_TICK_NS };
        (self.looked_at_ns - tick..=now).contains(&stamp.ctime_ns)
    }
}

/// The folders that lead to `path`, outermost first and without the root.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// The entries at and below `top`, in order.
fn within<'a, K: Ord + std::borrow::Borrow<str>, V>(
    map: &'a BTreeMap<K, V>,
    top: &str,
) -> impl Iterator<Item = (&'a K, &'a V)> + use<'a, K, V> {
    // `0` is the character after `/`.
    let (first, last) = (format!("{top}/"), format!("{top}0"));
    let below = match top {
        "" => (Bound::Excluded(""), Bound::Unbounded),
        _ => (Bound::Included(first.as_str()), Bound::Excluded(last.as_str())),
    };
    map.get_key_value(top).into_iter().chain(map.range::<str, _>(below))
}

fn remove_within<K: Ord + Clone + std::borrow::Borrow<str>, V>(map: &mut BTreeMap<K, V>, top: &str) {
    for key in within(map, top).map(|(key, _)| key.clone()).collect::<Vec<_>>() {
        map.remove::<K>(&key);
    }
}

fn now_ns() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}
