//! `brainbox feedback`, `pin`, `unpin` and `forget`: the commands that correct the memory.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser;

use super::Outcome;
use crate::client::{Client, WRONG_REPLY};
use crate::location::Location;
use crate::protocol::{Act, Forget, Reply, Report, Request};
use crate::rel_path::RelPath;
use crate::text::printable;

#[derive(clap::Args)]
pub struct FeedbackArgs {
    #[arg(value_parser = ["good", "bad"])]
    verdict: String,
    path: PathBuf,
    /// The query that it is about [default: the one that last led to the file]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<String>,
    /// The session that asked
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

#[derive(clap::Args)]
pub struct PinArgs {
    path: PathBuf,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct ForgetArgs {
    /// A file or a folder, with the names that it had before
    path: Option<PathBuf>,
    /// A query, and those that say the same
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    query: Option<String>,
    /// All that this agent did
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    agent: Option<String>,
    /// Everything so far; the next `sync` erases it for the whole team
    #[arg(long)]
    all: bool,
}

pub fn feedback(args: FeedbackArgs, location: &Location) -> Result<Outcome> {
    let path = existing_file(&args.path, location)?;
    let act = Act::Feedback { good: args.verdict == "good", path: path.clone(), query: args.query };
    let request = Request::Feedback(Report { session: args.session, agent: None, time: None, act });
    let Reply::Judged(query) = Client::new(location).request(request)? else { bail!(WRONG_REPLY) };
    let about = query.map_or("; no query is known for it, and `--query` names one".into(), |query| {
        format!(" for \"{}\"", printable(query.lines().next().unwrap_or("").as_bytes()))
    });
    writeln!(io::stdout(), "{path} is marked {}{about}", args.verdict)?;
    Ok(Outcome::Done)
}

pub fn pin(args: PinArgs, pinned: bool, location: &Location) -> Result<Outcome> {
    let path = if pinned { existing_file(&args.path, location)? } else { inside(&args.path, location)? };
    let report = Report { session: None, agent: None, time: None, act: Act::Pin { path, pinned } };
    Client::new(location).record(vec![report], true).map(|()| Outcome::Done)
}

pub fn forget(args: ForgetArgs, location: &Location) -> Result<Outcome> {
    let what = match args {
        ForgetArgs { path: Some(path), .. } => Forget::Path(inside(&path, location)?),
        ForgetArgs { query: Some(text), .. } => Forget::Query(text),
        ForgetArgs { agent: Some(name), .. } => Forget::Agent(name),
        ForgetArgs { .. } => Forget::All,
    };
    let Reply::Forgotten(forgotten) = Client::new(location).request(Request::Forget(what))? else { bail!(WRONG_REPLY) };
    crate::sync::discard_leftovers(location);
    for file in &forgotten.untouched {
        super::warn(&format!("the damaged store {} may still hold it; delete that yourself", file.display()));
    }
    match forgotten.events {
        0 => writeln!(io::stdout(), "no event here matched; earlier ones will not be imported or synced")?,
        1 => writeln!(io::stdout(), "erased from 1 event")?,
        events => writeln!(io::stdout(), "erased from {events} events")?,
    }
    Ok(Outcome::Done)
}

fn inside(path: &Path, location: &Location) -> Result<RelPath> {
    let name = location.relative(&location.cwd.join(path));
    name.with_context(|| format!("{} is not inside the workspace, {}", path.display(), location.root.display()))
}

fn existing_file(path: &Path, location: &Location) -> Result<RelPath> {
    let name = inside(path, location)?;
    ensure!(name.to_path(&location.root).is_file(), "{} is not a file", path.display());
    Ok(name)
}
