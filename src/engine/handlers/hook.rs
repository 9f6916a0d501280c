//! Records a hook's event, and passes on the hint that the ranking has for it, if any.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::{map, record};
use crate::base::rel_path::RelPath;
use crate::engine::snapshot::{Draws, Snapshot};
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::git::tracked;
use crate::index::Role;
use crate::memory::event::{EventKind, clean_name};
use crate::protocol::{Asker, Hint, Hit, HookRequest, NextRequest, Occasion, Receipt, Report, ReportKind, Source};
use crate::rank::hint;

const PARTNERS_PER_TASK: usize = 3;

pub fn handle(tree: &Arc<WorkTree>, request: HookRequest) -> Result<Vec<Hint>> {
    let presence = &tree.repository.presence;
    let Some(kinds) = presence.lock().admit(&request, &tree.root) else { return Ok(Vec::new()) };
    let HookRequest { session, agent, occasion, patience, source, .. } = request;
    let asker = Asker { session: clean_name(Some(&session)), agent: Some(agent), learn: false };
    let is_prompt = kinds.iter().any(|kind| matches!(kind, ReportKind::Prompt { .. }));
    let is_use = kinds.iter().any(|kind| matches!(kind, ReportKind::Read { .. } | ReportKind::Edit { .. }));
    let failure = kinds.iter().find_map(|kind| match kind {
        ReportKind::Error { text } => Some(text.clone()),
        _ => None,
    });
    let report = |kind| Report { session: asker.session.clone(), agent: asker.agent.clone(), time: None, kind };
    let reports: Vec<Report> = kinds.into_iter().map(|kind| report(as_meant(tree, kind))).collect();
    record::claim_edits(tree, &reports);
    let edited = record::edited_paths(&reports);

    // A tool's event waits for no indexing. The others leave half of the hook's time for the answer.
    let waits = is_prompt || occasion == Some(Occasion::Start);
    let patience = if waits { Some(PATIENCE.min(patience / 2)) } else { None };
    let Some(occasion) = occasion else {
        take_in_later(tree, reports, source, patience)?;
        return Ok(Vec::new());
    };
    tree.repository.backlog.wait();
    let (mut snapshot, likely) = take_in(tree, reports, source, patience)?;
    snapshot.network = tree.repository.network();

    let mut hints = Vec::from_iter(generated(tree, &snapshot, &session, edited));
    // A session often starts along with the daemon, too soon for a map. Then its first prompt gets it.
    let may_map = matches!(occasion, Occasion::Start | Occasion::Prompt) && !snapshot.is_behind();
    if may_map && presence.lock().is_owed_map(&session) {
        let map = map::of(&snapshot.scope(), asker.session.as_deref());
        if map.files > 0 {
            hints.push(Hint::Map(map));
        } else {
            presence.lock().settle_map(&session);
        }
    }
    let may_name_partner = is_use && presence.lock().partners_named(&session) < PARTNERS_PER_TASK;
    let advice = match occasion {
        Occasion::Prompt if snapshot.is_fresh && !likely.is_empty() => Some(Hint::Likely(likely)),
        Occasion::Use if may_name_partner => partner(&snapshot, &asker),
        Occasion::Failure => failure.and_then(|message| fix(&snapshot, &message, &asker)),
        _ => None,
    };
    tree.conclude(snapshot);
    hints.extend(advice);
    Ok(hints)
}

/// With no hint to wait for, the agent need not wait for the learning either.
fn take_in_later(tree: &Arc<WorkTree>, reports: Vec<Report>, source: Source, patience: Option<Duration>) -> Result<()> {
    tree.repository.recorder()?.check_room()?;
    let own_tree = tree.clone();
    tree.repository.backlog.push(move || {
        if let Err(error) = take_in(&own_tree, reports, source, patience) {
            log::warn!("a hook's event was not recorded: {error:#}");
        }
    });
    Ok(())
}

/// Gives the snapshot that it used, and the hint for a prompt. With no patience, it does not catch up.
fn take_in(
    tree: &WorkTree,
    mut reports: Vec<Report>,
    source: Source,
    patience: Option<Duration>,
) -> Result<(Snapshot<'_>, Vec<Hit>)> {
    // A hook knows of a revert only by its command, which leaves staged edits as they are.
    reports.retain(|report| match &report.kind {
        ReportKind::Revert { path } => !tracked::with_nothing_staged(&tree.root, vec![path.clone()]).is_empty(),
        _ => true,
    });
    record::claim_reverts(tree, &reports);
    let mut snapshot = match patience {
        Some(patience) => tree.catch_up(patience, Draws::OnEverything)?,
        None => tree.glance(),
    };
    let likely = record::take_in(tree, &mut snapshot, reports, source)?;
    Ok((snapshot, likely))
}

/// Agents write a draft and move it over the real file. That edits the file, which keeps its own memory.
fn as_meant(tree: &WorkTree, kind: ReportKind) -> ReportKind {
    let replaces = |from: &str, to: &str| {
        tree.repository.backlog.wait();
        let network = tree.repository.network();
        network.key(to).is_some_and(|own| network.key(from) != Some(own))
    };
    match kind {
        ReportKind::Rename { from, to } if replaces(from.as_str(), to.as_str()) => {
            ReportKind::Edit { path: to, lines: None }
        }
        other => other,
    }
}

/// Warns of each generated file once in a session.
fn generated(tree: &WorkTree, snapshot: &Snapshot, session: &str, mut edited: Vec<RelPath>) -> Option<Hint> {
    edited.retain(|path| snapshot.files.index.role_at(path).is(Role::GENERATED));
    edited.retain(|path| !tree.repository.presence.lock().is_warned(session, path));
    edited.sort();
    edited.dedup();
    if edited.is_empty() { None } else { Some(Hint::Generated(edited)) }
}

/// A session that has only read the file may not know that the fix is there, so it is told, but once.
fn fix(snapshot: &Snapshot, message: &str, asker: &Asker) -> Option<Hint> {
    let hit = hint::for_failure(&snapshot.scope(), message)?;
    let session = asker.session.as_deref().and_then(|name| snapshot.network.session(name));
    let is_told = session.is_some_and(|session| session.hinted.contains(&hit.path));
    if !is_told && exists(snapshot, &hit) { Some(Hint::Fix(hit)) } else { None }
}

fn partner(snapshot: &Snapshot, asker: &Asker) -> Option<Hint> {
    let request = NextRequest { limit: 1, asker: asker.clone(), ..NextRequest::default() };
    hint::after_use(&snapshot.scope(), &request).filter(|hit| exists(snapshot, hit)).map(Hint::Partner)
}

/// A snapshot that waited for nothing may be older than the last deletion.
fn exists(snapshot: &Snapshot, hit: &Hit) -> bool {
    hit.path.to_path(snapshot.root()).is_file()
}

/// The log says what a session was told, so that it is not told twice and following the hint teaches nothing.
pub fn remember(tree: &WorkTree, receipt: Receipt) -> Result<()> {
    let Receipt { session, agent, files, generated, has_map, has_partner } = receipt;
    tree.repository.presence.lock().note_warnings(&session, generated);
    if has_map {
        tree.repository.presence.lock().settle_map(&session);
    }
    if has_partner {
        tree.repository.presence.lock().name_partner(&session);
    }
    if !files.is_empty() {
        record::release(tree, Some(&session))?;
        let asker = Asker { session: Some(session), agent: Some(agent), learn: false };
        tree.log(&asker, EventKind::Hint { results: files });
    }
    Ok(())
}
