//! The one request API. Every client translates to these types, and the engine answers them.

mod answer;
mod bulk;
mod escape_codes;
mod folder;
mod gap;
mod hook;
pub mod insight;
mod maintenance;
mod map;
pub mod message;
mod report;
pub mod uses;

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

pub use answer::{Answer, Explanation, Hit, Precedent, Share, Span, Tier};
pub use bulk::Bulk;
pub use folder::{BID_FILES, Bid, BidTerm, Nested};
pub use gap::Gap;
pub use hook::{CallId, Hint, HookRequest, Occasion, Receipt, Stage};
pub use maintenance::{Forget, Forgotten, Merged, OldSecrets, Slept};
pub use map::{Area, Folded, Map, Used};
pub use report::{Lines, Report, ReportKind, ReportedVerdict, Source};

use crate::base::rel_path::RelPath;

pub const MAX_QUERY_BYTES: usize = 256 << 10;
/// The most bytes in one message from an agent or an editor: a hook's event, or a message of MCP or LSP.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// How the name of a file of events to merge begins.
pub const SPOOL_PREFIX: &str = "merge-";

/// A question or an order about one work tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Replies with `Answer`.
    Find(FindRequest),
    /// Replies with `Answer`.
    Next(NextRequest),
    /// Replies with `Files`, after a `Text` that says what a limit has kept out, if anything.
    GrepFiles(GrepRequest),
    /// Replies with `Done`, once the events are on disk.
    Record(Vec<Report>),
    /// Sends `Progress` until files and history are absorbed, then `Done`.
    Index,
    /// Replies with `Status`, without waiting for anything.
    Status,
    /// Sends the log's lines as `Text` pieces, then `Done`.
    Export,
    /// Takes in the vetted events in this file of the state folder, and deletes it. Replies with `Merged`.
    Merge { spool: String },
    /// Replies with `Insight`.
    Insight(insight::InsightRequest),
    /// Records an `ReportKind::Feedback` durably, and replies with `Judged`.
    Feedback(Report),
    /// Replies with `Forgotten`.
    Forget(Forget),
    /// Replies with `Slept`.
    Sleep { dry_run: bool },
    /// Takes an agent's event. Replies with `Hints`, once the event is in the recorder's queue.
    Hook(HookRequest),
    /// Says that hints have reached the agent. Replies with `Done`.
    Told(Receipt),
    /// Replies with `Caller`.
    Caller(CallerRequest),
    /// Replies with `Map`.
    Map { session: Option<String> },
    /// Replies with `Times`: that of the latest event of each of these sessions.
    LastHeard(Vec<String>),
    /// Replies with `Uses`.
    Uses(uses::UsesRequest),
    /// A `Find` that replies with `AnswerAndCallers`.
    FindWithCallers(FindRequest),
    /// Replies with `Bid`. The query is held as one from above, in case one of this work tree's files is used next.
    Bid(FindRequest),
    /// Replies with `Done`, and so with only what is nested in the work tree.
    Nested,
    /// A `Record` from a folder above the work tree. What names no file is kept only once a file here is used.
    RecordFromAbove(Vec<Report>),
    /// Says that this session was shown this work tree's answer to a `Find` from above. Replies with `Done`.
    Shown { session: Option<String> },
    /// Replies with `OldSecrets`. The index is waited for this long.
    OldSecrets(std::time::Duration),
}

/// A request gets any number of `Progress`, `Text` and `Nested` replies, and then one of the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    Text(String),
    Answer(Answer),
    /// The files that a `grep` has to search, best-known first.
    Files(Vec<(RelPath, Option<Bulk>)>),
    Status(Status),
    /// The query that a verdict was taken to be about.
    Judged(Option<String>),
    Forgotten(Forgotten),
    Slept(Slept),
    Hints(Vec<Hint>),
    Map(Map),
    Merged(Merged),
    Insight(Box<insight::Insight>),
    Caller(Caller),
    Times(Vec<Option<i64>>),
    Done,
    Uses(uses::Uses),
    /// There are callers only if the answer is sure of a function.
    AnswerAndCallers(Answer, Option<uses::Callers>),
    /// None if the index or the history is not whole, so that only a search can tell.
    Bid(Option<Bid>),
    /// Sent only if there is something.
    Nested(Nested),
    OldSecrets(OldSecrets),
}

/// Who is asking, and whether the question may leave a trace in memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Asker {
    pub session: Option<String>,
    pub agent: Option<String>,
    pub learn: bool,
}

/// Asks who is making an MCP call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallerRequest {
    /// None for a client that brainbox does not know by name.
    pub agent: Option<String>,
    pub call: CallId,
    /// Whether the call's own request will record it, so that the hook after it must not.
    pub is_recorded: bool,
}

/// The session of an MCP call, as far as the hooks have told.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    pub asker: Asker,
    /// The root of the work tree from which a hook announced the call.
    pub tree: Option<OsString>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FindRequest {
    pub query: String,
    pub limit: usize,
    /// ripgrep's `-g` globs, relative to the root.
    pub globs: Vec<String>,
    /// ripgrep's `-t` types.
    pub types: Vec<String>,
    pub asker: Asker,
    /// Rank by content alone.
    pub no_memory: bool,
    pub explain: bool,
    /// The query is being typed: its last word is a prefix, and it teaches nothing.
    pub typing: bool,
    /// Where the work tree is in the folder above it that was asked, if one was. The globs start from that folder.
    pub nested_at: Option<RelPath>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NextRequest {
    pub paths: Vec<RelPath>,
    /// The paths are an unfinished change, and only what usually goes with it is wanted.
    pub is_change: bool,
    pub limit: usize,
    pub asker: Asker,
    pub explain: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GrepRequest {
    /// The patterns as typed, for the memory.
    pub text: String,
    /// One regex, flags inline, that matches in every file that can have a match. None asks for every file.
    pub filter: Option<String>,
    /// The folders to search, where none stands for the whole workspace.
    pub within: Vec<RelPath>,
    pub asker: Asker,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    /// Files in the work tree's index.
    pub files: u64,
    /// Set while files are being read.
    pub indexing: Option<Progress>,
    pub commits: u64,
    pub events: u64,
    /// How changes are noticed, and why the last full rescan ran.
    pub watcher: String,
    /// What went wrong and was worked around.
    pub warnings: Vec<String>,
    /// The clones in the work tree.
    pub clones: Vec<RelPath>,
    pub gaps: Vec<Gap>,
}

impl Status {
    /// The warnings and the gaps, a line for each.
    pub fn troubles(&self) -> Vec<String> {
        let gaps = self.gaps.iter().map(|gap| format!("{gap}; `brainbox doctor` has the remedy"));
        self.warnings.iter().cloned().chain(gaps).collect()
    }
}
