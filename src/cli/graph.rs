//! `brainbox graph`: the network as a page, as DOT or as JSON.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::Outcome;
use crate::client::Client;
use crate::insight::formats;
use crate::location::Location;
use crate::protocol::insight::{Insight, InsightRequest};

#[derive(clap::Args)]
pub struct Args {
    /// Without it, the extension of --output decides, and otherwise it is html
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write to FILE, not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show at most this many neurons, the highest in rank
    #[arg(short = 'n', long, value_name = "N", default_value_t = 2000)]
    limit: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// One page with search and clusters, which needs no network
    Html,
    /// For Graphviz
    #[value(alias = "gv")]
    Dot,
    Json,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let by_extension = |file: &Path| Format::from_str(file.extension()?.to_str()?, true).ok();
    let chosen = args.format.or(args.json.then_some(Format::Json));
    let format = chosen.or_else(|| by_extension(args.output.as_deref()?)).unwrap_or(Format::Html);
    ensure!(
        format != Format::Html || args.output.is_some() || !io::stdout().is_terminal(),
        "a page is for a browser: run `brainbox graph -o brain.html`, and open that file"
    );
    let Insight::Graph(graph) = Client::new(location).insight(InsightRequest::Graph { limit: args.limit })? else {
        bail!("the daemon sent no graph")
    };
    let text = match format {
        Format::Html => formats::html(&graph)?,
        Format::Dot => formats::dot(&graph)?,
        Format::Json => serde_json::to_string(&graph)? + "\n",
    };
    match args.output {
        Some(file) => {
            fs::write(location.cwd.join(&file), text).with_context(|| format!("cannot write {}", file.display()))?;
        }
        None => io::stdout().write_all(text.as_bytes())?,
    }
    Ok(Outcome::Done)
}
