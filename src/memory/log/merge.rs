//! Writes the log anew as the union of itself and other events, less what their tombstones cover.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::forget::{Remains, Tombstones};
use super::retention::Horizon;
use crate::memory::event::{Event, EventId, EventKind};
use crate::memory::recorder::journal::{Journal, parse, record_of};
use crate::memory::store::{Log, Pages, Record};
use crate::protocol::Merged;

/// The log's events as new tombstones leave them.
#[derive(Default)]
struct Survey {
    /// Of those that are left, in order.
    ids: Vec<u128>,
    /// Those that are not as they were.
    changed: FxHashMap<u128, Option<Record>>,
}

impl Journal {
    /// `events` are in order. If the log changes, the network is left outdated.
    pub fn unite(&self, log: &mut Log, events: Vec<Event>) -> Result<Merged> {
        let standing = self.network.read().tombstones.clone();
        let mut old_stones = Tombstones::new(standing.clone());
        let tombstones = events.iter().filter_map(|event| match &event.kind {
            EventKind::Forget(tombstone) => Some((event.id, tombstone.clone())),
            _ => None,
        });
        let is_standing =
            |id: EventId| standing.iter().any(|(known, stone)| *known == id || (stone.all && id < *known));
        let mut new_stones = Tombstones::new(tombstones.filter(|&(id, _)| !is_standing(id)).collect());
        let survey = survey(log, &mut new_stones)?;

        let mut merged = Merged { erased: survey.changed.len() as u64, ..Merged::default() };
        let mut arriving = Vec::new();
        for event in events {
            if survey.ids.binary_search(&event.id.0).is_ok() {
                merged.known += 1;
            } else if let Some(event) = old_stones.apply(event).event().and_then(|e| new_stones.apply(e).event()) {
                arriving.push(record_of(&event)?);
            } else {
                merged.forgotten += 1;
            }
        }
        let mut ids = survey.ids;
        ids.extend(arriving.iter().map(|record| record.id));
        ids.sort_unstable();
        let horizon = Horizon::new(&self.rates, ids.len() as u64, EventId(ids.last().copied().unwrap_or(0)));
        // The log is read after an id, so it could never give back one of 0.
        let stays =
            |record: &Record| record.id > 0 && !horizon.takes(ids.partition_point(|&id| id < record.id) as u64, record);
        merged.expired = arriving.extract_if(.., |record| !stays(record)).count() as u64;
        merged.added = arriving.len() as u64;
        if merged.added + merged.erased > 0 {
            self.rewrite(log, survey.changed, arriving, stays)?;
        }
        Ok(merged)
    }

    /// A new file, because redb leaves what is deleted in its free pages.
    fn rewrite(
        &self,
        log: &mut Log,
        mut changed: FxHashMap<u128, Option<Record>>,
        arriving: Vec<Record>,
        stays: impl Fn(&Record) -> bool,
    ) -> Result<()> {
        let (mut draft, mut arriving) = (log.draft()?, arriving.into_iter().peekable());
        each_record(log, |record| {
            while let Some(earlier) = arriving.next_if(|other| other.id < record.id) {
                draft.push(earlier)?;
            }
            let left = changed.remove(&record.id).unwrap_or(Some(record));
            left.filter(&stays).map_or(Ok(()), |record| draft.push(record))
        })?;
        arriving.try_for_each(|record| draft.push(record))?;
        // The cache goes first, so that no crash leaves forgotten bytes in it.
        self.is_outdated.store(true, Relaxed);
        Pages::delete(&self.network_file)?;
        log.replace_with(draft)
    }
}

fn survey(log: &mut Log, tombstones: &mut Tombstones) -> Result<Survey> {
    let mut survey = Survey::default();
    each_record(log, |record| {
        // An event that cannot be read cannot be cleared of what is forgotten either.
        let remains =
            (!tombstones.is_empty()).then(|| parse(&record).map_or(Remains::Nothing, |e| tombstones.apply(e)));
        survey.ids.extend((remains != Some(Remains::Nothing)).then_some(record.id));
        match remains {
            Some(Remains::Redacted(event)) => drop(survey.changed.insert(record.id, Some(record_of(&event)?))),
            Some(Remains::Nothing) => drop(survey.changed.insert(record.id, None)),
            Some(Remains::Whole(_)) | None => {}
        }
        Ok(())
    })?;
    Ok(survey)
}

fn each_record(log: &mut Log, mut each: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let mut records = log.after(0)?;
    while let Some(last_id) = records.last().map(|last| last.id) {
        records.into_iter().try_for_each(&mut each)?;
        records = log.after(last_id)?;
    }
    Ok(())
}
