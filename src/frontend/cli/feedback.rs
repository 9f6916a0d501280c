//! `brainbox feedback`: says that a file was, or was not, the answer.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use crate::base::text::printable;
use crate::frontend::folder::Folder;
use crate::frontend::place;
use crate::protocol::{Lines, Report, ReportKind, ReportedVerdict};
use crate::workspace::location::Location;

const EXAMPLES: &str = r#"Examples:
  brainbox feedback bad src/legacy.py
  brainbox feedback good src/cart.py:40-52 --query "add up the basket""#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Whether the file was the answer
    verdict: ReportedVerdict,
    /// The file, or some of its lines as PATH:LINE or PATH:FIRST-LAST
    path: PathBuf,
    /// The query that it is about [default: the last one that led to the file, or for `good` the last one asked]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<String>,
    /// The session that asked
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(Args { verdict, path, query, session }: Args, location: &Location) -> Result<Outcome> {
    let (path, lines) = place::parse(location, &path)?;
    let kind = ReportKind::Feedback { verdict, path: path.clone(), lines, query };
    let about = match Folder::new(location).feedback(Report { session, agent: None, time: None, kind })? {
        Some(query) => format!(" for \"{}\"", printable(query.lines().next().unwrap_or("").as_bytes())),
        None => "; no query is known for it, and `--query` names one".into(),
    };
    let mark = if verdict == ReportedVerdict::Good { "good" } else { "bad" };
    let range = match lines {
        None => String::new(),
        Some(Lines { first, last }) if first == last => format!(":{first}"),
        Some(Lines { first, last }) => format!(":{first}-{last}"),
    };
    writeln!(io::stdout(), "{path}{range} is marked {mark}{about}")?;
    Ok(Outcome::Done)
}
