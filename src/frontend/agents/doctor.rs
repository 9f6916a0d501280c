//! Checks each link between the agents and the daemon, and says how to mend what is broken.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::fields::items;
use super::hook::journal;
use super::plugins::{self, Plugin};
use super::setup::files::SettingsFile;
use super::setup::{self, Part, Registration, SetupScope, json, toml};
use super::{Agent, find_program, shown};
use crate::ipc::client::Client;
use crate::protocol::{Gap, OldSecrets};
use crate::workspace::location::Location;

const DAEMON_PATIENCE: Duration = Duration::from_secs(5);
const LOOK_PATIENCE: Duration = Duration::from_secs(2);
/// How far back, and how many, of the hooks' problems are shown.
const PROBLEM_AGE: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_PROBLEMS: usize = 8;

pub struct Finding {
    pub subject: String,
    pub health: Health,
    pub detail: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Health {
    Fine,
    /// Worth a look, with advice.
    Doubtful(String),
    /// With the remedy.
    Broken(String),
}

pub fn examine(location: &Location) -> Result<Vec<Finding>> {
    let mut findings = vec![daemon(location)];
    if !matches!(findings[0].health, Health::Broken(_)) {
        findings.extend(gaps(location));
    }
    let mut is_any_connected = false;
    for agent in Agent::ALL {
        let mut check = Examination { agent, location, findings: Vec::new() };
        is_any_connected |= check.run()?;
        findings.extend(check.findings);
    }
    if !is_any_connected {
        let health = Health::Doubtful("run `brainbox setup`".into());
        findings.push(Finding { subject: "agents".into(), health, detail: "none is connected".into() });
    }
    findings.extend(old_secrets(location));
    findings.extend(hook_problems(&location.state_dir));
    Ok(findings)
}

fn daemon(location: &Location) -> Finding {
    let (health, detail) = match Client::new(location).with_deadline(DAEMON_PATIENCE).status() {
        Ok(status) if !status.warnings.is_empty() => {
            (Health::Doubtful("see `brainbox status`".into()), status.warnings.join("; "))
        }
        Ok(_) => (Health::Fine, "answers".into()),
        Err(error) => (Health::Broken("run `brainbox stop`, and then this again".into()), format!("{error:#}")),
    };
    Finding { subject: "daemon".into(), health, detail }
}

/// What cannot be read. The daemon knows that only once it has looked, so it is given a moment for a fresh look.
fn gaps(location: &Location) -> Vec<Finding> {
    let client = Client::new(location).with_deadline(LOOK_PATIENCE);
    let _ = client.index(|_| {});
    let gaps = client.status().map(|status| status.gaps).unwrap_or_default();
    let finding = |gap: Gap| Finding {
        subject: "workspace".into(),
        detail: gap.to_string(),
        health: Health::Doubtful(gap.remedy),
    };
    gaps.into_iter().map(finding).collect()
}

/// A daemon or a memory that fails has its own finding.
fn old_secrets(location: &Location) -> Option<Finding> {
    let found = Client::new(location).with_deadline(3 * DAEMON_PATIENCE).old_secrets(DAEMON_PATIENCE).ok()?;
    let detail = format!("has {}, which `sync` holds back", found.summary()?);
    Some(Finding { subject: "memory".into(), health: Health::Doubtful(OldSecrets::REMEDY.into()), detail })
}

/// The latest problems, each kind once.
fn hook_problems(state_dir: &Path) -> Vec<Finding> {
    let mut problems = journal::problems(state_dir);
    problems.retain(|problem| Timestamp::now().duration_since(problem.time) < PROBLEM_AGE);
    let mut findings = Vec::new();
    while findings.len() < MAX_PROBLEMS
        && let Some(latest) = problems.pop()
    {
        let before = problems.len();
        problems.retain(|problem| problem.message != latest.message);
        let detail = match before - problems.len() {
            0 => format!("{} (at {})", latest.message, latest.time),
            more => format!("{} ({} times, last at {})", latest.message, more + 1, latest.time),
        };
        let advice = "the agent went on without a hint; if it recurs, run `brainbox setup` and `brainbox stop`";
        findings.push(Finding { subject: "hook".into(), health: Health::Doubtful(advice.into()), detail });
    }
    findings
}

/// The examination of one agent.
struct Examination<'a> {
    agent: Agent,
    location: &'a Location,
    findings: Vec<Finding>,
}

