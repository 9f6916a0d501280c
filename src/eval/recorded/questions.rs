//! Chooses the recorded prompts that have a right answer, and counts the others by the reason.

use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::turns::{Turn, may_be_cut, turns};
use crate::base::rel_path::RelPath;
use crate::eval::cases::Case;
use crate::git::history::TreeReader;
use crate::git::timeline::Timeline;
use crate::memory::event::Event;

/// Each costs a sleep and maybe a commit's index, and more would hardly narrow the margin.
pub const MAX_QUESTIONS: usize = 1000;

#[derive(Default)]
pub struct Questions {
    /// Oldest first, each with the position of its prompt among the events.
    pub cases: Vec<(usize, Case)>,
    /// How many prompts the log has.
    pub prompts: usize,
    pub left_out: LeftOut,
    /// How many cases are older than every commit, and so are asked of one that may hold their answers.
    pub before_history: usize,
    /// How many cases have only the start of their prompt.
    pub cut: usize,
}

/// Numbers of prompts.
#[derive(Default, Serialize)]
pub struct LeftOut {
    pub no_edit: usize,
    pub reverted: usize,
    /// The commit of their time had none of their files.
    pub new_files: usize,
    pub gone_files: usize,
    /// They came before the newest `MAX_QUESTIONS`.
    pub older: usize,
}

impl Questions {
    /// The events are in the order of time.
    pub fn choose(root: &Path, events: &[Event]) -> Result<Self> {
        let no_past = "there is no commit, and so no past state of the files to ask the prompts of";
        let timeline = Timeline::read(root).context(no_past)?;
        let (start_time, start) = timeline.start().context(no_past)?;
        let reader = TreeReader::open(root)?;
        let (mut listed_commit, mut committed) = ("", FxHashSet::<RelPath>::default());

        let turns = turns(events);
        let mut chosen = Self { prompts: turns.len(), ..Self::default() };
        for Turn { position, query, mut files, has_revert } in turns.into_iter().rev() {
            let (prompt, left_out) = (&events[position], &mut chosen.left_out);
            if chosen.cases.len() == MAX_QUESTIONS {
                left_out.older += 1;
                continue;
            }
            if files.is_empty() {
                *(if has_revert { &mut left_out.reverted } else { &mut left_out.no_edit }) += 1;
                continue;
            }
            files.retain(|file| file.to_path(root).is_file());
            if files.is_empty() {
                left_out.gone_files += 1;
                continue;
            }
            let commit = timeline.before(prompt.time).unwrap_or(start);
            if commit != listed_commit {
                committed = reader.files(commit)?.into_iter().map(|(path, _)| path).collect();
                listed_commit = commit;
            }
            files.retain(|file| committed.contains(file));
            if files.is_empty() {
                left_out.new_files += 1;
                continue;
            }
            chosen.cut += usize::from(prompt.kind.cue().is_some_and(may_be_cut));
            chosen.before_history += usize::from(prompt.time < start_time);
            let (commit, session, time) = (commit.to_owned(), prompt.session.clone(), Some(prompt.time));
            chosen.cases.push((position, Case { commit, query, files, session, time, ..Case::default() }));
        }
        chosen.cases.reverse();
        Ok(chosen)
    }
}
