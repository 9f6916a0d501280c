//! The tables that the models would score for a question, as examples for the trainer.

use std::collections::BTreeMap;

use anyhow::Result;

use super::features::{Feature, Place, Table};
use super::files::rank_files;
use super::fitting::examples::{Example, Examples};
use super::model::Target;
use super::query::template::without_template;
use super::ranking::Ranking;
use super::request::{Asked, Timing};
use super::spans::{self, Wanted};
use super::{Scope, hint, next};
use crate::base::rel_path::RelPath;
use crate::index::FileId;
use crate::protocol::{FindRequest, Lines, NextRequest};

/// How many of a case's files give an example of spans.
const MAX_FILES: usize = 3;

/// Adds examples for some of the models, to one group.
pub struct Collector<'a> {
    pub examples: &'a mut Examples,
    pub targets: &'a [Target],
    pub group: &'a str,
}

/// What followed a question.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    /// The right answers. A turn that edits nothing has none, and teaches only about hints.
    pub files: &'a [RelPath],
    /// The files of which a hint would have been welcome.
    pub touched: &'a [RelPath],
}

impl Collector<'_> {
    pub fn find(&mut self, scope: &Scope, request: &FindRequest, timing: Timing, outcome: Outcome) -> Result<()> {
        let own_text = without_template(&request.query, scope.network);
        let asked = Asked::read(scope, &own_text, request.asker.session.as_deref(), timing);
        let ranked = rank_files(scope, request, &asked)?;
        let is_small_talk = outcome.files.is_empty() && request.asker.session.is_none();
        if let Some(searched) = &ranked.searched
            && (is_small_talk || !outcome.files.is_empty())
        {
            self.add_files(scope, Target::Find, &searched.content, outcome.files);
            if let Some(table) = &searched.usage {
                self.add_files(scope, Target::Usage, table, outcome.files);
            }
            self.add_claims(scope, &ranked.ranking, outcome.files);
        }
        if timing == Timing::Prompt && asked.has_subject() {
            self.add_hint(scope, hint::propose_for_prompt(scope, &asked, &ranked), outcome.touched);
        }
        Ok(())
    }

    pub fn next(&mut self, scope: &Scope, request: &NextRequest, outcome: Outcome) {
        if self.targets.contains(&Target::Next) && !outcome.files.is_empty() {
            self.add_files(scope, Target::Next, &next::next_candidates(scope, request), outcome.files);
        }
        if self.targets.contains(&Target::Hint) {
            self.add_hint(scope, hint::propose_after_use(scope, request), outcome.touched);
        }
    }

    /// The claim that one task is followed by some files.
    pub fn sequels(&mut self, scope: &Scope, request: &NextRequest, followed: &[RelPath]) {
        if self.targets.contains(&Target::Lead) {
            self.add_claims(scope, &next::rank_files(scope, request), followed);
        }
    }

    pub fn spans(&mut self, scope: &Scope, query: &str, changed: &BTreeMap<RelPath, Vec<Lines>>) {
        let own_text = without_template(query, scope.network);
        let asked = Asked::read(scope, &own_text, None, Timing::Search);
        let wanted = Wanted::of(asked.query());
        let files = changed.iter().filter_map(|(path, lines)| Some((scope.index.id_of(path.as_str())?, lines)));
        for (file, changed) in files.take(MAX_FILES) {
            let frames = asked.mentions.files.get(&file).map_or(&[][..], |mention| &mention.frames);
            let Some((table, pieces)) = spans::candidates(scope, file, &wanted, frames) else { continue };
            // Lines that were added after an empty one count for the piece above them.
            let reach =
                |row: usize| Lines { last: pieces.get(row + 1).map_or(u32::MAX, |next| next.first - 1), ..pieces[row] };
            let mut rights: Vec<usize> =
                (0..pieces.len()).filter(|&row| changed.iter().any(|lines| lines.overlaps(reach(row)))).collect();
            // A changed import follows from the change, and nobody is looking for it.
            if rights.iter().any(|&row| table[(row, Place::IsImports)] == 0.0) {
                rights.retain(|&row| table[(row, Place::IsImports)] == 0.0);
            }
            if !rights.is_empty() {
                self.examples
                    .add(Target::Span, Example::new(&table, |row| rights.contains(&row), rights.len(), self.group));
            }
        }
    }

    fn add_files<F: Feature>(&mut self, scope: &Scope, target: Target, table: &Table<F>, wanted: &[RelPath]) {
        if self.targets.contains(&target) && !table.candidates.is_empty() {
            let is_right = |file: FileId| wanted.contains(scope.path(file));
            self.examples.add(target, Example::new(table, is_right, wanted.len(), self.group));
        }
    }

    fn add_claims(&mut self, scope: &Scope, ranking: &Ranking, wanted: &[RelPath]) {
        if self.targets.contains(&Target::Lead) {
            for (table, files) in &ranking.claims {
                let is_right = files.iter().any(|&file| wanted.contains(scope.path(file)));
                self.examples.add(Target::Lead, Example::new(table, |()| is_right, 1, self.group));
            }
        }
    }

    fn add_hint(&mut self, scope: &Scope, proposal: Option<hint::Proposal>, touched: &[RelPath]) {
        if self.targets.contains(&Target::Hint)
            && let Some(proposal) = proposal
        {
            let is_right = proposal.entries.iter().any(|entry| touched.contains(scope.path(entry.file)));
            self.examples.add(Target::Hint, Example::new(&proposal.table, |()| is_right, 1, self.group));
        }
    }
}
