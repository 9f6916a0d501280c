//! "Where is it?": ranks the files, and then the places in the best of them.

use anyhow::Result;

use super::Scope;
use super::files::{Ranked, rank_files};
use super::precedent::precedents;
use super::query::absent::absent_words;
use super::query::template::without_template;
use super::request::{Asked, Timing};
use super::spans::{self, Wanted};
use crate::memory::event::Cue;
use crate::protocol::{Answer, FindRequest};

pub struct Found {
    pub answer: Answer,
    /// What the memory may keep of the query.
    pub cue: Option<Cue>,
    /// Whether anyone who asked the same of the same index would get this, so that it may become a habit.
    pub is_repeatable: bool,
}

pub fn find(scope: &Scope, request: &FindRequest) -> Result<Found> {
    let own_text = without_template(&request.query, scope.network);
    let asked = Asked::read(scope, &own_text, request.asker.session.as_deref(), Timing::Search);
    let Ranked { ranking, tier, searched, is_repeatable } = rank_files(scope, request, &asked)?;
    let mut entries = ranking.entries;
    let commits = if request.typing { Vec::new() } else { precedents(scope, &asked.own, &entries) };
    let matched = searched.map_or(0, |searched| searched.matched).max(entries.len());
    entries.truncate(request.limit);
    let hits = spans::hits(scope, entries, &Wanted::of(asked.query()));
    // A word may be half typed, or have been found past the part of a long file whose words are indexed.
    let is_found_whole =
        !asked.own.text.contains(' ') && hits.iter().flat_map(|hit| &hit.spans).any(|span| span.is_exact);
    let absent = if request.typing || is_found_whole { Vec::new() } else { absent_words(&asked.own, scope.index) };
    let confidence = hits.first().map_or(0.0, |hit| hit.confidence);
    let more = matched - hits.len();
    let answer = Answer { tier: Some(tier), confidence, more, hits, absent, commits, ..Answer::default() };
    Ok(Found { answer, cue: asked.cue, is_repeatable })
}
