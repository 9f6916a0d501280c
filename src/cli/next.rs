//! `brainbox next`: what comes next?

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Outcome;
use super::answer::AnswerArgs;
use crate::client::Client;
use crate::location::Location;
use crate::protocol::NextRequest;

#[derive(clap::Args)]
pub struct Args {
    /// The files in hand [default: those of the session, or of the one that was active last]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    answer: AnswerArgs,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let resolve = |path: &PathBuf| {
        let file = location.cwd.join(path);
        ensure!(file.is_file(), "{} is not a file", path.display());
        location.relative(&file).with_context(|| format!("{} is outside the workspace", path.display()))
    };
    let paths = args.paths.iter().map(resolve).collect::<Result<_>>()?;
    let request =
        NextRequest { paths, limit: args.answer.limit(), asker: args.answer.asker(), explain: args.answer.explain };
    args.answer.print(Client::new(location).next(request)?, location)
}
