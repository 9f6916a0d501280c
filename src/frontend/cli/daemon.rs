//! `brainbox daemon`: runs the daemon in this process.

use std::time::Duration;

use anyhow::Result;

use super::Outcome;
use crate::ipc::server::{self, IdleLimits, Mode};
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Args {
    /// Exit when no client has come for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    idle_exit: u64,

    /// Free a work tree's index when nobody has asked about it for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    idle_unload: u64,

    /// Take over the lock from the client, and let go of the standard streams when ready
    #[arg(long, hide = true)]
    detached: bool,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let mode = if args.detached { Mode::Detached } else { Mode::Foreground };
    let idle = IdleLimits { exit: Duration::from_secs(args.idle_exit), unload: Duration::from_secs(args.idle_unload) };
    server::run(location, mode, idle)?;
    Ok(Outcome::Done)
}
