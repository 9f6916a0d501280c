//! Chooses a file's spans: those that a lead points to come first, and the model's follow.

use super::file::CutFile;
use super::pointers::{self, Choice};
use crate::protocol::Lines;
use crate::rank::lead::Pointer;

/// Of those that only the model chose.
const MAX_SPANS: usize = 12;
/// A span is offered while it is this likely, or is its file's best.
const MIN_CONFIDENCE: f32 = 0.002;

/// `pointers` come with the probability of their leads, the one with the last word first.
pub fn choose(file: &CutFile, shares: &[f32], pointers: &[(Pointer, f32)], file_probability: f32) -> Vec<Choice> {
    let judged_wrong = pointers.iter().filter_map(|(pointer, _)| match pointer {
        Pointer::Spot(spot) if spot.weight < 0.0 => pointers::lines_of_spot(file, spot, shares),
        _ => None,
    });
    let judged_wrong: Vec<Lines> = judged_wrong.collect();
    let is_free = |lines: Lines, chosen: &[Choice]| {
        !chosen.iter().map(|other| other.lines).chain(judged_wrong.iter().copied()).any(|other| other.overlaps(lines))
    };

    let mut chosen: Vec<Choice> = Vec::new();
    // The probability that no lead so far is right.
    let mut doubt = 1.0;
    for same_lead in pointers.chunk_by(|a, b| a.1 == b.1) {
        let mut pointed: Vec<Choice> =
            same_lead.iter().flat_map(|(pointer, _)| pointers::resolve(file, pointer, shares)).collect();
        if !same_lead.iter().any(|(pointer, _)| matches!(pointer, Pointer::Spot(_))) {
            pointed.sort_by(|a, b| b.share.total_cmp(&a.share));
        }
        let from = chosen.len();
        for choice in pointed {
            if is_free(choice.lines, &chosen) {
                chosen.push(choice);
            }
        }
        if chosen.len() > from {
            share_out(&mut chosen[from..], doubt * same_lead[0].1);
            doubt *= 1.0 - same_lead[0].1;
        }
    }

    let mut rows: Vec<usize> = (0..file.pieces.len()).collect();
    rows.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    let most = chosen.len() + MAX_SPANS;
    for row in rows {
        let share = (doubt * shares[row]).min(chosen.last().map_or(1.0, |last| last.share));
        if chosen.len() >= most || (!chosen.is_empty() && share * file_probability < MIN_CONFIDENCE) {
            break;
        }
        let mut choice = Choice::of_piece(file, row, share);
        // A span that begins in the middle of a piece leaves the top of it to be offered.
        if let Some(pointed) = chosen
            .iter()
            .find(|other| choice.lines.holds(other.lines.first - 1) && other.lines.last >= choice.lines.last)
        {
            choice.lines.last = choice.lines.last.min(pointed.lines.first - 1);
        }
        if is_free(choice.lines, &chosen) {
            chosen.push(choice);
        }
    }
    chosen
}

/// Divides a lead's probability among its places, by what the model thinks of them, and keeps them in their order.
fn share_out(choices: &mut [Choice], probability: f32) {
    const MIN_CLAIM: f32 = 0.02;
    let total: f32 = choices.iter().map(|choice| choice.share + MIN_CLAIM).sum();
    let mut shares: Vec<f32> =
        choices.iter().map(|choice| (probability * (choice.share + MIN_CLAIM) / total).max(choice.share)).collect();
    shares.sort_by(|a, b| b.total_cmp(a));
    choices.iter_mut().zip(shares).for_each(|(choice, share)| choice.share = share);
}
