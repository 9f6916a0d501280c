//! Every number that governs learning. `docs/internals/memory.md` explains the rules that they belong to.

use serde::{Deserialize, Serialize};

/// The numbers that a user may set. The network carries them, and is learned again from the log when they change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rates {
    /// A weight halves in this many days of activity. The default leaves 0.99 of it after each.
    pub half_life_days: f32,
    /// What a lesson closes of the gap between a synapse's weight and 1. One unambiguous lesson makes a wormhole, and
    /// any other has to be taught twice.
    pub unambiguous_gain: f32,
    pub ambiguous_gain: f32,
    /// What is left of a context's synapse when an episode edits other files instead.
    pub passed_over: f32,
    /// Added between two files that one session uses close together.
    pub wiring_gain: f32,
    /// A match this strong answers without a search.
    pub wormhole_strength: f32,
    /// From here on, memory and search answer together.
    pub hybrid_strength: f32,
    /// Sleep prunes what is weaker than this, and was neither taught nor recalled in this many days of activity.
    pub prune_below: f32,
    pub dormant_days: u32,
    /// The daemon sleeps once no event has come for this long.
    pub sleep_after_seconds: u32,
    /// About how much of the network stays in RAM after a sleep. A network that fits is not pruned.
    pub hot_megabytes: u32,
    /// The horizon: the log keeps this many events, and none recorded this many days before its newest (0: any age).
    pub max_events: u64,
    pub retention_days: u32,
}

impl Default for Rates {
    fn default() -> Self {
        Self {
            half_life_days: 69.0,
            unambiguous_gain: 0.95,
            ambiguous_gain: 0.6,
            passed_over: 0.6,
            wiring_gain: 0.1,
            wormhole_strength: 0.7,
            hybrid_strength: 0.4,
            prune_below: 0.3,
            dormant_days: 7,
            sleep_after_seconds: 60,
            hot_megabytes: 16,
            max_events: 200_000,
            retention_days: 0,
        }
    }
}

impl Rates {
    /// The error is the first key whose value makes no sense, and what it has to be.
    pub fn check(&self) -> Result<(), (&'static str, &'static str)> {
        let share = |key, value: f32| (key, (0.0..=1.0).contains(&value), "must be from 0 to 1");
        let rules = [
            ("half_life_days", (1.0..=1e6).contains(&self.half_life_days), "must be from 1 to 1000000"),
            share("unambiguous_gain", self.unambiguous_gain),
            share("ambiguous_gain", self.ambiguous_gain),
            share("passed_over", self.passed_over),
            share("wiring_gain", self.wiring_gain),
            share("wormhole_strength", self.wormhole_strength),
            share("hybrid_strength", self.hybrid_strength),
            ("hybrid_strength", self.hybrid_strength <= self.wormhole_strength, "must not exceed wormhole_strength"),
            share("prune_below", self.prune_below),
            ("dormant_days", self.dormant_days >= 1, "must be at least 1"),
            ("sleep_after_seconds", self.sleep_after_seconds >= 1, "must be at least 1"),
            ("max_events", self.max_events >= 100, "must be at least 100"),
        ];
        rules.into_iter().find(|(_, holds, _)| !holds).map_or(Ok(()), |(key, _, cause)| Err((key, cause)))
    }
}

/// Two queries that overlap this much, both ways, are one context.
pub const SAME_CONTEXT: f32 = 0.75;
/// Sleep also merges two that overlap this much, if they lead to the same file.
pub const MERGED_CONTEXT: f32 = 0.6;
/// The most contexts that one query activates.
pub const MAX_ACTIVE_CONTEXTS: usize = 100;

/// A read's credit in an episode that also has edits, and in one that has none.
pub const READ_CREDIT: f32 = 0.3;
pub const READ_ONLY_CREDIT: f32 = 0.85;
/// Each later file of an episode gets this much of the credit of the one before.
pub const LATER_CREDIT: f32 = 0.75;
/// A context's weaker synapses neither join a pattern nor show in a wormhole's answer.
pub const FAINT: f32 = 0.25;

/// What is left of a synapse after `feedback bad`, and after an answer with no session whose asker edited elsewhere.
pub const REJECTED: f32 = 0.2;
pub const IGNORED: f32 = 0.85;
/// An inhibitory synapse of this weight keeps its file out of its context's answers.
pub const INHIBITING: f32 = 0.5;
/// Each verdict adds or takes this share of the half-life, and this many count.
pub const VERDICT_HALF_LIFE: f32 = 0.25;
pub const MAX_VERDICTS: i8 = 2;
/// What is learned from an error lasts this many times as long.
pub const ERROR_HALF_LIFE: f32 = 2.0;

/// A search above this confidence reinforces its winner, by so much.
pub const SURE_SEARCH: f32 = 0.7;
pub const WINNER_GAIN: f32 = 0.15;

/// "Close together": among the last few files, and within this time.
pub const WIRING_FILES: usize = 3;
pub const WIRING_MILLIS: i64 = 30 * MINUTE;
/// Added from the files of one task to the first files of the session's next.
pub const SEQUEL_GAIN: f32 = 0.25;
/// Activation spreads along synapses above this weight.
pub const STRONG_SYNAPSE: f32 = 0.5;
/// The most synapses that a file has of each kind, and how many of them sleep keeps.
pub const MAX_SYNAPSES: usize = 64;
pub const NEIGHBOURS: usize = 50;
/// One day's pruning takes at most the larger of this many items and this share of all.
pub const MIN_PRUNED: usize = 50;
pub const PRUNED_SHARE: f32 = 0.2;

/// What one use adds to a file's weight, for an edit, a write that only the watcher saw, a read and an open.
pub const EDIT_USE: f32 = 1.0;
pub const WRITE_USE: f32 = 0.5;
pub const READ_USE: f32 = 0.4;
pub const OPEN_USE: f32 = 0.05;
/// The least weight of a pinned file.
pub const PINNED_USE: f32 = 10.0;
/// What each folder gets of the use of the one below it.
pub const FOLDER_SHARE: f32 = 0.5;

/// What an episode closes of the gap between a myelination and 1.
pub const MYELIN_GAIN: f32 = 0.01;
/// Full myelination slows decay by this factor, plus one.
pub const MYELIN_SLOWING: f32 = 9.0;

/// A session's activations halve in this time, and fade by this factor with every other file that it uses.
pub const SESSION_HALF_LIFE_MILLIS: i64 = 30 * MINUTE;
pub const SESSION_FADE: f32 = 0.85;
/// The activation that `next` gives its predictions.
pub const PRIMING: f32 = 0.2;

/// An edit this soon after an answer confirms it.
pub const CONFIRMATION_MILLIS: i64 = 15 * MINUTE;
/// A task with no event for this long is over, and a session is forgotten.
pub const TASK_IDLE_MILLIS: i64 = 60 * MINUTE;
pub const SESSION_IDLE_MILLIS: i64 = 7 * DAY;
pub const MAX_SESSIONS: usize = 256;

/// How far two clocks may differ before one counts as wrong. It allows for any time zone.
pub const MAX_CLOCK_LEAD: i64 = DAY;

pub const MINUTE: i64 = 60_000;
pub const DAY: i64 = 24 * 60 * MINUTE;
