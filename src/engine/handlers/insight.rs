//! Answers `inspect`, `stats` and `graph` for one work tree.

use anyhow::Result;

use super::queries::PATIENCE;
use crate::engine::insight;
use crate::engine::tree::WorkTree;
use crate::protocol::insight::{Insight, InsightRequest};
use crate::rank::Scope;

impl WorkTree {
    pub fn insight(&self, request: &InsightRequest) -> Result<Insight> {
        let memory = self.shared.memory()?;
        // On half an index, files would seem to be gone.
        let mut view = self.view(PATIENCE, true)?;
        while view.is_behind() {
            view = self.view(PATIENCE, true)?;
        }
        let mut network = memory.snapshot();
        if matches!(request, InsightRequest::Graph { .. }) {
            // As the next sleep would, so that the newest files have ranks too.
            network.rank_files();
        }
        self.recall(&view, false, |scope| {
            let scope = &Scope { network: &network, ..*scope };
            Ok(match request {
                InsightRequest::Inspect { subject, limit } => {
                    Insight::Inspection(insight::inspect(scope, memory, subject, *limit)?)
                }
                InsightRequest::Stats => Insight::Stats(insight::stats(scope, memory)?),
                InsightRequest::Graph { limit } => {
                    let name = self.root.file_name().unwrap_or_default().to_string_lossy();
                    Insight::Graph(insight::graph(scope, &name, *limit))
                }
            })
        })
    }
}
