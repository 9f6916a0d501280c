//! The one process that serves a repository: how it starts, accepts clients and leaves. The engine does the answering.

mod connection;
mod heap;
mod log_file;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until, timeout};

pub use log_file::path as log_path;

use super::lock::Lock;
use super::wire::Version;
use crate::base::access::Access;
use crate::base::platform;
use crate::base::platform::channel::Listener;
use crate::engine::Engine;
use crate::workspace::location::Location;

/// Requests that may be in the engine at once. Most of a crowd only waits there, for indexing or for the disk.
const MAX_WORKERS: usize = 256;
/// How long requests under way may go on once the daemon is leaving.
const GRACE: Duration = Duration::from_secs(2);
/// The pause between looks at the state folder and the socket grows with the idle time, between these bounds.
const MIN_PAUSE: Duration = Duration::from_millis(500);
const MAX_PAUSE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Started by hand: it takes the lock itself, and logs to stderr too.
    Foreground,
    /// Started by a client, which hands over the lock and reads stderr to its end.
    Detached,
}

/// How long the daemon, and each work tree's index in it, may go without a request.
#[derive(Clone, Copy)]
pub struct IdleLimits {
    pub exit: Duration,
    pub unload: Duration,
}

/// Serves the repository until it is told to stop, or is idle.
pub fn run(location: &Location, mode: Mode, idle: IdleLimits) -> Result<()> {
    let state_dir = &location.state_dir;
    let lock = match mode {
        Mode::Foreground => {
            Lock::try_acquire(state_dir)?.context("a daemon already serves this repository; `brainbox stop` ends it")?
        }
        Mode::Detached => match Lock::receive(state_dir)? {
            Some(lock) => lock,
            None => return Ok(()),
        },
    };
    platform::heap::bound();
    platform::daemon::settle_in();
    log_file::install(state_dir, mode == Mode::Foreground);

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(MAX_WORKERS)
        .thread_name("request")
        .build()
        .context("cannot start the event loop")?;
    let listener = runtime.block_on(async { Listener::bind(state_dir) }).context("cannot make a socket")?;
    lock.reserve(listener.address())?;
    let daemon = Arc::new(Daemon {
        version: Version::current(),
        engine: Engine::open(state_dir, Access::Owner)?,
        lock,
        repository: location.repository().to_owned(),
        leaving: watch::Sender::new(false),
    });
    let served = runtime.block_on(daemon.serve(listener, mode, idle));
    runtime.shutdown_background();

    // The state folder's path may by now belong to another daemon, whose files must not be overwritten.
    let closed = if daemon.lock.is_in_place() { daemon.engine.close() } else { Ok(()) };
    // The lock must outlast the engine's open files, so both are left for the process's exit to release.
    std::mem::forget(daemon);
    let ended = served.and(closed);
    if let Err(error) = &ended {
        log::error!("{error:#}");
    }
    ended
}

/// What the event loop and the connections share.
struct Daemon {
    version: Version,
    engine: Engine,
    lock: Lock,
    repository: PathBuf,
    /// Turns true, for good, when the daemon is to exit.
    leaving: watch::Sender<bool>,
}

impl Daemon {
    async fn serve(self: &Arc<Self>, mut listener: Listener, mode: Mode, idle: IdleLimits) -> Result<()> {
        let (request_to_end, daemon) = (platform::daemon::request_to_end()?, self.clone());
        tokio::spawn(async move {
            request_to_end.await;
            daemon.leave("it was signalled");
        });
        self.lock.publish()?;
        log::info!("brainbox {} serves as process {}", env!("CARGO_PKG_VERSION"), std::process::id());
        if mode == Mode::Detached {
            platform::daemon::close_standard_streams()?;
        }

        let mut connections = JoinSet::new();
        let mut leaving = self.leaving.subscribe();
        let mut heap = heap::Trimmer::new();
        let (mut last_client, mut next_round) = (Instant::now(), Instant::now() + MIN_PAUSE);
        let mut tidying: Option<JoinHandle<()>> = None;
        while !self.is_leaving() {
            tokio::select! {
                accepted = listener.accept() => match accepted {
                    Ok(stream) => drop(connections.spawn(connection::serve(self.clone(), stream))),
                    Err(error) => {
                        // Most likely out of descriptors, which the open connections will give back.
                        log::warn!("cannot accept a client: {error}");
                        sleep(MIN_PAUSE).await;
                    }
                },
                Some(_) = connections.join_next() => {
                    last_client = Instant::now();
                    next_round = next_round.min(last_client + MIN_PAUSE);
                }
                _ = leaving.changed() => {}
                () = sleep_until(next_round) => {
                    next_round = Instant::now() + last_client.elapsed().clamp(MIN_PAUSE, MAX_PAUSE);
                    let is_quiet_for = |time| connections.is_empty() && last_client.elapsed() >= time;
                    self.leave_if_displaced();
                    if !listener.is_in_place() {
                        self.leave("its socket was deleted");
                    } else if is_quiet_for(idle.exit) {
                        self.leave("it is idle");
                    } else { heap.trim_if_due(is_quiet_for(MIN_PAUSE)); }
                    let is_free = !self.is_leaving() && tidying.as_ref().is_none_or(JoinHandle::is_finished);
                    if is_free && self.engine.needs_tidying(idle.unload) {
                        tidying = Some(self.tidy(idle.unload));
                    }
                }
            }
        }
        self.lock.withdraw();
        drop(listener);
        let _ = timeout(GRACE, connections.join_all()).await;
        if let Some(tidying) = tidying {
            let _ = tidying.await;
        }
        Ok(())
    }

    fn tidy(self: &Arc<Self>, idle_limit: Duration) -> JoinHandle<()> {
        let daemon = self.clone();
        tokio::task::spawn_blocking(move || {
            daemon.engine.tidy(idle_limit);
            platform::heap::trim();
        })
    }

    fn leave_if_displaced(&self) {
        if !self.lock.is_in_place() || !self.repository.exists() {
            self.leave("the repository or its state was moved or deleted");
        } else if self.engine.has_lost_its_store() {
            self.leave("its store was deleted");
        }
    }

    fn leave(&self, why: &str) {
        if !self.leaving.send_replace(true) {
            log::info!("process {} leaves: {why}", std::process::id());
        }
    }

    fn is_leaving(&self) -> bool {
        *self.leaving.borrow()
    }
}
