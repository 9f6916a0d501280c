//! Replays cases, and keeps their candidates' features for the fitter.

use anyhow::Result;
use fastrand::Rng;

use super::cases::Case;
use super::made_up;
use super::replay::{Moment, Replay, path_of};
use crate::base::rel_path::RelPath;
use crate::protocol::{Asker, FindRequest, NextRequest, ReportKind};
use crate::rank::fitting::examples::{CONTENT_ALONE, Examples, MADE_UP, UNANSWERED};
use crate::rank::model::Target;
use crate::rank::workings::{Collector, Outcome};
use crate::rank::{Scope, Timing};

/// Small talk and questions about other things, written for this project. They teach "none of these".
const UNANSWERABLE: &str = include_str!("unanswerable.txt");
/// One case in so many also gives questions that are made up.
const MADE_UP_EVERY: usize = 4;
const LIMIT: usize = 16;

/// Collects one repository's examples.
pub struct Collection<'a> {
    pub examples: Examples,
    /// The models to collect for.
    pub targets: &'a [Target],
    pub group: &'a str,
}

impl Collection<'_> {
    pub fn collect(&mut self, replay: &mut Replay, cases: &[Case], mut on_done: impl FnMut()) -> Result<()> {
        let mut rng = Rng::with_seed(cases.len() as u64);
        for (number, case) in cases.iter().enumerate() {
            replay.move_to(case)?;
            let asker = replay.asker(case.session.as_deref());
            self.ask_without_use(replay, case, &asker)?;
            if self.targets.contains(&Target::Span) {
                // The model has to serve with and without a memory of the file's definitions.
                let scope = if number % 2 == 0 { replay.scope() } else { replay.unused_scope() };
                self.collector(&[Target::Span], self.group).spans(&scope, &case.query, &case.lines);
            }
            if self.targets.iter().all(|target| matches!(target, Target::Find | Target::Span)) {
                let steps = if case.steps.is_empty() { &case.edits() } else { &case.steps };
                steps
                    .iter()
                    .filter(|step| path_of(step).is_some())
                    .for_each(|step| replay.report(&asker, step.clone()));
                replay.report(&asker, ReportKind::End);
            } else {
                let makes_up = number % MADE_UP_EVERY == 0 && case.session.is_none();
                if makes_up {
                    self.ask_look_ups(replay, case, &mut rng)?;
                    self.ask_follow_up(replay, case, &mut rng)?;
                }
                self.play(replay, case, &asker, number)?;
                if makes_up {
                    self.ask_again(replay, case, &mut rng)?;
                }
            }
            on_done();
        }
        // Every other line is asked with no history, and the number of cases decides which.
        let scopes = [replay.unused_scope(), replay.content_scope()].into_iter().cycle().skip(cases.len());
        for (line, scope) in UNANSWERABLE.lines().zip(scopes) {
            let request = request(line, &Asker::default());
            self.ask(&[Target::Find], UNANSWERED, &scope, &request, &[])?;
            self.ask(&[Target::Usage], UNANSWERED, &replay.scope(), &request, &[])?;
        }
        Ok(())
    }

    /// The first stage knows nothing of sessions, so of their turns it learns only from those that open one.
    fn ask_without_use(&mut self, replay: &Replay, case: &Case, asker: &Asker) -> Result<()> {
        let session = asker.session.as_deref().and_then(|name| replay.scope().network.session(name));
        if case.files.is_empty() || session.is_some_and(|session| !session.visits.is_empty()) {
            return Ok(());
        }
        let request = FindRequest { globs: case.globs.clone(), ..request(&case.query, &Asker::default()) };
        // One model serves with and without a history, so it has to see both.
        self.ask(&[Target::Find], self.group, &replay.unused_scope(), &request, &case.files)?;
        self.ask(
            &[Target::Find],
            &format!("{}{CONTENT_ALONE}", self.group),
            &replay.content_scope(),
            &request,
            &case.files,
        )
    }

    fn play(&mut self, replay: &mut Replay, case: &Case, asker: &Asker, number: usize) -> Result<()> {
        let steps = match &case.steps[..] {
            [] if number % 2 == 1 && !case.lines.is_empty() => case.edits_and_a_search(),
            [] => [ReportKind::Prompt { text: case.query.clone() }].into_iter().chain(case.edits()).collect(),
            steps => steps.to_vec(),
        };
        let touched: Vec<RelPath> = steps.iter().filter_map(path_of).chain(&case.files).cloned().collect();
        let request = FindRequest { globs: case.globs.clone(), ..request(&case.query, asker) };
        let (targets, group) = (self.only(&[Target::Usage, Target::Lead, Target::Hint]), self.group);
        let mut collector = Collector { examples: &mut self.examples, targets: &targets, group };
        if !targets.is_empty() {
            collector.find(
                &replay.scope(),
                &request,
                Timing::Prompt,
                Outcome { files: &case.files, touched: &touched },
            )?;
        }
        if case.session.is_some() && !touched.is_empty() {
            collector.sequels(&replay.scope(), &next_request(asker), &touched);
        }
        replay.play(asker, &steps, |scope, moment| self.ask_in_mid_turn(scope, &moment))
    }

    fn ask_in_mid_turn(&mut self, scope: &Scope, moment: &Moment) -> Result<()> {
        let (files, group) =
            (moment.wanted.map_or(&[][..], std::slice::from_ref), format!("{} in mid-turn", self.group));
        match moment.search {
            Some(text) => self.ask(&[Target::Usage], &group, scope, &request(text, moment.asker), files)?,
            None => {
                let (targets, outcome) =
                    (self.only(&[Target::Next, Target::Hint]), Outcome { files, touched: &moment.later });
                self.collector(&targets, &group).next(scope, &next_request(moment.asker), outcome);
            }
        }
        Ok(())
    }

    fn ask_look_ups(&mut self, replay: &Replay, case: &Case, rng: &mut Rng) -> Result<()> {
        if self.targets.contains(&Target::Lead) {
            for (query, file) in made_up::look_ups(&replay.scope(), case, rng) {
                let request = request(&query, &Asker::default());
                self.ask(&[Target::Lead], &format!("look-ups{MADE_UP}"), &replay.unused_scope(), &request, &[file])?;
            }
        }
        Ok(())
    }

    fn ask_again(&mut self, replay: &mut Replay, case: &Case, rng: &mut Rng) -> Result<()> {
        let targets = self.only(&[Target::Usage, Target::Lead, Target::Hint]);
        let again = FindRequest {
            globs: case.globs.clone(),
            ..request(&made_up::reworded(&case.query, rng), &replay.asker(None))
        };
        let outcome = Outcome { files: &case.files, touched: &case.files };
        self.collector(&targets, &format!("asked again{MADE_UP}")).find(
            &replay.scope(),
            &again,
            Timing::Prompt,
            outcome,
        )
    }

    fn ask_follow_up(&mut self, replay: &mut Replay, case: &Case, rng: &mut Rng) -> Result<()> {
        let Some(follow_up) = made_up::follow_up(case, rng) else { return Ok(()) };
        replay.aside(|replay| {
            let asker = replay.asker(None);
            follow_up.before.into_iter().for_each(|step| replay.report(&asker, step));
            let (request, files) = (request(&follow_up.query, &asker), &[follow_up.wanted]);
            let timing = if rng.bool() { Timing::Prompt } else { Timing::Search };
            let targets = self.only(&[Target::Usage, Target::Hint]);
            let group = format!("follow-ups{MADE_UP}");
            self.collector(&targets, &group).find(&replay.scope(), &request, timing, Outcome { files, touched: files })
        })
    }

    fn ask(
        &mut self,
        targets: &[Target],
        group: &str,
        scope: &Scope,
        request: &FindRequest,
        files: &[RelPath],
    ) -> Result<()> {
        let targets = self.only(targets);
        if targets.is_empty() {
            return Ok(());
        }
        self.collector(&targets, group).find(scope, request, Timing::Search, Outcome { files, touched: files })
    }

    fn collector<'s>(&'s mut self, targets: &'s [Target], group: &'s str) -> Collector<'s> {
        Collector { examples: &mut self.examples, targets, group }
    }

    /// Those of some models that it collects for.
    fn only(&self, targets: &[Target]) -> Vec<Target> {
        targets.iter().copied().filter(|target| self.targets.contains(target)).collect()
    }
}

fn request(query: &str, asker: &Asker) -> FindRequest {
    FindRequest { query: query.to_owned(), limit: LIMIT, asker: asker.clone(), ..FindRequest::default() }
}

fn next_request(asker: &Asker) -> NextRequest {
    NextRequest { asker: asker.clone(), ..NextRequest::default() }
}
