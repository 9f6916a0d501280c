//! A function for each request. Each takes a snapshot, works on it with no lock held, and then tells the recorder.

mod corrections;
mod grep;
mod hook;
mod insight;
mod map;
mod merge;
mod old_secrets;
mod queries;
mod record;
mod status;
mod uses;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::snapshot::Draws;
use super::tree::{PATIENCE, WorkTree};
use crate::base::clock;
use crate::memory::SleepMode;
use crate::protocol::{Nested, Reply, Request, Source};
pub use uses::meant_by as uses_meant_by;

/// A large tree can answer before its first walk is over, but only that walk finds the clones in it.
const FIRST_WALK_PATIENCE: Duration = Duration::from_secs(5);

pub fn handle(tree: &Arc<WorkTree>, request: Request, send: &mut dyn FnMut(Reply) -> Result<()>) -> Result<Reply> {
    let needs_nested = matches!(request, Request::GrepFiles(_) | Request::Uses(_) | Request::Nested);
    // This one is read by clients that expect nothing before it.
    let is_status = matches!(request, Request::Status);
    let reply = reply_to(tree, request, send)?;
    if needs_nested {
        tree.indexer.await_first_walk(FIRST_WALK_PATIENCE);
    }
    let nested = tree.indexer.snapshot().nested;
    if *nested != Nested::default() && !is_status {
        send(Reply::Nested(Nested::clone(&nested)))?;
    }
    Ok(reply)
}

fn reply_to(tree: &Arc<WorkTree>, request: Request, send: &mut dyn FnMut(Reply) -> Result<()>) -> Result<Reply> {
    let repository = &tree.repository;
    // A hook decides for itself whether it has to wait, and the others here must answer whatever else is slow.
    if !matches!(request, Request::Hook(_) | Request::Caller(_) | Request::Status | Request::Nested) {
        repository.backlog.wait();
    }
    Ok(match request {
        Request::Find(request) => Reply::Answer(queries::find(tree, request)?),
        Request::FindWithCallers(request) => {
            let (answer, callers) = queries::find_with_callers(tree, request)?;
            Reply::AnswerAndCallers(answer, callers)
        }
        Request::Bid(request) => Reply::Bid(queries::bid(tree, request)?),
        Request::Next(request) => Reply::Answer(queries::next(tree, request)?),
        Request::Uses(request) => Reply::Uses(uses::handle(tree, &request)?),
        Request::GrepFiles(request) => {
            let (files, shortfalls) = grep::files(tree, &request)?;
            for shortfall in shortfalls {
                send(Reply::Text(shortfall))?;
            }
            Reply::Files(files)
        }
        Request::Record(reports) => {
            record::durably(tree, reports, Source::Inside)?;
            Reply::Done
        }
        Request::RecordFromAbove(reports) => {
            record::durably(tree, reports, Source::Above)?;
            Reply::Done
        }
        Request::Shown { session } => {
            record::release(tree, session.as_deref())?;
            Reply::Done
        }
        Request::Nested => Reply::Done,
        Request::Feedback(report) => Reply::Judged(corrections::feedback(tree, report)?),
        Request::Forget(what) => Reply::Forgotten(corrections::forget(tree, what)?),
        Request::OldSecrets(patience) => Reply::OldSecrets(old_secrets::find(tree, patience)?),
        Request::Sleep { dry_run } => {
            let mode = if dry_run { SleepMode::DryRun } else { SleepMode::Real };
            Reply::Slept(repository.recorder()?.sleep(clock::now(), mode)?)
        }
        Request::Hook(request) => Reply::Hints(hook::handle(tree, request)?),
        Request::Told(receipt) => {
            hook::remember(tree, receipt)?;
            Reply::Done
        }
        Request::Merge { spool } => Reply::Merged(merge::from_spool(repository, &spool)?),
        Request::Insight(request) => Reply::Insight(Box::new(insight::handle(tree, &request)?)),
        Request::Caller(request) => Reply::Caller(repository.presence.lock().caller(request, &tree.root)),
        Request::Map { session } => Reply::Map(map::handle(tree, session.as_deref())?),
        Request::LastHeard(sessions) => Reply::Times(status::last_heard(repository, &sessions)?),
        Request::Index => {
            status::finish_indexing(tree, |progress| send(Reply::Progress(progress)))?;
            Reply::Done
        }
        Request::Status => Reply::Status(status::of(tree)),
        Request::Export => {
            let recorder = repository.recorder()?;
            // This hands over the writes that the watcher still holds.
            tree.catch_up(PATIENCE, Draws::ContentAlone)?;
            recorder.export(|lines| send(Reply::Text(lines)))?;
            Reply::Done
        }
    })
}
