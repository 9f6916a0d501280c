//! Where a lesson came from.

use serde::{Deserialize, Serialize};

use super::plasticity::{Day, day_of};

const MAX_ORIGINS: usize = 4;

/// Who taught something, and when.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub agent: Option<String>,
    pub session: Option<String>,
    /// Unix milliseconds.
    pub time: i64,
}

impl Origin {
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