impl Examination<'_> {
    /// Returns whether the agent has any registration at all.
    fn run(&mut self) -> Result<bool> {
        let mut scopes = vec![SetupScope::Local(self.location), SetupScope::User];
        if self.agent == Agent::ClaudeCode {
            scopes.insert(1, SetupScope::Shared(self.location));
        }
        let has_plugin = self.plugin()?;
        let (mut has_hooks, mut has_server, mut borrows_server) = (has_plugin, has_plugin, false);
        for scope in scopes {
            for part in [Part::Hooks, Part::Server, Part::Picker] {
                let Some(registration) = setup::registration(self.agent, scope, part)? else { continue };
                if part == Part::Server && is_anothers(&registration, scope) {
                    borrows_server = true;
                } else if self.registration(&registration, scope) {
                    has_hooks |= part == Part::Hooks;
                    has_server |= part == Part::Server;
                }
            }
        }
        let remedy = self.setup_command(SetupScope::Local(self.location));
        match (has_hooks, has_server) {
            (true, false) if !borrows_server => {
                self.add(Health::Broken(remedy), "the MCP server is not registered".into())
            }
            (false, true) => self.add(Health::Broken(remedy), "no hooks are registered".into()),
            (false, false) if self.agent.is_installed() => self.add(Health::Doubtful(remedy), "not connected".into()),
            _ => {}
        }
        Ok(has_hooks || has_server)
    }

    /// Returns whether a plugin brings the hooks and the server.
    fn plugin(&mut self) -> Result<bool> {
        let Some(Plugin { place, is_enabled }) = plugins::installed(self.agent, self.location)? else {
            return Ok(false);
        };
        let place = format!("plugin in {}", shown(&place, Some(&self.location.root)));
        if !is_enabled {
            self.add(Health::Fine, format!("{place}: disabled"));
            return Ok(false);
        }
        if find_program("brainbox").is_some() {
            self.add(Health::Fine, place);
        } else {
            self.add(Health::Broken("put brainbox on the PATH".into()), format!("{place}: cannot find `brainbox`"));
        }
        if self.agent == Agent::Codex {
            self.codex_approval(plugins::ID_PREFIX, "the plugin's hooks");
        }
        Ok(true)
    }

    /// Returns whether the registration is there, sound or not.
    fn registration(&mut self, registration: &Registration, scope: SetupScope) -> bool {
        let file = shown(&registration.file, Some(&self.location.root));
        let read = || -> Result<_> {
            let text = SettingsFile::read_for(scope.location(), &registration.file)?.text;
            let Some(program) = registration.program_in(&text)? else { return Ok(None) };
            Ok(Some((program, registration.gap_in(&text)?, text)))
        };
        let (program, gap, text) = match read() {
            Ok(Some(found)) => found,
            Ok(None) => return false,
            Err(error) => {
                let remedy = format!("correct the file, and {}", self.setup_command(scope));
                self.add(Health::Broken(remedy), format!("cannot read {file}: {error:#}"));
                return false;
            }
        };
        let place = format!("{} in {file}", registration.role());
        if find_program(&program).is_none() {
            let remedy = format!("put brainbox on the PATH, or {}", self.setup_command(scope));
            self.add(Health::Broken(remedy), format!("{place}: cannot find `{program}`"));
        } else if let Some(gap) = gap {
            self.add(Health::Broken(self.setup_command(scope)), format!("{place}: {gap}"));
        } else if registration.is_hooks() && json::value(&text)["disableAllHooks"] == true {
            self.add(Health::Broken("take that setting out".into()), format!("{place}: `disableAllHooks` is set"));
        } else {
            self.add(Health::Fine, place);
        }
        match self.agent {
            Agent::Codex => self.codex_trust(registration, scope),
            Agent::CopilotCli if scope.location().is_some() => self.copilot_trust(),
            _ => {}
        }
        true
    }

    /// Codex passes over what the user has not approved, and says nothing.
    fn codex_trust(&mut self, registration: &Registration, scope: SetupScope) {
        let settings = self.own_settings("config.toml");
        let roots = [setup::main_work_tree(self.location).ok(), self.location.root.to_str()];
        if scope.location().is_some() && !roots.iter().flatten().any(|root| toml::trusts_project(&settings, root)) {
            let advice = "start `codex` here and trust the project";
            self.add(Health::Doubtful(advice.into()), "the project is not trusted, so its settings are ignored".into());
        }
        if registration.is_hooks() {
            self.codex_approval(&registration.file.to_string_lossy(), "the hooks");
        }
    }

    fn codex_approval(&mut self, source: &str, subject: &str) {
        if !toml::approves_hooks(&self.own_settings("config.toml"), source) {
            self.add(Health::Doubtful("type /hooks in Codex".into()), format!("{subject} do not seem to be approved"));
        }
    }

    /// Copilot CLI's trust of a folder covers those below it.
    fn copilot_trust(&mut self) {
        let settings = json::value(&self.own_settings("config.json"));
        let mut trusted = items(&settings["trustedFolders"]).iter().filter_map(|folder| folder.as_str());
        if !trusted.any(|folder| self.location.root.starts_with(folder)) {
            let advice = "start `copilot` here and trust the folder";
            self.add(Health::Doubtful(advice.into()), "the folder is not trusted, so its settings are ignored".into());
        }
    }

    fn own_settings(&self, name: &str) -> String {
        self.agent.user_dir().map(|dir| SettingsFile::text_or_empty(&dir.join(name))).unwrap_or_default()
    }

    fn setup_command(&self, scope: SetupScope) -> String {
        let flag = match scope {
            SetupScope::Local(_) => "",
            SetupScope::Shared(_) => " --shared",
            SetupScope::User => " --user",
        };
        format!("run `brainbox setup {}{flag}`", self.agent)
    }

    /// Two registrations may share a file, and so a fault.
    fn add(&mut self, health: Health, detail: String) {
        if self.findings.iter().all(|finding| finding.detail != detail) {
            self.findings.push(Finding { subject: self.agent.to_string(), health, detail });
        }
    }
}

/// A server that was registered for another agent serves this one too, and is examined as the other's.
fn is_anothers(server: &Registration, scope: SetupScope) -> bool {
    SettingsFile::read_for(scope.location(), &server.file).is_ok_and(|file| server.is_anothers(&file.text))
}
