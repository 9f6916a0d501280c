//! A repository as it was at some commit, with a memory that has seen only the cases before.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Case;
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::engine::intake;
use crate::git::commit_index::{CommitIndex, CommitTerms, MAX_COMMITS};
use crate::git::history::{BlobId, CommitCache, TreeReader};
use crate::index::{IndexWriter, Library, Source, Work};
use crate::memory::Network;
use crate::memory::event::EventKind;
use crate::protocol::{Asker, NextRequest, Report, ReportKind};
use crate::rank::fitting::tally::RESULTS;
use crate::rank::model::Models;
use crate::rank::{self, Scope, Without};

/// A blob's size is not known before it is read. This only decides how the reading is shared among threads.
const ASSUMED_FILE_BYTES: u64 = 16 << 10;
/// The time between two steps of a session.
const STEP_MILLIS: i64 = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mechanism {
    /// One hop along co-change and synapses
    Spreading,
    /// The prior for files that are used again and again
    Myelination,
    /// Older commits and uses counting for less
    Decay,
    /// Commits as episodes
    History,
    /// Predictions lifting later queries
    Priming,
    /// Merging and pruning after each session
    Sleep,
}

pub struct Replay<'a> {
    root: PathBuf,
    models: &'a Models,
    without: Vec<Mechanism>,
    tree: PastTree,
    commit: String,
    writer: IndexWriter,
    commits: CommitCache,
    commit_terms: CommitTerms,
    commit_index: CommitIndex,
    network: Network,
    /// These stay empty, for the scopes that do without.
    no_history: CommitIndex,
    no_network: Network,
    now: i64,
    sessions: usize,
}

/// A moment in a session, with what came after it.
pub struct Moment<'a> {
    pub asker: &'a Asker,
    /// The search that is about to be made, or none right after a file was opened.
    pub search: Option<&'a str>,
    /// After a search, the file that the very next step uses. Otherwise the next that is new to the session, if any.
    pub wanted: Option<&'a RelPath>,
    pub is_new: bool,
    /// Every file that the rest of the steps use.
    pub later: Vec<RelPath>,
}

struct PastTree {
    reader: TreeReader,
    blobs: FxHashMap<RelPath, BlobId>,
}

impl Source for PastTree {
    fn read(&self, path: &RelPath, max_bytes: u64) -> io::Result<Vec<u8>> {
        self.reader.read(*self.blobs.get(path).ok_or(io::ErrorKind::NotFound)?, max_bytes).map_err(io::Error::other)
    }
}

impl<'a> Replay<'a> {
    pub fn new(root: &Path, models: &'a Models, without: &[Mechanism]) -> Result<Self> {
        Ok(Self {
            root: root.to_owned(),
            models,
            without: without.to_vec(),
            tree: PastTree { reader: TreeReader::open(root)?, blobs: FxHashMap::default() },
            commit: String::new(),
            writer: IndexWriter::new(Arc::new(Library::default())),
            commits: CommitCache::load(None),
            commit_terms: CommitTerms::default(),
            commit_index: CommitIndex::default(),
            network: Network::default(),
            no_history: CommitIndex::default(),
            no_network: Network::default(),
            now: 0,
            sessions: 0,
        })
    }

    /// Moves to the commit and the time of a case.
    pub fn move_to(&mut self, case: &Case) -> Result<()> {
        let commit = &*case.commit;
        if commit != self.commit {
            self.read_tree(commit).with_context(|| format!("cannot read commit {commit}"))?;
            self.read_history(commit)?;
            commit.clone_into(&mut self.commit);
        }
        if !self.without.contains(&Mechanism::Decay) {
            self.now = case.time.unwrap_or(self.now.max(self.commit_index.head_time.saturating_mul(1000)));
        }
        Ok(())
    }

