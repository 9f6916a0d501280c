//! `brainbox mcp`: the tools that an agent can call.

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, root: Option<PathBuf>) -> Result<Outcome> {
    crate::mcp::serve(root)?;
    Ok(Outcome::Done)
}
