//! `brainbox record`: tells the memory what happened.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Outcome;
use super::event_line::EventLine;
use crate::client::Client;
use crate::json_lines::JsonLines;
use crate::location::Location;
use crate::protocol::Report;

const MAX_LINE_BYTES: usize = 1 << 20;
/// Reports are sent on once their lines add up to this.
const BATCH_BYTES: usize = 2 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// What happened
    #[arg(required_unless_present = "stdin", value_parser = ["prompt", "search", "grep", "error", "open", "read", "edit", "choice", "end"])]
    kind: Option<String>,
    /// The file that was used, with `:LINE` or `:LINE-END` if known, or else the text
    #[arg(value_name = "PATH-OR-TEXT")]
    subject: Vec<String>,
    /// Read one JSON object a line, such as {"session": "a", "kind": "edit", "path": "src/a.rs"}
    #[arg(long, conflicts_with_all = ["kind", "query"])]
    stdin: bool,
    /// The session that it happened in
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Who did it
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// For `choice`: the query that the file was picked for
    #[arg(long, value_name = "TEXT", required_if_eq("kind", "choice"), allow_hyphen_values = true)]
    query: Option<String>,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let client = Client::new(location);
    let Some(kind) = args.kind.clone() else { return record_stdin(&args, &client, location) };
    let subject = args.subject.join(" ");
    ensure!(kind == "end" || !subject.is_empty(), "`record {kind}` needs a path or a text");
    let (path, line, end_line) = split_lines(&subject, &location.cwd);
    let text = args.query.or(Some(subject.clone()));
    let event = EventLine {
        kind,
        agent: args.agent,
        text,
        path: Some(path.to_owned()),
        line,
        end_line,
        ..EventLine::default()
    };
    let report = event.into_report(|path| location.relative(&location.cwd.join(path)))?;
    client.record(vec![Report { session: args.session, ..report }], true)?;
    Ok(Outcome::Done)
}

fn record_stdin(args: &Args, client: &Client, location: &Location) -> Result<Outcome> {
    let mut input = JsonLines::new(io::stdin(), MAX_LINE_BYTES);
    let (mut reports, mut bytes, mut outcome) = (Vec::new(), 0, Outcome::Done);
    while let Some(line) = input.next_line().context("cannot read stdin")? {
        match line.parse().and_then(|event: EventLine| event.into_report(|path| location.relative(path))) {
            Ok(report) => reports.push(Report {
                session: report.session.or_else(|| args.session.clone()),
                agent: report.agent.or_else(|| args.agent.clone()),
                ..report
            }),
            Err(error) => {
                super::warn(&format!("line {}: {error:#}", line.number));
                outcome = Outcome::PartlyFailed;
            }
        }
        bytes += line.bytes.len();
        if bytes >= BATCH_BYTES {
            client.record(std::mem::take(&mut reports), true)?;
            bytes = 0;
        }
    }
    client.record(reports, true)?;
    Ok(outcome)
}

/// Takes `:12` or `:12-40` off a path, unless a file really has that name.
fn split_lines<'a>(subject: &'a str, cwd: &Path) -> (&'a str, Option<u32>, Option<u32>) {
    let split = subject.rsplit_once(':').filter(|_| !cwd.join(subject).exists()).and_then(|(path, lines)| {
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        Some((path, Some(first.parse().ok()?), Some(last.parse().ok()?)))
    });
    split.unwrap_or((subject, None, None))
}
