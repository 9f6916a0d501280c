//! Counts tokens, and holds a list of results to a number of them.

use crate::protocol::{Answer, Precedent};

/// Paths and code take more tokens than prose, so this errs on the safe side.
pub const BYTES_PER_TOKEN: usize = 3;

pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// Drops the last results until `render` fits the budget, and says so in the note. The first result always stays.
pub fn fit(answer: &mut Answer, budget: usize, render: impl Fn(&Answer) -> String) {
    if tokens(&render(answer)) > budget {
        fit_commits(answer, budget);
    }
    while answer.hits.len() > 1 && tokens(&render(answer)) > budget {
        answer.hits.pop();
        answer.more += 1;
        note_cut(answer, budget);
    }
}

/// Drops the last commits until the rest take no more than their share of the budget, and says so in the note.
pub(super) fn fit_commits(answer: &mut Answer, budget: usize) {
    const FRAME_BYTES: usize = 40;
    let bytes = |commit: &Precedent| {
        FRAME_BYTES + commit.subject.len() + commit.files.iter().map(|file| file.as_str().len() + 3).sum::<usize>()
    };
    while answer.commits.iter().map(bytes).sum::<usize>() > room_for_commits(budget) {
        answer.commits.pop();
        note_cut(answer, budget);
    }
}

/// In bytes. The results matter more.
pub(super) fn room_for_commits(budget: usize) -> usize {
    budget.saturating_mul(BYTES_PER_TOKEN) / 4
}

fn note_cut(answer: &mut Answer, budget: usize) {
    let cut = format!("cut to fit {budget} tokens");
    match &mut answer.note {
        Some(note) if note.contains(&cut) => {}
        Some(note) => *note = format!("{note}; {cut}"),
        None => answer.note = Some(cut),
    }
}
