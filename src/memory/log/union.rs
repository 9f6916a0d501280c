//! What a set of events from several logs comes to, for a copy that is kept outside any memory.

use std::collections::BTreeMap;

use anyhow::Result;

use super::forget::Tombstones;
use super::records::record_of;
use super::retention::Horizon;
use crate::memory::event::{Event, EventId, EventKind};
use crate::memory::rates::Rates;

/// The events as their own tombstones and the default horizon leave them. No one clone's retention shortens it.
pub fn prevailing(events: BTreeMap<EventId, Event>) -> Result<BTreeMap<EventId, Event>> {
    let mut tombstones = tombstones_among(events.values());
    let left: Vec<Event> = events.into_values().filter_map(|event| tombstones.apply(event).event()).collect();
    let newest = left.last().map(|event| event.id).unwrap_or_default();
    let horizon = Horizon::new(&Rates::default(), left.len() as u64, newest);
    let mut kept = BTreeMap::new();
    for (position, event) in (0..).zip(left) {
        if !horizon.has_passed(position, event.id.0) || !horizon.takes(position, &record_of(&event)?) {
            kept.insert(event.id, event);
        }
    }
    Ok(kept)
}

pub fn tombstones_among<'a>(events: impl Iterator<Item = &'a Event>) -> Tombstones {
    let tombstones = events.filter_map(|event| match &event.kind {
        EventKind::Forget(tombstone) => Some((event.id, tombstone.clone())),
        _ => None,
    });
    Tombstones::new(tombstones.collect())
}
