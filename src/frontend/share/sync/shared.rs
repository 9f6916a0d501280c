//! What the two shared refs hold, and what they are to hold once a clone's events have joined them.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::first_release;
use crate::frontend::share::exchange::unknown::{Unknown, Unknowns};
use crate::frontend::share::exchange::{EventSet, file};
use crate::git::remote::{Remote, Replacement};
use crate::memory::event::{Event, EventId};
use crate::memory::{self, Heard, Tombstones};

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
    /// No release puts any there, but those that are found there stay.
    mirror_unknowns: Unknowns,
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
            (*tip, shared.mirror) =
                read(remote, MIRROR, |bytes| file::read_keeping(bytes, &mut shared.mirror_unknowns))?;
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

    /// The union of both refs and a clone's events, less what the tombstones of any of them cover, and what those leave
    /// of the clone's. An event from the future is passed on, but it erases nothing until its time has come.
    pub fn united_with(&self, own: &EventSet, now: i64) -> Result<(Self, EventSet)> {
        let everything = self.mirror.values().chain(own.values()).chain(self.whole.values());
        let mut tombstones = Tombstones::new(memory::tombstones_in(everything).filter(|(id, _)| !id.is_ahead_of(now)));
        let only_mirrored = self.mirror.values().filter(|event| !self.whole.contains_key(&event.id));
        let mut union = memory::surviving(only_mirrored, &mut tombstones);
        let own_left = memory::surviving(own.values(), &mut tombstones);
        first_release::add_copies(&mut union, &own_left);
        first_release::add_copies(&mut union, &memory::surviving(self.whole.values(), &mut tombstones));
        let mut united = Self { whole: memory::within_horizon(union)?, ..Self::default() };
        united.keep_unknowns(&self.mirror_unknowns, &self.mirror, &Heard::default(), &mut tombstones);
        united.keep_unknowns(&self.unknowns, &self.whole, &memory::heard_in(self.whole.values()), &mut tombstones);

        // The first release refuses a whole ref for one id from the future.
        let due = united.known().filter(|event| !event.id.is_ahead_of(now));
        united.mirror = due.filter_map(first_release::view_of).map(|event| (event.id, event)).collect();
        for (id, unknown) in self.mirror_unknowns.iter().filter(|(id, _)| united.unknowns.contains_key(id)) {
            united.mirror.insert(*id, self.mirror[id].clone());
            united.mirror_unknowns.insert(*id, unknown.clone());
        }
        Ok((united, own_left))
    }

    /// Takes over what was not understood of a ref's events. It cannot be redacted, so it goes whole if it may hold
    /// something forgotten.
    fn keep_unknowns(&mut self, unknowns: &Unknowns, events: &EventSet, heard: &Heard, tombstones: &mut Tombstones) {
        for (&id, unknown) in unknowns {
            let mut reach = tombstones.reach(id, heard);
            if self.whole.get(&id) == events.get(&id) && !unknown.has_text(&mut |text| reach.may_cover(text)) {
                self.unknowns.insert(id, unknown.clone());
            } else if unknown.is_kind() {
                self.whole.remove(&id);
            }
        }
    }

    /// What it takes to make refs that hold `old`, and are at these tips, hold this.
    pub fn replacements<'a>(&self, old: &Self, [whole_tip, mirror_tip]: &'a Tips) -> Result<Vec<Replacement<'a>>> {
        let mut replacements = Vec::new();
        if self.whole != old.whole || self.unknowns != old.unknowns {
            let files = by_month(&self.whole, &self.unknowns)?;
            replacements.push(Replacement { name: WHOLE, expected: whole_tip.as_deref(), files });
        }
        if self.mirror != old.mirror || self.mirror_unknowns != old.mirror_unknowns {
            let files = by_month(&self.mirror, &self.mirror_unknowns)?;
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
        let recorded = Timestamp::from_millisecond(event.id.millis()).unwrap_or(Timestamp::MAX);
        recorded.strftime("%Y-%m.jsonl").to_string()
    };
    let named: Vec<(String, &Event)> = log.values().map(|event| (name(event), event)).collect();
    let write = |month: &[(String, &Event)]| file::write(month.iter().map(|(_, event)| *event), unknowns);
    named.chunk_by(|a, b| a.0 == b.0).map(|month| Ok((month[0].0.clone(), write(month)?))).collect()
}
