//! Makes the log the union of itself and other events, less what the tombstones of either cover.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::forget::tombstones::{Heard, Remains, Tombstones, heard_in, tombstones_in};
use super::records::{each_record, parse, record_of};
use super::retention::Horizon;
use crate::memory::event::{Event, EventId, EventKind, Tombstone};
use crate::memory::rates::Rates;
use crate::memory::store::{Draft, Log, Record};
use crate::protocol::Merged;

/// Events that are to join a log.
pub struct Offer {
    /// In order. With them come all the tombstones that their own log has.
    pub events: Vec<Event>,
    /// The tombstones that the log has already.
    pub standing: Vec<(EventId, Tombstone)>,
}

/// What a merge has to do to the log.
pub enum Change {
    Nothing,
    /// Tombstones that erase nothing here, and come after all else.
    Append(Vec<Event>),
    /// A new file, because redb leaves what is deleted in its free pages.
    Replace(Box<Draft>),
}

/// The log's events as the tombstones leave them.
#[derive(Default)]
struct Survey {
    /// Of those that are left, in order.
    ids: Vec<u128>,
    /// Those that are not as they were.
    changed: FxHashMap<u128, Option<Record>>,
}

/// What becomes of an event that cannot be read, and so cannot be cleared of what is newly forgotten.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unreadable {
    Keep,
    Erase,
}

impl Offer {
    pub fn new_tombstones(&self) -> Tombstones {
        let is_standing = |id| self.standing.iter().any(|(known, old)| *known == id || (old.all && id < *known));
        Tombstones::new(tombstones_in(&self.events).filter(|&(id, _)| !is_standing(id)))
    }

    /// The log's own events stay however many come. The next sleep trims it, and keeps what they have taught.
    pub fn unite_with(self, log: &mut Log, rates: &Rates) -> Result<(Merged, Change)> {
        let standing = self.standing.iter().map(|(id, tombstone)| (*id, tombstone));
        let mut tombstones = Tombstones::new(tombstones_in(&self.events).chain(standing));
        let (heard_here, heard_there) = (self.standing.iter().map(|(id, _)| *id).collect(), heard_in(&self.events));
        let mut new_tombstones = self.new_tombstones();
        let unreadable = if new_tombstones.is_empty() { Unreadable::Keep } else { Unreadable::Erase };
        // A sync offers the log its own tombstones too, which the first release may have obeyed only in part.
        let applied = if heard_there.is_disjoint(&heard_here) { &mut new_tombstones } else { &mut tombstones };
        let survey = survey(log, applied, &heard_here, unreadable)?;

        let mut merged = Merged { erased: survey.changed.len() as u64, ..Merged::default() };
        let mut arriving = Vec::new();
        for event in self.events {
            if survey.ids.binary_search(&event.id.0).is_ok() {
                merged.known += 1;
            } else if let Some(event) = tombstones.apply(event, &heard_there).event() {
                arriving.push(record_of(&event)?);
            } else {
                merged.forgotten += 1;
            }
        }
        let (last_id, mut ids) = (survey.ids.last().copied().unwrap_or(0), survey.ids);
        ids.extend(arriving.iter().map(|record| record.id));
        ids.sort_unstable();
        let horizon = Horizon::new(rates, ids.len() as u64, EventId(ids.last().copied().unwrap_or(0)).millis());
        // The log is read after an id, so it could never give back one of 0.
        let is_too_old = |record: &mut Record| {
            record.id == 0 || horizon.takes(ids.partition_point(|&id| id < record.id) as u64, record)
        };
        merged.expired = arriving.extract_if(.., is_too_old).count() as u64;
        merged.added = arriving.len() as u64;

        let change = match as_tombstones_after(last_id, &arriving) {
            _ if merged.added + merged.erased == 0 => Change::Nothing,
            Some(tombstones) if merged.erased == 0 => Change::Append(tombstones),
            _ => Change::Replace(Box::new(rewrite(log, survey.changed, arriving)?)),
        };
        Ok((merged, change))
    }
}

fn as_tombstones_after(last_id: u128, records: &[Record]) -> Option<Vec<Event>> {
    let is_late_tombstone = |event: &Event| event.id.0 > last_id && matches!(event.kind, EventKind::Forget(_));
    records.iter().map(|record| parse(record).filter(is_late_tombstone)).collect()
}

fn rewrite(log: &mut Log, mut changed: FxHashMap<u128, Option<Record>>, arriving: Vec<Record>) -> Result<Draft> {
    let (mut draft, mut arriving) = (log.draft()?, arriving.into_iter().peekable());
    each_record(log, EventId::default(), |record| {
        while let Some(earlier) = arriving.next_if(|other| other.id < record.id) {
            draft.push(earlier)?;
        }
        changed.remove(&record.id).unwrap_or(Some(record)).map_or(Ok(()), |record| draft.push(record))
    })?;
    arriving.try_for_each(|record| draft.push(record))?;
    Ok(draft)
}

fn survey(log: &mut Log, tombstones: &mut Tombstones, heard: &Heard, unreadable: Unreadable) -> Result<Survey> {
    let mut survey = Survey::default();
    each_record(log, EventId::default(), |record| {
        if tombstones.is_empty() {
            survey.ids.push(record.id);
            return Ok(());
        }
        match parse(&record).map(|event| tombstones.apply(event, heard)) {
            Some(Remains::Whole(_)) => survey.ids.push(record.id),
            None if unreadable == Unreadable::Keep => survey.ids.push(record.id),
            Some(Remains::Redacted(event)) => {
                survey.ids.push(record.id);
                survey.changed.insert(record.id, Some(record_of(&event)?));
            }
            Some(Remains::Nothing) | None => drop(survey.changed.insert(record.id, None)),
        }
        Ok(())
    })?;
    Ok(survey)
}
