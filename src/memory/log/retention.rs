//! The one rule by which old events leave the log.

use anyhow::Result;

use super::records::parse;
use crate::memory::event::{EventId, EventKind};
use crate::memory::rates::{DAY, Rates};
use crate::memory::store::{Log, Record};

pub struct Horizon {
    /// How many of the oldest events are too many.
    surplus: u64,
    oldest_millis: i64,
}

/// The log's batches that begin behind the horizon.
#[derive(Default)]
pub struct Passed {
    /// The events that the horizon takes, in order.
    pub expired: Vec<Record>,
    pub staying: Vec<Record>,
    last_id: u128,
    edition: u64,
}

impl Horizon {
    /// Of a log with this many events, whose ages count back from `newest`.
    pub fn new(rates: &Rates, count: u64, newest: i64) -> Self {
        let oldest_millis = match rates.retention_days {
            0 => i64::MIN,
            days => newest - i64::from(days) * DAY,
        };
        Self { surplus: count.saturating_sub(rates.max_events), oldest_millis }
    }

    /// Whether the event at this place in the log, counted from 0, is behind it.
    pub fn has_passed(&self, position: u64, id: u128) -> bool {
        position < self.surplus || EventId(id).millis() < self.oldest_millis
    }

    /// Whether it takes this event.
    pub fn takes(&self, position: u64, record: &Record) -> bool {
        self.has_passed(position, record.id)
            && parse(record).is_none_or(|event| match event.kind {
                // These are standing orders.
                EventKind::Pin { .. } | EventKind::Unpin { .. } | EventKind::Forget(_) => false,
                // Where its id and its time disagree, either may be from a wrong clock, so both must be old.
                _ => position < self.surplus || event.time < self.oldest_millis,
            })
    }
}

impl Passed {
    pub fn read(log: &mut Log, rates: &Rates) -> Result<Self> {
        let extent = log.extent()?;
        let horizon = Horizon::new(rates, extent.count, settled_time(log, EventId(extent.last_id))?);
        let (mut passed, mut position) = (Self { edition: extent.edition, ..Self::default() }, 0);
        loop {
            let records = log.after(passed.last_id)?;
            if !records.first().is_some_and(|first| horizon.has_passed(position, first.id)) {
                return Ok(passed);
            }
            for record in records {
                passed.last_id = record.id;
                if horizon.takes(position, &record) { &mut passed.expired } else { &mut passed.staying }.push(record);
                position += 1;
            }
        }
    }

    /// The newest event that the horizon takes.
    pub fn edge(&self) -> Option<EventId> {
        self.expired.last().map(|record| EventId(record.id))
    }

    pub fn drop_from(&self, log: &mut Log) -> Result<()> {
        // A salvage on the way has made other batches, and the next sleep will trim those.
        if !self.expired.is_empty() && log.extent()?.edition == self.edition {
            log.thin_out(self.last_id, &self.staying)?;
        }
        Ok(())
    }
}

/// The time from which ages count. A clock that has jumped ahead looks like a long pause, so a pause counts only once
/// there has been a day of events since. What was recorded before the log was made says nothing about this clock.
fn settled_time(log: &mut Log, newest: EventId) -> Result<i64> {
    let day_before = EventId::first_at(newest.millis() - DAY);
    let earlier = EventId(log.last_up_to(day_before.0)?.unwrap_or(0)).millis();
    Ok(newest.millis().min(earlier.max(log.made_at().unwrap_or(0)) + DAY))
}
