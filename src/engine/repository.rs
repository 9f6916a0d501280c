//! What a repository's work trees have in common.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use parking_lot::Mutex;

use super::backlog::Backlog;
use super::config::Config;
use super::identity::Identity;
use super::intake;
use super::overheard::Overheard;
use super::presence::Presence;
use crate::base::access::Access;
use crate::base::clock;
use crate::base::worker::Worker;
use crate::git::follower::HistoryReader;
use crate::index::Library;
use crate::memory::event::EventKind;
use crate::memory::{Network, Rates, Recorder, TreeId};
use crate::protocol::Asker;

pub struct Repository {
    pub state_dir: PathBuf,
    pub access: Access,
    pub identity: Identity,
    pub library: Arc<Library>,
    pub history: Arc<HistoryReader>,
    pub presence: Mutex<Presence>,
    pub overheard: Mutex<Overheard>,
    pub backlog: Backlog,
    /// Runs the scans that stand in for an index, one at a time.
    pub scanner: Worker<()>,
    /// As the configuration gave it at the start, like `rates`.
    pub max_files: usize,
    rates: Rates,
    /// Or why the memory is out of reach. Search works without it.
    recorder: Result<Recorder, String>,
}

impl Repository {
    pub fn open(state_dir: &Path, access: Access) -> Result<Self> {
        let config = Config::load(state_dir);
        let rates = config.safe_rates();
        let identity = Identity::open(state_dir, access);
        let recorder = Recorder::open(state_dir, rates, access, identity.of_clone())
            .map_err(|error| format!("the memory is out of reach: {error:#}"));
        if let Err(why) = &recorder {
            log::warn!("{why}");
        }
        Ok(Self {
            state_dir: state_dir.to_owned(),
            access,
            identity,
            library: Arc::new(Library::open(state_dir.join("index"), access)?),
            history: Arc::new(HistoryReader::start(state_dir.join("history.bin"), access)?),
            presence: Mutex::default(),
            overheard: Mutex::default(),
            backlog: Backlog::start()?,
            scanner: Worker::start("scanner", ())?,
            max_files: config.max_files as usize,
            rates,
            recorder,
        })
    }

    pub fn recorder(&self) -> Result<&Recorder> {
        self.recorder.as_ref().map_err(|why| anyhow!("{why}"))
    }

    /// A snapshot of the memory, which is empty if the memory is out of reach.
    pub fn network(&self) -> Arc<Network> {
        self.recorder().and_then(Recorder::snapshot).unwrap_or_default()
    }

    /// Records one of brainbox's own events. An answer is worth more than its record, so this never fails.
    pub fn log(&self, tree: TreeId, asker: &Asker, kind: EventKind) {
        let now = clock::now();
        if let (Ok(recorder), Access::Owner) = (&self.recorder, self.access)
            && let Err(error) = recorder.record(vec![intake::event(asker, tree, now, kind)], now)
        {
            log::warn!("{error:#}");
        }
    }

    /// What went wrong with the memory or the configuration, and was worked around.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = match &self.recorder {
            Ok(recorder) => recorder.warnings(),
            Err(why) => vec![why.clone()],
        };
        let config = Config::load(&self.state_dir);
        if config.problems.is_empty() && (config.rates, config.max_files as usize) != (self.rates, self.max_files) {
            warnings.push("config.toml has changed; `brainbox stop` lets it take effect".to_owned());
        }
        warnings.extend(config.problems);
        warnings
    }

    pub fn close(&self) -> Result<()> {
        self.history.save();
        self.recorder.as_ref().map_or(Ok(()), Recorder::close)
    }
}
