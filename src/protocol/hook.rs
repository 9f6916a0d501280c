//! What an agent's hook tells the engine, and the hints that it gets back.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Hit, Map, ReportKind, Source};
use crate::base::rel_path::RelPath;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookRequest {
    pub session: String,
    pub agent: String,
    /// The same for two copies of one event.
    pub fingerprint: u64,
    /// Whether the same thing done again would have another fingerprint.
    pub is_unique: bool,
    pub kinds: Vec<ReportKind>,
    /// The kind of hint that the agent can be given now.
    pub occasion: Option<Occasion>,
    /// Set when the event is about one of brainbox's own MCP tools.
    pub call: Option<(Stage, CallId)>,
    /// How long the hook will wait for the reply.
    pub patience: Duration,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occasion {
    /// The conversation is new, or has been compacted.
    Start,
    Prompt,
    /// A file was read or edited.
    Use,
    /// A file was edited, and the agent is to hear only whether it is generated.
    Edit,
    /// A command failed.
    Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Before,
    After,
}

/// Names an MCP call by its content, which is all that a hook and the server both see in every client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallId {
    content: u64,
    /// Some clients give both an id too, which tells two calls of the same content apart.
    given: Option<u64>,
}

impl CallId {
    /// `subject` is the query or the pattern.
    pub fn new(tool: &str, subject: &str) -> Self {
        Self { content: xxh3_64(format!("{tool} {subject}").as_bytes()), given: None }
    }

    pub fn with_given(self, id: Option<&str>) -> Self {
        Self { given: id.map(|id| xxh3_64(id.as_bytes())), ..self }
    }

    pub fn may_be(self, other: Self) -> bool {
        self.given.zip(other.given).map_or(self.content == other.content, |(own, others)| own == others)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hint {
    Map(Map),
    /// Where a prompt's work probably is.
    Likely(Vec<Hit>),
    /// A file that goes with those just used.
    Partner(Hit),
    /// Where the error that has just shown was fixed before.
    Fix(Hit),
    /// The generated files that have just been edited.
    Generated(Vec<RelPath>),
}

/// What a hook has passed on to its agent. Until it says so, nothing counts as told, since it may have given up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub session: String,
    pub agent: String,
    pub files: Vec<RelPath>,
    /// The files that it was warned not to edit.
    pub generated: Vec<RelPath>,
    pub has_map: bool,
    pub has_partner: bool,
}

impl Receipt {
    pub fn of(session: String, agent: String, hints: &[Hint]) -> Self {
        let mut receipt = Self { session, agent, ..Self::default() };
        for hint in hints {
            match hint {
                Hint::Map(_) => receipt.has_map = true,
                Hint::Likely(hits) => receipt.files.extend(hits.iter().map(|hit| hit.path.clone())),
                Hint::Partner(hit) | Hint::Fix(hit) => receipt.files.push(hit.path.clone()),
                Hint::Generated(paths) => receipt.generated.clone_from(paths),
            }
            receipt.has_partner |= matches!(hint, Hint::Partner(_));
        }
        receipt
    }
}
