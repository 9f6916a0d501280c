//! One work tree: joins its index and its history with the repository's memory, in a snapshot for each request.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::indexer::{IndexSnapshot, TreeIndexer, TreeSetup};
use super::repository::Repository;
use super::saves::Saves;
use super::snapshot::{Draws, Snapshot};
use crate::base::access::Access;
use crate::base::worker::Worker;
use crate::git::commit_index::CommitIndex;
use crate::git::follower::TreeHistory;
use crate::index::Checkout;
use crate::memory::event::EventKind;
use crate::memory::{Network, TreeId};
use crate::protocol::{Asker, Gap};

/// How long a request waits for indexing before it answers with what there is.
pub const PATIENCE: Duration = Duration::from_secs(1);

pub struct WorkTree {
    pub root: PathBuf,
    pub id: TreeId,
    pub repository: Arc<Repository>,
    pub indexer: TreeIndexer,
    pub history: Arc<TreeHistory>,
    pub saves: Worker<Saves>,
}

impl WorkTree {
    /// It starts threads, and touches no file.
    pub fn start(root: &Path, id: TreeId, repository: Arc<Repository>) -> Result<Self> {
        let saves = Worker::start("saves", Saves::new(root.to_owned(), id, repository.clone()))?;
        let setup = TreeSetup {
            root: root.to_owned(),
            library: repository.library.clone(),
            markers: repository.state_dir.join("markers"),
            max_files: repository.max_files,
            access: repository.access,
        };
        let to_saves = saves.handle();
        let indexer = TreeIndexer::start(
            setup,
            Box::new(move |changes, index| to_saves.send(|saves| saves.observe(changes, index))),
        )?;
        let history = TreeHistory::new(root, repository.history.clone());
        if repository.access == Access::Owner {
            let history = history.clone();
            saves.send(move |_| drop(history.follow_head(Instant::now())));
        }
        Ok(Self { root: root.to_owned(), id, repository, indexer, history, saves })
    }

    /// Has every write so far indexed and recorded, if that can be done within `patience`, and then takes a snapshot.
    pub fn catch_up(&self, patience: Duration, draws: Draws) -> Result<Snapshot<'_>> {
        let deadline = Instant::now() + patience;
        // New commits are read while the files are.
        let ready = match draws {
            Draws::ContentAlone => Some(Arc::default()),
            Draws::OnMemory | Draws::OnEverything => self.history.follow_head(Instant::now()),
        };
        let is_fresh = self.indexer.catch_up(deadline)?;
        let commit_index = match draws {
            // A read that had failed may be under way again.
            Draws::OnEverything => {
                ready.filter(|commits| commits.gap.is_none()).or_else(|| self.history.follow_head(deadline))
            }
            Draws::ContentAlone | Draws::OnMemory => ready,
        };
        let files = if is_fresh { self.indexer.snapshot() } else { self.unchecked_files() };

        let (index, commits) = (files.index.clone(), commit_index.clone());
        self.saves.ask(move |saves| {
            saves.release_all();
            if let (Some(commits), true, Draws::OnEverything) = (commits, is_fresh, draws) {
                saves.follow_commits(&index, &commits);
            }
        })?;
        Ok(Snapshot { is_fresh, ..self.snapshot(files, commit_index, draws) })
    }

    /// A snapshot of what there is, for a request that waits for nothing.
    pub fn glance(&self) -> Snapshot<'_> {
        self.snapshot(self.unchecked_files(), self.history.follow_head(Instant::now()), Draws::OnMemory)
    }

    /// What an answer from this snapshot had to do without. Call it last, since damage shows only when it is read.
    pub fn conclude(&self, snapshot: Snapshot) -> Option<String> {
        let mut notes = Vec::new();
        if self.repository.access == Access::ReadOnly && !self.repository.library.has_manifest(&self.root) {
            notes.push("there is no saved index, so the files were scanned".to_owned());
        } else if !snapshot.is_fresh {
            let progress = self.indexer.progress();
            notes.push(format!("still indexing ({} of {} files)", progress.done, progress.total));
        }
        let gaps = Gap::merged(snapshot.files.gaps.all().chain(snapshot.commit_index.gap.clone()));
        notes.extend(gaps.iter().map(Gap::to_string));
        notes.extend(snapshot.files.shortfall);
        if !snapshot.has_history {
            notes.push("still reading the git history".to_owned());
        }
        match self.repository.recorder() {
            Err(why) if snapshot.draws != Draws::ContentAlone => notes.push(why.to_string()),
            _ => notes.extend(self.check_memory(&snapshot.network).err().map(|damage| damage.to_string())),
        }
        if notes.is_empty() { None } else { Some(notes.join("; ")) }
    }

    /// If reading this network has met damage, it starts the repair, and fails.
    pub fn check_memory(&self, network: &Network) -> Result<()> {
        if network.is_damaged() {
            self.repository.recorder()?.repair();
            bail!("a part of the memory could not be read, and has yet to be learned again");
        }
        Ok(())
    }

    /// Records one of brainbox's own events, as from this work tree.
    pub fn log(&self, asker: &Asker, kind: EventKind) {
        self.repository.log(self.id, asker, kind);
    }

    pub fn close(&self) {
        self.indexer.close();
        self.saves.send(Saves::release_all);
        self.saves.stop();
    }

    fn snapshot(&self, files: IndexSnapshot, commit_index: Option<Arc<CommitIndex>>, draws: Draws) -> Snapshot<'_> {
        Snapshot {
            tree: self.id,
            checkout: Checkout(&self.root),
            files,
            has_history: commit_index.is_some(),
            commit_index: commit_index.unwrap_or_default(),
            network: if draws == Draws::ContentAlone { Arc::default() } else { self.repository.network() },
            draws,
            is_fresh: false,
        }
    }

    /// For a request that does without the indexer's look, which would have noticed a damaged segment.
    fn unchecked_files(&self) -> IndexSnapshot {
        let files = self.indexer.snapshot();
        if files.index.is_intact() {
            return files;
        }
        self.indexer.refresh_soon();
        IndexSnapshot { index: Arc::default(), ..files }
    }
}
