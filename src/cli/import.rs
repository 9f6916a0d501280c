//! `brainbox import`: learns from experience that was gathered elsewhere.

use std::io::{self, Write};

use anyhow::{Result, bail};

use super::{Outcome, warn};
use crate::agents::{self, Agent, transcripts};
use crate::client::Client;
use crate::location::Location;
use crate::protocol::{Act, Reply, Report, Request};

#[derive(clap::Args)]
pub struct Args {
    /// Learn from this agent's transcripts of past sessions in this work tree
    #[arg(long, value_name = "CLIENT")]
    from: Agent,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    transcripts(args.from, location)
}

pub fn transcripts(agent: Agent, location: &Location) -> Result<Outcome> {
    let past = transcripts::read(agent, location)?;
    past.problems.iter().for_each(|problem| warn(problem));
    let (client, found) = (Client::new(location), past.sessions.len());
    let news = unheard(past.sessions, &client)?;
    let (sessions, events) = (news.len(), news.iter().map(Vec::len).sum::<usize>());
    client.record(news.concat(), true)?;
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
    let Reply::Times(times) =
        client.request(Request::LastHeard(sessions.iter().flat_map(own_and_parents).collect()))?
    else {
        bail!("the daemon gave no times");
    };
    for (reports, times) in sessions.iter_mut().zip(times.chunks(2)) {
        reports.retain(|report| times.iter().all(|time| report.time > *time));
    }
    sessions.retain(|reports| reports.iter().any(|report| report.act != Act::End));
    Ok(sessions)
}
