//! The memory through its own interface, on a folder of its own and with the time passed in.

mod fuzz;
mod sleep;
mod storage;
mod union;

use std::ops::Deref;

use tempfile::TempDir;

use super::TreeId;
use super::event::{Cue, Event, EventId, EventKind, Place};
use super::rates::DAY;
use super::{Network, Rates, Recorder, SleepMode};
use crate::base::access::Access;
use crate::base::rel_path::RelPath;

/// Later than any day that a test uses.
const NOW: i64 = 1000 * DAY;
const TREE: TreeId = TreeId { clone: 1, tree: 1 };

struct Scratch {
    memory: Recorder,
    folder: TempDir,
}

impl Scratch {
    fn new(rates: Rates) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { memory: Recorder::open(folder.path(), rates, Access::Owner, TREE.clone).unwrap(), folder }
    }

    /// Closes the memory, lets something happen to its folder, and opens it again.
    fn reopen(&mut self, rates: Rates, meanwhile: impl FnOnce(&std::path::Path)) {
        self.memory.close().unwrap();
        meanwhile(self.folder.path());
        self.memory = Recorder::open(self.folder.path(), rates, Access::Owner, TREE.clone).unwrap();
    }

    fn teach(&self, day: i64, query: &str, paths: &[&str]) {
        self.record(task(day, query, paths), day * DAY).unwrap();
    }

    fn events(&self) -> Vec<Event> {
        let mut events = Vec::new();
        self.each_event(|event| {
            events.push(event);
            Ok(())
        })
        .unwrap();
        events
    }

    fn network(&self) -> std::sync::Arc<Network> {
        self.snapshot().unwrap()
    }

    fn leads(&self, query: &str) -> Option<String> {
        leads(&self.network(), query).map(|(path, _)| path)
    }
}

impl Deref for Scratch {
    type Target = Recorder;

    fn deref(&self) -> &Recorder {
        &self.memory
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.memory.close();
    }
}

fn path(text: &str) -> RelPath {
    RelPath::new(text).unwrap()
}

fn cue(text: &str) -> Cue {
    Cue { text: text.into(), terms: text.split(' ').map(|word| (word.into(), 20)).collect() }
}

fn event(day: i64, kind: EventKind) -> Event {
    Event { id: EventId::default(), time: day * DAY, session: Some("s".into()), agent: None, tree: TREE, kind }
}

fn task(day: i64, query: &str, paths: &[&str]) -> Vec<Event> {
    let prompt = EventKind::Prompt { cue: cue(query), likely: paths.iter().map(|name| (path(name), 500)).collect() };
    let edits = paths.iter().map(|name| EventKind::Edit(Place::lines(path(name), None)));
    [prompt].into_iter().chain(edits).chain([EventKind::End]).map(|kind| event(day, kind)).collect()
}

/// The file that exactly this query leads to most strongly, and how strongly.
fn leads(network: &Network, query: &str) -> Option<(String, f32)> {
    let activation = network.activate(&cue(query)).into_iter().find(|activation| activation.overlap > 0.99)?;
    let super::WokenLink { link, weight, .. } = activation.links.first()?;
    Some((network.names(link.file).next()?.as_str().to_owned(), *weight))
}
