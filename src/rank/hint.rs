//! Whether there is something to tell an agent that it has not asked for.
//!
//! A hint is paid for on every later turn of the conversation, and a wrong one misleads. So a fitted model estimates
//! whether the turn will use one of its files, and only a likely hint is given.

use super::features::{Claim, Hinting, Table};
use super::files::{Ranked, rank_files};
use super::lessons::{Lesson, Lessons};
use super::query::template::without_template;
use super::query::{Form, Query, Term};
use super::ranking::{Entry, Ranking};
use super::request::{Asked, Timing, subject_weight};
use super::spans::{self, Wanted};
use super::{Scope, cue_of_failure, flag, next, saturate};
use crate::base::rel_path::RelPath;
use crate::base::text::{self, subject};
use crate::index::FileId;
use crate::memory::event::Cue;
use crate::memory::{Activation, Session, failure};
use crate::protocol::{FindRequest, Hit, NextRequest, Tier};

/// Others have measured that hints which are right less than half of the time do not help, and that two in three do.
const LIKELY_TO_HELP: f32 = 0.62;
/// The next file is hardly ever that likely, which is why its hint is given only to those who ask for it.
const LIKELY_NEXT: f32 = 0.4;
const FILES_PER_PROMPT: usize = 3;
/// A file that is less likely than this is not worth its tokens.
const WORTH_NAMING: f32 = 0.02;
/// How many of a prompt's likely files are kept for `next`.
const LIKELY_FILES: usize = 16;

pub struct Prompted {
    /// What the memory may keep of the prompt.
    pub cue: Option<Cue>,
    /// The files that it points to, with their probabilities.
    pub likely: Vec<(RelPath, f32)>,
    /// Empty unless a hint is likely to help.
    pub hint: Vec<Hit>,
}

/// A hint that could be given.
pub struct Proposal {
    pub entries: Vec<Entry>,
    pub table: Table<Hinting, ()>,
}

impl Proposal {
    /// That the turn will use one of its files.
    fn chance(&self, scope: &Scope) -> f32 {
        scope.models.hint.probability(&self.table)
    }
}

pub fn for_prompt(scope: &Scope, prompt: &str, session: Option<&str>) -> Prompted {
    let own_text = without_template(prompt, scope.network);
    let asked = Asked::read(scope, &own_text, session, Timing::Prompt);
    let (mut likely, mut hint) = (Vec::new(), Vec::new());
    let request = FindRequest { limit: LIKELY_FILES, ..FindRequest::default() };
    if asked.has_subject()
        && let Ok(ranked) = rank_files(scope, &request, &asked)
    {
        let best = ranked.ranking.entries.iter().take(LIKELY_FILES);
        likely = best.map(|entry| (scope.path(entry.file).clone(), entry.probability)).collect();
        if let Some(proposal) = propose_for_prompt(scope, &asked, &ranked)
            && proposal.chance(scope) >= LIKELY_TO_HELP
        {
            hint = spans::hits(scope, proposal.entries, &Wanted::of(asked.query()));
        }
    }
    Prompted { cue: asked.cue, likely, hint }
}

/// The file that is needed next, after a read or an edit.
pub fn after_use(scope: &Scope, request: &NextRequest) -> Option<Hit> {
    let proposal = propose_after_use(scope, request).filter(|proposal| proposal.chance(scope) >= LIKELY_NEXT)?;
    next::with_places(scope, request, proposal.entries).pop()
}

/// Where this failure was fixed before, if the memory knows that well enough.
pub fn for_failure(scope: &Scope, message: &str) -> Option<Hit> {
    if !scope.network.knows_errors() {
        return None;
    }
    let cue = cue_of_failure(message, scope.index)?;
    let mut activations = scope.network.activate(&cue);
    // The same message from other frames is another error.
    for Activation { text, links, patterns, .. } in activations.iter_mut().filter(|activation| activation.is_error) {
        let may_fix = |file: FileId| failure::may_share_fix(text, &cue.text, scope.path(file).as_str());
        links.retain(|woken| scope.resolve(woken.link.file).is_none_or(may_fix));
        if !failure::frames(text).eq(failure::frames(&cue.text)) {
            patterns.clear();
        }
    }
    let lessons = Lessons::of(scope, &activations, |_| true);
    let is_fix = |lesson: &&Lesson| lesson.is_fix && lesson.strength() >= scope.network.rates().hybrid_strength;
    let fix = lessons.all.iter().find(is_fix)?;
    let mut ranking = Ranking::default();
    ranking.blend(scope, lessons.lead(fix)?.with([(Claim::Subject, subject_weight(&cue))]));
    let query = Query::parse(message, scope.index);
    spans::hits(scope, ranking.entries, &Wanted::of(&query)).pop().filter(|hit| hit.confidence >= LIKELY_TO_HELP)
}

