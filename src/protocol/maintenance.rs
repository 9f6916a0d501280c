//! What is asked and replied when the memory is corrected, consolidated or merged with another.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::rel_path::RelPath;
use crate::base::text::counted;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Forget {
    /// A file or a folder.
    Path(RelPath),
    Query(String),
    Text(String),
    Agent(String),
    All,
    /// The events of `OldSecrets`.
    Secrets,
}

/// The events of the first release that today's cleaning would not leave as they are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OldSecrets {
    pub events: BTreeSet<u128>,
    /// False if the index was not ready, so that there may be too many.
    pub is_exact: bool,
}

impl OldSecrets {
    /// How long the index is waited for before these are held back or erased.
    pub const PATIENCE: Duration = Duration::from_secs(60);
    pub const REMEDY: &str = "`brainbox forget --secrets` erases them";

    /// None if there are none.
    pub fn summary(&self) -> Option<String> {
        let (events, doubt) = (counted(self.events.len(), "event"), if self.is_exact { "" } else { "up to " });
        if self.events.is_empty() {
            None
        } else {
            Some(format!("{doubt}{events} of an earlier release that may hold a secret"))
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forgotten {
    /// Erased whole or in part.
    pub events: u64,
    /// Of those whose events have passed the horizon.
    pub lessons: u64,
    /// Damaged stores that were set aside, and may still hold them.
    pub untouched: Vec<PathBuf>,
}

/// What a sleep did. `sleep --json` prints it as it is, so a field may only be added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slept {
    /// Since the sleep before.
    pub new_events: u64,
    /// Quiet episodes whose lessons became long-term.
    pub consolidated: usize,
    pub merged_contexts: usize,
    pub pruned_contexts: usize,
    pub pruned_synapses: usize,
    /// Events that passed the horizon, and the neurons that had nothing newer.
    pub expired_events: u64,
    pub expired_neurons: usize,
    pub files: usize,
    pub contexts: usize,
    pub clusters: usize,
    pub hot_files: usize,
    pub hot_contexts: usize,
}

/// What became of the events that were offered, and of those that were here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Merged {
    pub added: u64,
    pub known: u64,
    /// Left out because a tombstone covers them, because they are past the horizon, or because their ids lie ahead.
    pub forgotten: u64,
    pub expired: u64,
    pub postponed: u64,
    /// Events here that the new tombstones erased, whole or in part.
    pub erased: u64,
    /// The same for lessons whose events have passed the horizon.
    pub erased_lessons: u64,
}
