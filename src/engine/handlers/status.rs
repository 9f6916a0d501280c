//! How far the engine has come: `status`, `index`, and when a session was last heard from.

use std::time::Duration;

use anyhow::Result;

use crate::engine::repository::Repository;
use crate::engine::snapshot::Draws;
use crate::engine::tree::WorkTree;
use crate::memory::Recorder;
use crate::memory::event::clean_name;
use crate::protocol::{Gap, Progress, Status};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub fn of(tree: &WorkTree) -> Status {
    let files = tree.indexer.snapshot();
    let is_indexing = !files.is_loaded || files.unread.is_some();
    let mut warnings = tree.repository.warnings();
    warnings.extend(files.shortfall);
    Status {
        files: files.index.len() as u64,
        indexing: if is_indexing { Some(tree.indexer.progress()) } else { None },
        commits: tree.history.commit_count() as u64,
        events: tree.repository.recorder().and_then(Recorder::event_count).unwrap_or(0),
        watcher: files.watcher,
        clones: tree.indexer.snapshot().nested.clones.clone(),
        warnings,
        gaps: Gap::merged(files.gaps.all().chain(tree.history.gap())),
    }
}

pub fn finish_indexing(tree: &WorkTree, mut report: impl FnMut(Progress) -> Result<()>) -> Result<()> {
    while tree.catch_up(PROGRESS_INTERVAL, Draws::OnEverything)?.is_behind() {
        report(tree.indexer.progress())?;
    }
    tree.indexer.tidy()
}

pub fn last_heard(repository: &Repository, sessions: &[String]) -> Result<Vec<Option<i64>>> {
    let times = repository.recorder()?.last_times()?;
    Ok(sessions.iter().map(|session| times.get(&clean_name(Some(session))?).copied()).collect())
}
