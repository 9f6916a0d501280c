//! `brainbox next`: what comes next?

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;

use super::answer::{AnswerArgs, OutputForm};
use super::{Outcome, warn};
use crate::frontend::folder::Folder;
use crate::protocol::{Answer, NextRequest};
use crate::workspace::location::Location;

const EXAMPLES: &str = "Examples:
  brainbox next src/cart.py
  brainbox next --changed
  brainbox next --session a1 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The files in hand [default: those of the session, or of the one that was active last]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Name what usually changes with the uncommitted changes, and has not
    #[arg(long, conflicts_with = "paths")]
    changed: bool,
    #[command(flatten)]
    answer: AnswerArgs,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let folder = Folder::new(location);
    let paths = if args.changed {
        folder.uncommitted()?
    } else {
        args.paths.iter().map(|path| location.name_of_file(path)).collect::<Result<_>>()?
    };
    let AnswerArgs { limit, explain, .. } = args.answer;
    let (form, asker) = (args.answer.form(), args.answer.asker());
    if args.changed && paths.is_empty() {
        warn("there are no uncommitted changes to start from");
        return args.answer.print(Answer::default(), form, location);
    }
    let answer = folder.next(NextRequest { paths, is_change: args.changed, limit, asker, explain })?;
    if answer.hits.is_empty() && args.changed {
        warn("nothing else usually changes with the uncommitted changes");
    } else if answer.hits.is_empty() && form != OutputForm::Json && io::stdout().is_terminal() {
        warn("nothing found: `next` goes by the files that you name, or that were used last");
    }
    args.answer.print(answer, form, location)
}
