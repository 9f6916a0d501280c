//! `brainbox inspect`: what is remembered, and where it came from.

use std::fmt::Write as _;
use std::io::{self, Write};

use anyhow::Result;

use super::stats::{date, tally};
use super::{Outcome, warn};
use crate::base::platform::paths::canonical;
use crate::base::text::{counted, printable};
use crate::ipc::client::Client;
use crate::protocol::insight::{
    ContextFacts, EdgeKind, FileFacts, InspectSubject, Inspection, NodeKind, OriginFacts, Warmth,
};
use crate::workspace::location::Location;

const EXAMPLES: &str = "Examples:
  brainbox inspect src/cart.py
  brainbox inspect add up the basket";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, a folder, or the words of a query; with none, the strongest of all
    #[arg(value_name = "PATH-OR-QUERY")]
    subject: Vec<String>,
    /// A query, even if a file or folder has that name
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "subject")]
    query: Option<String>,
    /// Show at most this many of each kind of thing
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = super::at_least_one)]
    limit: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    fn subject(&self, location: &Location) -> InspectSubject {
        if let Some(query) = self.query.clone() {
            return InspectSubject::PathOrQuery { path: None, query };
        }
        let query = self.subject.join(" ");
        let place = location.cwd.join(&query);
        if query.is_empty() || canonical(&place).is_ok_and(|place| place == location.root) {
            return InspectSubject::Everything;
        }
        InspectSubject::PathOrQuery { path: location.relative(&place), query }
    }
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let subject = args.subject(location);
    let is_everything = matches!(subject, InspectSubject::Everything);
    let found = Client::new(location).inspect(subject, args.limit)?;
    let is_known = |file: &FileFacts| file.warmth.is_some() || file.commits > 0;
    let is_empty = !found.files.iter().any(is_known) && found.contexts.is_empty() && found.more == 0;
    if args.json {
        write!(io::stdout(), "{}", super::json_line(&found)?)?;
    } else if is_empty {
        warn(if is_everything { "nothing is remembered yet" } else { "nothing is remembered about that" });
    } else {
        io::stdout().write_all(describe(&found)?.as_bytes())?;
    }
    Ok(if is_empty { Outcome::NothingFound } else { Outcome::Done })
}

fn describe(found: &Inspection) -> Result<String> {
    let mut sections = Vec::new();
    match &found.files[..] {
        [] => {}
        [file] => sections.push(file_in_full(file)?),
        files => sections.push(file_table(files)?),
    }
    for context in &found.contexts {
        sections.push(context_in_full(context)?);
    }
    if found.more > 0 {
        sections.push(format!("{} more; -n shows them\n", found.more));
    }
    Ok(sections.join("\n"))
}

fn file_table(files: &[FileFacts]) -> Result<String> {
    let mut text = " weight  myelination  warmth  file\n".to_owned();
    for file in files {
        let (weight, myelination, warmth) = (file.weight, file.myelination, file.warmth.map_or("", Warmth::name));
        writeln!(text, "{weight:7.2}  {myelination:11.2}  {warmth:6}  {}{}", file.path, remarks(file))?;
    }
    Ok(text)
}

fn file_in_full(file: &FileFacts) -> Result<String> {
    let mut text = format!("{}{}\n", file.path, remarks(file));
    match file.warmth.map(Warmth::name) {
        Some(warmth) => writeln!(text, "  weight {:.2}, myelination {:.2}, {warmth}", file.weight, file.myelination)?,
        None => writeln!(text, "  never used")?,
    }
    let mut row = |title: &str, value: String| writeln!(text, "  {title:10}{value}");
    if !file.events.is_empty() {
        row("events", tally(&file.events))?;
    }
    if file.commits > 0 {
        row("history", counted(file.commits, "commit"))?;
    }
    file.origins.iter().rev().try_for_each(|by| row("used by", origin(by)))?;
    file.former_names.iter().try_for_each(|name| row("once", name.to_string()))?;
    file.symbols
        .iter()
        .try_for_each(|symbol| row("symbol", format!("{:.2}  {}", symbol.weight, plain(&symbol.name))))?;
    for synapse in &file.synapses {
        let (title, occasion) = match synapse.kind {
            EdgeKind::CoChange => ("co-change", "commit"),
            EdgeKind::Sequel => ("sequel", "session"),
            _ => ("partner", "session"),
        };
        let last = synapse.origin.as_ref().map_or(String::new(), |by| format!("; last {}", origin(by)));
        row(
            title,
            format!("{:.2}  {}  ({}{last})", synapse.weight, synapse.path, counted(synapse.occasions, occasion)),
        )?;
    }
    Ok(text)
}

fn context_in_full(context: &ContextFacts) -> Result<String> {
    let kind = if context.kind == NodeKind::Error { "error" } else { "query" };
    let texts: Vec<String> = context.texts.iter().map(|text| format!("\"{}\"", plain(text))).collect();
    let overlap = context.overlap.map_or(String::new(), |overlap| format!(", overlap {overlap:.2}"));
    let mut text = format!("{kind} {}  ({}{overlap})\n", texts.join(" or "), context.warmth.name());
    for link in &context.synapses {
        let title = if link.wormhole { "wormhole" } else { "synapse" };
        let symbol = link.symbol.as_ref().map_or(String::new(), |symbol| format!(": {}", plain(symbol)));
        let lessons = [(link.edits, "edit"), (link.reads, "read"), (link.good_verdicts, "good verdict")];
        let mut notes = vec![link.kind.clone()];
        notes
            .extend(lessons.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count as usize, noun)));
        if link.myelination > 0.0 {
            notes.push(format!("myelination {:.2}", link.myelination));
        }
        if link.inhibition > 0.0 {
            notes.push(format!("inhibited {:.2} by a bad verdict", link.inhibition));
        }
        writeln!(text, "  {title:10}{:.2}  {}{symbol}  ({})", link.weight, plain(&link.target), notes.join(", "))?;
    }
    context.origins.iter().rev().try_for_each(|by| writeln!(text, "  taught by {}", origin(by)))?;
    Ok(text)
}

fn remarks(file: &FileFacts) -> String {
    let remarks = [(file.pinned, "  (pinned)"), (!file.exists, "  (not in this work tree)")];
    remarks.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)).collect()
}

fn origin(by: &OriginFacts) -> String {
    let session = by.session.as_ref().map_or(String::new(), |session| format!(" in session {}", plain(session)));
    format!("{}{session}, {}", plain(by.agent.as_deref().unwrap_or("someone")), date(by.time))
}

fn plain(text: &str) -> String {
    printable(text.as_bytes())
}
