//! `brainbox import`: learns from experience that was gathered elsewhere.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::confirm::confirm;
use super::exclusion::Exclusion;
use super::{Outcome, warn};
use crate::base::text::counted;
use crate::frontend::agents::{self, Agent, transcripts};
use crate::frontend::folder::Folder;
use crate::frontend::share::exchange::{self, EventSet};
use crate::ipc::client::Client;
use crate::ipc::lock;
use crate::protocol::{Report, ReportKind};
use crate::workspace::location::Location;

const EXAMPLES: &str = "Examples:
  brainbox import memory.jsonl
  brainbox import --from claude-code";

/// So many of the longest prompts still fit in one request.
const REPORTS_AT_ONCE: usize = 500;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What `brainbox export` printed, or - for stdin
    #[arg(required_unless_present = "from")]
    file: Option<PathBuf>,
    /// Learn from this agent's transcripts of past sessions in this work tree
    #[arg(long, value_name = "AGENT", conflicts_with_all = ["file", "yes", "exclude_agent"])]
    from: Option<Agent>,
    /// Obey a `forget --all` in the file without asking
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    exclusion: Exclusion,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    if let Some(agent) = args.from {
        return transcripts(agent, location);
    }
    let excluded = args.exclusion.resolve(location)?;
    let log = read(&args.file.unwrap_or_default(), location)?;
    let wanted: Vec<_> = log.values().filter(|event| !excluded.covers(event)).collect();
    let left_out = (log.len() - wanted.len()) as u64;
    let merged = exchange::merge(location, wanted, &|risk| confirm(risk, args.yes))?;
    let others = [
        (left_out, "of excluded agents"),
        (merged.forgotten, "forgotten"),
        (merged.expired, "too old to keep"),
        (merged.erased, "erased here by its tombstones"),
    ];
    let others: String =
        others.iter().filter(|(count, _)| *count > 0).map(|(n, fate)| format!(", {n} {fate}")).collect();
    writeln!(io::stdout(), "read {}, {} new{others}", counted(log.len(), "event"), merged.added)?;
    Ok(Outcome::Done)
}

fn read(file: &Path, location: &Location) -> Result<EventSet> {
    if file == Path::new("-") {
        return exchange::file::read(io::stdin()).context("imported nothing from stdin");
    }
    let read = || {
        let file = File::open(location.cwd.join(file))?;
        exchange::file::check_size(file.metadata()?.len())?;
        exchange::file::read(file)
    };
    read().with_context(|| format!("imported nothing from {}", file.display()))
}

pub fn transcripts(agent: Agent, location: &Location) -> Result<Outcome> {
    let past = transcripts::read(agent, location)?;
    past.problems.iter().for_each(|problem| warn(problem));
    let (client, found) = (Client::new(location), past.sessions.len());
    // Two imports at once would both find the same sessions unheard.
    let _turn = if found > 0 { Some(lock::take_turn(&location.state_dir, "import.lock")?) } else { None };
    let news = unheard(past.sessions, &client)?;
    let (sessions, events) = (news.len(), news.iter().map(Vec::len).sum::<usize>());
    news.concat().chunks(REPORTS_AT_ONCE).try_for_each(|reports| Folder::new(location).record(reports.to_vec()))?;
    if found == 0 {
        warn(&format!("found no {agent} session that ran in {}", location.root.display()));
    } else {
        writeln!(io::stdout(), "{agent}: {sessions} of {found} sessions had something new, {events} events in all")?;
    }
    Ok(match (past.problems.is_empty(), found) {
        (false, _) => Outcome::PartlyFailed,
        (true, 0) => Outcome::NothingFound,
        (true, _) => Outcome::Done,
    })
}

/// The part of each session that is later than all that the memory has of it, from hooks or an earlier import.
fn unheard(mut sessions: Vec<Vec<Report>>, client: &Client) -> Result<Vec<Vec<Report>>> {
    // Some clients' hooks report a subagent's work as its parent's.
    let own_and_parents = |reports: &Vec<Report>| {
        let name = reports[0].session.as_deref().unwrap_or_default();
        [name, agents::parent_session(name)].map(str::to_owned)
    };
    let times = client.last_heard(sessions.iter().flat_map(own_and_parents).collect())?;
    for (reports, times) in sessions.iter_mut().zip(times.chunks(2)) {
        reports.retain(|report| times.iter().all(|time| report.time > *time));
    }
    sessions.retain(|reports| reports.iter().any(|report| report.kind != ReportKind::End));
    Ok(sessions)
}
