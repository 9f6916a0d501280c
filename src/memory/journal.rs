//! The memory as the engine holds it: the network in RAM, kept in step with the log on disk.
//!
//! An event is learned at once and written soon after. Whoever flushes first writes everyone's events in one commit.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};

use super::event::{Event, EventId};
use super::network::Network;
use crate::store::Store;

/// Changes with the network's layout or its learning rules. A checkpoint of another version is replayed from the log.
const NETWORK_VERSION: u32 = 1;
/// How long an event that nobody waits for may stay unwritten.
const FLUSH_DELAY: Duration = Duration::from_millis(250);
/// A crash costs the next start at most this many events to replay.
const CHECKPOINT_EVENTS: usize = 20_000;
/// Events held back while the disk refuses them.
const MAX_UNWRITTEN: usize = 500_000;

pub struct Memory {
    shared: Arc<Shared>,
    flusher: Mutex<Option<(SyncSender<()>, JoinHandle<()>)>>,
    /// Tells this process's event ids from those of every other.
    origin: u64,
}

struct Shared {
    network: RwLock<Network>,
    unwritten: Mutex<Vec<Event>>,
    disk: Mutex<Disk>,
}

struct Disk {
    store: Store,
    since_checkpoint: usize,
}

impl Memory {
    /// Opens the store as its one writer. The message says if a damaged one had to be set aside.
    pub fn open(path: &Path) -> Result<(Self, Option<String>)> {
        let (store, warning) = Store::open(path)?;
        let memory = Self::load(store)?;
        let (wake, woken) = mpsc::sync_channel(1);
        let shared = memory.shared.clone();
        let thread = std::thread::Builder::new().name("flusher".into()).spawn(move || {
            while woken.recv().is_ok() {
                let due = std::time::Instant::now() + FLUSH_DELAY;
                let rest = || due.saturating_duration_since(std::time::Instant::now());
                while !rest().is_zero() && woken.recv_timeout(rest()) != Err(RecvTimeoutError::Disconnected) {}
                if let Err(error) = shared.flush(false) {
                    log::error!("{error:#}");
                }
            }
        })?;
        *memory.flusher.lock() = Some((wake, thread));
        Ok((memory, warning))
    }

    pub fn open_read_only(path: &Path) -> Result<Self> {
        Self::load(Store::open_read_only(path)?)
    }

    fn load(mut store: Store) -> Result<Self> {
        let checkpoint = store.checkpoint(NETWORK_VERSION)?.and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let mut network: Network = checkpoint.unwrap_or_default();
        let mut since_checkpoint = 0;
        store.events_after(network.last_id.0, usize::MAX, |id, bytes| {
            match serde_json::from_slice(bytes) {
                Ok(event) => network.learn(&event),
                Err(error) => log::warn!("passing over event {}: {error}", EventId(id)),
            }
            since_checkpoint += 1;
        })?;
        let disk = Mutex::new(Disk { store, since_checkpoint });
        let shared = Arc::new(Shared { network: RwLock::new(network), unwritten: Mutex::default(), disk });
        Ok(Self { shared, flusher: Mutex::default(), origin: fastrand::u64(..) })
    }

    pub fn network(&self) -> RwLockReadGuard<'_, Network> {
        self.shared.network.read()
    }

    /// Gives the events their ids and learns from them. They are durable after `flush`, or else within a second.
    pub fn record(&self, events: Vec<Event>, now: i64) -> Result<()> {
        let mut network = self.shared.network.write();
        let mut unwritten = self.shared.unwritten.lock();
        ensure!(unwritten.len() < MAX_UNWRITTEN, "the memory cannot be written; is the disk full?");
        for mut event in events {
            event.id = network.last_id.successor(now, self.origin);
            network.learn(&event);
            unwritten.push(event);
        }
        if let Some((wake, _)) = &*self.flusher.lock() {
            let _ = wake.try_send(());
        }
        Ok(())
    }

    pub fn flush(&self) -> Result<()> {
        self.shared.flush(false)
    }

    pub fn event_count(&self) -> Result<u64> {
        let written = self.shared.disk.lock().store.event_count()?;
        Ok(written + self.shared.unwritten.lock().len() as u64)
    }

    /// Hands over the whole log in order, as pages of JSON lines. The store is free between pages.
    pub fn export(&self, mut page: impl FnMut(String) -> Result<()>) -> Result<()> {
        self.flush()?;
        let mut last = 0;
        loop {
            let mut lines = String::new();
            self.shared.disk.lock().store.events_after(last, 1000, |id, bytes| {
                lines.extend([&*String::from_utf8_lossy(bytes), "\n"]);
                last = id;
            })?;
            if lines.is_empty() {
                return Ok(());
            }
            page(lines)?;
        }
    }

    /// The time of each session's latest event. This reads the log, since the network forgets idle sessions.
    pub fn last_times(&self) -> Result<HashMap<String, i64>> {
        let mut times = HashMap::new();
        self.export(|page| {
            for event in page.lines().filter_map(|line| serde_json::from_str::<Event>(line).ok()) {
                if let Some(session) = event.session {
                    times.entry(session).and_modify(|time| *time = event.time.max(*time)).or_insert(event.time);
                }
            }
            Ok(())
        })?;
        Ok(times)
    }

    pub fn close(&self) -> Result<()> {
        let Some((wake, thread)) = self.flusher.lock().take() else { return Ok(()) };
        drop(wake);
        let _ = thread.join();
        let flushed = self.shared.flush(true);
        self.shared.disk.lock().store.close();
        flushed
    }
}

impl Shared {
    fn flush(&self, closing: bool) -> Result<()> {
        let mut disk = self.disk.lock();
        // Taken under the network's lock, so that a checkpoint holds exactly the events that are written with it.
        let network = self.network.read();
        let events = std::mem::take(&mut *self.unwritten.lock());
        let behind = disk.since_checkpoint + events.len();
        let is_due = behind >= if closing { 1 } else { CHECKPOINT_EVENTS };
        let checkpoint = is_due.then(|| postcard::to_stdvec(&*network));
        drop(network);
        if events.is_empty() && !is_due {
            return Ok(());
        }
        let write = || {
            let records = events.iter().map(|event| Ok((event.id.0, serde_json::to_vec(event)?)));
            let checkpoint = checkpoint.transpose()?;
            disk.store
                .append(&records.collect::<Result<Vec<_>>>()?, checkpoint.as_deref().map(|c| (NETWORK_VERSION, c)))
        };
        match { write }() {
            Ok(()) => disk.since_checkpoint = if is_due { 0 } else { behind },
            Err(error) => {
                self.unwritten.lock().splice(0..0, events);
                return Err(error).context("cannot write the memory");
            }
        }
        Ok(())
    }
}
