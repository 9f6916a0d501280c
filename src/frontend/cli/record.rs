//! `brainbox record`: tells the memory what happened.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Outcome;
use super::event_line::EventLine;
use crate::base::json_lines::JsonLines;
use crate::frontend::folder::Folder;
use crate::protocol::{Report, message};
use crate::workspace::location::Location;

const KINDS_WITH_PATH: [&str; 4] = ["open", "read", "edit", "choice"];
const MAX_LINE_BYTES: usize = 1 << 20;
/// Reports are sent on once their lines add up to this.
const BATCH_BYTES: usize = 2 << 20;

const EXAMPLES: &str = r#"Examples:
  brainbox record search "websocket setup" --session a1
  brainbox record edit src/socket.py:45-89 --session a1
  brainbox record --stdin < events.jsonl"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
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
    let folder = Folder::new(location);
    let Some(kind) = args.kind.clone() else { return record_stdin(&args, &folder, location) };
    let subject = args.subject.join(" ");
    check_subject(&kind, &subject, args.query.as_deref())?;
    let (path, line, end_line) = split_lines(&subject, &location.cwd);
    if KINDS_WITH_PATH.contains(&kind.as_str()) {
        check_file(Path::new(path), location)?;
    }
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
    let report = event.into_report(|path| location.name_of(path).ok())?;
    folder.record(vec![Report { session: args.session, ..report }])?;
    Ok(Outcome::Done)
}

/// Refuses words that would otherwise be dropped, or be taken for something else.
fn check_subject(kind: &str, subject: &str, query: Option<&str>) -> Result<()> {
    match kind {
        "end" => ensure!(subject.is_empty(), "`record end` takes no path or text; --session says whose task ends"),
        _ if KINDS_WITH_PATH.contains(&kind) => ensure!(!subject.is_empty(), "`record {kind}` needs a path"),
        _ => ensure!(!subject.trim().is_empty(), "`record {kind}` needs a text"),
    }
    ensure!(kind == "choice" || query.is_none(), "--query is only for `record choice`");
    ensure!(query.is_none_or(|query| !query.trim().is_empty()), "the query is empty");
    Ok(())
}

/// A file that is missing may be a typo, or may have been deleted since it was used.
fn check_file(path: &Path, location: &Location) -> Result<()> {
    let file = location.name_of(path)?.to_path(&location.root);
    ensure!(!file.is_dir(), "{} is not a file", path.display());
    if !file.exists() {
        super::warn(&format!("{} does not exist, and will not be offered until it does", path.display()));
    }
    Ok(())
}

fn record_stdin(args: &Args, folder: &Folder, location: &Location) -> Result<Outcome> {
    let mut input = JsonLines::new(io::stdin(), MAX_LINE_BYTES);
    let (mut reports, mut bytes, mut outcome) = (Vec::new(), 0, Outcome::Done);
    while let Some(line) = input.next_line().context("cannot read stdin")? {
        let event = message::check_values(&line.bytes, "it").and_then(|()| line.parse());
        match event.and_then(|event: EventLine| event.into_report(|path| location.relative(path))) {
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
            folder.record(std::mem::take(&mut reports))?;
            bytes = 0;
        }
    }
    folder.record(reports)?;
    Ok(outcome)
}

/// Takes `:12` or `:12-40` off a path, unless a file really has that name.
fn split_lines<'a>(subject: &'a str, cwd: &Path) -> (&'a str, Option<u32>, Option<u32>) {
    if cwd.join(subject).exists() {
        return (subject, None, None);
    }
    let split = subject.rsplit_once(':').and_then(|(path, lines)| {
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        Some((path, Some(first.parse().ok()?), Some(last.parse().ok()?)))
    });
    split.unwrap_or((subject, None, None))
}
