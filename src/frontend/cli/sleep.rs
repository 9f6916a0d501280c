//! `brainbox sleep`: consolidates the memory now, and says what that did.

use std::io::{self, Write};

use anyhow::Result;

use super::Outcome;
use crate::base::text::counted;
use crate::ipc::client::Client;
use crate::protocol::Slept;
use crate::workspace::location::Location;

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
    let slept = Client::new(location).sleep(args.dry_run)?;
    let text = if args.json { serde_json::to_string(&slept)? } else { table(&slept) };
    writeln!(io::stdout(), "{text}")?;
    if args.dry_run && !args.json {
        writeln!(io::stdout(), "This was a dry run: nothing has changed.")?;
    }
    Ok(Outcome::Done)
}

fn table(slept: &Slept) -> String {
    let rows = [
        ("new", counted(slept.new_events as usize, "event")),
        ("consolidated", counted(slept.consolidated, "episode")),
        ("merged", counted(slept.merged_contexts, "context")),
        ("pruned", [counted(slept.pruned_contexts, "context"), counted(slept.pruned_synapses, "synapse")].join(", ")),
        (
            "past the horizon",
            [counted(slept.expired_events as usize, "event"), counted(slept.expired_neurons, "neuron")].join(", "),
        ),
        ("files", format!("{} in {}, {} hot", slept.files, counted(slept.clusters, "cluster"), slept.hot_files)),
        ("contexts", format!("{}, {} hot", slept.contexts, slept.hot_contexts)),
    ];
    rows.map(|(name, value)| format!("{name:<18}{value}")).join("\n")
}
