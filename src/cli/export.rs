//! `brainbox export`: prints the log.

use std::io::{self, BufWriter, Write};

use anyhow::Result;

use super::Outcome;
use crate::config::Config;
use crate::exchange::{self, Excluded};
use crate::location::Location;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    exclusion: Exclusion,
}

/// What `export`, `import` and `sync` leave out.
#[derive(clap::Args)]
pub struct Exclusion {
    /// Leave out this agent's events, as well as those that config.toml names
    #[arg(long, value_name = "NAME")]
    exclude_agent: Vec<String>,
}

impl Exclusion {
    /// Fails on a faulty configuration, which may have been meant to keep something private.
    pub fn resolve(self, location: &Location) -> Result<Excluded> {
        let configured = Config::load(&location.state_dir).checked()?.exclude_agents;
        Ok(Excluded::new(configured.into_iter().chain(self.exclude_agent)))
    }
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let excluded = args.exclusion.resolve(location)?;
    let mut out = BufWriter::new(io::stdout().lock());
    // The header waits for the memory's answer, so that a failure does not look like an empty export.
    let mut header = exchange::file::header();
    exchange::each_event(location, &excluded, |event| {
        Ok(writeln!(out, "{}{}", std::mem::take(&mut header), serde_json::to_string(&event)?)?)
    })?;
    out.write_all(header.as_bytes())?;
    out.flush()?;
    Ok(Outcome::Done)
}
