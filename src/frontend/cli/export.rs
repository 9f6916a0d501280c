//! `brainbox export`: prints the log.

use std::io::{self, BufWriter, Write};

use anyhow::Result;

use super::Outcome;
use super::exclusion::Exclusion;
use crate::frontend::share::exchange;
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    exclusion: Exclusion,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let excluded = args.exclusion.resolve(location)?;
    let mut out = BufWriter::new(io::stdout().lock());
    // The header waits for the memory's answer, so that a failure does not look like an empty export.
    let mut header = exchange::file::header();
    exchange::each_event(location, &excluded, |event| {
        Ok(write!(out, "{}{}", std::mem::take(&mut header), super::json_line(&event)?)?)
    })?;
    out.write_all(header.as_bytes())?;
    out.flush()?;
    Ok(Outcome::Done)
}
