//! Joins the ranked answers of several repositories into one.

use std::collections::VecDeque;

use super::left_out::LeftOut;
use super::member::Member;
use crate::protocol::{Answer, Hit, Tier};

/// The joined answer, and the place in `answers` of the one that leads it. Each answer's own order is kept. Between
/// them, a wormhole comes first, then an exact match, then the higher confidence.
pub fn join(answers: Vec<(Member, Answer)>, mut left_out: LeftOut, limit: usize) -> (Answer, usize) {
    let mut queues: Vec<(VecDeque<Hit>, Answer)> = Vec::new();
    for (member, mut answer) in answers {
        left_out.add_note(member.at.as_ref(), answer.note.take());
        member.lift_hits(&mut answer.hits);
        answer.commits.iter_mut().flat_map(|commit| &mut commit.files).for_each(|file| member.lift(file));
        queues.push((std::mem::take(&mut answer.hits).into(), answer));
    }
    let (mut hits, mut leader) = (Vec::new(), None);
    while hits.len() < limit
        && let Some(best) = best_queue(&queues, hits.len())
    {
        leader.get_or_insert(best);
        hits.extend(queues[best].0.pop_front());
    }
    let more = queues.iter().map(|(rest, answer)| rest.len() + answer.more).sum();
    let note = if hits.is_empty() { left_out.all() } else { left_out.always() };
    let mut absent = queues.first().map_or(Vec::new(), |(_, answer)| answer.absent.clone());
    absent.retain(|word| queues.iter().all(|(_, answer)| answer.absent.contains(word)));
    // A repository that is missing may hold any word.
    if left_out.lacks_a_clone() {
        absent.clear();
    }
    let (leader, confidence) = (leader.unwrap_or(0), hits.first().map_or(0.0, |hit: &Hit| hit.confidence));
    let led = queues.into_iter().nth(leader).map(|(_, answer)| answer).unwrap_or_default();
    (Answer { confidence, hits, more, note, absent, bid: None, ..led }, leader)
}

pub fn scale(answer: &mut Answer, share: f32) {
    for hit in &mut answer.hits {
        hit.confidence *= share;
        hit.spans.iter_mut().for_each(|span| span.confidence *= share);
    }
}

/// The queue whose head takes the place `rank`.
fn best_queue(queues: &[(VecDeque<Hit>, Answer)], rank: usize) -> Option<usize> {
    let claim = |(number, (hits, answer)): (usize, &(VecDeque<Hit>, Answer))| {
        let head = hits.front()?;
        let is_wormhole = rank == 0 && answer.tier == Some(Tier::Wormhole);
        Some((number, (is_wormhole, head.spans.iter().any(|span| span.is_exact)), head.confidence))
    };
    let claims = queues.iter().enumerate().rev().filter_map(claim);
    claims.max_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2))).map(|(number, ..)| number)
}
