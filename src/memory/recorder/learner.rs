//! Owns the network in use: gives each event its id, learns from it, and hands out snapshots.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::base::worker::State;
use crate::memory::event::{Event, EventId};
use crate::memory::network::Network;

pub struct Learner {
    /// It is copied before a change only while a request still holds it.
    network: Arc<Network>,
    /// No id up to this one is given out again.
    last_id: EventId,
    /// Tells this process's event ids from those of every other.
    origin: u64,
    /// Learned, and not yet taken by the log's writer.
    pub unwritten: Vec<Event>,
}

impl State for Learner {}

impl Learner {
    pub fn new(network: Network) -> Self {
        Self { last_id: network.last_id, network: Arc::new(network), origin: fastrand::u64(..), unwritten: Vec::new() }
    }

    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    pub fn learn(&mut self, events: Vec<Event>, now: i64) {
        for mut event in events {
            event.id = self.next_id(now);
            learn_guarded(Arc::make_mut(&mut self.network), &event);
            self.unwritten.push(event);
        }
    }

    pub fn next_id(&mut self, now: i64) -> EventId {
        self.last_id = self.last_id.successor(now, self.origin);
        self.last_id
    }

    /// Makes every later event come after this one.
    pub fn skip_past(&mut self, id: EventId) {
        self.last_id = self.last_id.max(id);
    }

    /// Learns tombstones that went straight to the log.
    pub fn learn_written(&mut self, events: &[Event]) {
        events.iter().for_each(|event| learn_guarded(Arc::make_mut(&mut self.network), event));
    }

    pub fn is_ahead_of(&self, now: i64) -> bool {
        self.last_id.is_ahead_of(now)
    }

    /// Goes on from an earlier id, which is now the log's last. It has a new origin, since a tombstone has the old one.
    pub fn go_back_to(&mut self, last_id: EventId, now: i64) {
        (self.last_id, self.origin) = (last_id, fastrand::u64(..));
        for position in 0..self.unwritten.len() {
            self.unwritten[position].id = self.next_id(now);
        }
    }

    /// Puts to use a network that knows all but the unwritten events. Returns the old one, which takes a while to free.
    pub fn replace(&mut self, mut network: Network) -> Arc<Network> {
        learn_missing(&mut network, &self.unwritten);
        std::mem::replace(&mut self.network, Arc::new(network))
    }

    /// Leaves it with an empty network, so that the saved one's file can close.
    pub fn take_network(&mut self) -> Arc<Network> {
        std::mem::take(&mut self.network)
    }
}

pub fn learn_missing(network: &mut Network, events: &[Event]) {
    let known = network.last_id;
    events.iter().filter(|event| event.id > known).for_each(|event| learn_guarded(network, event));
}

/// A bug that one event meets costs that event's lesson. The event stays in the log, for a version without the bug.
pub fn learn_guarded(network: &mut Network, event: &Event) {
    let learn = || {
        // No event is known to cause a panic, so the test of what one costs needs this.
        debug_assert!(event.session.is_none() || event.session != std::env::var("BRAINBOX_TEST_PANIC").ok());
        network.learn(event);
    };
    if catch_unwind(AssertUnwindSafe(learn)).is_err() {
        network.last_id = network.last_id.max(event.id);
        log::error!("the {} event {} met a bug, and was recorded but not learned", event.kind.name(), event.id);
    }
}
