//! The file system's events, and the barrier that proves they have all arrived. The only file that names `notify`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use notify::event::{ModifyKind, RenameMode};
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};
use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::inbox::{Action, Inbox, WatchBatch};
use crate::base::platform::paths::canonical;
use crate::base::platform::{self, habits};
use crate::base::rel_path::RelPath;

/// A marker takes some microseconds. Waiting much longer than a large walk would take gains nothing.
const BARRIER_TIMEOUT: Duration = Duration::from_millis(750);

/// A failed operation hands the rest of its batch back, so batches are short to keep many failures linear.
const OPERATIONS_PER_BATCH: usize = 128;

pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Watcher {
    events: RecommendedWatcher,
    root: PathBuf,
    shared: Arc<SharedWatchState>,
    /// The marker is the only file in `Shared::marker_folder`, and this number is its name.
    marker: u64,
}

/// What the watcher's thread and its owner both use.
struct SharedWatchState {
    /// A folder of its own, so that writes to the state beside it cause no events.
    marker_folder: PathBuf,
    state: Mutex<WatchState>,
    marker_arrived: Condvar,
    wake: Wake,
}

struct WatchState {
    inbox: Inbox,
    last_marker: u64,
}

impl Watcher {
    /// `root` must be canonical. None of its folders is watched yet.
    pub fn start(root: &Path, marker_dir: &Path, wake: Wake) -> Result<Self> {
        if platform::is_remote(root) {
            bail!("the files are on a network file system, which does not report every change");
        }
        let marker_folder = make_marker_folder(root, marker_dir).context("the barrier's marker cannot be written")?;
        let state = Mutex::new(WatchState { inbox: Inbox::new(root), last_marker: 0 });
        let shared = Arc::new(SharedWatchState { marker_folder, state, marker_arrived: Condvar::new(), wake });
        // Reads are left out, or indexing would flood the queue. A close is all that shows of a write through `mmap`.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_event_kinds(kinds).with_follow_symlinks(false);
        let handler = shared.clone();
        let events =
            RecommendedWatcher::new(move |event| handler.receive(event), config.with_fsevent_latency(Duration::ZERO))
                .context("the watcher cannot start")?;
        let marker_folder = shared.marker_folder.clone();
        let mut watcher = Self { events, root: root.to_owned(), shared, marker: 0 };
        if habits().watches_whole_trees {
            watcher.apply(vec![PathOp::watch_recursive(root)])?;
        }
        watcher.watch_apart(&marker_folder)?;
        Ok(watcher)
    }

    pub fn watch_folders(&mut self, folders: Vec<PathBuf>) -> Result<()> {
        if habits().watches_whole_trees {
            self.shared.state.lock().inbox.heed(&folders);
            return Ok(());
        }
        self.apply(folders.into_iter().map(PathOp::watch_non_recursive).collect())
    }

    pub fn unwatch_folders(&mut self, folders: Vec<PathBuf>) -> Result<()> {
        if habits().watches_whole_trees {
            return Ok(());
        }
        self.apply(folders.into_iter().map(PathOp::unwatch).collect())
    }

    /// Watches the folder with git's `index` and `HEAD`, unless it is watched already.
    pub fn watch_git_dir(&mut self, git_dir: &Path) -> Result<()> {
        if self.shared.state.lock().inbox.has_git_dir(git_dir) {
            return Ok(());
        }
        self.watch_apart(git_dir)?;
        // With the inbox held, the event of the lock's removal cannot slip in between the look and the note.
        let mut state = self.shared.state.lock();
        state.inbox.add_git_dir(git_dir, git_dir.join("index.lock").metadata().and_then(|lock| lock.modified()).ok());
        Ok(())
    }

    pub fn mute(&mut self, paths: FxHashSet<RelPath>) {
        self.shared.state.lock().inbox.muted = paths;
    }

    pub fn expect(&mut self, paths: Vec<RelPath>) {
        let mut state = self.shared.state.lock();
        paths.into_iter().for_each(|path| state.inbox.expect(path));
    }

    /// The barrier. Renames the marker and waits to hear of it: events keep their order, so every write that
    /// finished before the call is in the batch.
    pub fn catch_up(&mut self) -> Result<WatchBatch> {
        self.await_marker()?;
        if !habits().watches_share_a_queue {
            // Another watch may have held events back while its last ones were read. They come before this marker.
            self.await_marker()?;
        }
        Ok(self.shared.state.lock().inbox.take())
    }

    /// For a folder that is not one of the workspace's. The watch of the whole tree may cover it already.
    fn watch_apart(&mut self, folder: &Path) -> Result<()> {
        if habits().watches_whole_trees && folder.starts_with(&self.root) {
            return Ok(());
        }
        self.apply(vec![PathOp::watch_non_recursive(folder)])
    }

