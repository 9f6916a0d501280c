//! `brainbox hook`: the command that agents run on each event. It exits 0 whatever happens.

use std::path::Path;

use crate::engine::config::Hints;
use crate::frontend::agents::{Agent, hook};
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Args {
    /// The agent whose event is on stdin
    #[arg(long, value_name = "AGENT")]
    client: Agent,

    /// Which hints to give, whatever config.toml says; the variable BRAINBOX_HINTS overrides it
    #[arg(long, value_name = "LEVEL", value_enum)]
    hints: Option<Hints>,
}

pub fn run(args: Args, root: Option<&Path>) -> ! {
    hook::run(args.client, args.hints, root)
}

/// Notes a usage error for `doctor`, and exits 0. The usual status, 2, would make the agent refuse the user's prompt.
pub fn excuse(error: &clap::Error) -> ! {
    let message = error.to_string();
    let cause: Vec<&str> =
        message.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
    hook::note_problem(Location::discover(None).ok(), &format!("wrong arguments: {}", cause.join(" ")));
    std::process::exit(0)
}
