//! Where each client wants its hooks and MCP servers registered, and in what form.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use jsonc_parser::json;

use super::json::{self, HookTable};
use super::{plugin, toml};
use crate::engine::config::Hints;
use crate::frontend::agents::{Agent, dir_from, shell};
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

/// How an agent is to run brainbox.
pub struct Launch {
    pub program: String,
    pub hints: Option<Hints>,
}

/// One registration in one file.
pub struct Registration {
    pub agent: Agent,
    pub file: PathBuf,
    form: RegistrationForm,
}

enum RegistrationForm {
    Hooks(HookTable),
    Plugin,
    /// An entry named `brainbox` in the object that these keys lead to.
    JsonServer(Vec<String>),
    TomlServer,
}

const CLAUDE_CODE_HOOKS: HookTable = HookTable {
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("PreToolUse", Some("mcp__brainbox__.*")),
        ("PostToolUse", None),
        ("SubagentStart", None),
        ("SubagentStop", None),
        ("Stop", None),
        ("SessionEnd", None),
        ("PostToolUseFailure", None),
    ],
    timeout: 3,
    is_flat: false,
};

/// Codex has the same events but for the last.
const CODEX_HOOKS: HookTable =
    HookTable { events: CLAUDE_CODE_HOOKS.events.split_last().unwrap().1, ..CLAUDE_CODE_HOOKS };

const GEMINI_CLI_HOOKS: HookTable = HookTable {
    events: &[
        ("SessionStart", None),
        ("BeforeAgent", None),
        ("BeforeTool", Some("mcp_brainbox_.*")),
        ("AfterTool", None),
        ("AfterAgent", None),
        ("SessionEnd", None),
    ],
    // Gemini CLI counts in milliseconds.
    timeout: 3000,
    is_flat: false,
};

/// Cursor's events before a tool decide whether it may run, so only those after it are used.
const CURSOR_HOOKS: HookTable = HookTable {
    events: &[
        ("sessionStart", None),
        ("beforeSubmitPrompt", None),
        ("postToolUse", Some("Shell|Read|Grep|MCP:.*")),
        ("postToolUseFailure", None),
        ("afterFileEdit", None),
        ("stop", None),
        ("sessionEnd", None),
    ],
    timeout: 3,
    is_flat: true,
};

/// The agent's hooks, and its MCP server. Only Claude Code has local settings apart from the shared ones.
pub fn registrations(agent: Agent, scope: SetupScope) -> Result<[Registration; 2]> {
    let root = scope.location().map(|location| location.root.as_path());
    let dir = |in_project: &str| root.map_or_else(|| agent.user_dir(), |root| Ok(root.join(in_project)));
    let server = |keys: &[&str]| RegistrationForm::JsonServer(keys.iter().map(|&key| key.to_owned()).collect());
    let registrations = match agent {
        Agent::ClaudeCode => {
            let settings = if matches!(scope, SetupScope::Local(_)) { "settings.local.json" } else { "settings.json" };
            let own_file = || dir_from("CLAUDE_CONFIG_DIR", "").map(|dir| dir.join(".claude.json"));
            let mcp = match scope {
                SetupScope::Local(location) => {
                    (own_file()?, server(&["projects", main_work_tree(location)?, "mcpServers"]))
                }
                SetupScope::Shared(location) => (location.root.join(".mcp.json"), server(&["mcpServers"])),
                SetupScope::User => (own_file()?, server(&["mcpServers"])),
            };
            [(dir(".claude")?.join(settings), RegistrationForm::Hooks(CLAUDE_CODE_HOOKS)), mcp]
        }
        Agent::Codex => {
            let dir = dir(".codex")?;
            [
                (dir.join("hooks.json"), RegistrationForm::Hooks(CODEX_HOOKS)),
                (dir.join("config.toml"), RegistrationForm::TomlServer),
            ]
        }
        Agent::GeminiCli => {
            let file = dir(".gemini")?.join("settings.json");
            [(file.clone(), RegistrationForm::Hooks(GEMINI_CLI_HOOKS)), (file, server(&["mcpServers"]))]
        }
        Agent::Opencode => {
            let commented = dir("")?.join("opencode.jsonc");
            let file = if commented.exists() { commented } else { commented.with_extension("json") };
            [(dir(".opencode")?.join("plugins/brainbox.ts"), RegistrationForm::Plugin), (file, server(&["mcp"]))]
        }
        Agent::Cursor => {
            let dir = dir(".cursor")?;
            [
                (dir.join("hooks.json"), RegistrationForm::Hooks(CURSOR_HOOKS)),
                (dir.join("mcp.json"), server(&["mcpServers"])),
            ]
        }
    };
    Ok(registrations.map(|(file, form)| Registration { agent, file, form }))
}

