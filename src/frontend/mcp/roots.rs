//! Learns the folders that the client has open, which the protocol calls roots.
//!
//! Up to revision 2025-11-25 the server asks when it likes, and is told of changes. Later it can ask only by turning
//! a call back, so that is left for a call that has no other workspace.
#![expect(deprecated, reason = "roots are on their way out of the protocol, and nothing takes their place")]

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use serde::Deserialize;
use tokio::sync::OnceCell;

use crate::base::file_url;

/// A client that takes longer is taken to have none.
const PATIENCE: Duration = Duration::from_secs(2);
const QUESTION: &str = "roots";

pub enum Roots {
    /// The user has named a folder.
    Unwanted,
    Wanted(Mutex<Arc<OnceCell<Vec<PathBuf>>>>),
}

impl Roots {
    pub fn wanted() -> Self {
        Self::Wanted(Mutex::default())
    }

    /// As far as they can be had without turning the call back.
    pub async fn list(&self, call: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> Vec<PathBuf> {
        let Some(known) = self.known(context) else { return Vec::new() };
        if asks_by_turning_back(context) {
            let answer = call.input_responses.as_ref().and_then(|answers| answers.get(QUESTION));
            return folders(answer.and_then(|answer| ListRootsResult::deserialize(answer).ok()));
        }
        let ask = async || {
            let answer = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await;
            folders(answer.ok().and_then(Result::ok))
        };
        known.get_or_init(ask).await.clone()
    }

    /// The reply that has the client make this call again with its roots, unless it cannot or already has.
    pub fn question(
        &self,
        call: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<InputRequiredResult> {
        if self.known(context).is_none() || !asks_by_turning_back(context) || call.input_responses.is_some() {
            return None;
        }
        let question = (QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
        Some(InputRequiredResult::from_input_requests([question].into()))
    }

    /// The next call asks again.
    pub fn forget(&self) {
        if let Self::Wanted(known) = self {
            *known.lock() = Arc::default();
        }
    }

    /// None if they are not wanted, or not offered.
    fn known(&self, context: &RequestContext<RoleServer>) -> Option<Arc<OnceCell<Vec<PathBuf>>>> {
        match (self, context.client_capabilities()?.roots) {
            (Self::Wanted(known), Some(_)) => Some(known.lock().clone()),
            _ => None,
        }
    }
}

fn asks_by_turning_back(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}

fn folders(answer: Option<ListRootsResult>) -> Vec<PathBuf> {
    answer.unwrap_or_default().roots.iter().filter_map(|root| folder(&root.uri)).collect()
}

/// Some clients give a bare path. Another machine's folder is none.
fn folder(uri: &str) -> Option<PathBuf> {
    file_url::url_or_path(uri).filter(|path| path.is_absolute())
}
