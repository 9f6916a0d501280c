//! `brainbox lsp`: the editors' entry point. The editor names the workspace, unless `--root` does.

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// Accepted because some editors pass it; there is no other transport
    #[arg(long = "stdio")]
    _stdio: bool,
}

pub fn run(_args: Args, root: Option<PathBuf>) -> Result<Outcome> {
    crate::frontend::lsp::serve(root.map(std::path::absolute).transpose()?)?;
    Ok(Outcome::Done)
}
