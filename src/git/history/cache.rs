//! Remembers commits by id, so that a move of HEAD costs only the commits that are new. It is a cache of git, and can
//! be deleted at any time.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Commit, diff, message};
use crate::git;
use crate::git::GitDirs;
use crate::git::run::is_git_missing;

/// The file is this, a checksum, and the entries. Change the number when a commit would be read differently.
const MAGIC: &[u8] = b"brainbox commits 1\n";

/// About how much is kept. The commits of the latest request always are.
const MAX_BYTES: usize = 12 << 20;

pub struct CommitCache {
    file: Option<PathBuf>,
    entries: FxHashMap<String, CachedCommit>,
    /// Counts the requests.
    clock: u64,
    is_saved: bool,
}

#[derive(Serialize, Deserialize)]
struct CachedCommit {
    commit: Arc<Commit>,
    /// False while its changes are unknown. They are asked for again, since a clone can be deepened.
    has_changes: bool,
    #[serde(skip)]
    last_used: u64,
}

impl CommitCache {
    /// A file that is missing, damaged or of another version gives an empty cache. With `None`, nothing is saved.
    pub fn load(file: Option<PathBuf>) -> Self {
        let entries = file.as_deref().and_then(read_entries).unwrap_or_default();
        let entries = entries.into_iter().map(|entry| (entry.commit.id.clone(), entry)).collect();
        Self { file, entries, clock: 0, is_saved: true }
    }

    /// The newest `limit` commits that `rev` reaches, newest first and without merges. There are none outside git,
    /// without git, and before the first commit.
    pub fn reachable(&mut self, root: &Path, rev: &str, limit: usize) -> Result<Vec<Arc<Commit>>> {
        let Some(dirs) = GitDirs::of(root) else { return Ok(Vec::new()) };
        let listing = list_commits(root, rev, limit)?;
        let ids: Vec<&str> = listing.lines().collect();
        self.learn_messages(root, &ids)?;
        self.learn_changes(root, &dirs, &ids)?;
        self.clock += 1;
        let mut commits = Vec::with_capacity(ids.len());
        for id in ids {
            if let Some(entry) = self.entries.get_mut(id) {
                entry.last_used = self.clock;
                commits.push(entry.commit.clone());
            }
        }
        if !self.is_saved {
            self.evict(MAX_BYTES);
        }
        Ok(commits)
    }

    /// Replaces the file in one step, if anything was learned.
    pub fn save(&mut self) -> Result<()> {
        if !self.is_saved
            && let Some(file) = self.file.as_deref()
        {
            write_entries(file, self.entries.values().collect())
                .with_context(|| format!("cannot write {}", file.display()))?;
            self.is_saved = true;
        }
        Ok(())
    }

    fn learn_messages(&mut self, root: &Path, ids: &[&str]) -> Result<()> {
        let unknown: Vec<&str> = ids.iter().copied().filter(|id| !self.entries.contains_key(*id)).collect();
        if unknown.is_empty() {
            return Ok(());
        }
        for commit in message::read_commits(root, &unknown)? {
            self.entries
                .insert(commit.id.clone(), CachedCommit { commit: commit.into(), has_changes: false, last_used: 0 });
            self.is_saved = false;
        }
        Ok(())
    }

    fn learn_changes(&mut self, root: &Path, dirs: &GitDirs, ids: &[&str]) -> Result<()> {
        // A commit at the edge of a shallow clone has no parent there, and would seem to add every file.
        let shallow = fs::read_to_string(dirs.common_dir.join("shallow")).unwrap_or_default();
        let edge: FxHashSet<&str> = shallow.lines().collect();
        let is_wanted = |id: &&str| !edge.contains(id) && self.entries.get(*id).is_some_and(|entry| !entry.has_changes);
        let wanted: Vec<&str> = ids.iter().copied().filter(is_wanted).collect();
        diff::read_changes(root, &wanted, |id, changes| {
            if let Some(entry) = self.entries.get_mut(id) {
                Arc::make_mut(&mut entry.commit).changes = changes;
                entry.has_changes = true;
                self.is_saved = false;
            }
        })
    }

    /// Drops the commits that were asked for longest ago, and of those the oldest.
    pub(super) fn evict(&mut self, max_bytes: usize) {
        let mut entries: Vec<&CachedCommit> = self.entries.values().collect();
        entries.sort_unstable_by_key(|entry| Reverse((entry.last_used, entry.commit.time)));
        let mut bytes = 0;
        let surplus = entries.into_iter().filter(|entry| {
            bytes += size_of_commit(&entry.commit);
            bytes > max_bytes && entry.last_used != self.clock
        });
        for id in surplus.map(|entry| entry.commit.id.clone()).collect::<Vec<_>>() {
            self.entries.remove(&id);
        }
    }
}

/// One id a line.
fn list_commits(root: &Path, rev: &str, limit: usize) -> Result<String> {
    let limit = format!("--max-count={}", limit.min(i32::MAX as usize));
    match git::output(root, &["rev-list", "--no-merges", &limit, "--end-of-options", rev, "--"]) {
        Ok(listing) => Ok(String::from_utf8(listing)?),
        Err(error) if is_git_missing(&error) || (rev == "HEAD" && is_before_first_commit(root)) => Ok(String::new()),
        Err(error) => Err(error),
    }
}

/// HEAD names a branch that does not exist yet. A damaged ref fails the first test, and a lost commit the second.
fn is_before_first_commit(root: &Path) -> bool {
    let succeeds = |args: &[&str]| git::output(root, args).is_ok();
    succeeds(&["symbolic-ref", "--quiet", "HEAD"]) && !succeeds(&["rev-parse", "--quiet", "--verify", "HEAD"])
}

fn size_of_commit(commit: &Commit) -> usize {
    let changes: usize = commit.changes.iter().map(|change| size_of_val(change) + change.path.as_str().len()).sum();
    size_of::<Commit>() + commit.id.len() + commit.subject.len() + commit.body.len() + changes
}

fn read_entries(file: &Path) -> Option<Vec<CachedCommit>> {
    let bytes = fs::read(file).ok()?;
    let (checksum, payload) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    if u64::from_le_bytes(*checksum) != xxh3_64(payload) {
        return None;
    }
    postcard::from_bytes(payload).ok()
}

/// There is no `fsync`: what a crash tears fails its checksum, and is read from git again.
fn write_entries(file: &Path, entries: Vec<&CachedCommit>) -> Result<()> {
    let payload = postcard::to_stdvec(&entries)?;
    // The name is fixed, so that the drafts of killed daemons do not pile up.
    let draft = file.with_extension("draft");
    let written = fs::write(&draft, [MAGIC, &xxh3_64(&payload).to_le_bytes(), &payload].concat());
    let placed = written.and_then(|()| fs::rename(&draft, file));
    if placed.is_err() {
        let _ = fs::remove_file(&draft);
    }
    Ok(placed?)
}
