//! "Where is it?": lets the strength of the memory choose the tier, and puts the answer together.

use anyhow::Result;

use super::candidates::search;
use super::cue::{MAX_CUE_BYTES, cue_of_query};
use super::features::{Find, Table};
use super::nudges::Nudges;
use super::query::filter::Filter;
use super::query::matches::Matches;
use super::query::mentions::Mentions;
use super::query::terms::Terms;
use super::query::{Form, Query};
use super::ranking::{Entry, Lead, Ranking};
use super::{Scope, lessons, lookup, spans};
use crate::base::text;
use crate::index::{FileId, Index};
use crate::memory::event::Cue;
use crate::protocol::{Answer, FindRequest, Tier};

/// Words that only steer a conversation may well stand in some file, but it is rarely what the speaker wants.
const SMALL_TALK_DOUBT: f32 = 0.3;

pub struct Found {
    pub answer: Answer,
    /// What the memory may keep of the query.
    pub cue: Option<Cue>,
    /// Whether anyone who asked the same of the same index would get this, so that it may become a habit.
    pub is_repeatable: bool,
}

/// Names the state of an index, for the habits that hold only as long as it does.
pub fn index_stamp(index: &Index) -> String {
    format!("{:016x}", index.fingerprint())
}

pub fn find(scope: &Scope, request: &FindRequest) -> Result<Found> {
    let filter = Filter::new(&request.globs, &request.types)?;
    let query = Query::parse(&request.query, scope.index);
    let mentions = Mentions::of(query.text, scope.index);
    let cue = cue_of_query(&query, scope.index);
    let activations = cue.as_ref().map_or(Vec::new(), |cue| lessons::activate(scope, query.text, cue));
    let rejected = lessons::rejected(scope, &activations);
    let is_allowed = |file: FileId| filter.allows(scope.path(file)) && !rejected.contains(&file);
    let lessons = lessons::recall(scope, &activations, &is_allowed);
    let exact = lookup::exact(scope, &query, &mentions).and_then(|lead| lead.keep(is_allowed));
    let nudges = Nudges::new(scope, &activations, scope.session(request.asker.session.as_deref()));
    let is_plain = filter.allows_all() && !nudges.is_personal() && !request.typing && query.text.len() <= MAX_CUE_BYTES;
    let is_repeatable = is_plain && lessons.is_none() && rejected.is_empty();
    let habit = cue
        .as_ref()
        .filter(|_| is_repeatable)
        .and_then(|cue| scope.network.habit(&cue.text, &index_stamp(scope.index)));

    let mut ranking = Ranking::default();
    let mut searched = None;
    let tier = match (lessons, habit.and_then(|habit| lessons::repeat(scope, habit))) {
        (Some(lessons), _)
            if lessons.is_wormhole && (lessons.is_fix || !overrules(scope, &query, &exact, &lessons.lead)) =>
        {
            ranking.blend(scope, lessons.lead);
            Tier::Wormhole
        }
        (_, Some((winner, rest))) => {
            rest.into_iter().chain([winner]).for_each(|lead| ranking.blend(scope, lead));
            Tier::Wormhole
        }
        (lessons, _) => {
            let looked_up = exact.clone().or_else(|| lookup::inexact(scope, &query, request.typing)?.keep(is_allowed));
            let matches = Matches::new(&query, scope.index, request.typing);
            let tier = if lessons.is_some() { Tier::Hybrid } else { Tier::Search };
            // The look-up comes last, so that it has the last word.
            let leads: Vec<Lead> = lessons.map(|lessons| lessons.lead).into_iter().chain(looked_up).collect();
            let favourites = nudges.favourites().filter(|&file| matches.relative(file) > 0.0);
            let nominees = favourites.chain(leads.iter().flat_map(Lead::files)).collect();
            let terms = Terms { query: &query, matches: &matches, mentions: &mentions };
            let found = search(scope, &terms, &filter, nominees, request.limit);
            ranking =
                Ranking::scored(&found.table, &scope.models.find, |entries| nudges.apply(entries), request.explain);
            if text::is_small_talk(query.text) {
                ranking.entries.iter_mut().for_each(|entry| entry.probability *= SMALL_TALK_DOUBT);
            }
            leads.into_iter().for_each(|lead| ranking.blend(scope, lead));
            searched = Some((found, matches));
            tier
        }
    };
    ranking.entries.retain(|entry| !rejected.contains(&entry.file));
    ranking.spread(scope, is_allowed);

    let matched = searched.as_ref().map_or(0, |(found, _)| found.matched).max(ranking.entries.len());
    let hits = ranking.top(scope, request.limit).into_iter().map(|mut entry| {
        // Where the query itself gives a place in the file, that holds whatever led to the file.
        let pointed = exact.iter().flat_map(|lead| &lead.members).find(|member| member.file == entry.file);
        entry.symbol = pointed.and_then(|member| member.symbol.clone()).or(entry.symbol);
        entry.line = entry.line.or_else(|| mentions.files.get(&entry.file)?.line);
        if let Some((found, matches)) = &searched {
            add_reasons(&mut entry, &found.table, matches);
        }
        spans::hit(scope, entry, &query.terms, request.explain)
    });
    let hits: Vec<_> = hits.collect();
    let confidence = hits.first().map_or(0.0, |hit| hit.confidence);
    let answer =
        Answer { tier: Some(tier), confidence, more: matched - hits.len(), hits, note: None, absent: Vec::new() };
    Ok(Found { answer, cue, is_repeatable })
}

/// A path that the query spells out beats a wormhole to another file. So does a definition, unless the memory was
/// taught with this very query.
fn overrules(scope: &Scope, query: &Query, exact: &Option<Lead>, lessons: &Lead) -> bool {
    let best = scope.best(lessons.members.iter().map(|member| (member.file, member.weight)), 1);
    let Some(exact) = exact.as_ref().filter(|exact| !exact.files().any(|file| best.iter().any(|best| best.0 == file)))
    else {
        return false;
    };
    let is_path = query.is_one_line() && exact.members.iter().all(|member| member.symbol.is_none());
    is_path || best.iter().all(|&(_, weight)| weight < lessons::SURE_LESSON)
}

fn add_reasons(entry: &mut Entry, table: &Table<Find>, matches: &Matches) {
    let Some(row) = entry.row else { return };
    let reasons = [
        (Find::PathNamed, 0.3, "the query names it"),
        (Find::ModuleNamed, 0.3, "the query names its module"),
        (Find::Frame, 0.0, "a frame of the trace"),
        (Find::NameCoveredByTitle, 0.4, "its name matches"),
        (Find::SimilarCommits, 0.6, "changed by similar commits"),
    ];
    let holding = reasons.iter().filter(|&&(feature, least, _)| table[(row, feature)] > least);
    entry.why.extend(holding.map(|(_, _, reason)| (*reason).to_owned()));
    let held = matches.held_by(&[entry.file]).into_iter().flatten().map(|(number, _)| matches.terms[number].term);
    let mut held: Vec<_> = held.filter(|term| term.form >= Form::Part).collect();
    held.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    if !held.is_empty() {
        let words: Vec<&str> = held.iter().take(4).map(|term| term.spelling.as_str()).collect();
        entry.why.push(format!("mentions {}", words.join(", ")));
    }
}
