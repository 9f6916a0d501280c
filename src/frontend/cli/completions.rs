//! `brainbox completions`: a shell's completion script, made from the definitions that `--help` uses.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<Outcome> {
    // The generator panics when it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "brainbox", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Outcome::Done)
}
