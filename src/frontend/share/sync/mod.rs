//! Gives clones one memory through two refs on their git remote.
//!
//! Each is one commit with no parent, whose files are exports, one a month. A sync replaces them with the union of
//! what they held and what is here, provided that nobody else has replaced them meanwhile, and otherwise begins again.

mod consent;
mod first_release;
mod preview;
mod shared;
mod trust;

use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use consent::Consent;
pub use preview::preview;
pub use trust::check_trust;

use super::exchange::{self, EventSet, Excluded, file, vet};
use crate::base::clock;
use crate::git::remote::Remote;
use crate::ipc::client::Client;
use crate::memory::event::{Event, EventKind};
use crate::protocol::{Merged, OldSecrets};
use crate::workspace::location::Location;
use shared::Shared;

/// Each lost race is another clone's success, so a fleet of this many that all sync at once gets through.
const MAX_TRIES: u32 = 32;
/// The longest pause after the first lost race. It grows with each further one.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Synced {
    pub sent: usize,
    /// Events that left the refs, as forgotten or too old.
    pub erased: usize,
    pub received: Merged,
    /// Events that stay in the refs until their time has come.
    pub postponed: usize,
    /// Why some events here could not be sent, if so.
    pub held_back: Vec<String>,
}

/// The events here that may leave.
pub struct Outgoing {
    pub log: EventSet,
    pub held_back: Vec<String>,
}

impl Outgoing {
    pub fn gather(location: &Location, excluded: &Excluded) -> Result<Self> {
        let (mut log, mut refusals, now) = (EventSet::new(), Vec::new(), clock::now());
        let mut secrets = Client::new(location).old_secrets(OldSecrets::PATIENCE)?;
        let suspects = std::mem::take(&mut secrets.events);
        exchange::each_event(location, excluded, |event| {
            if suspects.contains(&event.id.0) {
                secrets.events.insert(event.id.0);
                return Ok(());
            }
            // One event that the others would refuse would stop every sync of theirs.
            let checked = vet::check_clock(&event, now).and_then(|()| vet::clean(event));
            let checked = checked.and_then(|event| file::check_length(&event).map(|()| event));
            match checked {
                Ok(event) => drop(log.insert(event.id, event)),
                Err(error) => refusals.push(error),
            }
            Ok(())
        })?;
        let refused = refusals.first().map(|first| format!("held back {} of the events here: {first}", refusals.len()));
        let suspect = secrets.summary().map(|summary| format!("held back {summary}; {}", OldSecrets::REMEDY));
        Ok(Self { log, held_back: refused.into_iter().chain(suspect).collect() })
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
        let (tips, shared) = Shared::download(&remote)?;
        let wipe = exchange::last_wipe(outgoing.log.values()).unwrap_or_default();
        let doomed = shared.ids().filter(|&id| id < wipe).count();
        if doomed > 0 {
            confirm(&format!("`forget --all` was run here, and would erase {doomed} of everyone's shared events"))?;
        }
        let now = clock::now();
        let (union, own_left) = shared.united_with(&outgoing.log, now)?;
        synced.postponed = union.ids().filter(|id| id.is_ahead_of(now)).count();

        let is_news = |event: &Event| !own_left.contains_key(&event.id) && !excluded.covers(event);
        let due = || union.known().filter(|event| !event.id.is_ahead_of(now));
        let mut incoming = Vec::new();
        if own_left != outgoing.log || due().any(is_news) {
            incoming.extend(due().filter(|event| is_news(event) || matches!(event.kind, EventKind::Forget(_))));
        }
        let received = exchange::merge(location, incoming, confirm)?;
        synced.received.added += received.added;
        synced.received.erased += received.erased;
        let replacements = union.replacements(&shared, &tips)?;
        if replacements.is_empty() {
            return Ok(synced);
        }
        let Err(error) = remote.replace(&replacements) else {
            synced.sent = union.ids().filter(|&id| !shared.has(id)).count();
            synced.erased = shared.ids().filter(|&id| !union.has(id)).count();
            return Ok(synced);
        };
        std::thread::sleep((PAUSE * attempt).mul_f32(0.5 + fastrand::f32() / 2.0));
        if shared::tips(&remote)? == tips {
            return Err(error).context("nothing was sent");
        }
    }
    bail!("nothing was sent: other clones replaced the shared memory first, {MAX_TRIES} times in a row; try again")
}
