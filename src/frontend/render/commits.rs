//! The past commits of an answer, each as a checklist of its files.

use super::paths::path;
use crate::base::text::printable;
use crate::protocol::{Answer, Precedent};
use crate::workspace::location::Location;

const MAX_FILES: usize = 12;
const MAX_SUBJECT_BYTES: usize = 100;

/// Two lines for each commit, in at most `room` bytes. The closest has the first claim to them.
pub fn commits(answer: &Answer, location: &Location, room: usize) -> String {
    let mut text = String::new();
    for commit in &answer.commits {
        let mut forms = (1..=commit.files.len().min(MAX_FILES)).rev().map(|shown| checklist(commit, shown, location));
        let Some(form) = forms.find(|form| text.len() + form.len() <= room) else { break };
        text += &form;
    }
    text
}

fn checklist(commit: &Precedent, shown: usize, location: &Location) -> String {
    let subject = &commit.subject[..commit.subject.floor_char_boundary(MAX_SUBJECT_BYTES)];
    let cut = if subject.len() < commit.subject.len() { "…" } else { "" };
    let files: Vec<String> = commit.files[..shown].iter().map(|file| path(file, location)).collect();
    let rest = commit.files.len() - shown;
    let rest = if rest > 0 { format!(" and {rest} more") } else { String::new() };
    format!(
        "similar commit {}: {}{cut}\n    changed {}{rest}\n",
        commit.id,
        printable(subject.as_bytes()),
        files.join(", ")
    )
}
