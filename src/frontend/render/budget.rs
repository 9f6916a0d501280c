//! Counts tokens, and holds a list of results to a number of them.

use crate::protocol::Answer;

/// Paths and code take more tokens than prose, so this errs on the safe side.
pub const BYTES_PER_TOKEN: usize = 3;

pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// Drops the last results until `render` fits the budget, and says so in the note. The first result always stays.
pub fn fit(answer: &mut Answer, budget: usize, render: impl Fn(&Answer) -> String) {
    let note = answer.note.as_ref().map_or(String::new(), |note| format!("{note}; "));
    while answer.hits.len() > 1 && tokens(&render(answer)) > budget {
        answer.hits.pop();
        answer.more += 1;
        answer.note = Some(format!("{note}cut to fit {budget} tokens"));
    }
}
