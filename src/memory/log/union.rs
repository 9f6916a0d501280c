//! What several logs come to, for a copy that is kept outside any memory.

use std::collections::BTreeMap;

use anyhow::Result;

use super::forget::tombstones::{Tombstones, heard_in};
use super::records::record_of;
use super::retention::Horizon;
use crate::memory::event::{Event, EventId};
use crate::memory::rates::Rates;

/// What tombstones leave of the events of one log.
pub fn surviving<'a>(
    log: impl Iterator<Item = &'a Event> + Clone,
    tombstones: &mut Tombstones,
) -> BTreeMap<EventId, Event> {
    let heard = heard_in(log.clone());
    log.filter_map(|event| tombstones.apply(event.clone(), &heard).event()).map(|event| (event.id, event)).collect()
}

/// The events as the default horizon leaves them. No one clone's retention shortens it.
pub fn within_horizon(events: BTreeMap<EventId, Event>) -> Result<BTreeMap<EventId, Event>> {
    let newest = events.keys().next_back().map_or(0, |id| id.millis());
    let horizon = Horizon::new(&Rates::default(), events.len() as u64, newest);
    let mut kept = BTreeMap::new();
    for (position, (id, event)) in (0..).zip(events) {
        if !horizon.has_passed(position, id.0) || !horizon.takes(position, &record_of(&event)?) {
            kept.insert(id, event);
        }
    }
    Ok(kept)
}
