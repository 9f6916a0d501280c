//! The file of the archive: what the events that the horizon has dropped taught, as far as the network still has it.
//!
//! A replay starts from it, so that neither `forget` nor a merge costs an old lesson. It is read whole and written
//! anew, and so never has a byte of what was cut out of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::learner::learn_guarded;
use crate::base::access::Access;
use crate::base::platform::files;
use crate::memory::event::{Event, EventId, EventKind};
use crate::memory::log::forget::tombstones::{Heard, Tombstones};
use crate::memory::log::records::parse;
use crate::memory::log::retention::Passed;
use crate::memory::network::Network;
use crate::memory::rates::Rates;
use crate::memory::store::{Damage, Pages};

pub const ARCHIVE_FILE: &str = "archive.redb";
const DRAFT_EXTENSION: &str = "draft";
/// It belongs to every edition of the log.
const EDITION: u64 = 0;

#[derive(Clone)]
pub struct Archive {
    path: PathBuf,
    rates: Rates,
}

/// An archive that something has been cut out of, and that has yet to be saved.
pub struct Cleared {
    /// How many of its lessons have changed.
    pub lessons: u64,
    left: Option<Network>,
}

impl Archive {
    pub fn new(state_dir: &Path, rates: Rates) -> Self {
        Self { path: state_dir.join(ARCHIVE_FILE), rates }
    }

    /// A network that has learned none of the log.
    pub fn start_of_replay(&self) -> Result<Network> {
        Ok(self.read()?.map_or_else(|| Network::new(self.rates), |archive| archive.into_start_of_replay(self.rates)))
    }

    /// Learns the events that are about to be dropped. `live` is the network in use, once it has let go of them.
    pub fn take_in(&self, passed: &Passed, live: &Network) -> Result<()> {
        let Some(edge) = passed.edge() else { return Ok(()) };
        let mut archive = self.start_of_replay()?;
        let is_pin = |event: &Event| matches!(event.kind, EventKind::Pin { .. } | EventKind::Unpin { .. });
        let (behind, ahead): (Vec<_>, Vec<_>) = passed.staying.iter().filter_map(parse).partition(|e| e.id < edge);
        let mut pins = behind.into_iter().filter(is_pin).peekable();
        // The log may still have some that it knows, if the last sleep failed halfway.
        let known = archive.archived_until;
        archive.last_id = known;
        for event in passed.expired.iter().filter_map(parse) {
            let earlier = std::iter::from_fn(|| pins.next_if(|pin| pin.id < event.id));
            for event in earlier.chain([event.clone()]).filter(|event| event.id > known) {
                learn_guarded(&mut archive, &event);
            }
        }
        // Or else a replay would teach what had gone quiet as if it were new.
        if let Some(next) = ahead.first() {
            archive.end_quiet_episodes(next.credible_time());
        }
        let live = live.unshared();
        archive.keep_only_what_is_in(&live);
        ensure!(!live.is_damaged(), "a part of the network could not be read");
        self.write(archive)
    }

    /// None if the tombstones cover nothing in it.
    pub fn clear_of(&self, mut tombstones: Tombstones) -> Result<Option<Cleared>> {
        if tombstones.is_empty() {
            return Ok(None);
        }
        Pages::delete(&self.path.with_extension(DRAFT_EXTENSION))?;
        let Some(mut archive) = self.read()? else {
            // One that cannot be read cannot be cleared either.
            return self.delete().map(|()| None);
        };
        let lessons = archive.erase(&mut tombstones) as u64;
        if tombstones.reach(archive.last_id, &Heard::default()).covers_all() {
            return Ok(Some(Cleared { lessons, left: None }));
        }
        Ok(if lessons > 0 { Some(Cleared { lessons, left: Some(archive) }) } else { None })
    }

    /// Dates back what it has from events after this one, which later tombstones would not reach.
    pub fn go_back_to(&self, id: EventId) -> Result<()> {
        match self.read()? {
            Some(archive) if archive.last_id > id => self.write(archive.dated_back_to(id)),
            _ => Ok(()),
        }
    }

    pub fn save(&self, cleared: Cleared) -> Result<()> {
        cleared.left.map_or_else(|| self.delete(), |archive| self.write(archive))
    }

    pub fn delete(&self) -> Result<()> {
        Pages::delete(&self.path)
    }

    /// None if there is none, or none that this version can read.
    fn read(&self) -> Result<Option<Network>> {
        if !self.path.try_exists()? {
            return Ok(None);
        }
        let pages = match Pages::open(&self.path, Access::ReadOnly) {
            Err(error) if !error.is::<Damage>() => {
                return Err(error.context(format!("cannot read {}", self.path.display())));
            }
            opened => opened,
        };
        match pages.and_then(|pages| Network::read(pages, EDITION)) {
            Ok(archive) => Ok(Some(archive.detached())),
            Err(why) => {
                log::warn!("the lessons of events beyond the horizon are lost with {ARCHIVE_FILE}: {why:#}");
                Ok(None)
            }
        }
    }

    fn write(&self, mut archive: Network) -> Result<()> {
        let draft = self.path.with_extension(DRAFT_EXTENSION);
        archive.save(&draft, EDITION)?;
        drop(archive);
        files::replace(&draft, &self.path).with_context(|| format!("cannot replace {}", self.path.display()))
    }
}
