//! Mends a log whose newest ids lie in the future.
//!
//! Each id follows all before it, so one event from a clock that was ahead drags every later id along, and no other
//! clone would take those. They get new ids, and a tombstone erases any copies that have the old ones.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::forget::token::{MAX_TOKENS, Token};
use super::records::{each_record, parse, record_of};
use crate::memory::event::{Event, EventId, Tombstone};
use crate::memory::plasticity::day_of;
use crate::memory::rates::MAX_CLOCK_LEAD;
use crate::memory::store::{Draft, Log};

/// A log with no id in the future.
pub struct Restamped {
    pub draft: Draft,
    /// No event up to this id has a new one.
    pub last_sound: EventId,
    pub last_id: EventId,
}

/// None if the log has no such id, or if it is the clock that seems wrong. `clone` is the one whose clock this is.
pub fn restamp(log: &mut Log, now: i64, clone: u32) -> Result<Option<Restamped>> {
    let last_sound = EventId(log.last_up_to(EventId::first_at(now + MAX_CLOCK_LEAD + 1).0 - 1)?.unwrap_or(0));
    let Some(first_time) = time_of_first(log, last_sound, now, clone)? else { return Ok(None) };
    let (mut draft, origin) = (log.draft()?, fastrand::u64(..));
    let mut last_id = if last_sound == EventId::default() { EventId::first_at(first_time) } else { last_sound };
    let mut old_ids: BTreeMap<u64, (EventId, EventId)> = BTreeMap::new();
    each_record(log, EventId::default(), |record| {
        if record.id <= last_sound.0 {
            return draft.push(record);
        }
        let Some(event) = parse(&record) else { return Ok(()) };
        old_ids.entry(event.id.origin()).or_insert((event.id, event.id)).1 = event.id;
        // With no time to go by, it comes as early as it can have been, so that it escapes no tombstone.
        last_id = last_id.successor(if event.time <= now { event.time } else { 0 }, origin);
        draft.push(record_of(&Event { id: last_id, ..event })?)
    })?;
    let tokens: Vec<String> = old_ids.into_values().map(|(a, b)| Token::Restamped(a, b).to_string()).collect();
    for digests in tokens.chunks(MAX_TOKENS) {
        last_id = last_id.successor(now, origin);
        let tombstone = Tombstone { digests: digests.to_vec(), ..Tombstone::default() };
        draft.push(record_of(&Event::of_tombstone(last_id, now, tombstone))?)?;
    }
    Ok(Some(Restamped { draft, last_sound, last_id }))
}

/// The first time that is not ahead among the events after `last_sound`, or else now. None if they are to stay.
///
/// A clock that is behind makes a sound log look the same. So they stay if another clone's clock bears them out, or if
/// they have clearly more days of work behind them than this clock has.
fn time_of_first(log: &mut Log, last_sound: EventId, now: i64, clone: u32) -> Result<Option<i64>> {
    let (mut days_ahead, mut days_since) = (BTreeSet::new(), BTreeSet::from([day_of(now)]));
    let (mut first_time, mut count, mut is_borne_out) = (None, 0, false);
    each_record(log, last_sound, |record| {
        let Some(event) = parse(&record) else { return Ok(()) };
        count += 1;
        is_borne_out |= !event.tree.is_unknown() && event.tree.clone != clone;
        if event.time > now {
            days_ahead.insert(day_of(event.time));
        } else {
            days_since.insert(day_of(event.time));
            first_time.get_or_insert(event.time);
        }
        Ok(())
    })?;
    let are_stray = count > 0 && !is_borne_out && days_ahead.len() <= days_since.len() + 1;
    Ok(if are_stray { Some(first_time.unwrap_or(now).max(1)) } else { None })
}
