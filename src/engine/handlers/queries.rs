//! `find` and `next`: takes a snapshot, ranks, and records what was answered.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{record, uses};
use crate::base::rel_path::RelPath;
use crate::engine::cold_scan;
use crate::engine::indexer::IndexSnapshot;
use crate::engine::snapshot::{Draws, Snapshot};
use crate::engine::tree::{PATIENCE, WorkTree};
use crate::memory::event::{EventKind, clean_name};
use crate::protocol::uses::Callers;
use crate::protocol::{Answer, Bid, FindRequest, MAX_QUERY_BYTES, NextRequest};
use crate::rank::{self, Scope};
use crate::workspace;

const MAX_RESULTS: usize = 1000;
/// An edit of a result further down than this is no answer to the question.
const REMEMBERED_RESULTS: usize = 10;
/// Enough for the most files that a workspace may have.
const LONGEST_WALK: Duration = Duration::from_secs(30);

pub fn find(tree: &Arc<WorkTree>, request: FindRequest) -> Result<Answer> {
    Ok(find_and(tree, request, |_, _| None)?.0)
}

pub fn find_with_callers(tree: &Arc<WorkTree>, request: FindRequest) -> Result<(Answer, Option<Callers>)> {
    find_and(tree, request, uses::callers_of_best)
}

fn find_and(
    tree: &Arc<WorkTree>,
    mut request: FindRequest,
    callers_of: fn(&Scope, &Answer) -> Option<Callers>,
) -> Result<(Answer, Option<Callers>)> {
    ensure!(request.query.len() <= MAX_QUERY_BYTES, "the query is longer than {} KiB", MAX_QUERY_BYTES >> 10);
    request.limit = request.limit.min(MAX_RESULTS);
    request.asker.session = clean_name(request.asker.session.as_deref());
    if let Some(answer) = uses::as_answer(tree, &request) {
        return Ok((answer, None));
    }
    let draws = if request.no_memory { Draws::ContentAlone } else { Draws::OnEverything };
    let snapshot = searchable(tree, &request.query, draws)?;
    let found = rank::find(&snapshot.scope(), &request)?;
    let index_stamp = rank::index_stamp(&snapshot.files.index);
    let mut answer = found.answer;
    // The index of a scan lacks most words, and most callers.
    if !snapshot.is_fresh {
        answer.absent.clear();
    }
    let callers = if snapshot.is_fresh { callers_of(&snapshot.scope(), &answer) } else { None };
    if request.nested_at.is_some() || !snapshot.files.nested.clones.is_empty() {
        answer.bid = Some(rank::bid(&snapshot.scope(), &request, found.cue.as_ref())?);
    }
    answer.note = tree.conclude(snapshot).or_else(|| limit_note(&answer));
    if request.asker.learn
        && !request.typing
        && let Some(cue) = found.cue
    {
        let results = paths_of(&answer);
        let is_repeatable = found.is_repeatable && answer.note.is_none() && answer.bid.is_none() && !request.no_memory;
        let index = if is_repeatable { Some(index_stamp) } else { None };
        let tier = answer.tier.map_or("", |tier| tier.name()).to_owned();
        let confidence = answer.confidence;
        let event = EventKind::Answer { cue, results, confidence, tier, index };
        match request.nested_at {
            Some(_) => tree.repository.overheard.lock().hold_answer(request.asker, event),
            None => record::answer(tree, &request.asker, event),
        }
    }
    Ok((answer, callers))
}

pub fn bid(tree: &WorkTree, mut request: FindRequest) -> Result<Option<Bid>> {
    ensure!(request.query.len() <= MAX_QUERY_BYTES, "the query is longer than {} KiB", MAX_QUERY_BYTES >> 10);
    request.asker.session = clean_name(request.asker.session.as_deref());
    let draws = if request.no_memory { Draws::ContentAlone } else { Draws::OnMemory };
    let snapshot = tree.catch_up(super::grep::PATIENCE, draws)?;
    let cue = rank::cue_of_request(&snapshot.scope(), &request.query);
    let bid = rank::bid(&snapshot.scope(), &request, cue.as_ref())?;
    let is_whole = tree.conclude(snapshot).is_none();
    if request.asker.learn
        && !request.typing
        && let Some(cue) = cue
    {
        tree.repository.overheard.lock().hold_answer(request.asker, EventKind::Search(cue));
    }
    Ok(if is_whole { Some(bid) } else { None })
}

pub fn next(tree: &WorkTree, mut request: NextRequest) -> Result<Answer> {
    request.limit = request.limit.min(MAX_RESULTS);
    request.asker.session = clean_name(request.asker.session.as_deref());
    let snapshot = tree.catch_up(PATIENCE, Draws::OnEverything)?;
    let mut answer = rank::next(&snapshot.scope(), &request);
    answer.note = tree.conclude(snapshot);
    if request.asker.learn && request.asker.session.is_some() && !answer.hits.is_empty() {
        tree.log(&request.asker, EventKind::Prediction { results: paths_of(&answer) });
    }
    Ok(answer)
}

/// A snapshot for this query. While most of the tree is unread, its index is that of a scan for the query's words.
fn searchable<'a>(tree: &'a Arc<WorkTree>, query: &str, draws: Draws) -> Result<Snapshot<'a>> {
    let catch_up = || tree.catch_up(tree.indexer.await_first_walk(PATIENCE), draws);
    let mut snapshot = catch_up()?;
    // A scan would have to walk the tree too, which only slows the walk that is under way.
    if !snapshot.files.is_loaded {
        tree.indexer.await_first_walk(LONGEST_WALK);
        snapshot = catch_up()?;
    }
    if snapshot.is_fresh || !is_mostly_unread(&snapshot.files) {
        return Ok(snapshot);
    }
    let (own_tree, query) = (tree.clone(), query.to_owned());
    match tree.repository.scanner.ask(move |()| scan(&own_tree, &query))?? {
        Some(files) => Ok(Snapshot { files, ..snapshot }),
        None => tree.catch_up(Duration::from_millis(100), draws),
    }
}

/// None if the index has been built while this scan waited for its turn.
fn scan(tree: &WorkTree, query: &str) -> Result<Option<IndexSnapshot>> {
    let mut files = tree.indexer.snapshot();
    if !is_mostly_unread(&files) {
        return Ok(None);
    }
    let all = match &files.unread {
        // With nothing indexed, the unread files are all the files, which saves a walk.
        Some(unread) if files.index.len() == 0 => unread.to_vec(),
        _ => {
            let listing = workspace::list(&tree.root, tree.repository.max_files)?;
            (files.shortfall, files.gaps) = (listing.shortfall, listing.gaps);
            listing.files
        }
    };
    files.index = Arc::new(cold_scan::index_for(&tree.root, all, query)?);
    Ok(Some(files))
}

fn is_mostly_unread(files: &IndexSnapshot) -> bool {
    !files.is_loaded || files.unread.as_ref().is_some_and(|unread| unread.len() > files.index.len())
}

fn paths_of(answer: &Answer) -> Vec<RelPath> {
    answer.hits.iter().take(REMEMBERED_RESULTS).map(|hit| hit.path.clone()).collect()
}

fn limit_note(answer: &Answer) -> Option<String> {
    let is_cut = answer.hits.len() == MAX_RESULTS && answer.more > 0;
    if is_cut { Some(format!("an answer has at most {MAX_RESULTS} results")) } else { None }
}
