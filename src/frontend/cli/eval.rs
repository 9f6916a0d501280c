//! `brainbox eval`: what the ranking is worth on this repository.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;

use super::cases::CaseArgs;
use super::{Outcome, eval_log, figures, weights};
use crate::eval::{self, Case, Mechanism, Replay};
use crate::protocol::Answer;
use crate::rank::model::Models;
use crate::workspace::location::Location;

/// How much of a query `--misses` shows.
const SHOWN_QUERY_CHARS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cases: CaseArgs,
    /// Or replay the prompts that the memory has recorded, with and without the memory
    #[arg(long, conflicts_with_all = ["cases", "repo", "commits"])]
    log: bool,
    /// Turn a mechanism off, to see what it is worth; may be repeated
    #[arg(long, value_name = "MECHANISM")]
    without: Vec<Mechanism>,
    /// Use the weights in DIR, as `train` writes them
    #[arg(long, value_name = "DIR", hide = true)]
    weights: Option<PathBuf>,
    /// List on stderr the cases whose first result is wrong
    #[arg(long)]
    misses: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let models = weights::load(args.weights.as_deref())?;
    if args.log {
        return run_on_log(&args, location, &models);
    }
    let (cases, bar) = args.cases.read(location)?;
    let mut replay = Replay::new(&location.root, &models, &args.without)?;
    let rows = eval::measure(&mut replay, &cases, |case, answer| {
        bar.inc(1);
        if args.misses {
            report_miss(&bar, case, answer);
        }
    })?;
    drop(bar);
    if args.json {
        figures::print_json(&rows)?;
    } else {
        figures::print_table(&rows)?;
    }
    Ok(Outcome::Done)
}

fn run_on_log(args: &Args, location: &Location, models: &Models) -> Result<Outcome> {
    let report = eval_log::measure(location, models, &args.without, |bar, case, answer| {
        if args.misses {
            report_miss(bar, case, answer);
        }
    })?;
    if args.json {
        write!(io::stdout(), "{}", super::json_line(&report.to_json())?)?;
    } else {
        report.print()?;
    }
    report.warnings().iter().for_each(|warning| super::warn(warning));
    Ok(Outcome::Done)
}

fn report_miss(bar: &ProgressBar, case: &Case, answer: &Answer) {
    let rank = answer.hits.iter().position(|hit| case.files.contains(&hit.path));
    if rank != Some(0) && !case.files.is_empty() {
        let query: String = case.query.lines().next().unwrap_or("").chars().take(SHOWN_QUERY_CHARS).collect();
        let rank = rank.map_or("none".to_owned(), |rank| (rank + 1).to_string());
        let first = answer.hits.first().map_or("nothing".to_owned(), |hit| hit.path.to_string());
        bar.suspend(|| super::warn(&format!("rank {rank}: {query:?} wants {}, got {first}", case.files[0])));
    }
}
