//! `brainbox uses`: where is this symbol defined and used?

use std::io::{self, Write};

use anyhow::Result;

use super::{Outcome, warn};
use crate::frontend::folder::Folder;
use crate::frontend::render;
use crate::protocol::uses::UsesRequest;
use crate::workspace::location::Location;

const EXAMPLES: &str = "Examples:
  brainbox uses open_socket
  brainbox uses -g '!tests' Cart.add_item";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A name, alone or as code writes it: `Cart.add_item`, `net::dial()`, `$total`
    symbol: String,
    /// Only files that match GLOB, or with `!GLOB` do not; as in .gitignore at the workspace's root
    #[arg(short, long)]
    glob: Vec<String>,
    /// Show at most N uses, and count the rest
    #[arg(short = 'n', long, value_name = "N", value_parser = super::at_least_one)]
    limit: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Show what fits in about so many tokens, and count the rest; 2000 without -n and --json
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let default_budget = if args.json || args.limit.is_some() { usize::MAX } else { render::uses::DEFAULT_BUDGET };
    let budget = args.budget.unwrap_or(default_budget);
    let limit = args.limit.unwrap_or(usize::MAX).min(render::uses::limit_for(budget));
    let request = UsesRequest { symbol: args.symbol, limit, globs: args.glob.clone(), nested_at: None };
    let answer = Folder::new(location).uses(request)?;
    if args.json {
        io::stdout().write_all(render::uses::json(&answer, budget).as_bytes())?;
        render::uses::remarks(&answer).iter().for_each(|remark| warn(remark));
    } else {
        io::stdout().write_all(render::uses::text(&answer, location, budget).as_bytes())?;
    }
    let outcome = if answer.is_empty() { Outcome::NothingFound } else { Outcome::Done };
    super::no_files::explain(outcome, args.glob, Vec::new(), location)
}
