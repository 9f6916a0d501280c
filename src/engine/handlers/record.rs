//! Takes clients' reports to the recorder.

use std::sync::Arc;

use anyhow::Result;

use crate::base::clock;
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::engine::intake;
use crate::engine::overheard::Heard;
use crate::engine::snapshot::{Draws, Snapshot};
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::git::{marks, tracked};
use crate::memory::event::{EventKind, clean_name};
use crate::protocol::{Asker, Hit, Report, ReportKind, Source};

pub fn durably(tree: &WorkTree, reports: Vec<Report>, source: Source) -> Result<()> {
    claim_reverts(tree, &reports);
    claim_edits(tree, &reports);
    take_in(tree, &mut tree.catch_up(PATIENCE, Draws::OnEverything)?, reports, source)?;
    tree.repository.recorder()?.flush()
}

/// Tells the watcher that these reports account for their edits. It must come before any catching up, which would
/// record the same writes as the watcher's.
pub fn claim_edits(tree: &WorkTree, reports: &[Report]) {
    let edited = edited_paths(reports);
    if !edited.is_empty() {
        tree.indexer.expect(edited.clone());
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
pub fn take_in(tree: &WorkTree, snapshot: &mut Snapshot, reports: Vec<Report>, source: Source) -> Result<Vec<Hit>> {
    let mut hint = Vec::new();
    let prompt = reports.iter().rfind(|report| matches!(report.kind, ReportKind::Prompt { .. }));
    if let (Some(prompt), Source::Above) = (prompt, source) {
        intake::event_and_hint(&snapshot.scope(), prompt.clone(), &mut hint);
    }
    let due = tree.repository.overheard.lock().sift(reports, source);
    let recorded_hint = record(tree, snapshot, due)?;
    Ok(if source == Source::Above { hint } else { recorded_hint })
}

/// Records what a session has said from above, now that it is known to be about this repository.
pub fn release(tree: &WorkTree, session: Option<&str>) -> Result<()> {
    let due = tree.repository.overheard.lock().release(session);
    if !due.is_empty() {
        record(tree, &mut tree.glance(), due)?;
    }
    Ok(())
}

/// Records an answer, so that an edit of one of its files can confirm it.
pub fn answer(tree: &WorkTree, asker: &Asker, answer: EventKind) {
    if let EventKind::Answer { results, .. } = &answer {
        let (offered, asker) = (results.clone(), asker.clone());
        tree.saves.send(move |saves| saves.note_answer(&offered, &asker));
    }
    tree.log(asker, answer);
}

fn record(tree: &WorkTree, snapshot: &mut Snapshot, due: Vec<Heard>) -> Result<Vec<Hit>> {
    let (recorder, mut hint) = (tree.repository.recorder()?, Vec::new());
    for (number, heard) in due.into_iter().enumerate() {
        let report = match heard {
            Heard::Report(report) => report,
            Heard::Answer(asker, kind) => {
                answer(tree, &asker, kind);
                continue;
            }
        };
        if let ReportKind::RevertAll { within } = &report.kind {
            snapshot.network = recorder.snapshot()?;
            let reverts = each_revert(snapshot, &report, within.as_ref());
            claim_reverts(tree, &reverts);
            snapshot.network = Arc::default();
            record(tree, snapshot, reverts.into_iter().map(Heard::Report).collect())?;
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
