//! Where a lesson came from.

use serde::{Deserialize, Serialize};

use super::event::Event;
use super::plasticity::{Day, day_of};
use super::tree_id::TreeId;

const MAX_ORIGINS: usize = 4;

/// Who taught something, and when.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub agent: Option<String>,
    pub session: Option<String>,
    pub tree: TreeId,
    /// Unix milliseconds.
    pub time: i64,
}

impl Origin {
    pub fn of(event: &Event) -> Self {
        let time = event.credible_time();
        Self { agent: event.agent.clone(), session: event.session.clone(), tree: event.tree, time }
    }

    /// Whether both may be the work of one person or agent: one session of a clone, or one work tree where either has
    /// no session.
    pub fn may_share_session(&self, other: &Self) -> bool {
        match (&self.session, &other.session) {
            (Some(own), Some(theirs)) => own == theirs && self.tree.clone == other.tree.clone,
            _ => self.tree == other.tree,
        }
    }

    pub(super) fn day(&self) -> Day {
        day_of(self.time)
    }

    /// Adds itself to the last few origins of something, in which each session stands once.
    pub(super) fn join(&self, origins: &mut Vec<Self>) {
        origins.retain(|known| (&known.agent, &known.session) != (&self.agent, &self.session));
        origins.insert(origins.partition_point(|known| known.time <= self.time), self.clone());
        origins.drain(..origins.len().saturating_sub(MAX_ORIGINS));
    }
}
