//! `brainbox graph`: the network as a page, as DOT or as JSON.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::Outcome;
use crate::engine::insight::formats;
use crate::ipc::client::Client;
use crate::workspace::location::Location;

const EXAMPLES: &str = "Examples:
  brainbox graph -o brain.html
  brainbox graph -n 100 --format dot | sfdp -Tsvg > brain.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to write [default: by the extension of --output, or else html]
    #[arg(long, value_enum)]
    format: Option<GraphFormat>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write to FILE, not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show at most this many neurons, the highest in rank
    #[arg(short = 'n', long, value_name = "N", default_value_t = 2000, value_parser = super::at_least_one)]
    limit: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum GraphFormat {
    /// One page with search and clusters, which needs no network
    #[value(alias = "htm")]
    Html,
    /// For Graphviz
    #[value(alias = "gv")]
    Dot,
    /// Nodes, edges and clusters
    Json,
}

impl GraphFormat {
    fn of_file(file: &Path) -> Result<Self> {
        let Some(extension) = file.extension() else { return Ok(Self::Html) };
        let format = Self::from_str(&extension.to_string_lossy(), true).ok();
        format.with_context(|| format!("{} is not named .html, .dot or .json: give --format", file.display()))
    }
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let format = match (args.format, &args.output) {
        (Some(format), _) => format,
        _ if args.json => GraphFormat::Json,
        (None, Some(file)) => GraphFormat::of_file(file)?,
        (None, None) => GraphFormat::Html,
    };
    ensure!(
        format != GraphFormat::Html || args.output.is_some() || !io::stdout().is_terminal(),
        "a page is for a browser: run `brainbox graph -o brain.html`, and open that file"
    );
    let graph = Client::new(location).graph(args.limit)?;
    let text = match format {
        GraphFormat::Html => formats::html(&graph)?,
        GraphFormat::Dot => formats::dot(&graph)?,
        GraphFormat::Json => super::json_line(&graph)?,
    };
    match args.output {
        Some(file) => {
            fs::write(location.cwd.join(&file), text).with_context(|| format!("cannot write {}", file.display()))?;
        }
        None => io::stdout().write_all(text.as_bytes())?,
    }
    Ok(Outcome::Done)
}
