//! The log's records. Their JSON is both the stored and the exported form, so a field may be added but never changed.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::rates::MAX_CLOCK_LEAD;
use super::tree_id::TreeId;
use crate::base::rel_path::RelPath;
use crate::base::text::secrets;

const MAX_NAME_BYTES: usize = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: EventId,
    /// Unix milliseconds.
    #[serde(with = "rfc3339")]
    pub time: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(default, skip_serializing_if = "TreeId::is_unknown")]
    pub tree: TreeId,
    #[serde(flatten)]
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    /// A request. One with no subject of its own continues the task in hand.
    Prompt {
        #[serde(flatten)]
        cue: Cue,
        /// The files that the whole text pointed to, in thousandths, since only the start of it is kept.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        likely: BTreeMap<RelPath, u16>,
    },
    Search(Cue),
    Grep(Cue),
    Error(Cue),
    Open {
        path: RelPath,
    },
    Read(Place),
    Edit(Place),
    /// An edit that only the watcher saw.
    Write(Place),
    /// The file's recent edits were undone. With no session, it was the watcher that saw it.
    Revert {
        path: RelPath,
    },
    Choice {
        #[serde(flatten)]
        cue: Cue,
        #[serde(flatten)]
        place: Place,
    },
    /// `find` gave these results.
    Answer {
        #[serde(flatten)]
        cue: Cue,
        results: Vec<RelPath>,
        confidence: f32,
        tier: String,
        /// The index's fingerprint, if the answer came from the index alone and asking again would give the same.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        index: Option<String>,
    },
    /// `next` predicted these files.
    Prediction {
        results: Vec<RelPath>,
    },
    /// A hint named these files.
    Hint {
        results: Vec<RelPath>,
    },
    Rename {
        from: RelPath,
        to: RelPath,
    },
    End,
    /// Someone judged a file, or some of its lines, as the answer to a query. With no terms, there is no query.
    Feedback {
        verdict: Verdict,
        #[serde(flatten)]
        place: Place,
        #[serde(flatten)]
        cue: Cue,
    },
    Pin {
        path: RelPath,
    },
    Unpin {
        path: RelPath,
    },
    Forget(Tombstone),
}

impl Event {
    pub(super) fn of_tombstone(id: EventId, time: i64, tombstone: Tombstone) -> Self {
        Self { id, time, session: None, agent: None, tree: TreeId::default(), kind: EventKind::Forget(tombstone) }
    }

    /// Its time, unless that is far later than it was recorded. A replay's own events have no id to tell by.
    pub fn credible_time(&self) -> i64 {
        let recorded = self.id.millis();
        if recorded > 0 && self.time > recorded + MAX_CLOCK_LEAD { recorded } else { self.time }
    }
}

impl EventKind {
    /// All that `name` can give.
    pub const NAMES: [&str; 19] = [
        "prompt",
        "search",
        "grep",
        "error",
        "open",
        "read",
        "edit",
        "write",
        "revert",
        "choice",
        "answer",
        "prediction",
        "hint",
        "rename",
        "end",
        "feedback",
        "pin",
        "unpin",
        "forget",
    ];

