//! In which file each client wants each of brainbox's registrations.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::form::{COMMON_SERVERS, Form, Registration};
use super::hook_tables;
use crate::base::platform::paths::slashed;
use crate::frontend::agents::{Agent, dir_from};
use crate::workspace::location::Location;

/// Who is to get the settings.
#[derive(Clone, Copy, Debug)]
pub enum SetupScope<'a> {
    /// This user, in this project.
    Local(&'a Location),
    /// Everyone who clones this project.
    Shared(&'a Location),
    /// This user, in every project.
    User,
}

/// One side of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Hooks,
    Server,
    Picker,
    Permissions,
    Instructions,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::Hooks, Self::Server, Self::Picker, Self::Permissions, Self::Instructions];
}

impl<'a> SetupScope<'a> {
    pub fn location(self) -> Option<&'a Location> {
        match self {
            Self::Local(location) | Self::Shared(location) => Some(location),
            Self::User => None,
        }
    }
}

/// The registration in the file that the agent reads. None if it has no place for that part in this scope.
pub fn registration(agent: Agent, scope: SetupScope, part: Part) -> Result<Option<Registration>> {
    let candidates = candidates(agent, scope, part)?;
    // An agent reads the first of them that exists, so a new file could hide the user's own.
    let existing = candidates.iter().find(|candidate| candidate.file.exists());
    let usual = candidates.iter().find(|candidate| !is_only_joined(candidate));
    Ok(existing.or(usual).cloned())
}

/// The registration in each file that may have it, in the order in which the agent looks for them.
pub fn candidates(agent: Agent, scope: SetupScope, part: Part) -> Result<Vec<Registration>> {
    let (files, form) = match (part, agent, scope) {
        (Part::Hooks, ..) => hooks(agent, scope)?,
        (Part::Server, ..) => server(agent, scope)?,
        (Part::Instructions, ..) => (instruction_files(agent, scope)?, Form::Instructions),
        // A shared picker would leave a teammate who lacks brainbox with none at all.
        (Part::Picker, Agent::ClaudeCode, SetupScope::Local(_) | SetupScope::User) => {
            (vec![claude_code_settings(scope)?], Form::Picker)
        }
        (Part::Permissions, Agent::ClaudeCode, _) => (vec![claude_code_settings(scope)?], Form::AllowRules),
        // Gemini CLI heeds no policies of a project.
        (Part::Permissions, Agent::GeminiCli, SetupScope::User) => {
            (vec![agent.user_dir()?.join("policies/brainbox.toml")], Form::Policy)
        }
        (Part::Picker | Part::Permissions, ..) => return Ok(Vec::new()),
    };
    Ok(files.into_iter().map(|file| Registration { agent, file, form: form.clone() }).collect())
}

/// Only Claude Code has local settings apart from the shared ones.
pub fn claude_code_settings(scope: SetupScope) -> Result<PathBuf> {
    let name = if matches!(scope, SetupScope::Local(_)) { "settings.local.json" } else { "settings.json" };
    Ok(dir(Agent::ClaudeCode, scope, ".claude")?.join(name))
}

/// Clients keep their settings for all work trees of a repository under the path of the first.
pub fn main_work_tree(location: &Location) -> Result<&str> {
    let repository = location.repository();
    let root: &Path = match repository.parent() {
        Some(parent) if repository.ends_with(".git") => parent,
        _ => &location.root,
    };
    root.to_str().with_context(|| format!("{} is not UTF-8, so no settings can name it", root.display()))
}

