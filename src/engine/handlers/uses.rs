//! `uses`: complete without an index, at the cost of a scan. It teaches the memory nothing.
//!
//! `find` draws on it too, for a question about uses and for the callers of its best function.

use anyhow::Result;

use super::grep::PATIENCE;
use crate::base::text;
use crate::engine::snapshot::Draws;
use crate::engine::tree::WorkTree;
use crate::index::Role;
use crate::index::outline::Kind;
use crate::protocol::uses::{Callers, MAX_USES, Use, Uses, UsesRequest};
use crate::protocol::{Answer, FindRequest, Hit, Lines, Span, Tier};
use crate::rank::Scope;
use crate::rank::uses::{asked_about, callers, uses, uses_among};
use crate::workspace;

const SURE_OF_FUNCTION: f32 = 0.5;
const MAX_CALLERS: usize = 5;
/// A line that holds the name may still be about a namesake.
const USE_CONFIDENCE: f32 = 0.9;

pub fn handle(tree: &WorkTree, request: &UsesRequest) -> Result<Uses> {
    let snapshot = tree.catch_up(PATIENCE, Draws::ContentAlone)?;
    let (answer, shortfall, gaps) = if snapshot.is_fresh {
        (uses(&snapshot.scope(), request)?, snapshot.files.shortfall.clone(), snapshot.files.gaps.clone())
    } else {
        let listing = workspace::list(&tree.root, tree.repository.max_files)?;
        let paths = listing.files.into_iter().map(|(path, _)| path).collect();
        (uses_among(&snapshot.scope(), request, paths)?, listing.shortfall, listing.gaps)
    };
    let notes = answer.note.into_iter().chain(shortfall).chain(gaps.of_listing().map(|gap| gap.to_string()));
    let note = notes.reduce(|first, second| format!("{first}; {second}"));
    Ok(Uses { note, ..answer })
}

/// The request of `uses` that a query such as "who calls X" stands for. `uses` knows no file types or prefixes.
pub fn meant_by(request: &FindRequest, limit: usize) -> Option<UsesRequest> {
    if request.typing || !request.types.is_empty() {
        return None;
    }
    let symbol = asked_about(&request.query)?.to_owned();
    Some(UsesRequest { symbol, limit, globs: request.globs.clone(), nested_at: request.nested_at.clone() })
}

/// The uses that a query asks for, as the spans of their files. With none, the query is searched like any other.
pub fn as_answer(tree: &WorkTree, request: &FindRequest) -> Option<Answer> {
    let found = handle(tree, &meant_by(request, MAX_USES)?).ok()?;
    let index = tree.indexer.snapshot().index;
    let mut hits: Vec<Hit> = Vec::new();
    for Use { path, line, symbol, text, .. } in found.uses {
        let lines = Lines { first: line, last: line };
        let (confidence, preview) = (USE_CONFIDENCE, Some(text));
        let span = Span { lines, symbol, confidence, focus: line, column: None, preview, within: None, is_exact: true };
        if let Some(hit) = hits.iter_mut().rfind(|hit| hit.path == path) {
            hit.spans.push(span);
        } else if hits.len() < request.limit {
            let why = vec![format!("uses {}, by name", found.name)];
            let generated = index.role_at(&path).is(Role::GENERATED);
            hits.push(Hit { path, spans: vec![span], confidence, generated, why, explanation: None });
        }
    }
    let (confidence, more) = (hits.first()?.confidence, found.counts.len() - hits.len());
    let is_cut = found.counts.iter().map(|(_, count)| count).sum::<usize>() > MAX_USES;
    let note = if is_cut { found.note.or(Some(format!("an answer has at most {MAX_USES} uses"))) } else { found.note };
    Some(Answer { tier: Some(Tier::Search), confidence, hits, more, note, ..Answer::default() })
}

/// The callers of the first span's function, if the answer is sure of it.
pub fn callers_of_best(scope: &Scope, answer: &Answer) -> Option<Callers> {
    let hit = answer.hits.first()?;
    let name = hit.symbol()?;
    // A long function may come as several blocks.
    let blocks = hit.spans.iter().filter(|span| span.symbol.as_deref() == Some(name));
    if blocks.map(|span| span.confidence).sum::<f32>() < SURE_OF_FUNCTION {
        return None;
    }
    let file = scope.index.id_of(hit.path.as_str())?;
    let (_, definition) = scope.index.definers(name).find(|(definer, _)| *definer == file)?;
    if definition.kind != Kind::Function {
        return None;
    }
    let found = callers(scope, name, MAX_CALLERS)?;
    // A plain word with many callers, such as `pop`, is mostly some library's.
    if found.has_more && text::parts(name).len() < 2 { None } else { Some(found) }
}
