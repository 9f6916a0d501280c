//! `brainbox lsp`: the editors' entry point. The editor names the workspace, unless `--root` does.

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use crate::frontend::lsp::{self, Ending};

#[derive(clap::Args)]
pub struct Args {
    /// Accepted because some editors pass it; there is no other transport
    #[arg(long = "stdio")]
    _stdio: bool,
    /// Accepted because some editors pass it; the server ends with its input
    #[arg(long = "clientProcessId", value_name = "PID")]
    _client_process_id: Option<String>,
}

pub fn run(_args: Args, root: Option<PathBuf>) -> Result<Outcome> {
    Ok(match lsp::serve(root.map(std::path::absolute).transpose()?)? {
        Ending::Orderly => Outcome::Done,
        Ending::ExitWithoutShutdown => Outcome::EndedEarly,
    })
}
