//! `brainbox eval --log`: what the memory is worth on the prompts that it has recorded.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use serde_json::json;

use super::figures;
use crate::base::text::counted;
use crate::engine::config::Config;
use crate::eval::recorded::{LeftOut, MAX_QUESTIONS, Measured, Questions, Recording, Worth};
use crate::eval::{Case, Mechanism};
use crate::frontend::share::exchange::{self, Excluded};
use crate::memory::event::EventKind;
use crate::protocol::Answer;
use crate::rank::model::Models;
use crate::workspace::location::Location;

/// With fewer, a share may be off by more than ten points.
const ENOUGH_PROMPTS: usize = 100;

const LEGEND: &str = "\
Each prompt was asked in its session, of the commit of its time, before the memory learned what followed it.
A result is right if the session edited that file in that turn.
  content alone      the files' words and names
  without memory     those and the git history
  with memory        those and all the use that was recorded before the prompt
  cases              the prompts that were asked
  top-N              the percentage of them with a right file among the first N results
  NDCG@10            how near the top all the right files were, from 0 to 1
  sure, right        the percentage with a confidence above 0.7, and how often the first result of those was right
  calibration error  the mean gap between the confidence and how often it came true, from 0 to 1
  give or take       the 95% margin; a gain or a loss within it may be chance";

pub struct Report {
    questions: Questions,
    measured: Measured,
}

/// `on_answer` gets each case with the answer that the whole memory gave.
pub fn measure(
    location: &Location,
    models: &Models,
    without: &[Mechanism],
    on_answer: impl Fn(&ProgressBar, &Case, &Answer),
) -> Result<Report> {
    ensure!(location.git.is_some(), "{} is not a git repository, so it has no past", location.root.display());
    let mut events = Vec::new();
    exchange::each_event(location, &Excluded::new([]), |event| {
        events.push(event);
        Ok(())
    })?;
    ensure!(
        events.iter().any(|event| matches!(event.kind, EventKind::Prompt { .. })),
        "the memory has no prompts yet; `brainbox setup` connects an agent, and `brainbox import --from` reads its \
         past sessions"
    );
    let recording = Recording::new(&location.root, models, Config::load(&location.state_dir).rates, events)?;
    let Questions { cases, prompts, left_out, .. } = &recording.questions;
    if cases.is_empty() {
        let reasons = reasons(left_out).join(", ");
        bail!("the memory has {}, and none with a right answer to score: {reasons}", counted(*prompts, "prompt"));
    }

    let mut mechanisms = Vec::new();
    for mechanism in without {
        if !mechanisms.contains(mechanism) {
            mechanisms.push(*mechanism);
        }
    }
    let bar = ProgressBar::new((cases.len() * (1 + mechanisms.len())) as u64).with_finish(ProgressFinish::AndClear);
    let measured = recording.measure(&mechanisms, |lacking, case, answer| {
        bar.inc(1);
        if lacking.is_none() {
            on_answer(&bar, case, answer);
        }
    })?;
    Ok(Report { questions: recording.questions, measured })
}

impl Report {
    /// Why its figures may mislead.
    pub fn warnings(&self) -> Vec<String> {
        let (asked, before_history) = (self.questions.cases.len(), self.questions.before_history);
        let mut warnings = Vec::new();
        if asked < ENOUGH_PROMPTS {
            let asked = counted(asked, "prompt");
            warnings
                .push(format!("only {asked} could be scored, which is too few to trust; it takes {ENOUGH_PROMPTS}"));
        }
        if before_history > 0 {
            let early = counted(before_history, "prompt");
            warnings.push(format!("the oldest commit stood in for {early} from before it, and may hold the answers"));
        }
        if self.questions.cut > 0 {
            let long = counted(self.questions.cut, "long prompt");
            warnings.push(format!("the log has only the start and the main words of {long}, which lowers every row"));
        }
        warnings
    }

    pub fn to_json(&self) -> serde_json::Value {
        let (Questions { prompts, left_out, .. }, Measured { rows, worth }) = (&self.questions, &self.measured);
        json!({"rows": rows, "worth": worth, "prompts": prompts, "left_out": left_out})
    }

    pub fn print(&self) -> Result<()> {
        let Questions { cases, prompts, left_out, .. } = &self.questions;
        let mut out = io::stdout().lock();
        writeln!(out, "Asked {} of {} in the log.", cases.len(), counted(*prompts, "prompt"))?;
        for reason in reasons(left_out) {
            writeln!(out, "  left out: {reason}")?;
        }
        writeln!(out)?;
        figures::print_table(&self.measured.rows)?;
        writeln!(out)?;
        for Worth { name, top1, margin } in &self.measured.worth {
            writeln!(out, "Worth of {name}: {top1:+.1} points of top-1, give or take {margin:.1}")?;
        }
        Ok(writeln!(out, "\n{LEGEND}")?)
    }
}

fn reasons(left_out: &LeftOut) -> Vec<String> {
    let reasons = [
        (left_out.no_edit, "whose turn edited nothing"),
        (left_out.reverted, "whose edits were all reverted"),
        (left_out.new_files, "whose files were new: made by the turn, or not yet committed"),
        (left_out.gone_files, "whose files no longer exist"),
        (left_out.older, &format!("from before the newest {MAX_QUESTIONS} that could be asked")),
    ];
    reasons.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}")).collect()
}
