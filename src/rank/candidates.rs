//! Chooses the candidates for a query, and gathers their features.

use super::features::history::Recollection;
use super::features::{Find, Table, content};
use super::query::filter::Filter;
use super::query::terms::Terms;
use super::{Scope, neighbours};
use crate::index::FileId;

/// How many files each source of evidence may put forward.
const BY_CONTENT: usize = 50;
const BY_HISTORY: usize = 12;
const BY_BUSYNESS: usize = 6;

pub struct Search {
    pub table: Table<Find>,
    /// The candidates that only use has put forward, and that hold none of the query's words.
    pub strangers: Vec<FileId>,
}

/// `nominees` and the files `in_use` are candidates whatever their score, and at least `limit` files are, if so many
/// match.
pub fn search(
    scope: &Scope,
    terms: &Terms,
    filter: &Filter,
    mut nominees: Vec<FileId>,
    in_use: &[FileId],
    limit: usize,
) -> Search {
    let Terms { query, matches, mentions } = *terms;

    let is_allowed = |file: &FileId| filter.allows_all() || filter.allows(scope.path(*file));

    let recollection = Recollection::of(query, scope.commit_index);

    let leaders = matches.leaders(scope, |file| is_allowed(&file), BY_CONTENT.max(limit));
    nominees.extend(&leaders);
    nominees.extend(mentions.files.keys());
    nominees.extend(recollection.leaders(scope).filter(is_allowed).take(BY_HISTORY));
    let busiest = scope.commit_index.busiest.iter().take(4 * BY_BUSYNESS).filter_map(|&file| scope.id_in_history(file));
    nominees.extend(busiest.filter(|&file| matches.relative(file) > 0.0).take(BY_BUSYNESS));
    nominees.extend(
        leaders
            .iter()
            .take(5)
            .flat_map(|&file| neighbours::counterparts(scope, file))
            .filter(|&file| matches.relative(file) > 0.0),
    );
    let is_stranger = |file: &FileId| matches.relative(*file) == 0.0 && !nominees.contains(file);
    let strangers = in_use.iter().copied().filter(is_stranger).collect();
    nominees.extend(in_use);
    nominees.retain(is_allowed);
    nominees.sort_by_key(|&file| scope.path(file));
    nominees.dedup();

    let mut table = Table::new(nominees);
    content::describe(scope, terms, &mut table);
    recollection.describe(scope, matches, &mut table);
    Search { table, strangers }
}
