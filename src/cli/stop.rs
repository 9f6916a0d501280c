//! `brainbox stop`: ends the repository's daemon.

use anyhow::Result;

use super::Outcome;
use crate::client::Client;
use crate::location::Location;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, location: &Location) -> Result<Outcome> {
    Client::new(location).stop()?;
    Ok(Outcome::Done)
}
