//! `brainbox sleep`: consolidates the memory now, and says what that did.

use std::io::{self, Write};

use anyhow::{Result, bail};

use super::Outcome;
use crate::client::{Client, WRONG_REPLY};
use crate::location::Location;
use crate::memory::Slept;
use crate::protocol::{Reply, Request};

#[derive(clap::Args)]
pub struct Args {
    /// Say what it would do, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let request = Request::Sleep { dry_run: args.dry_run };
    let Reply::Slept(slept) = Client::new(location).request(request)? else { bail!(WRONG_REPLY) };
    let text = if args.json { serde_json::to_string(&slept)? } else { table(&slept) };
    writeln!(io::stdout(), "{text}")?;
    if args.dry_run && !args.json {
        writeln!(io::stdout(), "This was a dry run: nothing has changed.")?;
    }
    Ok(Outcome::Done)
}

fn table(slept: &Slept) -> String {
    let rows = [
        ("new", format!("{} events", slept.new_events)),
        ("consolidated", format!("{} episodes", slept.consolidated)),
        ("merged", format!("{} contexts", slept.merged_contexts)),
        ("pruned", format!("{} contexts, {} synapses", slept.pruned_contexts, slept.pruned_synapses)),
        ("past the horizon", format!("{} events, {} neurons", slept.expired_events, slept.expired_neurons)),
        ("files", format!("{} in {} clusters, {} hot", slept.files, slept.clusters, slept.hot_files)),
        ("contexts", format!("{}, {} hot", slept.contexts, slept.hot_contexts)),
    ];
    rows.map(|(name, value)| format!("{name:<18}{value}")).join("\n")
}
