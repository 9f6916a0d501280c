//! Gives clones one memory through a ref on their git remote.
//!
//! The ref is one commit with no parent, whose files are exports, one a month. A sync replaces it with the union of
//! what it held and what is here, provided that nobody else has replaced it meanwhile, and otherwise begins again.

mod consent;
mod preview;
mod trust;

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

pub use consent::Consent;
pub use preview::preview;
pub use trust::check_trust;

use super::exchange::{self, EventSet, Excluded, file, vet};
use crate::git::remote::{REF, Remote};
use crate::memory;
use crate::memory::event::Event;
use crate::protocol::Merged;
use crate::workspace::location::Location;

/// Each lost race is another clone's success, so a fleet of this many that all sync at once gets through.
const MAX_TRIES: u32 = 32;
/// The longest pause after the first lost race. It grows with each further one.
const PAUSE: Duration = Duration::from_millis(200);
/// A century of months.
const MAX_FILES: usize = 1200;

#[derive(Default)]
pub struct Synced {
    pub sent: usize,
    /// Events that left the ref, as forgotten or too old.
    pub erased: usize,
    pub received: Merged,
    /// Why some events here could not be sent, if so.
    pub held_back: Option<String>,
}

/// The events here that may leave.
pub struct Outgoing {
    pub log: EventSet,
    held_back: Option<String>,
}

impl Outgoing {
    pub fn gather(location: &Location, excluded: &Excluded) -> Result<Self> {
        let (mut log, mut refusals, now) = (EventSet::new(), Vec::new(), Timestamp::now().as_millisecond());
        exchange::each_event(location, excluded, |event| {
            // One event that the others would refuse would stop every sync of theirs.
            let checked = vet::clean(event, now).and_then(|event| file::check_length(&event).map(|()| event));
            match checked {
                Ok(event) => drop(log.insert(event.id, event)),
                Err(error) => refusals.push(error),
            }
            Ok(())
        })?;
        let held_back =
            refusals.first().map(|first| format!("held back {} of the events here: {first}", refusals.len()));
        Ok(Self { log, held_back })
    }
}

/// `confirm` is asked before a `forget --all` erases events on the other side, and stops the sync by failing.
pub fn run(
    location: &Location,
    name: &str,
    excluded: &Excluded,
    confirm: &dyn Fn(&str) -> Result<()>,
) -> Result<Synced> {
    let outgoing = Outgoing::gather(location, excluded)?;
    let remote = Remote::open(&location.root, &location.state_dir, name)?;
    let mut synced = Synced { held_back: outgoing.held_back, ..Synced::default() };
    for attempt in 1..=MAX_TRIES {
        let (tip, shared) = download(&remote)?;
        let doomed = exchange::last_wipe(outgoing.log.values()).map_or(0, |wipe| shared.range(..wipe).count());
        if doomed > 0 {
            confirm(&format!("`forget --all` was run here, and would erase {doomed} of everyone's shared events"))?;
        }
        let mut union = outgoing.log.clone();
        union.extend(shared.iter().map(|(&id, event)| (id, event.clone())));
        let union = memory::prevailing(union)?;

        let is_news = |event: &&Event| !outgoing.log.contains_key(&event.id) && !excluded.covers(event);
        let received = exchange::merge(location, union.values().filter(is_news).collect(), confirm)?;
        synced.received.added += received.added;
        synced.received.erased += received.erased;
        if union == shared {
            return Ok(synced);
        }
        let Err(error) = remote.replace(tip.as_deref(), &by_month(&union)?) else {
            synced.sent = union.keys().filter(|id| !shared.contains_key(id)).count();
            synced.erased = shared.len() + synced.sent - union.len();
            return Ok(synced);
        };
        std::thread::sleep((PAUSE * attempt).mul_f32(0.5 + fastrand::f32() / 2.0));
        if remote.tip()? == tip {
            return Err(error).context("nothing was sent");
        }
    }
    bail!("nothing was sent: other clones replaced {REF} first, {MAX_TRIES} times in a row; try again")
}

/// The ref's commit, if there is one, and its events.
fn download(remote: &Remote) -> Result<(Option<String>, EventSet)> {
    let mut log = EventSet::new();
    if remote.tip()?.is_none() {
        return Ok((None, log));
    }
    let (commit, entries) = remote.fetch()?;
    let bytes = entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add);
    file::check_size(bytes).with_context(|| format!("refused {REF}"))?;
    ensure!(entries.len() <= MAX_FILES, "refused {REF}: it has more than {MAX_FILES} files");
    for entry in &entries {
        log.extend(file::read(&*remote.read(entry)?).with_context(|| format!("refused {} in {REF}", entry.name))?);
    }
    Ok((Some(commit), log))
}

/// Months keep each file well under a host's size limit, and leave most files as they were.
fn by_month(log: &EventSet) -> Result<Vec<(String, Vec<u8>)>> {
    let name = |event: &Event| {
        let recorded = Timestamp::from_millisecond(event.id.millis()).unwrap_or_default();
        recorded.strftime("%Y-%m.jsonl").to_string()
    };
    let named: Vec<(String, &Event)> = log.values().map(|event| (name(event), event)).collect();
    let months = named.chunk_by(|a, b| a.0 == b.0);
    months.map(|month| Ok((month[0].0.clone(), file::write(month.iter().map(|(_, event)| *event))?))).collect()
}
