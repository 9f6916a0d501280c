//! Every number that governs learning. `docs/memory.md` explains the rules that they belong to.

/// A match this strong answers without a search.
pub const WORMHOLE_STRENGTH: f32 = 0.7;
/// From here on, memory and search answer together.
pub const HYBRID_STRENGTH: f32 = 0.4;
/// Two queries that overlap this much, both ways, are one context.
pub const SAME_CONTEXT: f32 = 0.75;
/// The most contexts that one query activates.
pub const MAX_ACTIVE_CONTEXTS: usize = 100;

/// What a lesson closes of the gap between a synapse's weight and 1. One unambiguous lesson makes a wormhole, and any
/// other has to be taught twice.
pub const UNAMBIGUOUS_GAIN: f32 = 0.95;
pub const AMBIGUOUS_GAIN: f32 = 0.6;
/// A read's credit in an episode that also has edits, and in one that has none.
pub const READ_CREDIT: f32 = 0.3;
pub const READ_ONLY_CREDIT: f32 = 0.85;
/// Each later file of an episode gets this much of the credit of the one before.
pub const LATER_CREDIT: f32 = 0.75;
/// What is left of a context's synapse when an episode edits other files instead.
pub const PASSED_OVER: f32 = 0.6;
/// A context's weaker synapses neither join a pattern nor show in a wormhole's answer.
pub const FAINT: f32 = 0.25;

/// A search above this confidence reinforces its winners: the first, the second, and their pattern.
pub const SURE_SEARCH: f32 = 0.7;
pub const WINNER_GAINS: [f32; 2] = [0.15, 0.08];
pub const WINNER_PATTERN_GAIN: f32 = 0.05;

/// Added between two files that one session uses close together.
pub const WIRING_GAIN: f32 = 0.1;
/// "Close together": among the last few files, and within this time.
pub const WIRING_FILES: usize = 3;
pub const WIRING_MILLIS: i64 = 30 * MINUTE;
/// Added from the files of one task to the first files of the session's next.
pub const SEQUEL_GAIN: f32 = 0.25;
/// Activation spreads along synapses above this weight.
pub const STRONG_SYNAPSE: f32 = 0.5;
/// The most synapses that a file keeps of each kind.
pub const MAX_SYNAPSES: usize = 64;

/// What one use adds to a file's weight, for an edit, a write that only the watcher saw, a read and an open.
pub const EDIT_USE: f32 = 1.0;
pub const WRITE_USE: f32 = 0.5;
pub const READ_USE: f32 = 0.4;
pub const OPEN_USE: f32 = 0.05;
/// What each folder gets of the use of the one below it.
pub const FOLDER_SHARE: f32 = 0.5;

/// What an episode closes of the gap between a myelination and 1.
pub const MYELIN_GAIN: f32 = 0.01;
/// What is left of a weight after a day of activity: a half-life of 69 days.
pub const DAILY_RETENTION: f32 = 0.99;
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

pub const MINUTE: i64 = 60_000;
pub const DAY: i64 = 24 * 60 * MINUTE;
