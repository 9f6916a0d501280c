//! Answers `inspect`, `stats` and `graph` for one work tree.

use anyhow::Result;

use crate::engine::insight;
use crate::engine::snapshot::Draws;
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::memory::Network;
use crate::protocol::insight::{Insight, InsightRequest};
use crate::rank::Scope;

pub fn handle(tree: &WorkTree, request: &InsightRequest) -> Result<Insight> {
    let (insight, network) = look(tree, request)?;
    if tree.check_memory(&network).is_ok() {
        return Ok(insight);
    }
    // Its reply has no place to say that a part is missing, so it waits for the repair, as it does for the index.
    tree.repository.recorder()?.await_repair()?;
    let (insight, network) = look(tree, request)?;
    tree.check_memory(&network)?;
    Ok(insight)
}

/// Also gives the network that it has read.
fn look(tree: &WorkTree, request: &InsightRequest) -> Result<(Insight, Network)> {
    let recorder = tree.repository.recorder()?;
    // On half an index, files would seem to be gone.
    let mut snapshot = tree.catch_up(PATIENCE, Draws::OnEverything)?;
    while snapshot.is_behind() {
        snapshot = tree.catch_up(PATIENCE, Draws::OnEverything)?;
    }
    let mut network = snapshot.network.concluded();
    if matches!(request, InsightRequest::Graph { .. }) {
        // As the next sleep would, so that the newest files have ranks too.
        network.rank_files();
    }
    let scope = &Scope { network: &network, ..snapshot.scope() };
    let insight = match request {
        InsightRequest::Inspect { subject, limit } => {
            Insight::Inspection(insight::inspect(scope, recorder, subject, *limit)?)
        }
        InsightRequest::Stats => Insight::Stats(insight::stats(scope, recorder)?),
        InsightRequest::Graph { limit } => {
            let name = tree.root.file_name().unwrap_or_default().to_string_lossy();
            Insight::Graph(insight::graph(scope, &name, *limit))
        }
    };
    Ok((insight, network))
}