fn hooks(agent: Agent, scope: SetupScope) -> Result<(Vec<PathBuf>, Form)> {
    let dir = |in_project| dir(agent, scope, in_project);
    let (file, form) = match agent {
        Agent::ClaudeCode => (claude_code_settings(scope)?, Form::Hooks(hook_tables::CLAUDE_CODE)),
        Agent::Codex => (dir(".codex")?.join("hooks.json"), Form::Hooks(hook_tables::CODEX)),
        Agent::GeminiCli => (dir(".gemini")?.join("settings.json"), Form::Hooks(hook_tables::GEMINI_CLI)),
        Agent::Opencode => (dir(".opencode")?.join("plugins/brainbox.ts"), Form::Plugin),
        Agent::Cursor => (dir(".cursor")?.join("hooks.json"), Form::Hooks(hook_tables::CURSOR)),
        Agent::CopilotCli => (dir(".github")?.join("hooks/brainbox.json"), Form::Hooks(hook_tables::COPILOT_CLI)),
    };
    Ok((vec![file], form))
}

fn server(agent: Agent, scope: SetupScope) -> Result<(Vec<PathBuf>, Form)> {
    let dir = |in_project| dir(agent, scope, in_project);
    let under = |keys: &[&str]| Form::JsonServer(keys.iter().map(|&key| key.to_owned()).collect());
    let usual = under(&["mcpServers"]);
    let claude_codes_own = || dir_from("CLAUDE_CONFIG_DIR", "").map(|dir| dir.join(".claude.json"));
    Ok(match (agent, scope) {
        (Agent::ClaudeCode, SetupScope::Local(location)) => {
            let project = slashed(main_work_tree(location)?.into());
            (vec![claude_codes_own()?], under(&["projects", &project.to_string_lossy(), "mcpServers"]))
        }
        (Agent::ClaudeCode, SetupScope::Shared(_)) => (vec![dir("")?.join(COMMON_SERVERS)], usual),
        (Agent::ClaudeCode, SetupScope::User) => (vec![claude_codes_own()?], usual),
        (Agent::Codex, _) => (vec![dir(".codex")?.join("config.toml")], Form::TomlServer),
        (Agent::GeminiCli, _) => (vec![dir(".gemini")?.join("settings.json")], usual),
        (Agent::Opencode, _) => {
            (vec![dir("")?.join("opencode.jsonc"), dir("")?.join("opencode.json")], under(&["mcp"]))
        }
        (Agent::Cursor, _) => (vec![dir(".cursor")?.join("mcp.json")], usual),
        (Agent::CopilotCli, SetupScope::User) => (vec![agent.user_dir()?.join("mcp-config.json")], usual),
        (Agent::CopilotCli, _) => (vec![dir("")?.join(COMMON_SERVERS), dir(".github")?.join("mcp.json")], usual),
    })
}

fn instruction_files(agent: Agent, scope: SetupScope) -> Result<Vec<PathBuf>> {
    let names: &[&str] = match (agent, scope.location()) {
        (Agent::ClaudeCode, Some(_)) => &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
        (Agent::ClaudeCode, None) => &["CLAUDE.md"],
        (Agent::Codex, _) | (Agent::Opencode, None) => &["AGENTS.md"],
        (Agent::GeminiCli, _) => &["GEMINI.md"],
        (Agent::Opencode | Agent::Cursor | Agent::CopilotCli, Some(_)) => &["AGENTS.md", "CLAUDE.md"],
        (Agent::CopilotCli, None) => &["copilot-instructions.md"],
        (Agent::Cursor, None) => &[],
    };
    let dir = dir(agent, scope, "")?;
    Ok(names.iter().map(|name| dir.join(name)).collect())
}

/// Whether the file is used where it exists, and never made for this agent.
fn is_only_joined(candidate: &Registration) -> bool {
    match candidate.agent {
        Agent::Opencode => candidate.file.ends_with("opencode.jsonc"),
        Agent::CopilotCli => candidate.file.ends_with(COMMON_SERVERS),
        _ => false,
    }
}

/// The project's folder of this name, or else the folder of the user's own settings.
fn dir(agent: Agent, scope: SetupScope, in_project: &str) -> Result<PathBuf> {
    scope.location().map_or_else(|| agent.user_dir(), |location| Ok(location.root.join(in_project)))
}