    fn await_marker(&mut self) -> Result<()> {
        let name = |marker: u64| self.shared.marker_folder.join(marker.to_string());
        fs::rename(name(self.marker), name(self.marker + 1)).context("the barrier's marker cannot be moved")?;
        self.marker += 1;
        let is_behind = |state: &mut WatchState| state.last_marker < self.marker && !state.inbox.needs_rescan();
        let mut state = self.shared.state.lock();
        self.shared.marker_arrived.wait_while_for(&mut state, is_behind, BARRIER_TIMEOUT);
        if is_behind(&mut state) {
            bail!("the file system sent no event in time");
        }
        Ok(())
    }

    fn apply(&mut self, mut operations: Vec<PathOp>) -> Result<()> {
        while !operations.is_empty() {
            let batch = operations.split_off(operations.len().saturating_sub(OPERATIONS_PER_BATCH));
            let Err(failure) = self.events.update_paths(batch) else { continue };
            match (&failure.origin, &failure.source.kind) {
                (_, ErrorKind::MaxFilesWatch) => {
                    return Err(limit_is_reached());
                }
                // The folder is gone or cannot be listed either. Its parent reports any change in that.
                (Some(PathOp::Unwatch(_)), _) | (_, ErrorKind::PathNotFound) => {}
                (_, ErrorKind::Io(error)) if is_about_the_path(error) => {}
                _ => return Err(anyhow!(failure.source).context("a folder cannot be watched")),
            }
            operations.extend(failure.remaining);
        }
        match habits().watch_budget {
            Some(budget) if self.events.watched_paths()?.len() > budget => Err(limit_is_reached()),
            _ => Ok(()),
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // A leftover is cleared at the next start.
        let _ = fs::remove_dir_all(&self.shared.marker_folder);
    }
}

impl SharedWatchState {
    fn receive(self: &Arc<Self>, event: notify::Result<Event>) {
        let delay = habits().event_delay;
        let is_marker = |event: &Event| event.paths.iter().any(|path| path.starts_with(&self.marker_folder));
        // Where events keep no order, the marker overtakes the delayed ones.
        if delay.is_zero() || (!habits().events_keep_order && event.as_ref().is_ok_and(is_marker)) {
            self.handle(event);
        } else if habits().events_keep_order {
            thread::sleep(delay);
            self.handle(event);
        } else {
            let shared = self.clone();
            thread::spawn(move || {
                thread::sleep(delay);
                shared.handle(event);
            });
        }
    }

    fn handle(&self, event: notify::Result<Event>) {
        let mut state = self.state.lock();
        let mut is_news = false;
        match event {
            Err(_) => is_news = state.inbox.ask_for_rescan("the watcher failed"),
            Ok(event) if event.need_rescan() => is_news = state.inbox.ask_for_rescan("the event queue overflowed"),
            // Each end of a rename has had an event of its own.
            Ok(Event { kind: EventKind::Modify(ModifyKind::Name(RenameMode::Both)), .. }) => return,
            Ok(event) => {
                for path in &event.paths {
                    match path.strip_prefix(&self.marker_folder) {
                        Ok(name) => state.last_marker = state.last_marker.max(marker_number(name)),
                        Err(_) => is_news |= state.inbox.note(path, action(event.kind)),
                    }
                }
            }
        }
        drop(state);
        self.marker_arrived.notify_one();
        if is_news {
            (self.wake)();
        }
    }
}

fn action(kind: EventKind) -> Action {
    match kind {
        // macOS does not say which end of a rename it is.
        EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Any)) => {
            Action::Appeared
        }
        EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From)) => Action::Vanished,
        EventKind::Modify(ModifyKind::Data(_)) => Action::Wrote,
        EventKind::Modify(ModifyKind::Any) => Action::Changed,
        _ => Action::Other,
    }
}

fn limit_is_reached() -> anyhow::Error {
    anyhow!("the system's watch limit is reached ({})", platform::WATCH_LIMIT_ADVICE)
}

fn marker_number(name: &Path) -> u64 {
    name.to_str().and_then(|name| name.parse().ok()).unwrap_or(0)
}

/// Work trees may share `marker_dir`, so the folder is named after the root.
fn make_marker_folder(root: &Path, marker_dir: &Path) -> io::Result<PathBuf> {
    let folder = canonical(marker_dir)?.join(format!("barrier-{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes())));
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    File::create(folder.join("0"))?;
    Ok(folder)
}

fn is_about_the_path(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied | InvalidFilename)
}
