//! `brainbox export`: prints the log.

use std::io::{self, Write};

use anyhow::Result;

use super::Outcome;
use crate::client::Client;
use crate::location::Location;
use crate::protocol::{Reply, Request};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, location: &Location) -> Result<Outcome> {
    Client::new(location).stream(Request::Export, |reply| match reply {
        Reply::Text(lines) => Ok(io::stdout().write_all(lines.as_bytes())?),
        _ => Ok(()),
    })?;
    Ok(Outcome::Done)
}
