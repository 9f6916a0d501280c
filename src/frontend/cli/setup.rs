//! `brainbox setup`: connects the installed agents, or disconnects them.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::Result;

use super::{Outcome, import, warn};
use crate::base::text::printable;
use crate::engine::config::Hints;
use crate::frontend::agents::setup::{self, Change, Launch, Part, Registration, SetupScope};
use crate::frontend::agents::{Agent, shown, transcripts};
use crate::ipc::client::Client;
use crate::workspace::location::Location;

const EXAMPLES: &str = "Examples:
  brainbox setup --dry-run
  brainbox setup claude-code --shared
  brainbox setup --allow-tools --instructions
  brainbox setup --remove";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The agents to connect [default: those that are installed]
    #[arg(value_name = "AGENT")]
    agents: Vec<Agent>,

    /// Use your own settings for every project
    #[arg(long, conflicts_with = "shared")]
    user: bool,

    /// Use the project's settings that the team commits
    #[arg(long)]
    shared: bool,

    /// Take brainbox out of the settings
    #[arg(long)]
    remove: bool,

    /// Show the changes and make none
    #[arg(long)]
    dry_run: bool,

    /// Which hints the agents get, whatever config.toml says
    #[arg(long, value_name = "LEVEL", value_enum, conflicts_with = "remove")]
    hints: Option<Hints>,

    /// Let the agents call the read-only tools with no question; their own rules about reading do not bind those
    #[arg(long, conflicts_with = "remove")]
    allow_tools: bool,

    /// Add a few lines to AGENTS.md or CLAUDE.md that name the shell commands, for subagents
    #[arg(long, conflicts_with = "remove")]
    instructions: bool,
}

pub fn run(args: Args, root: Option<&Path>) -> Result<Outcome> {
    let location = if args.user { None } else { Some(Location::discover(root)?) };
    let scope = match &location {
        Some(location) if args.shared => SetupScope::Shared(location),
        Some(location) => SetupScope::Local(location),
        None => SetupScope::User,
    };
    let is_chosen = |agent: &Agent| match args.agents.is_empty() {
        true => args.remove || agent.is_installed(),
        false => args.agents.contains(agent),
    };
    let agents: Vec<Agent> = Agent::ALL.into_iter().filter(is_chosen).collect();
    if agents.is_empty() {
        warn(&format!("found no agent; name one of {}", Agent::ALL.map(Agent::name).join(", ")));
        return Ok(Outcome::NothingFound);
    }

    let launch = Launch { program: setup::own_program(scope)?, hints: args.hints };
    let (mut outcome, mut is_changed) = (Outcome::Done, false);
    for &agent in &agents {
        let mut failures = Vec::new();
        for registration in registrations(&args, agent, scope)? {
            match apply(&args, &registration, scope, &launch) {
                Ok(change) => is_changed |= !matches!(change, Change::None | Change::Forgone),
                Err(error) => failures.push(format!("{} was left alone: {error:#}", file_name(&registration, scope))),
            }
        }
        failures.dedup();
        for failure in failures {
            warn(&failure);
            outcome = Outcome::PartlyFailed;
        }
    }
    if args.remove && !is_changed && outcome == Outcome::Done {
        writeln!(io::stdout(), "Nothing to remove in these settings; --shared and --user choose others.")?;
    }
    if !args.remove
        && !args.dry_run
        && let Some(location) = location
    {
        if !location.is_enabled() {
            // Outside git, hooks work only where a daemon has been started by hand.
            Client::new(&location).status()?;
        }
        offer_import(&agents, &location, is_changed)?;
    }
    Ok(outcome)
}

/// All that there may be to remove, or else what was asked for.
fn registrations(args: &Args, agent: Agent, scope: SetupScope) -> Result<Vec<Registration>> {
    let mut registrations = Vec::new();
    for part in Part::ALL {
        let is_wanted = match part {
            Part::Hooks | Part::Server | Part::Picker => true,
            Part::Permissions => args.allow_tools,
            Part::Instructions => args.instructions,
        };
        if args.remove {
            registrations.extend(setup::candidates(agent, scope, part)?);
        } else if is_wanted {
            match (setup::registration(agent, scope, part)?, part, agent) {
                (Some(registration), ..) => registrations.push(registration),
                (None, Part::Permissions, Agent::GeminiCli) => warn("gemini-cli takes --allow-tools only with --user"),
                (None, Part::Instructions, _) => warn(&format!("{agent} takes --instructions only in a project")),
                (None, ..) => {}
            }
        }
    }
    Ok(registrations)
}

fn apply(args: &Args, registration: &Registration, scope: SetupScope, launch: &Launch) -> Result<Change> {
    let change = match args.remove {
        true => setup::remove(registration, scope, args.dry_run)?,
        false => setup::add(registration, scope, launch, args.dry_run)?,
    };
    let (done, planned) = match change {
        Change::None if args.remove => return Ok(change),
        Change::None => ("unchanged", "unchanged"),
        Change::Added => ("added", "would be added"),
        Change::Updated => ("updated", "would be updated"),
        Change::Removed => ("removed", "would be removed"),
        Change::Forgone => ("left out, since you have your own", "would be left out, since you have your own"),
    };
    let verb = if args.dry_run { planned } else { done };
    let mut lines =
        vec![format!("{}: {} in {}: {verb}", registration.agent, registration.role(), file_name(registration, scope))];
    if matches!(change, Change::Added | Change::Updated) {
        lines.extend(registration.effect(launch).lines().map(|line| format!("    {line}")));
        if matches!(scope, SetupScope::Local(_)) && setup::is_tracked(registration, scope) {
            lines.push("    git tracks this file, so your team will see the change".into());
        }
        if registration.agent == Agent::Codex && registration.is_hooks() {
            lines.push("    Codex skips hooks until you trust the project and approve them with /hooks".into());
        }
        if registration.agent == Agent::CopilotCli && registration.is_hooks() && scope.location().is_some() {
            lines.push("    Copilot CLI skips a project's settings until you trust the folder".into());
        }
    }
    // A reader that has left must not stop the work half done.
    lines.iter().for_each(|line| drop(writeln!(io::stdout(), "{}", printable(line.as_bytes()))));
    Ok(change)
}

fn file_name(registration: &Registration, scope: SetupScope) -> String {
    shown(&registration.file, scope.location().map(|location| location.root.as_path()))
}

fn offer_import(agents: &[Agent], location: &Location, may_ask: bool) -> Result<()> {
    let mut out = io::stdout();
    for &agent in agents.iter().filter(|&&agent| transcripts::exist(agent, location)) {
        if may_ask && io::stdin().is_terminal() && out.is_terminal() {
            write!(out, "Learn from the past {agent} sessions in this project? [y/N] ")?;
            out.flush()?;
            if io::stdin().lines().next().transpose()?.is_some_and(|answer| answer.trim().starts_with(['y', 'Y'])) {
                import::transcripts(agent, location)?;
                continue;
            }
        }
        writeln!(out, "To learn from the past {agent} sessions here, run `brainbox import --from {agent}`.")?;
    }
    Ok(())
}
