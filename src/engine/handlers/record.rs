//! Takes clients' reports to the recorder.

use std::sync::Arc;

use anyhow::Result;

use crate::base::clock;
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::engine::intake;
use crate::engine::snapshot::{Draws, Snapshot};
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::git::{marks, tracked};
use crate::memory::event::clean_name;
use crate::protocol::{Hit, Report, ReportKind};

pub fn durably(tree: &WorkTree, reports: Vec<Report>) -> Result<()> {
    claim_reverts(tree, &reports);
    claim_edits(tree, &reports);
    take_in(tree, &mut tree.catch_up(PATIENCE, Draws::OnEverything)?, reports)?;
    tree.repository.recorder()?.flush()
}

/// Tells the watcher that these reports account for their edits. It must come before any catching up, which would
/// record the same writes as the watcher's.
pub fn claim_edits(tree: &WorkTree, reports: &[Report]) {
    let edited = edited_paths(reports);
    if !edited.is_empty() {
        tree.saves.send(move |saves| saves.claim(&edited));
    }
}

/// The same for their reverts.
pub fn claim_reverts(tree: &WorkTree, reports: &[Report]) {
    for report in reports {
        if let ReportKind::Revert { path } = &report.kind {
            let path = path.clone();
            tree.saves.send(move |saves| saves.claim_revert(&path));
        }
    }
}

pub fn edited_paths(reports: &[Report]) -> Vec<RelPath> {
    let edited = reports.iter().filter_map(|report| match &report.kind {
        ReportKind::Edit { path, .. } => Some(path.clone()),
        _ => None,
    });
    edited.collect()
}

/// Records the reports, and returns the hint for the last prompt among them. The snapshot is left with an
/// empty network, since the recorder would have to copy one that is still held.
pub fn take_in(tree: &WorkTree, snapshot: &mut Snapshot, reports: Vec<Report>) -> Result<Vec<Hit>> {
    let (recorder, mut hint) = (tree.repository.recorder()?, Vec::new());
    for (number, report) in reports.into_iter().enumerate() {
        if let ReportKind::RevertAll { within } = &report.kind {
            snapshot.network = recorder.snapshot()?;
            let reverts = each_revert(snapshot, &report, within.as_ref());
            claim_reverts(tree, &reverts);
            snapshot.network = Arc::default();
            take_in(tree, snapshot, reverts)?;
            continue;
        }
        if matches!(report.kind, ReportKind::Prompt { .. }) {
            tree.saves.send(|saves| saves.note_prompt());
        }
        // Words are weighed in the light of the events before them.
        let has_no_words = matches!(report.kind, ReportKind::Read { .. } | ReportKind::Edit { .. } | ReportKind::End);
        if number > 0 && !has_no_words {
            snapshot.network = recorder.snapshot()?;
        }
        let event = intake::event_and_hint(&snapshot.scope(), report, &mut hint);
        snapshot.network = Arc::default();
        recorder.record(event.into_iter().collect(), clock::now())?;
    }
    Ok(hint)
}

/// A report for each file in the folder that the session has edited. One that has not been written since the last
/// commit had nothing to undo, and one that is staged or untracked has kept its edits.
fn each_revert(snapshot: &Snapshot, report: &Report, within: Option<&RelPath>) -> Vec<Report> {
    let (network, root) = (&snapshot.network, snapshot.root());
    let Some(session) = clean_name(report.session.as_deref()).and_then(|name| network.session(&name)) else {
        return Vec::new();
    };
    let committed = marks::last_commit_time(root);
    let is_undone = |path: &&RelPath| {
        let written = Stamp::at(&path.to_path(root)).map(|stamp| stamp.mtime_ns);
        within.is_none_or(|folder| path.is_within(folder.as_str())) && written > committed
    };
    let edited =
        session.visits.iter().filter(|visit| visit.edited).filter_map(|visit| network.names(visit.file).next());
    let undone = tracked::with_nothing_staged(root, edited.filter(is_undone).cloned().collect());
    undone.into_iter().map(|path| Report { kind: ReportKind::Revert { path }, ..report.clone() }).collect()
}
