//! `brainbox forget`: erases events for good.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;

use super::{Outcome, warn};
use crate::base::text::counted;
use crate::git::remote;
use crate::ipc::client::Client;
use crate::protocol::Forget;
use crate::workspace::location::Location;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// A file or a folder, with the names that it had before
    path: Option<PathBuf>,
    /// A query, and those that say the same
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    query: Option<String>,
    /// Every prompt, query and error that has these words, in any letter case
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    text: Option<String>,
    /// All that this agent did
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    agent: Option<String>,
    /// What an earlier release stored that may hold a secret
    #[arg(long)]
    secrets: bool,
    /// Everything so far; the next `sync` erases it for the whole team
    #[arg(long)]
    all: bool,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let is_secrets = args.secrets;
    let subject = match args {
        Args { path: Some(path), .. } => Forget::Path(location.name_of(&path)?),
        Args { query: Some(text), .. } => Forget::Query(text),
        Args { text: Some(words), .. } => Forget::Text(words),
        Args { agent: Some(name), .. } => Forget::Agent(name),
        Args { secrets: true, .. } => Forget::Secrets,
        Args { .. } => Forget::All,
    };
    let forgotten = Client::new(location).forget(subject)?;
    remote::discard_leftovers(&location.state_dir);
    for file in &forgotten.untouched {
        warn(&format!("the damaged store {} may still hold it; delete that yourself", file.display()));
    }
    let erased = [(forgotten.events, "event"), (forgotten.lessons, "older lesson")];
    let erased: Vec<_> = erased.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| counted(n as usize, noun)).collect();
    if erased.is_empty() && is_secrets {
        writeln!(io::stdout(), "no event here seems to hold a secret")?;
    } else if erased.is_empty() {
        writeln!(io::stdout(), "no event here matched; earlier ones will not be imported or synced")?;
    } else {
        writeln!(io::stdout(), "erased from {}", erased.join(" and "))?;
    }
    Ok(Outcome::Done)
}
