//! Writes the log anew as the union of itself and other events, less what their tombstones cover.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::forget::{Remains, Tombstones};
use super::records::{parse, record_of};
use super::retention::Horizon;
use crate::memory::event::{Event, EventId, EventKind, Tombstone};
use crate::memory::rates::Rates;
use crate::memory::store::{Draft, Log, Record};
use crate::protocol::Merged;

/// The log's events as new tombstones leave them.
#[derive(Default)]
struct Survey {
    /// Of those that are left, in order.
    ids: Vec<u128>,
    /// Those that are not as they were.
    changed: FxHashMap<u128, Option<Record>>,
}

/// What the merge comes to, and the new log unless it would be the same. That is a new file, because redb leaves what
/// is deleted in its free pages. `events` are in order, and `standing` are the log's own tombstones.
pub fn unite(
    log: &mut Log,
    events: Vec<Event>,
    standing: &[(EventId, Tombstone)],
    rates: &Rates,
) -> Result<(Merged, Option<Draft>)> {
    let tombstones = events.iter().filter_map(|event| match &event.kind {
        EventKind::Forget(tombstone) => Some((event.id, tombstone.clone())),
        _ => None,
    });
    let is_standing = |id: EventId| standing.iter().any(|(known, old)| *known == id || (old.all && id < *known));
    let mut old_tombstones = Tombstones::new(standing.to_vec());
    let mut new_tombstones = Tombstones::new(tombstones.filter(|&(id, _)| !is_standing(id)).collect());
    let survey = survey(log, &mut new_tombstones)?;

    let mut merged = Merged { erased: survey.changed.len() as u64, ..Merged::default() };
    let mut arriving = Vec::new();
    for event in events {
        if survey.ids.binary_search(&event.id.0).is_ok() {
            merged.known += 1;
        } else if let Some(event) = old_tombstones.apply(event).event().and_then(|e| new_tombstones.apply(e).event()) {
            arriving.push(record_of(&event)?);
        } else {
            merged.forgotten += 1;
        }
    }
    let mut ids = survey.ids;
    ids.extend(arriving.iter().map(|record| record.id));
    ids.sort_unstable();
    let horizon = Horizon::new(rates, ids.len() as u64, EventId(ids.last().copied().unwrap_or(0)));
    // The log is read after an id, so it could never give back one of 0.
    let stays =
        |record: &Record| record.id > 0 && !horizon.takes(ids.partition_point(|&id| id < record.id) as u64, record);
    merged.expired = arriving.extract_if(.., |record| !stays(record)).count() as u64;
    merged.added = arriving.len() as u64;
    if merged.added + merged.erased == 0 {
        return Ok((merged, None));
    }
    Ok((merged, Some(rewrite(log, survey.changed, arriving, stays)?)))
}

fn rewrite(
    log: &mut Log,
    mut changed: FxHashMap<u128, Option<Record>>,
    arriving: Vec<Record>,
    stays: impl Fn(&Record) -> bool,
) -> Result<Draft> {
    let (mut draft, mut arriving) = (log.draft()?, arriving.into_iter().peekable());
    each_record(log, |record| {
        while let Some(earlier) = arriving.next_if(|other| other.id < record.id) {
            draft.push(earlier)?;
        }
        match changed.remove(&record.id).unwrap_or(Some(record)) {
            Some(record) if stays(&record) => draft.push(record),
            _ => Ok(()),
        }
    })?;
    arriving.try_for_each(|record| draft.push(record))?;
    Ok(draft)
}

fn survey(log: &mut Log, tombstones: &mut Tombstones) -> Result<Survey> {
    let mut survey = Survey::default();
    each_record(log, |record| {
        if tombstones.is_empty() {
            survey.ids.push(record.id);
            return Ok(());
        }
        // An event that cannot be read cannot be cleared of what is forgotten either.
        match parse(&record).map_or(Remains::Nothing, |event| tombstones.apply(event)) {
            Remains::Whole(_) => survey.ids.push(record.id),
            Remains::Redacted(event) => {
                survey.ids.push(record.id);
                survey.changed.insert(record.id, Some(record_of(&event)?));
            }
            Remains::Nothing => drop(survey.changed.insert(record.id, None)),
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
