//! What `inspect`, `stats` and `graph` reply. Their `--json` prints these as they are, so a field may only be added.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::rel_path::RelPath;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum InsightRequest {
    Inspect { subject: InspectSubject, limit: usize },
    Stats,
    Graph { limit: usize },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Insight {
    Inspection(Inspection),
    Stats(Stats),
    Graph(Graph),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum InspectSubject {
    Everything,
    /// A file or a folder, if that exists or is remembered, and otherwise the words of a query.
    PathOrQuery {
        path: Option<RelPath>,
        query: String,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inspection {
    /// Strongest first.
    pub files: Vec<FileFacts>,
    /// Best match, or strongest, first.
    pub contexts: Vec<ContextFacts>,
    /// How many more files and contexts there are than the limit let through.
    pub more: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileFacts {
    pub path: RelPath,
    /// False if this work tree has no such file now. It is then never offered.
    pub exists: bool,
    pub weight: f32,
    pub myelination: f32,
    /// None for a file that has never been used.
    pub warmth: Option<Warmth>,
    pub pinned: bool,
    pub former_names: Vec<RelPath>,
    pub symbols: Vec<SymbolFacts>,
    pub synapses: Vec<SynapseFacts>,
    pub commits: usize,
    /// The log's events about it, by kind.
    pub events: BTreeMap<String, u64>,
    pub origins: Vec<OriginFacts>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SymbolFacts {
    pub name: String,
    pub weight: f32,
}

/// A synapse from one file to another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SynapseFacts {
    pub kind: EdgeKind,
    pub path: RelPath,
    pub weight: f32,
    /// How many sessions in the log used both files, or how many commits changed both.
    pub occasions: usize,
    pub origin: Option<OriginFacts>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ContextFacts {
    pub kind: NodeKind,
    /// More than one if sleep has merged several.
    pub texts: Vec<String>,
    /// With the query that was asked about, if one was.
    pub overlap: Option<f32>,
    pub warmth: Warmth,
    pub synapses: Vec<LinkFacts>,
    pub origins: Vec<OriginFacts>,
}

/// A synapse from a context to what answered it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LinkFacts {
    /// `direct`, `semantic` or `pattern`.
    pub kind: String,
    /// A path, or a pattern's glob.
    pub target: String,
    pub symbol: Option<String>,
    pub weight: f32,
    pub myelination: f32,
    /// The weight of the inhibitory synapse beside it.
    pub inhibition: f32,
    /// It is strong enough to answer without a search.
    pub wormhole: bool,
    /// What taught it: episodes that edited the file, those that only read it, and `feedback good`.
    pub edits: u32,
    pub reads: u32,
    pub good_verdicts: u32,
}

/// Who used or taught something, and when.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OriginFacts {
    pub agent: Option<String>,
    pub session: Option<String>,
    pub time: Timestamp,
}

/// Where a neuron is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Warmth {
    /// The last sleep ranked it high enough to stay in RAM.
    Hot,
    /// It is in RAM until the next sleep, because it is new or was asked for.
    Warm,
    /// It is on disk alone.
    Cold,
}

impl Warmth {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hot => "hot",
            Self::Warm => "warm",
            Self::Cold => "cold",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    /// By kind, and by agent.
    pub events: BTreeMap<String, u64>,
    pub agents: BTreeMap<String, u64>,
    pub oldest_event: Option<Timestamp>,
    pub newest_event: Option<Timestamp>,
    pub store_bytes: u64,
    pub commits: usize,
    pub files: usize,
    pub contexts: usize,
    pub synapses: usize,
    pub wormholes: usize,
    /// Files and contexts together, by where they are kept.
    pub hot: usize,
    pub warm: usize,
    pub cold: usize,
    /// The three tiers of `find`, then `next` and hints.
    pub ledger: Vec<LedgerLine>,
}

/// How one kind of prediction fared against the file that was used next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LedgerLine {
    pub source: String,
    pub given: u64,
    /// Those after which a file was used. Only these can be judged.
    pub judged: u64,
    /// That file was the first result, or one of the results.
    pub first: u64,
    pub listed: u64,
    /// The mean confidence of the judged ones, which `first` out of `judged` should come close to.
    pub confidence: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    /// The workspace's folder.
    pub name: String,
    /// How many more nodes there are than the limit let through.
    pub more: usize,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Their names, largest cluster first.
    pub clusters: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub kind: NodeKind,
    /// A path or a query, as `text::printable` spells it.
    pub label: String,
    pub weight: f32,
    pub myelination: f32,
    pub rank: f32,
    pub warmth: Option<Warmth>,
    /// A position in `Graph::clusters`.
    pub cluster: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    File,
    Query,
    Error,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edge {
    /// Positions in `Graph::nodes`.
    pub source: usize,
    pub target: usize,
    pub kind: EdgeKind,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    /// From a context to a file, and strong enough to answer without a search.
    Wormhole,
    /// The same, but weaker.
    Lesson,
    /// Between files that are used close together.
    Partner,
    /// From a task's file to one that the next task began with.
    Sequel,
    /// Between files that are committed together.
    CoChange,
}
