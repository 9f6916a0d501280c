//! Ranks the files for a request: a wormhole leads if there is one, then what the query spells out, then the search.

use anyhow::Result;

use super::cleaning::MAX_CUE_BYTES;
use super::features::Claim;
use super::lead::{Lead, Member, Pointer};
use super::lessons::{self, Lesson, Lessons};
use super::query::filter::Filter;
use super::ranking::Ranking;
use super::request::Asked;
use super::search::{Search, Searched};
use super::{Scope, lookup};
use crate::index::{FileId, Index};
use crate::protocol::{FindRequest, Tier};

/// A strength that only a clear lesson about the same query reaches.
const SURE_LESSON: f32 = 0.9;
/// How many lessons beside a wormhole say where in their files to look.
const MAX_POINTING_LESSONS: usize = 4;

pub struct Ranked {
    /// Sorted.
    pub ranking: Ranking,
    pub tier: Tier,
    /// None if a wormhole was all that was asked for.
    pub searched: Option<Searched>,
    /// Whether anyone who asked the same of the same index would get this, so that it may become a habit.
    pub is_repeatable: bool,
}

/// Names the state of an index, for the habits that hold only as long as it does.
pub fn index_stamp(index: &Index) -> String {
    format!("{:016x}", index.fingerprint())
}

pub fn rank_files(scope: &Scope, request: &FindRequest, asked: &Asked) -> Result<Ranked> {
    let filter = Filter::new(&request.globs, &request.types)?.nested_at(request.nested_at.as_ref());
    let query = &asked.own;
    let activations = asked.cue.as_ref().map_or(Vec::new(), |cue| lessons::activate(scope, query.text, cue));
    let lessons = Lessons::of(scope, &activations, |file| filter.allows(scope.path(file)));
    let is_allowed = |file: FileId| filter.allows(scope.path(file)) && !lessons.rejected.contains(&file);
    let exact = lookup::exact(scope, query, &asked.mentions).and_then(|lead| lead.keep(is_allowed));

    let rates = scope.network.rates();
    let strong = &lessons.all[..lessons.all.partition_point(|lesson| lesson.strength() >= rates.hybrid_strength)];
    let is_plain = filter.allows_all() && !asked.has_session && !request.typing && query.text.len() <= MAX_CUE_BYTES;
    // The winner of a search in one repository need not be that of the folder around it.
    let is_repeatable = is_plain && request.nested_at.is_none() && strong.is_empty() && lessons.rejected.is_empty();
    let mut ranking = Ranking::new(request.explain);
    let weigh = |lesson: &Lesson| {
        let facts = [(Claim::Subject, asked.subject_weight()), (Claim::SessionHasFiles, asked.session_has_files())];
        lessons.lead(lesson).map_or(0.0, |lead| ranking.weigh(scope, &lead.with(facts), 0.0))
    };
    let probabilities: Vec<f32> = strong.iter().take(MAX_POINTING_LESSONS).map(weigh).collect();
    let wormhole = match strong.first() {
        Some(best) if is_wormhole(scope, asked, best, exact.as_ref()) => Some((best.member.clone(), probabilities[0])),
        _ if is_repeatable => habit(scope, asked),
        _ => None,
    };

    let mut searched = None;
    let mut leads: Vec<Lead> = Vec::new();
    if wormhole.is_none() || request.limit > 1 {
        leads.extend(lookup::sites(scope, query).and_then(|lead| lead.keep(is_allowed)));
        let (has_sites, is_look_up) = (!leads.is_empty(), exact.is_some());
        // The look-up comes last, so that it has the last word.
        leads.extend(exact.or_else(|| lookup::inexact(scope, query, request.typing)?.keep(is_allowed)));
        let search = Search { scope, request, asked, filter: &filter, lessons: &lessons, is_look_up };
        searched = Some(search.run(leads.iter().flat_map(Lead::files).collect(), &mut ranking));
        for lead in leads {
            if has_sites || lead.kind == Claim::IsLiteral {
                lead.files().for_each(|file| ranking.entry(file).is_exact = true);
            }
            ranking.blend(scope, lead);
        }
    } else if let Some((lead, (member, _))) = exact.zip(wormhole.as_ref()) {
        // Where the query itself gives a place in the file, that holds whatever led to the file.
        let probability = ranking.weigh(scope, &lead, 0.0);
        lead.members.into_iter().filter(|own| own.file == member.file).for_each(|own| ranking.credit(own, probability));
    }

    let taught = lessons.all.iter().enumerate().map(|(rank, lesson)| (lesson.member.clone(), probabilities.get(rank)));
    for (member, probability) in taught.take(if searched.is_some() { usize::MAX } else { 1 }) {
        match probability {
            Some(&probability) => {
                let member = without_overruled_places(member, &ranking);
                ranking.credit(member, probability);
            }
            None => ranking.credit(Member { pointers: Vec::new(), ..member }, 0.0),
        }
    }
    ranking.entries.retain(|entry| !lessons.rejected.contains(&entry.file));
    ranking.sort(scope);
    let tier = match wormhole {
        Some((member, probability)) => {
            ranking.lead_with(member.file, probability);
            if strong.is_empty() {
                ranking.credit(member, probability);
            }
            Tier::Wormhole
        }
        None if strong.is_empty() => Tier::Search,
        None => Tier::Hybrid,
    };
    for entry in &mut ranking.entries {
        entry.frames = asked.mentions.files.get(&entry.file).map_or(Vec::new(), |mention| mention.frames.clone());
        let rejected = lessons.rejected_spots.iter().filter(|(file, _)| *file == entry.file);
        entry.pointers.extend(rejected.map(|(_, spot)| (Pointer::Spot(spot.clone()), 0.0)));
    }
    Ok(Ranked { ranking, tier, searched, is_repeatable })
}

/// A follow-up means something else in every task. A path that the query spells out beats a lesson about another file,
/// and so does a definition, unless the lesson was about this very query.
fn is_wormhole(scope: &Scope, asked: &Asked, lesson: &Lesson, exact: Option<&Lead>) -> bool {
    let elsewhere = exact.filter(|exact| !lesson.is_fix && exact.files().all(|file| file != lesson.member.file));
    let is_overruled = elsewhere.is_some_and(|exact| exact.kind == Claim::IsPath || lesson.strength() < SURE_LESSON);
    lesson.strength() > scope.network.rates().wormhole_strength && !asked.is_follow_up() && !is_overruled
}

/// The winner of a repeated search, once it is strong enough. It has the search's confidence and no more.
fn habit(scope: &Scope, asked: &Asked) -> Option<(Member, f32)> {
    let habit = scope.network.habit(&asked.cue.as_ref()?.text, &index_stamp(scope.index))?;
    if habit.weight <= scope.network.rates().wormhole_strength {
        return None;
    }
    let file = scope.index.id_of(habit.winner.as_str())?;
    Some((Member::new(file, habit.weight, "won this search before"), habit.confidence))
}

/// A line that the query gives is a better place than a remembered one.
fn without_overruled_places(member: Member, ranking: &Ranking) -> Member {
    let pointers = ranking.entries.iter().filter(|entry| entry.file == member.file).flat_map(|entry| &entry.pointers);
    if pointers.into_iter().any(|(pointer, _)| matches!(pointer, Pointer::Line { .. })) {
        return Member { pointers: Vec::new(), ..member };
    }
    member
}
