//! Chooses the files that can hold a symbol, searches them in the order of the answer, and puts it together.

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::file_search::{FileSearch, Findings, Omission, Room};
use super::symbol::Symbol;
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::index::gram_query::GramQuery;
use crate::index::{MAX_FILE_BYTES, Marks, Role};
use crate::protocol::uses::{MAX_USES, Uses, UsesRequest};
use crate::rank::Scope;
use crate::rank::query::filter::Filter;

/// So many files are searched at a time, each with all the room that is left. Fewer are not worth any threads.
const BATCH_FILES: usize = 128;
const MAX_NEAREST: usize = 5;

/// The definitions and uses in the index's files.
pub fn uses(scope: &Scope, request: &UsesRequest) -> Result<Uses> {
    let mut symbol = Symbol::parse(&request.symbol)?;
    if let Some(unmarked) = symbol.unmarked()
        && scope.index.definers(&symbol.name).next().is_none()
    {
        symbol = unmarked;
    }
    let grams = GramQuery::literal(symbol.word().as_bytes());
    let files = scope.index.to_search(&grams).map(|(id, info)| (info.path.clone(), scope.index.role(id))).collect();
    answer(scope, request, &symbol, files)
}

/// The same among these files, for when the index lacks some or is behind.
pub fn uses_among(scope: &Scope, request: &UsesRequest, paths: Vec<RelPath>) -> Result<Uses> {
    let files: Vec<_> = paths.into_iter().map(|path| (path.clone(), scope.index.role_at(&path))).collect();
    let symbol = Symbol::parse(&request.symbol)?;
    // Only the search can tell whether a name is defined with its mark.
    let found = answer(scope, request, &symbol, files.clone())?;
    match symbol.unmarked() {
        Some(unmarked) if found.definition_count == 0 => answer(scope, request, &unmarked, files),
        _ => Ok(found),
    }
}

fn answer(scope: &Scope, request: &UsesRequest, symbol: &Symbol, mut files: Vec<(RelPath, Role)>) -> Result<Uses> {
    let filter = Filter::new(&request.globs, &[])?.nested_at(request.nested_at.as_ref());
    let limit = request.limit.min(MAX_USES);
    files.retain(|(path, _)| filter.allows(path));
    sort(scope, symbol, &mut files);
    let Findings { owned, namesakes, in_code, in_tests, definition_count, counts, left_out } =
        search(scope, symbol, &files, limit)?;
    let mut nearest = Vec::new();
    if definition_count == 0 {
        let near = scope.index.names_near(symbol.word()).map(|(_, name)| name);
        nearest.extend(near.filter(|name| !symbol.is_named(name)).take(MAX_NEAREST));
    }
    Ok(Uses {
        name: symbol.name.clone(),
        definitions: owned.into_iter().chain(namesakes).take(MAX_USES).collect(),
        definition_count,
        uses: in_code.into_iter().chain(in_tests).take(limit).collect(),
        counts,
        nearest,
        note: note(left_out),
    })
}

/// The product's own code comes first and tests last. Within each kind, so do the files that mention the owner, and
/// then those that define the name.
fn sort(scope: &Scope, symbol: &Symbol, files: &mut [(RelPath, Role)]) {
    let postings = |name: &str| text::terms(name).last().map_or(Vec::new(), |term| scope.index.postings(term));
    let owners = symbol.owner.as_deref().map_or(Vec::new(), postings);
    let with_owner: FxHashSet<&RelPath> = owners.iter().map(|posting| scope.path(posting.file)).collect();
    let definers = postings(symbol.word()).into_iter().filter(|posting| posting.marks.has(Marks::DEFINED));
    let definers: FxHashSet<&RelPath> = definers.map(|posting| scope.path(posting.file)).collect();
    files.sort_by_cached_key(|(path, role)| {
        let kind =
            (role.is(Role::TEST), !role.is_source(), role.is(Role::BULK), !role.is(Role::CODE), role.is(Role::LEDGER));
        (kind, !with_owner.contains(path), !definers.contains(path), path.clone())
    });
}

fn search(scope: &Scope, symbol: &Symbol, files: &[(RelPath, Role)], limit: usize) -> Result<Findings> {
    let file_search = FileSearch { symbol, index: scope.index, source: scope.source };
    let threads = if files.len() > BATCH_FILES { Some(rayon::ThreadPoolBuilder::new().build()?) } else { None };
    let mut all = Findings::default();
    for batch in files.chunks(BATCH_FILES) {
        let room = Room {
            definitions: MAX_USES.saturating_sub(all.owned.len() + all.namesakes.len()),
            in_code: limit.saturating_sub(all.in_code.len()),
            in_tests: limit.saturating_sub(all.in_code.len() + all.in_tests.len()),
        };
        let run = |(path, _): &(RelPath, Role)| file_search.run(path, room);
        let found: Vec<Findings> = match &threads {
            Some(threads) => threads.install(|| batch.par_iter().map(run).collect()),
            None => batch.iter().map(run).collect(),
        };
        found.into_iter().for_each(|findings| all.append(findings));
    }
    Ok(all)
}

fn note(mut left_out: Vec<(Omission, RelPath)>) -> Option<String> {
    left_out.sort();
    let clause = |files: &[(Omission, RelPath)]| {
        let (omission, first) = &files[0];
        let others = match files.len() - 1 {
            0 => String::new(),
            count => format!(" and {}", text::counted(count, "other file")),
        };
        match omission {
            Omission::Secret => format!("secret, so not shown: {first}{others}"),
            Omission::TooLarge => {
                format!("over {}, so only `grep` searches: {first}{others}", text::size(MAX_FILE_BYTES))
            }
            Omission::Unreadable => format!("cannot read {first}{others}"),
        }
    };
    let clauses: Vec<String> = left_out.chunk_by(|a, b| a.0 == b.0).map(clause).collect();
    if clauses.is_empty() { None } else { Some(clauses.join("; ")) }
}
