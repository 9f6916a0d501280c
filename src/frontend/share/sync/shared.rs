//! What the two shared refs hold, and what they are to hold once a clone's events have joined them.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::first_release;
use crate::frontend::share::exchange::unknown::{Unknown, Unknowns};
use crate::frontend::share::exchange::{EventSet, file};
use crate::git::remote::{Remote, Replacement};
use crate::memory;
use crate::memory::event::{Event, EventId};

/// Has every event whole. Later releases add fields and kinds to it, and change none.
const WHOLE: &str = "refs/brainbox/events";
/// The only ref that the first release knows. It has the same events, as far as that release can read them.
const MIRROR: &str = "refs/brainbox/memory";
const REFS: [&str; 2] = [WHOLE, MIRROR];
/// A century of months.
const MAX_FILES: usize = 1200;

/// The commits of the refs, in the order of `REFS`.
pub type Tips = [Option<String>; 2];

#[derive(Default)]
pub struct Shared {
    whole: EventSet,
    unknowns: Unknowns,
    mirror: EventSet,
}

pub fn tips(remote: &Remote) -> Result<Tips> {
    remote.tips(REFS)
}

impl Shared {
    pub fn download(remote: &Remote) -> Result<(Tips, Self)> {
        let (mut tips, mut shared) = (tips(remote)?, Self::default());
        let present: Vec<&str> =
            REFS.into_iter().zip(&tips).filter(|(_, tip)| tip.is_some()).map(|(name, _)| name).collect();
        if !present.is_empty() {
            remote.fetch(&present)?;
        }
        let [whole_tip, mirror_tip] = &mut tips;
        if let Some(tip) = whole_tip {
            (*tip, shared.whole) = read(remote, WHOLE, |bytes| file::read_keeping(bytes, &mut shared.unknowns))?;
        }
        if let Some(tip) = mirror_tip {
            (*tip, shared.mirror) = read(remote, MIRROR, |bytes| file::read(bytes))?;
        }
        Ok((tips, shared))
    }

    /// Of the events in either ref.
    pub fn ids(&self) -> impl Iterator<Item = EventId> {
        let only_mirrored = self.mirror.keys().filter(|id| !self.whole.contains_key(id));
        self.whole.keys().chain(only_mirrored).copied()
    }

    pub fn has(&self, id: EventId) -> bool {
        self.whole.contains_key(&id) || self.mirror.contains_key(&id)
    }

    /// The events of a kind that is known here.
    pub fn known(&self) -> impl Iterator<Item = &Event> {
        self.whole.values().filter(|event| !self.unknowns.get(&event.id).is_some_and(Unknown::is_kind))
    }

    /// The union of both refs and a clone's events, less what the tombstones of any of them cover.
    pub fn united_with(&self, own: &EventSet) -> Result<Self> {
        let mut union = self.mirror.clone();
        first_release::add_copies(&mut union, own);
        first_release::add_copies(&mut union, &self.whole);
        let mut tombstones = memory::tombstones_among(union.values());
        let mut united = Self { whole: memory::prevailing(union)?, ..Self::default() };
        for (&id, unknown) in &self.unknowns {
            // What is not understood cannot be redacted, so it goes whole if it may hold something forgotten.
            let is_untouched = united.whole.get(&id) == self.whole.get(&id);
            if is_untouched && !unknown.has_text(&mut |text| tombstones.may_cover(text, id)) {
                united.unknowns.insert(id, unknown.clone());
            } else if unknown.is_kind() {
                united.whole.remove(&id);
            }
        }
        united.mirror = united.known().filter_map(first_release::view_of).map(|event| (event.id, event)).collect();
        Ok(united)
    }

    /// What it takes to make refs that hold `old`, and are at these tips, hold this.
    pub fn replacements<'a>(&self, old: &Self, [whole_tip, mirror_tip]: &'a Tips) -> Result<Vec<Replacement<'a>>> {
        let mut replacements = Vec::new();
        if self.whole != old.whole || self.unknowns != old.unknowns {
            let files = by_month(&self.whole, &self.unknowns)?;
            replacements.push(Replacement { name: WHOLE, expected: whole_tip.as_deref(), files });
        }
        if self.mirror != old.mirror {
            let files = by_month(&self.mirror, &Unknowns::new())?;
            replacements.push(Replacement { name: MIRROR, expected: mirror_tip.as_deref(), files });
        }
        Ok(replacements)
    }
}

/// A fetched ref's commit and events.
fn read(remote: &Remote, name: &str, mut parse: impl FnMut(&[u8]) -> Result<EventSet>) -> Result<(String, EventSet)> {
    let (commit, entries) = remote.list(name)?;
    let bytes = entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add);
    file::check_size(bytes).with_context(|| format!("refused {name}"))?;
    ensure!(entries.len() <= MAX_FILES, "refused {name}: it has more than {MAX_FILES} files");
    let mut log = EventSet::new();
    for entry in &entries {
        log.extend(parse(&remote.read(entry)?).with_context(|| format!("refused {} in {name}", entry.name))?);
    }
    Ok((commit, log))
}

/// Months keep each file well under a host's size limit, and leave most files as they were.
fn by_month(log: &EventSet, unknowns: &Unknowns) -> Result<Vec<(String, Vec<u8>)>> {
    let name = |event: &Event| {
        let recorded = Timestamp::from_millisecond(event.id.millis()).unwrap_or_default();
        recorded.strftime("%Y-%m.jsonl").to_string()
    };
    let named: Vec<(String, &Event)> = log.values().map(|event| (name(event), event)).collect();
    let write = |month: &[(String, &Event)]| file::write(month.iter().map(|(_, event)| *event), unknowns);
    named.chunk_by(|a, b| a.0 == b.0).map(|month| Ok((month[0].0.clone(), write(month)?))).collect()
}
