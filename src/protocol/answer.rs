//! What `find` and `next` reply.

use serde::{Deserialize, Serialize};

use super::Lines;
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
    pub lines: Option<Lines>,
    pub symbol: Option<String>,
    pub confidence: f32,
    pub why: Vec<String>,
    /// The line in `lines` that best shows the match, as the file has it. A secret file has none.
    pub preview: Option<String>,
    pub explanation: Option<Explanation>,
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
