//! Events as the store holds them.

use anyhow::Result;

use crate::memory::event::{Event, EventId};
use crate::memory::store::{Log, Record};

pub fn record_of(event: &Event) -> Result<Record> {
    Ok(Record { id: event.id.0, bytes: serde_json::to_vec(event)? })
}

/// An event that cannot be read costs that event.
pub fn parse(record: &Record) -> Option<Event> {
    match serde_json::from_slice(&record.bytes) {
        Ok(event) => Some(event),
        Err(error) => {
            log::warn!("passing over event {}: {error}", EventId(record.id));
            None
        }
    }
}

/// Calls `each` with the log's records after an id, in order.
pub fn each_record(log: &mut Log, after: EventId, mut each: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let mut records = log.after(after.0)?;
    while let Some(last_id) = records.last().map(|last| last.id) {
        records.into_iter().try_for_each(&mut each)?;
        records = log.after(last_id)?;
    }
    Ok(())
}
