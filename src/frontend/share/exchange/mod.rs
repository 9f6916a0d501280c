//! Moves events out of a memory and into one, for `export`, `import` and `sync`. It runs in the client.

pub mod file;
#[cfg(test)]
mod fuzz;
pub mod unknown;
pub mod vet;

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};

use crate::ipc::client::Client;
use crate::memory::event::{Event, EventId, EventKind, clean_name};
use crate::protocol::{Merged, SPOOL_PREFIX};
use crate::workspace::location::Location;

/// A set of events, in the order in which they were recorded.
pub type EventSet = BTreeMap<EventId, Event>;

/// The agents whose events neither leave nor arrive.
pub struct Excluded(Vec<String>);

impl Excluded {
    pub fn new(agents: impl IntoIterator<Item = String>) -> Self {
        Self(agents.into_iter().filter_map(|name| clean_name(Some(&name))).collect())
    }

    pub fn covers(&self, event: &Event) -> bool {
        event
            .agent
            .as_ref()
            .is_some_and(|agent| self.0.iter().any(|name| name.trim().eq_ignore_ascii_case(agent.trim())))
    }
}

/// Calls `each` with the memory's events in order, less the excluded ones.
pub fn each_event(location: &Location, excluded: &Excluded, mut each: impl FnMut(Event) -> Result<()>) -> Result<()> {
    Client::new(location).export(|lines| {
        // The memory, too, passes over a record that it cannot read.
        let events = lines.lines().filter_map(|line| serde_json::from_str(line).ok());
        events.filter(|event| !excluded.covers(event)).try_for_each(&mut each)
    })
}

/// The newest order to forget everything, which covers every smaller id.
pub fn last_wipe<'a>(events: impl IntoIterator<Item = &'a Event>) -> Option<EventId> {
    let is_wipe = |event: &&Event| matches!(&event.kind, EventKind::Forget(tombstone) if tombstone.all);
    events.into_iter().filter(is_wipe).map(|event| event.id).max()
}

/// Adds vetted events to the memory, all or none. They must come with all the tombstones that their log has.
///
/// If someone's `forget --all` is among them and would erase events here, `confirm` is told so first, and can stop it
/// by failing.
pub fn merge(location: &Location, events: Vec<&Event>, confirm: &dyn Fn(&str) -> Result<()>) -> Result<Merged> {
    if events.is_empty() {
        return Ok(Merged::default());
    }
    if let Some(wipe) = last_wipe(events.iter().copied()) {
        let mut doomed = 0;
        each_event(location, &Excluded::new([]), |event| {
            doomed += usize::from(event.id < wipe);
            Ok(())
        })?;
        if doomed > 0 {
            confirm(&format!("`forget --all` was run elsewhere, and would erase {doomed} of the events here"))?;
        }
    }
    deliver(location, &events)
}

/// The events go by file, since they may be far larger than a request.
fn deliver(location: &Location, events: &[&Event]) -> Result<Merged> {
    let client = Client::new(location);
    // This makes the state folder, if it is the first command.
    client.status()?;
    let spool = || -> Result<_> {
        let mut spool = BufWriter::new(tempfile::Builder::new().prefix(SPOOL_PREFIX).tempfile_in(&location.state_dir)?);
        for event in events {
            serde_json::to_writer(&mut spool, event)?;
            spool.write_all(b"\n")?;
        }
        Ok(spool.into_inner().map_err(|error| error.into_error())?)
    };
    let spool = spool().with_context(|| format!("cannot write to {}", location.state_dir.display()))?;
    let name = spool.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
    client.merge(name)
}
