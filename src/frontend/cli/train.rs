//! `brainbox train`: fits the weights that ship.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::cases::CaseArgs;
use super::{Outcome, figures, weights};
use crate::eval::{self, Collection, Examples, Replay, Settings};
use crate::rank::model::Target;
use crate::workspace::location::Location;

#[derive(clap::Subcommand)]
pub enum TrainCommand {
    /// Replay cases in this repository, and write their candidates' features to a file
    Collect(CollectArgs),
    /// Fit a model to collected examples
    Fit(FitArgs),
}

#[derive(clap::Args)]
pub struct CollectArgs {
    /// The file to write
    out: PathBuf,
    #[command(flatten)]
    cases: CaseArgs,
    /// The kind of case, which gets its own figures [default: the name of the cases' file, or "commits"]
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// The models to collect for [default: all]
    #[arg(long = "for", value_name = "MODEL", value_delimiter = ',')]
    targets: Vec<Target>,
    /// Use the weights in DIR, since later models have the answers of earlier ones as features
    #[arg(long, value_name = "DIR")]
    weights: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct FitArgs {
    /// Which model
    target: Target,
    /// Files that `train collect` wrote
    #[arg(required = true)]
    examples: Vec<PathBuf>,
    /// Write the weights, fitted on all the examples, to FILE
    #[arg(long, value_name = "FILE", required_unless_present = "folds")]
    out: Option<PathBuf>,
    /// Deal the repositories into N folds, and print the figures of each with weights fitted on the others
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    folds: Option<u16>,
    /// Fit without these features
    #[arg(long, value_name = "FEATURE", value_delimiter = ',')]
    without: Vec<String>,
    /// Hidden units; 0 is a linear model
    #[arg(long, value_name = "N", default_value_t = 24)]
    units: u8,
    /// Average so many fits from different random starts
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    starts: u64,
    /// Batches of 32 examples to learn from
    #[arg(long, value_name = "N", default_value_t = 2500)]
    steps: usize,
    /// The pull of the weights towards zero
    #[arg(long, default_value_t = 0.004)]
    penalty: f32,
}

pub fn run(command: TrainCommand, location: impl Fn() -> Result<Location>) -> Result<Outcome> {
    match command {
        TrainCommand::Collect(args) => collect(args, &location()?)?,
        TrainCommand::Fit(args) => fit(args)?,
    }
    Ok(Outcome::Done)
}

fn collect(args: CollectArgs, location: &Location) -> Result<()> {
    let (cases, bar) = args.cases.read(location)?;
    let from_file = args.cases.cases.as_ref().and_then(|file| Some(file.file_stem()?.to_string_lossy().into_owned()));
    let group = args.group.or(from_file).unwrap_or_else(|| "commits".to_owned());
    let repository = location.root.file_name().unwrap_or_default().to_string_lossy();
    let models = weights::load(args.weights.as_deref())?;
    let targets = if args.targets.is_empty() { clap::ValueEnum::value_variants() } else { &args.targets[..] };
    let mut collection = Collection { examples: Examples::new(&repository), targets, group: &group };
    collection.collect(&mut Replay::new(&location.root, &models, &[])?, &cases, || bar.inc(1))?;
    collection.examples.write(&args.out)
}

fn fit(args: FitArgs) -> Result<()> {
    let names = args.target.features();
    let column = |name: &String| {
        names
            .iter()
            .position(|known| known == name)
            .with_context(|| format!("{name} is not one of {}", names.join(", ")))
    };
    let blanked = args.without.iter().map(column).collect::<Result<Vec<_>>>()?;
    let mut sets = args.examples.iter().map(|path| Examples::read(path, args.target)).collect::<Result<Vec<_>>>()?;
    sets.iter_mut().for_each(|set| set.blank(args.target, &blanked));
    let settings = Settings {
        units: args.units.into(),
        starts: args.starts,
        steps: args.steps,
        penalty: args.penalty,
        only_in_favour: args.target.only_in_favour(),
    };
    let validation = args.folds.map(|folds| eval::cross_validate(&sets, args.target, settings, folds.into()));
    if let Some(validation) = &validation {
        figures::print_table(&validation.rows)?;
    }
    if let Some(out) = args.out {
        let model = eval::fit_all(&sets, args.target, settings, validation.as_ref())
            .context("there are no examples for this model")?;
        std::fs::write(&out, model.to_json(names)).with_context(|| format!("cannot write {}", out.display()))?;
    }
    Ok(())
}
