//! brainbox's additions to the protocol, as `docs/editors.md` describes them. Clients depend on these shapes.

use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::notification::Notification;

use crate::protocol::{Lines, ReportedVerdict, Tier};

/// The `initializationOptions`. The defaults suit an editor that has no client code for brainbox.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct InitOptions {
    pub workspace_symbols: bool,
    pub code_lens: bool,
    pub hints: bool,
    pub pause_seconds: u64,
}

impl Default for InitOptions {
    fn default() -> Self {
        Self { workspace_symbols: true, code_lens: false, hints: false, pause_seconds: 600 }
    }
}

#[derive(Deserialize)]
pub struct FindParams {
    pub query: String,
    pub limit: Option<usize>,
    #[serde(default)]
    pub typing: bool,
}

#[derive(Deserialize)]
pub struct NextParams {
    pub uri: Option<Uri>,
    pub limit: Option<usize>,
}

#[derive(Deserialize)]
pub struct FocusParams {
    pub uri: Uri,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChoiceParams {
    pub query: String,
    pub uri: Uri,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
}

#[derive(Deserialize)]
pub struct FeedbackParams {
    pub uri: Uri,
    pub verdict: ReportedVerdict,
    pub query: Option<String>,
}

impl ChoiceParams {
    pub fn lines(&self) -> Option<Lines> {
        let first = self.line.filter(|&line| line > 0)?;
        Some(Lines { first, last: self.end_line.unwrap_or(first).max(first) })
    }
}

/// What is absent is left out, as the protocol does it: Neovim decodes `null` to a value that counts as true.
#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    pub results: Vec<ResultItem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
    pub confidence: f32,
    pub more: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// One result. Its text is safe to show, and its lines count from 1.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResultItem {
    pub uri: Uri,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    pub confidence: f32,
    pub why: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    /// The places to list, best first. The first is the one that the fields above describe.
    pub spans: Vec<SpanItem>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SpanItem {
    pub line: u32,
    pub end_line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    pub confidence: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
}

impl Results {
    /// Joins two repositories' answers, the likeliest files first.
    pub fn merge(self, other: Self, limit: usize) -> Self {
        let (mut best, other) = if other.confidence > self.confidence { (other, self) } else { (self, other) };
        best.results.extend(other.results);
        best.results.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        best.more += other.more + best.results.len().saturating_sub(limit);
        best.results.truncate(limit);
        best.note = best.note.or(other.note);
        best
    }
}

pub enum HintsNotification {}

impl Notification for HintsNotification {
    type Params = Results;
    const METHOD: &'static str = "brainbox/hints";
}