impl<'a> SetupScope<'a> {
    pub fn location(self) -> Option<&'a Location> {
        match self {
            Self::Local(location) | Self::Shared(location) => Some(location),
            Self::User => None,
        }
    }
}

impl Registration {
    /// The file's `text` with this registration in it.
    pub fn added_to(&self, text: &str, launch: &Launch) -> Result<String> {
        let program = launch.program.as_str();
        match &self.form {
            RegistrationForm::Hooks(table) => json::add_hooks(text, table, &launch.hook_command(self.agent)),
            RegistrationForm::Plugin => plugin::replacing(text, &launch.hook_words(self.agent)),
            RegistrationForm::TomlServer => toml::add_server(text, program),
            RegistrationForm::JsonServer(keys) => {
                let fields = match self.agent {
                    Agent::Opencode => vec![("type", json!("local")), ("command", json!([program, "mcp"]))],
                    // Without `alwaysLoad` the tools wait behind a search for tools, and are seldom used.
                    Agent::ClaudeCode => {
                        vec![("command", json!(program)), ("args", json!(["mcp"])), ("alwaysLoad", json!(true))]
                    }
                    _ => vec![("command", json!(program)), ("args", json!(["mcp"]))],
                };
                json::add_server(text, keys, fields)
            }
        }
    }

    /// The file's `text` without this registration.
    pub fn removed_from(&self, text: &str) -> Result<String> {
        match &self.form {
            RegistrationForm::Hooks(_) => json::remove_hooks(text),
            RegistrationForm::Plugin => {
                Ok(if plugin::program(text).is_some() { String::new() } else { text.to_owned() })
            }
            RegistrationForm::JsonServer(keys) => json::remove_server(text, keys),
            RegistrationForm::TomlServer => toml::remove_server(text),
        }
    }

    /// The program that the registration in `text` runs, if it is there.
    pub fn program_in(&self, text: &str) -> Result<Option<String>> {
        match &self.form {
            RegistrationForm::Hooks(_) => json::hook_program(text),
            RegistrationForm::Plugin => Ok(plugin::program(text)),
            RegistrationForm::JsonServer(keys) => json::server_program(text, keys),
            RegistrationForm::TomlServer => toml::server_program(text),
        }
    }

    /// What is amiss with a registration that is there in `text`, if anything.
    pub fn gap_in(&self, text: &str) -> Result<Option<String>> {
        let RegistrationForm::Hooks(table) = &self.form else { return Ok(None) };
        let missing = json::missing_events(text, table)?;
        Ok((!missing.is_empty()).then(|| format!("there is no hook on {}", missing.join(", "))))
    }

    pub fn is_hooks(&self) -> bool {
        matches!(self.form, RegistrationForm::Hooks(_))
    }

    /// Its name in messages.
    pub fn role(&self) -> &'static str {
        match self.form {
            RegistrationForm::Hooks(_) => "hooks",
            RegistrationForm::Plugin => "plugin",
            RegistrationForm::JsonServer(_) | RegistrationForm::TomlServer => "MCP server",
        }
    }

    /// What the registration makes the agent do.
    pub fn effect(&self, launch: &Launch) -> String {
        match &self.form {
            RegistrationForm::Hooks(table) => {
                let events: Vec<&str> = table.events.iter().map(|(event, _)| *event).collect();
                format!("runs `{}`\non {}", launch.hook_command(self.agent), events.join(", "))
            }
            RegistrationForm::Plugin => format!("runs `{}`", launch.hook_words(self.agent).join(" ")),
            RegistrationForm::JsonServer(_) | RegistrationForm::TomlServer => format!("runs `{} mcp`", launch.program),
        }
    }
}

impl Launch {
    fn hook_words(&self, agent: Agent) -> Vec<String> {
        let mut words = [self.program.as_str(), "hook", "--client", agent.name()].map(String::from).to_vec();
        if let Some(level) = self.hints.and_then(|hints| hints.to_possible_value()) {
            words.extend(["--hints".to_owned(), level.get_name().to_owned()]);
        }
        words
    }

    /// Gemini CLI blocks the prompt when a hook's program is missing, as it is for a teammate without brainbox.
    fn hook_command(&self, agent: Agent) -> String {
        let words: Vec<String> = self.hook_words(agent).iter().map(|word| shell::quoted(word)).collect();
        format!("{} 2>/dev/null || true", words.join(" "))
    }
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
