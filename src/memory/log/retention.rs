//! The one rule by which old events leave the log. It depends on the ids alone, so every clone draws the same line.

use anyhow::Result;

use crate::memory::event::{Event, EventId, EventKind};
use crate::memory::rates::{DAY, Rates};
use crate::memory::store::{Log, Record};

pub struct Horizon {
    /// How many of the oldest events are too many.
    surplus: u64,
    oldest_millis: i64,
}

/// The events that the horizon has taken.
#[derive(Default)]
pub struct Expired {
    pub count: u64,
    pub newest: Option<EventId>,
}

/// The log's batches that begin behind the horizon.
#[derive(Default)]
struct Passed {
    expired: Expired,
    staying: Vec<Record>,
    last_id: u128,
}

impl Horizon {
    /// Of a log with this many events.
    pub fn new(rates: &Rates, count: u64, newest: EventId) -> Self {
        let oldest_millis = match rates.retention_days {
            0 => i64::MIN,
            days => newest.millis() - i64::from(days) * DAY,
        };
        Self { surplus: count.saturating_sub(rates.max_events), oldest_millis }
    }

    /// Whether the event at this place in the log, counted from 0, is behind it.
    pub fn has_passed(&self, position: u64, id: u128) -> bool {
        position < self.surplus || EventId(id).millis() < self.oldest_millis
    }

    /// Whether it takes this event. Pins and tombstones are standing orders, which stay.
    pub fn takes(&self, position: u64, record: &Record) -> bool {
        let is_order =
            |event: Event| matches!(event.kind, EventKind::Pin { .. } | EventKind::Unpin { .. } | EventKind::Forget(_));
        self.has_passed(position, record.id) && !serde_json::from_slice(&record.bytes).is_ok_and(is_order)
    }

    /// Drops what has passed the horizon from the log.
    pub fn trim(log: &mut Log, rates: &Rates) -> Result<Expired> {
        let edition = log.extent()?.edition;
        let Passed { expired, staying, last_id } = Self::read_passed(log, rates)?;
        // A salvage on the way has made other batches, and the next sleep will trim those.
        if expired.count > 0 && log.extent()?.edition == edition {
            log.thin_out(last_id, &staying)?;
        }
        Ok(expired)
    }

    pub fn count_expired(log: &mut Log, rates: &Rates) -> Result<Expired> {
        Ok(Self::read_passed(log, rates)?.expired)
    }

    fn read_passed(log: &mut Log, rates: &Rates) -> Result<Passed> {
        let extent = log.extent()?;
        let horizon = Self::new(rates, extent.count, EventId(extent.last_id));
        let (mut passed, mut position) = (Passed::default(), 0);
        loop {
            let records = log.after(passed.last_id)?;
            if !records.first().is_some_and(|first| horizon.has_passed(position, first.id)) {
                return Ok(passed);
            }
            for record in records {
                passed.last_id = record.id;
                if horizon.takes(position, &record) {
                    passed.expired = Expired { count: passed.expired.count + 1, newest: Some(EventId(record.id)) };
                } else {
                    passed.staying.push(record);
                }
                position += 1;
            }
        }
    }
}
