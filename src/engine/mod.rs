//! Answers requests for one repository: joins its work trees' indexes with the memory that they share.

mod cold_scan;
pub mod config;
pub mod handlers;
pub mod indexer;
pub mod insight;
pub mod intake;
mod moves;
mod presence;
mod saves;
mod tree;
mod trees;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use parking_lot::Mutex;

use crate::git::follower::Archive;
use crate::index::Library;
use crate::memory::event::clean_name;
use crate::memory::{Memory, Rates};
use crate::protocol::{Reply, Request, Status};
use crate::workspace::location;
use config::Config;
use presence::Presence;
use trees::Grove;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Whether this process owns the repository's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The daemon, which holds the lock: it watches, learns and writes.
    Owner,
    /// A client that could reach no daemon: it reads what is there and changes nothing.
    ReadOnly,
}

pub struct Engine {
    shared: Arc<Shared>,
    grove: Grove,
}

/// What a repository's work trees have in common.
struct Shared {
    state_dir: PathBuf,
    access: Access,
    library: Arc<Library>,
    archive: Arc<Archive>,
    /// Or why it is out of reach. Search works without it.
    memory: Result<Memory, String>,
    /// As the configuration gave them at the start.
    rates: Rates,
    max_files: usize,
    presence: Mutex<Presence>,
    /// Held while an event is learned from after its hook has been answered, so that no later request overtakes it.
    acknowledged: Mutex<()>,
    warnings: Vec<String>,
}

impl Engine {
    /// Opens the state. A work tree is loaded in the background on its first request.
    pub fn open(state_dir: &Path, access: Access) -> Result<Self> {
        location::check_state(state_dir)?;
        let config = Config::load(state_dir);
        let (rates, is_owner) = (config.safe_rates(), access == Access::Owner);
        let opened = if is_owner { Memory::open(state_dir, rates) } else { Memory::open_read_only(state_dir, rates) };
        let memory = opened.map_err(|error| format!("the memory is out of reach: {error:#}"));
        let warning = memory.as_ref().err().cloned().inspect(|warning| log::warn!("{warning}"));
        let shared = Shared {
            state_dir: state_dir.to_owned(),
            access,
            library: Arc::new(Library::new(state_dir.join("index"), is_owner)),
            archive: Arc::new(Archive::new(state_dir.join("history.bin"), is_owner)),
            memory,
            rates,
            max_files: config.max_files as usize,
            presence: Mutex::default(),
            acknowledged: Mutex::default(),
            warnings: warning.into_iter().collect(),
        };
        Ok(Self { shared: Arc::new(shared), grove: Grove::default() })
    }

    /// Answers one request about the work tree at `root`, blocking the calling thread. Any number may run at once.
    /// Interim replies go to `send`, which fails once the client has gone.
    pub fn handle(
        &self,
        root: &Path,
        mut request: Request,
        send: &mut dyn FnMut(Reply) -> Result<()>,
    ) -> Result<Reply> {
        request.strip_escape_codes();
        let tree = self.grove.tree(root, &self.shared)?;
        // No input is known to cause a panic, so the test of what one costs needs this.
        debug_assert!(!matches!(request, Request::Next(_)) || std::env::var_os("BRAINBOX_TEST_PANIC").is_none());
        if !matches!(request, Request::Status) {
            drop(self.shared.acknowledged.lock());
        }
        match request {
            Request::Find(request) => tree.find(&request).map(Reply::Answer),
            Request::Next(request) => tree.next(&request).map(Reply::Answer),
            Request::GrepFiles(request) => {
                let files = tree.grep_files(&request)?;
                tree.shortfall().map(Reply::Text).map(send).transpose()?;
                Ok(Reply::Files(files))
            }
            Request::Record { reports, durable } => tree.record(reports, durable).map(|()| Reply::Done),
            Request::Feedback(report) => tree.feedback(report).map(Reply::Judged),
            Request::Forget(what) => tree.forget(what).map(Reply::Forgotten),
            Request::Sleep { dry_run } => self.shared.memory()?.sleep(now(), dry_run).map(Reply::Slept),
            Request::Hook(request) if request.occasion.is_none() => {
                let _unfinished = self.shared.acknowledged.lock();
                // The agent waits for its hook, which has no need to wait for the learning.
                let _ = send(Reply::Done);
                tree.hook(request).map(|_| Reply::Done).inspect_err(|error| log::warn!("{error:#}"))
            }
            Request::Hook(request) => tree.hook(request).map(Reply::Hints),
            Request::Merge { spool } => self.shared.merge(&spool).map(Reply::Merged),
            Request::Insight(request) => tree.insight(&request).map(|insight| Reply::Insight(Box::new(insight))),
            Request::Caller { agent, call } => Ok(Reply::Asker(self.shared.presence.lock().caller(agent, call))),
            Request::Map { session } => tree.map(session.as_deref()).map(Reply::Map),
            Request::LastHeard(sessions) => {
                let times = self.shared.memory()?.last_times()?;
                let time = |session: String| times.get(&clean_name(Some(&session))?).copied();
                Ok(Reply::Times(sessions.into_iter().map(time).collect()))
            }
            Request::Index => {
                while tree.view(PROGRESS_INTERVAL, true)?.is_behind() {
                    send(Reply::Progress(tree.progress()))?;
                }
                tree.tidy()?;
                Ok(Reply::Done)
            }
            Request::Status => {
                let (memory, mut warnings) = (self.shared.memory.as_ref(), self.shared.warnings.clone());
                warnings.extend(memory.iter().flat_map(|memory| memory.warnings()));
                warnings.extend(self.shared.config_warnings());
                warnings.extend(tree.shortfall());
                Ok(Reply::Status(Status { events: memory.map_or(0, Memory::event_count), warnings, ..tree.status() }))
            }
            Request::Export => {
                let memory = self.shared.memory()?;
                tree.view(handlers::queries::PATIENCE, false)?;
                memory.export(|lines| send(Reply::Text(lines))).map(|()| Reply::Done)
            }
        }
    }

    /// Makes all that was recorded durable, saves the indexes and stops every thread.
    pub fn close(&self) -> Result<()> {
        drop(self.shared.acknowledged.lock());
        self.grove.close();
        self.shared.archive.save();
        self.shared.memory.as_ref().map_or(Ok(()), Memory::close)
    }

    /// Whether `tidy` has anything to do. It is quick, and waits for no request.
    pub fn needs_tidying(&self, idle_limit: Duration) -> bool {
        self.grove.has_spent(idle_limit) || self.shared.library.needs_sweep()
    }

    /// Unloads the work trees that are idle or removed, and deletes the removed ones' indexes.
    pub fn tidy(&self, idle_limit: Duration) {
        self.grove.unload_spent(idle_limit);
        self.shared.library.sweep();
    }

    /// Whether the store was deleted while it is open, so that what is written to it now would be lost.
    pub fn has_lost_its_store(&self) -> bool {
        self.shared.memory.as_ref().is_ok_and(|memory| !memory.is_on_disk())
    }
}

impl Shared {
    fn config_warnings(&self) -> Vec<String> {
        let config = Config::load(&self.state_dir);
        let has_changed =
            config.problems.is_empty() && (config.rates, config.max_files as usize) != (self.rates, self.max_files);
        let advice = has_changed.then(|| "config.toml has changed; `brainbox stop` lets it take effect".to_owned());
        config.problems.into_iter().chain(advice).collect()
    }

    fn memory(&self) -> Result<&Memory> {
        self.memory.as_ref().map_err(|reason| anyhow!("{reason}"))
    }
}

/// Unix milliseconds.
fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
