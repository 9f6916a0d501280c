//! `brainbox next`: what comes next?

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use super::answer::AnswerArgs;
use crate::ipc::client::Client;
use crate::protocol::NextRequest;
use crate::workspace::location::Location;

const EXAMPLES: &str = "Examples:
  brainbox next src/cart.py
  brainbox next --session a1 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The files in hand [default: those of the session, or of the one that was active last]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    answer: AnswerArgs,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let paths = args.paths.iter().map(|path| location.name_of_file(path)).collect::<Result<_>>()?;
    let request =
        NextRequest { paths, limit: args.answer.limit, asker: args.answer.asker(), explain: args.answer.explain };
    args.answer.print(Client::new(location).next(request)?, args.answer.form(), location)
}