    /// As its JSON spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Prompt { .. } => "prompt",
            Self::Search(_) => "search",
            Self::Grep(_) => "grep",
            Self::Error(_) => "error",
            Self::Open { .. } => "open",
            Self::Read(_) => "read",
            Self::Edit(_) => "edit",
            Self::Write(_) => "write",
            Self::Revert { .. } => "revert",
            Self::Choice { .. } => "choice",
            Self::Answer { .. } => "answer",
            Self::Prediction { .. } => "prediction",
            Self::Hint { .. } => "hint",
            Self::Rename { .. } => "rename",
            Self::End => "end",
            Self::Feedback { .. } => "feedback",
            Self::Pin { .. } => "pin",
            Self::Unpin { .. } => "unpin",
            Self::Forget(_) => "forget",
        }
    }

    pub fn cue(&self) -> Option<&Cue> {
        match self {
            Self::Prompt { cue, .. }
            | Self::Search(cue)
            | Self::Grep(cue)
            | Self::Error(cue)
            | Self::Choice { cue, .. }
            | Self::Answer { cue, .. }
            | Self::Feedback { cue, .. } => Some(cue),
            _ => None,
        }
    }

    /// The paths that it is about, as opposed to those that it merely lists.
    pub fn subjects(&self) -> Vec<&RelPath> {
        match self {
            Self::Open { path } | Self::Revert { path } | Self::Pin { path } | Self::Unpin { path } => vec![path],
            Self::Read(place)
            | Self::Edit(place)
            | Self::Write(place)
            | Self::Choice { place, .. }
            | Self::Feedback { place, .. } => {
                vec![&place.path]
            }
            Self::Rename { from, to } => vec![from, to],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Good,
    Bad,
}

/// Stands for what was forgotten, without naming it. It covers the events that were recorded before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tombstone {
    /// It covers every one of them.
    pub all: bool,
    pub salt: String,
    /// Salted hashes of paths, words, queries or agents' names, in the forms that `log::forget::token` has.
    pub digests: Vec<String>,
}

/// What is kept of a query: its start, and its most telling terms with their weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    pub text: String,
    #[serde(default)]
    pub terms: BTreeMap<String, u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub path: RelPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// The definition that holds the lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// That definition's rarest terms.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbol_terms: Vec<String>,
}

impl Place {
    pub fn lines(path: RelPath, lines: Option<(u32, u32)>) -> Self {
        let (line, end_line) = lines.unzip();
        Self { path, line, end_line, symbol: None, symbol_terms: Vec::new() }
    }
}

/// Unique across machines, and ordered as the events were recorded: 48 bits of milliseconds, a 16-bit counter, and 64
/// bits that the recording process drew at random.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub u128);

impl EventId {
    /// When it was recorded, in Unix milliseconds.
    pub fn millis(self) -> i64 {
        (self.0 >> 80) as i64
    }

    /// The least id of this time.
    pub fn first_at(millis: i64) -> Self {
        Self((millis.max(0) as u128) << 80)
    }

    /// The bits that tell the recording process.
    pub fn origin(self) -> u64 {
        self.0 as u64
    }

    /// Whether it is later than a clock that is right could have made it.
    pub fn is_ahead_of(self, now: i64) -> bool {
        self.millis() > now + MAX_CLOCK_LEAD
    }

    /// An id of its own between this one and the next that its process gave out.
    pub fn just_after(self) -> Self {
        Self(self.0.saturating_add(fastrand::u128(1..1 << 48)))
    }

    /// The next id, which is greater even if the clock has gone back.
    pub fn successor(self, now: i64, origin: u64) -> Self {
        let order = ((now.max(0) as u64) << 16).max(((self.0 >> 64) as u64).saturating_add(1));
        Self(u128::from(order) << 64 | u128::from(origin))
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl Serialize for EventId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { serializer.serialize_u128(self.0) }
    }
}

impl<'de> Deserialize<'de> for EventId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u128::deserialize(deserializer).map(Self);
        }
        let text = String::deserialize(deserializer)?;
        u128::from_str_radix(&text, 16).map(Self).map_err(|_| de::Error::custom(format!("{text:?} is not an event id")))
    }
}

/// A session's or an agent's name as it is stored. One that is long, unprintable or like a secret becomes its hash.
pub fn clean_name(name: Option<&str>) -> Option<String> {
    let name = name.filter(|name| !name.is_empty())?;
    let is_plain = name.len() <= MAX_NAME_BYTES
        && !name.contains(char::is_control)
        && secrets::scrub(name).as_deref() == Some(name);
    Some(if is_plain { name.to_owned() } else { format!("{:016x}", xxhash_rust::xxh3::xxh3_64(name.as_bytes())) })
}

mod rfc3339 {
    use jiff::Timestamp;
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    pub fn serialize<S: Serializer>(millis: &i64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Timestamp::from_millisecond(*millis).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
        let time: Timestamp = String::deserialize(deserializer)?.parse().map_err(de::Error::custom)?;
        Ok(time.as_millisecond())
    }
}
