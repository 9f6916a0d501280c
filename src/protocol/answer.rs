//! What `find` and `next` reply.

use serde::{Deserialize, Serialize};

use super::{Bid, Lines};
use crate::base::rel_path::RelPath;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// How a `find` was answered. `next` has none.
    pub tier: Option<Tier>,
    /// The probability that the first hit is right.
    pub confidence: f32,
    pub hits: Vec<Hit>,
    /// How many more files matched than the limit let through.
    pub more: usize,
    /// Why something was left out. An answer with no note is complete.
    pub note: Option<String>,
    /// The query's distinctive words, as typed, that no file holds.
    pub absent: Vec<String>,
    /// Up to two past commits that did a like thing, the closest first.
    pub commits: Vec<Precedent>,
    /// Given if the answer will be joined with those of other repositories.
    pub bid: Option<Bid>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Precedent {
    /// Shortened.
    pub id: String,
    pub subject: String,
    /// Those that still exist, as they are named today.
    pub files: Vec<RelPath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Wormhole,
    Hybrid,
    Search,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wormhole => "wormhole",
            Self::Hybrid => "hybrid",
            Self::Search => "search",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub path: RelPath,
    /// Best first, not overlapping, and of at most 80 lines each. A secret or binary file has none.
    pub spans: Vec<Span>,
    pub confidence: f32,
    /// A program wrote the file.
    pub generated: bool,
    pub why: Vec<String>,
    pub explanation: Option<Explanation>,
}

/// Each of these is the first span's.
impl Hit {
    pub fn lines(&self) -> Option<Lines> {
        Some(self.spans.first()?.lines)
    }

    pub fn symbol(&self) -> Option<&str> {
        self.spans.first()?.symbol.as_deref()
    }

    pub fn preview(&self) -> Option<&str> {
        self.spans.first()?.preview.as_deref()
    }
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub lines: Lines,
    pub symbol: Option<String>,
    /// The probability that these lines are needed. It compares across files.
    pub confidence: f32,
    /// The line in `lines` that best shows the match.
    pub focus: u32,
    /// The byte offset of the match in that line, if it has one.
    pub column: Option<u32>,
    /// That line, clipped and without secrets.
    pub preview: Option<String>,
    /// The lines of the whole definition, when the span is only a part of it.
    pub within: Option<Lines>,
    /// It holds a string or a rare name of the query, letter for letter.
    pub is_exact: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub score: f32,
    pub features: Vec<Share>,
    /// The routes by which activation reached the file: query, context, synapse, file.
    pub activation: Vec<String>,
}

/// One feature's part in a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub name: String,
    pub value: f32,
    pub share: f32,
}