    pub fn scope(&self) -> Scope<'_> {
        let lacks = |mechanism| self.without.contains(&mechanism);
        let (spreading, myelination, priming) =
            (lacks(Mechanism::Spreading), lacks(Mechanism::Myelination), lacks(Mechanism::Priming));
        Scope {
            index: self.writer.index(),
            source: &self.tree,
            network: &self.network,
            commit_index: if lacks(Mechanism::History) { &self.no_history } else { &self.commit_index },
            models: self.models,
            tree: Default::default(),
            now: self.now,
            without: Without { spreading, myelination, priming },
        }
    }

    pub fn content_scope(&self) -> Scope<'_> {
        Scope { network: &self.no_network, commit_index: &self.no_history, ..self.scope() }
    }

    /// With the files and the commits, and no use.
    pub fn unused_scope(&self) -> Scope<'_> {
        Scope { network: &self.no_network, ..self.scope() }
    }

    /// Who asks a case's question: its session, or else a new one.
    pub fn asker(&mut self, session: Option<&str>) -> Asker {
        self.sessions += 1;
        let session = session.map_or_else(|| format!("replay {}", self.sessions), str::to_owned);
        Asker { session: Some(session), agent: None, learn: true }
    }

    /// Plays steps as one turn, and stops at each moment from which a file could be guessed.
    pub fn play(
        &mut self,
        asker: &Asker,
        steps: &[ReportKind],
        mut at: impl FnMut(&Scope, Moment) -> Result<()>,
    ) -> Result<()> {
        let session = asker.session.as_deref().and_then(|name| self.network.session(name));
        let visited = session.into_iter().flat_map(|session| &session.visits);
        let mut seen: FxHashSet<RelPath> =
            visited.filter_map(|visit| self.network.names(visit.file).next()).cloned().collect();
        for (number, step) in steps.iter().enumerate() {
            let opens_file = path_of(step).is_some_and(|path| seen.insert(path.clone()));
            let later = || steps[number + 1..].iter().filter_map(path_of);
            let moment =
                |search, wanted, is_new| Moment { asker, search, wanted, is_new, later: later().cloned().collect() };
            let next_new = later().find(|path| !seen.contains(*path));
            let following = steps.get(number + 1);
            if let (Some(search), Some(used)) = (search_of(step), following.and_then(path_of))
                && !seen.is_empty()
            {
                at(&self.scope(), moment(Some(search), Some(used), !seen.contains(used)))?;
            }
            self.report(asker, step.clone());
            if opens_file {
                at(&self.scope(), moment(None, next_new, true))?;
            }
            // Only a search can profit from what was primed.
            if following.and_then(search_of).is_some() && next_new.is_some() && !seen.is_empty() {
                self.prime(asker);
            }
        }
        self.report(asker, ReportKind::End);
        if !self.without.contains(&Mechanism::Sleep) {
            self.network.sleep(Some(self.now));
        }
        Ok(())
    }

    /// Lets something happen that the memory then forgets.
    pub fn aside<T>(&mut self, happen: impl FnOnce(&mut Self) -> T) -> T {
        let (network, now) = (self.network.clone(), self.now);
        let outcome = happen(self);
        (self.network, self.now) = (network, now);
        outcome
    }

    /// Asks `next`, and tells the memory of its prediction.
    fn prime(&mut self, asker: &Asker) {
        let request = NextRequest { limit: RESULTS, asker: asker.clone(), ..NextRequest::default() };
        let results = rank::next(&self.scope(), &request).hits.into_iter().map(|hit| hit.path).collect();
        self.network.learn(&intake::event(asker, Default::default(), self.now, EventKind::Prediction { results }));
    }

    /// Tells the memory of one step, and of the hint that a hook would have given for it.
    pub fn report(&mut self, asker: &Asker, kind: ReportKind) {
        if !self.without.contains(&Mechanism::Decay) {
            self.now += STEP_MILLIS;
        }
        let (report, mut hint) = (Report { session: asker.session.clone(), agent: None, time: None, kind }, Vec::new());
        if let Some(event) = intake::event_and_hint(&self.scope(), report, &mut hint) {
            self.network.learn(&event);
        }
        if !hint.is_empty() {
            let told = EventKind::Hint { results: hint.into_iter().map(|hit| hit.path).collect() };
            self.network.learn(&intake::event(asker, Default::default(), self.now, told));
        }
    }

    fn read_tree(&mut self, commit: &str) -> Result<()> {
        let blobs: FxHashMap<RelPath, BlobId> = self.tree.reader.files(commit)?.into_iter().collect();
        let gone: Vec<RelPath> = self.tree.blobs.keys().filter(|path| !blobs.contains_key(*path)).cloned().collect();
        let changed = blobs.iter().filter(|(path, blob)| self.tree.blobs.get(*path) != Some(blob));
        let changed =
            changed.map(|(path, _)| (path.clone(), Stamp { size: ASSUMED_FILE_BYTES, ..Stamp::default() })).collect();
        self.tree.blobs = blobs;
        self.writer.remove(&gone);
        self.writer.update(&self.tree, changed, &Work::default())?;
        while let Some(merge) = self.writer.due_merge() {
            self.writer.finish_merge(&merge.run(&Work::default().cancelled)?);
        }
        Ok(())
    }

    fn read_history(&mut self, commit: &str) -> Result<()> {
        let commits = self.commits.reachable(&self.root, commit, MAX_COMMITS)?;
        let decays = !self.without.contains(&Mechanism::Decay);
        let build = if decays { CommitIndex::new } else { CommitIndex::without_decay };
        self.commit_index = build(&commits, &mut self.commit_terms);
        Ok(())
    }
}

pub fn path_of(kind: &ReportKind) -> Option<&RelPath> {
    match kind {
        ReportKind::Read { path, .. } | ReportKind::Edit { path, .. } => Some(path),
        _ => None,
    }
}

fn search_of(kind: &ReportKind) -> Option<&str> {
    match kind {
        ReportKind::Search { text } | ReportKind::Grep { text } => Some(text),
        _ => None,
    }
}
