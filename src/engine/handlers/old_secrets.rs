//! Finds the events of the first release that may hold a secret. It knew only the known shapes.
//!
//! A later event was cleaned as it was recorded, and is not judged again: its words may have left the workspace since.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::engine::snapshot::Draws;
use crate::engine::tree::WorkTree;
use crate::index::Index;
use crate::memory::event::EventId;
use crate::protocol::OldSecrets;
use crate::rank;

pub fn find(tree: &WorkTree, patience: Duration) -> Result<OldSecrets> {
    // With no index every suspect word counts, so most memories need not wait for one.
    let (mut suspects, no_index) = (Vec::new(), Index::default());
    tree.repository.recorder()?.each_event(|event| {
        // Only the first release leaves out the work tree.
        if event.tree.is_unknown()
            && let Some(cue) = event.kind.cue().filter(|cue| !rank::is_clean(cue, &no_index))
        {
            suspects.push((event.id.0, cue.clone()));
        }
        Ok(())
    })?;
    if suspects.is_empty() {
        return Ok(OldSecrets { events: BTreeSet::new(), is_exact: true });
    }
    let snapshot = tree.catch_up(patience, Draws::ContentAlone)?;
    suspects.retain(|(_, cue)| !rank::is_clean(cue, &snapshot.files.index));
    Ok(OldSecrets { events: suspects.into_iter().map(|(id, _)| id).collect(), is_exact: snapshot.is_fresh })
}

/// The same events, but never more for want of an index.
pub fn to_erase(tree: &WorkTree) -> Result<BTreeSet<EventId>> {
    let found = find(tree, OldSecrets::PATIENCE)?;
    ensure!(found.is_exact, "nothing was erased, since the index is not ready; run `brainbox index` first");
    Ok(found.events.into_iter().map(EventId).collect())
}
