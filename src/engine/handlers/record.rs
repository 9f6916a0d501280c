//! Takes clients' reports to the recorder.

use std::sync::Arc;

use anyhow::Result;

use crate::base::clock;
use crate::engine::intake;
use crate::engine::snapshot::{Draws, Snapshot};
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::protocol::{Hit, Report, ReportKind};

pub fn durably(tree: &WorkTree, reports: Vec<Report>) -> Result<()> {
    claim_edits(tree, &reports);
    take_in(tree, &mut tree.catch_up(PATIENCE, Draws::OnEverything)?, reports)?;
    tree.repository.recorder()?.flush()
}

/// The index only weighs the words, so this does not wait for it, nor for the disk.
pub fn in_a_hurry(tree: &WorkTree, reports: Vec<Report>) -> Result<()> {
    claim_edits(tree, &reports);
    take_in(tree, &mut tree.glance(), reports).map(drop)
}

/// Tells the watcher that these reports account for their edits. It must come before any catching up, which would
/// record the same writes as the watcher's.
pub fn claim_edits(tree: &WorkTree, reports: &[Report]) {
    let edited = reports.iter().filter_map(|report| match &report.kind {
        ReportKind::Edit { path, .. } => Some(path.clone()),
        _ => None,
    });
    let edited: Vec<_> = edited.collect();
    if !edited.is_empty() {
        tree.saves.send(move |saves| saves.claim(&edited));
    }
}

/// Records the reports, and returns the files that the last prompt among them points to. The snapshot is left with an
/// empty network, since the recorder would have to copy one that is still held.
pub fn take_in(tree: &WorkTree, snapshot: &mut Snapshot, reports: Vec<Report>) -> Result<Vec<Hit>> {
    let (recorder, mut hits) = (tree.repository.recorder()?, Vec::new());
    for (number, report) in reports.into_iter().enumerate() {
        // These are judged in the light of the events before them.
        if number > 0 && matches!(report.kind, ReportKind::Prompt { .. } | ReportKind::Feedback { .. }) {
            snapshot.network = recorder.snapshot()?;
        }
        let event = intake::event_and_hits(&snapshot.scope(), report, &mut hits);
        snapshot.network = Arc::default();
        recorder.record(event.into_iter().collect(), clock::now())?;
    }
    Ok(hits)
}
