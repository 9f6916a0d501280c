//! Reads the past sessions that agents keep on disk. No format is a stable interface, so what is unknown is skipped.

mod claude_code;
mod codex;
#[cfg(test)]
mod fuzz;
mod gemini_cli;
mod opencode;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ignore::WalkBuilder;
use serde_json::Value;

use super::Agent;
use super::tool_event::ToolEvent;
use crate::base::json_lines::{self, JsonLines};
use crate::base::text;
use crate::protocol::{Report, ReportKind};
use crate::workspace::location::Location;

const MAX_FILE_BYTES: u64 = 2 << 30;
/// A record may hold several pictures.
const MAX_LINE_BYTES: usize = 64 << 20;

/// What an agent's transcripts say about one work tree.
#[derive(Default)]
pub struct Past {
    /// Each session's reports, in order. The oldest session is first.
    pub sessions: Vec<Vec<Report>>,
    /// The files and lines that could not be read.
    pub problems: Vec<String>,
}

pub fn read(agent: Agent, location: &Location) -> Result<Past> {
    let mut reader = TranscriptReader { agent, location, past: Past::default() };
    match agent {
        Agent::ClaudeCode => reader.each(claude_code::files(location)?, claude_code::read),
        Agent::Codex => reader.each(codex::files(location)?, codex::read),
        Agent::GeminiCli => {
            for (dir, files) in gemini_cli::projects(location)? {
                reader.each(files, |records| gemini_cli::read(records, &dir));
            }
        }
        Agent::Opencode => reader.past.problems = opencode::read(location, |transcript| reader.add(transcript))?,
        Agent::Cursor => bail!("Cursor's transcripts have no documented format, so only its hooks can teach brainbox"),
        Agent::CopilotCli => bail!("brainbox does not read Copilot CLI's transcripts, so only its hooks can teach it"),
    }
    reader.past.sessions.sort_by_key(|reports| reports[0].time);
    Ok(reader.past)
}

/// Whether there seem to be transcripts for this work tree. Quicker than reading them.
pub fn exist(agent: Agent, location: &Location) -> bool {
    let found = match agent {
        Agent::ClaudeCode => claude_code::files(location).map(|files| files.len()),
        Agent::Codex => codex::files(location).map(|files| files.len()),
        Agent::GeminiCli => gemini_cli::projects(location).map(|all| all.iter().map(|(_, files)| files.len()).sum()),
        Agent::Opencode => opencode::count(location),
        Agent::Cursor | Agent::CopilotCli => Ok(0),
    };
    found.is_ok_and(|count| count > 0)
}

/// One session, as its client recorded it.
#[derive(Default)]
struct Transcript {
    session: String,
    /// With their times, in Unix milliseconds.
    events: Vec<(i64, ToolEvent)>,
}

impl Transcript {
    /// A record that has no time gets that of the one before.
    fn add(&mut self, time: Option<i64>, events: Vec<ToolEvent>) {
        let last = self.events.last().map(|(time, _)| *time);
        if let Some(time) = time.max(last) {
            self.events.extend(events.into_iter().map(|event| (time, event)));
        }
    }
}

struct TranscriptReader<'a> {
    agent: Agent,
    location: &'a Location,
    past: Past,
}

impl TranscriptReader<'_> {
    fn each(&mut self, files: Vec<PathBuf>, read: impl Fn(&mut Records) -> Option<Transcript>) {
        for file in files {
            match Records::open(&file) {
                Ok(mut records) => {
                    read(&mut records).into_iter().for_each(|transcript| self.add(transcript));
                    self.past.problems.extend(records.complaint());
                }
                Err(error) => self.past.problems.push(format!("{error:#}")),
            }
        }
    }

    fn add(&mut self, mut transcript: Transcript) {
        if transcript.events.last().is_some_and(|(_, event)| *event != ToolEvent::End) {
            transcript.add(None, vec![ToolEvent::End]);
        }
        let report = |(time, event): (i64, ToolEvent)| {
            let (session, agent) = (Some(transcript.session.clone()), Some(self.agent.name().to_owned()));
            Some(Report { session, agent, time: Some(time), kind: event.into_report_kind(self.location)? })
        };
        let reports: Vec<Report> = transcript.events.into_iter().filter_map(report).collect();
        if !transcript.session.is_empty() && reports.iter().any(|report| report.kind != ReportKind::End) {
            self.past.sessions.push(reports);
        }
    }
}

/// The objects of a JSON Lines file. A line that holds none costs only that line.
struct Records {
    path: PathBuf,
    lines: JsonLines<File>,
    first_fault: Option<String>,
    faults: usize,
}

impl Records {
    fn open(path: &Path) -> Result<Self> {
        let open = || {
            let file = File::open(path)?;
            ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, "it is larger than {}", text::size(MAX_FILE_BYTES));
            Ok(JsonLines::new(file, MAX_LINE_BYTES))
        };
        let lines = open().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path: path.to_owned(), lines, first_fault: None, faults: 0 })
    }

    fn complaint(&self) -> Option<String> {
        let others = if self.faults > 1 { format!(" (and {} more)", self.faults - 1) } else { String::new() };
        Some(format!("{}: {}{others}", self.path.display(), self.first_fault.as_ref()?))
    }

    fn note(&mut self, fault: String) {
        self.first_fault.get_or_insert(fault);
        self.faults += 1;
    }
}

impl Iterator for Records {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        loop {
            let line = self.lines.next_line().map_err(|error| self.note(error.to_string())).ok()??;
            match line.parse() {
                Ok(record) => return Some(record),
                // A last line with no end is still being written.
                Err(_) if line.number > 1 && !line.is_ended => {}
                Err(error) => self.note(format!("skipped line {}: {error}", line.number)),
            }
        }
    }
}

/// Whether a session that ran in `dir` ran in this work tree, and not in another one nested in it.
fn ran_in(dir: &Path, location: &Location) -> bool {
    match Location::discover(Some(dir)) {
        Ok(found) => found.root == location.root,
        Err(_) => dir.starts_with(&location.root),
    }
}

fn jsonl_files(dir: &Path) -> Vec<PathBuf> {
    let entries = WalkBuilder::new(dir).standard_filters(false).sort_by_file_path(Ord::cmp).build().flatten();
    let paths = entries.map(ignore::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl") && path.is_file()).collect()
}

fn time_of(record: &Value) -> Option<i64> {
    json_lines::millis(record.get("timestamp")?).ok()
}