pub fn propose_for_prompt(scope: &Scope, asked: &Asked, ranked: &Ranked) -> Option<Proposal> {
    let (new, known): (Vec<&Entry>, Vec<&Entry>) =
        ranked.ranking.entries.iter().take(LIKELY_FILES).partition(|entry| is_news(scope, asked.session, entry.file));
    let worth_naming = new.into_iter().filter(|entry| entry.probability >= WORTH_NAMING);
    let entries: Vec<Entry> = worth_naming.take(FILES_PER_PROMPT).cloned().collect();
    let first = entries.first()?;

    let is_named = |file: FileId| entries.iter().any(|entry| entry.file == file);
    let by_content = ranked.searched.iter().flat_map(|searched| &searched.by_content);
    let mentions = entries.iter().filter_map(|entry| asked.mentions.files.get(&entry.file));
    let meant: Vec<&Term> = asked.own.terms.iter().filter(|term| term.form != Form::Joined).collect();
    let share =
        |test: fn(&Term) -> bool| meant.iter().filter(|term| test(term)).count() as f32 / meant.len().max(1) as f32;
    let in_name = |entry: &Entry| {
        let name = text::terms(scope.path(entry.file).stem());
        meant.iter().filter(|term| name.contains(&term.text)).map(|term| term.rarity).sum::<f32>()
    };
    let leads = ranked.ranking.entries.first().is_some_and(|best| best.file == first.file);
    let facts = [
        (Hinting::ContentTogether, by_content.filter(|(file, _)| is_named(*file)).map(|(_, p)| p).sum()),
        (Hinting::Known, known.iter().map(|entry| entry.probability).sum::<f32>().min(1.0)),
        (Hinting::Named, mentions.map(|mention| mention.as_path).fold(0.0, f32::max)),
        (Hinting::InName, saturate(entries.iter().map(in_name).fold(0.0, f32::max), 0.4)),
        (Hinting::IsWormhole, flag(ranked.tier == Tier::Wormhole && leads)),
        (Hinting::SessionHasFiles, asked.session_has_files()),
        (Hinting::SessionIsEditing, asked.session_is_editing()),
        (Hinting::IsFollowUp, flag(asked.is_follow_up())),
        (Hinting::Subject, asked.subject_weight()),
        (Hinting::SubjectShare, share(|term| subject::is_subject(&term.text))),
        (Hinting::QueryLength, (meant.len() as f32).ln_1p() / 4.0),
        (Hinting::QueryIsCode, share(|term| term.as_code).sqrt()),
        (Hinting::IsQuestion, flag(asked.own.text.contains('?'))),
    ];
    Some(proposal(scope, entries.clone(), facts))
}

pub fn propose_after_use(scope: &Scope, request: &NextRequest) -> Option<Proposal> {
    let session = scope.session(request.asker.session.as_deref());
    let best = next::rank_files(scope, request).entries.into_iter().next()?;
    let visits = || session.into_iter().flat_map(Session::task_visits);
    let facts = [
        (Hinting::IsAfterUse, 1.0),
        (Hinting::LastWasEdit, flag(visits().next().is_some_and(|last| last.edited))),
        (Hinting::FilesSoFar, (visits().count() as f32).ln_1p() / 2.5),
    ];
    if is_news(scope, session, best.file) { Some(proposal(scope, vec![best], facts)) } else { None }
}

fn proposal(scope: &Scope, entries: Vec<Entry>, facts: impl IntoIterator<Item = (Hinting, f32)>) -> Proposal {
    let together = entries.iter().map(|entry| entry.probability).sum::<f32>().min(1.0);
    let recent = |entry: &Entry| {
        let recency = scope.network.recency(scope.network.key(scope.path(entry.file).as_str())?);
        Some(recency.edits.heat(scope.network.turn()) + recency.reads.heat(scope.network.turn()))
    };
    let own = [
        (Hinting::Together, together),
        (Hinting::TogetherLog, (50.0 * together).ln_1p() / 4.0),
        (Hinting::Best, entries.first().map_or(0.0, |best| best.probability)),
        (Hinting::Recent, saturate(entries.iter().filter_map(recent).fold(0.0, f32::max), 0.3)),
    ];
    Proposal { table: Table::single(own.into_iter().chain(facts)), entries }
}

/// Whether the session has neither used the file nor been told of it.
fn is_news(scope: &Scope, session: Option<&Session>, file: FileId) -> bool {
    let (path, key) = (scope.path(file), scope.network.key(scope.path(file).as_str()));
    session.is_none_or(|session| {
        !session.hinted.contains(path) && session.visits.iter().all(|visit| Some(visit.file) != key)
    })
}
