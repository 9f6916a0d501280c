//! The forms that a registration takes in a file, and what each makes the agent do.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use super::hook_tables::HookTable;
use super::{block, json, json_hooks, plugin, toml};
use crate::base::platform::habits;
use crate::engine::config::Hints;
use crate::frontend::agents::Agent;
use crate::frontend::agents::shell::Dialect;
use crate::frontend::agents::tools::{CLAUDE_CODE_PREFIXES, READ_ONLY_TOOLS};

/// The project's file of servers that both Claude Code and Copilot CLI read.
pub const COMMON_SERVERS: &str = ".mcp.json";
/// Where Claude Code's settings list what needs no approval.
const ALLOWED: [&str; 2] = ["permissions", "allow"];

/// Gemini CLI blocks the prompt when a hook's program is missing, as it is for a teammate without brainbox. So a hook's
/// command has one of these endings. PowerShell cannot run the first, and the second lets the shell's complaint through.
const POSIX_ENDING: &str = " 2>/dev/null || true";
const PORTABLE_ENDING: &str = "; exit 0";

/// How an agent is to run brainbox.
pub struct Launch {
    pub program: String,
    pub hints: Option<Hints>,
}

/// One registration in one file.
#[derive(Clone)]
pub struct Registration {
    pub agent: Agent,
    pub file: PathBuf,
    pub(super) form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    Hooks(HookTable),
    Plugin,
    /// An entry named `brainbox` in the object that these keys lead to.
    JsonServer(Vec<String>),
    TomlServer,
    /// The command behind Claude Code's `@`.
    Picker,
    /// Claude Code's permission to call the read-only tools.
    AllowRules,
    /// The same for Gemini CLI.
    Policy,
    Instructions,
}

impl Registration {
    /// The file's `text` with this registration in it.
    pub fn added_to(&self, text: &str, launch: &Launch) -> Result<String> {
        match &self.form {
            Form::Hooks(table) => {
                let commands =
                    [launch.hook_command(self.agent), launch.hook_command_ending(self.agent, PORTABLE_ENDING)];
                json_hooks::add(text, table, &commands)
            }
            Form::Plugin => plugin::replacing(text, &launch.hook_words(self.agent)),
            Form::TomlServer => toml::add_server(text, &launch.program),
            Form::JsonServer(_) if self.agent == Agent::CopilotCli && self.is_anothers(text) => Ok(text.to_owned()),
            Form::JsonServer(keys) => json::add_server(text, keys, launch.server_fields(self.agent)),
            Form::Picker => json::add_picker(text, &launch.picker_command()),
            Form::AllowRules => json::add_to_list(text, ALLOWED, &allow_rules()),
            Form::Policy => block::TOML.add(text, &policy()),
            Form::Instructions => block::MARKDOWN.add(text, &launch.instructions(self.agent)),
        }
    }

    /// The file's `text` without this registration.
    pub fn removed_from(&self, text: &str) -> Result<String> {
        match &self.form {
            Form::Hooks(_) => json_hooks::remove(text),
            Form::Plugin => Ok(if plugin::program(text).is_some() { String::new() } else { text.to_owned() }),
            Form::JsonServer(_) if self.is_anothers(text) => Ok(text.to_owned()),
            Form::JsonServer(keys) => json::remove_server(text, keys),
            Form::TomlServer => toml::remove_server(text),
            Form::Picker => json::remove_picker(text),
            Form::AllowRules => json::remove_from_list(text, ALLOWED, &allow_rules()),
            Form::Policy => block::TOML.remove(text),
            Form::Instructions => block::MARKDOWN.remove(text),
        }
    }

    /// The program that the registration in `text` runs, if it is there and runs one.
    pub fn program_in(&self, text: &str) -> Result<Option<String>> {
        match &self.form {
            Form::Hooks(_) => json_hooks::program(text),
            Form::Plugin => Ok(plugin::program(text)),
            Form::JsonServer(keys) => json::server_program(text, keys),
            Form::TomlServer => toml::server_program(text),
            Form::Picker => json::picker_program(text),
            Form::AllowRules | Form::Policy | Form::Instructions => Ok(None),
        }
    }

    /// Whether `text` has this registration, up to date or not.
    pub fn is_in(&self, text: &str) -> Result<bool> {
        Ok(self.program_in(text)?.is_some() || self.removed_from(text)? != text)
    }

    /// Whether the server in `text` was put there for the other agent that reads the file. Only Copilot CLI's entry
    /// lists its `tools`.
    pub fn is_anothers(&self, text: &str) -> bool {
        if !self.file.ends_with(COMMON_SERVERS) {
            return false;
        }
        let server = &json::value(text)["mcpServers"]["brainbox"];
        server.is_object() && server.get("tools").is_some() != (self.agent == Agent::CopilotCli)
    }

    /// What is amiss with a registration that is there in `text`, if anything.
    pub fn gap_in(&self, text: &str) -> Result<Option<String>> {
        let Form::Hooks(table) = &self.form else { return Ok(None) };
        if self.agent.dialect() == Dialect::PowerShell && json_hooks::has_command_ending(text, POSIX_ENDING)? {
            return Ok(Some("they were written on another system, and PowerShell cannot run them".into()));
        }
        let missing = json_hooks::missing_events(text, table)?;
        Ok(if missing.is_empty() { None } else { Some(format!("there is no hook on {}", missing.join(", "))) })
    }

    pub fn is_hooks(&self) -> bool {
        matches!(self.form, Form::Hooks(_))
    }

    /// Its name in messages.
    pub fn role(&self) -> &'static str {
        match self.form {
            Form::Hooks(_) => "hooks",
            Form::Plugin => "plugin",
            Form::JsonServer(_) | Form::TomlServer => "MCP server",
            Form::Picker => "@ picker",
            Form::AllowRules | Form::Policy => "permissions",
            Form::Instructions => "instructions",
        }
    }

    /// What the registration makes the agent do.
    pub fn effect(&self, launch: &Launch) -> String {
        match &self.form {
            Form::Hooks(table) => {
                let events: Vec<&str> = table.events.iter().map(|(event, _)| *event).collect();
                format!("runs `{}`\non {}", launch.hook_command(self.agent), events.join(", "))
            }
            Form::Plugin => format!("runs `{}`", launch.hook_words(self.agent).join(" ")),
            Form::JsonServer(_) | Form::TomlServer => format!("runs `{} mcp`", launch.program),
            Form::Picker => format!("runs `{}`", launch.picker_command()),
            Form::AllowRules | Form::Policy => format!(
                "allows the tools {} with no question\nthe agent's own rules about what it may read do not bind them",
                READ_ONLY_TOOLS.join(", ")
            ),
            Form::Instructions => "names the commands find, uses, grep and next".into(),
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

    fn hook_command(&self, agent: Agent) -> String {
        self.hook_command_ending(agent, if habits().agents_use_powershell { PORTABLE_ENDING } else { POSIX_ENDING })
    }

    fn hook_command_ending(&self, agent: Agent, ending: &str) -> String {
        format!("{} {}{ending}", agent.dialect().invoking(&self.program), self.hook_words(agent)[1..].join(" "))
    }

    fn server_fields(&self, agent: Agent) -> Vec<(&'static str, CstInputValue)> {
        let program = self.program.as_str();
        let mut fields = vec![("command", json!(program)), ("args", json!(["mcp"]))];
        match agent {
            Agent::Opencode => return vec![("type", json!("local")), ("command", json!([program, "mcp"]))],
            // Without `alwaysLoad` the tools wait behind a search for tools, and are seldom used.
            Agent::ClaudeCode => fields.push(("alwaysLoad", json!(true))),
            Agent::CopilotCli => fields.push(("tools", json!(["*"]))),
            Agent::Codex | Agent::GeminiCli | Agent::Cursor => {}
        }
        fields
    }

    fn picker_command(&self) -> String {
        format!("{} {}", Agent::ClaudeCode.dialect().invoking(&self.program), json::PICKER_VERB)
    }

    /// They name the commands and not the MCP tools, since a subagent has a shell and may lack the tools.
    fn instructions(&self, agent: Agent) -> String {
        let program = agent.dialect().invoking(&self.program);
        format!(
            "Search this code with these shell commands first, in subagents too:\n\n\
             - `{program} find --code \"QUESTION\"` prints the likeliest code for a question, a symbol or an error.\n\
             - `{program} uses SYMBOL` lists its definitions and uses.\n\
             - `{program} grep PATTERN` is ripgrep, with the most used files first.\n\
             - `{program} next PATH` names the files that usually go with it."
        )
    }
}

fn allow_rules() -> Vec<String> {
    CLAUDE_CODE_PREFIXES.iter().flat_map(|prefix| READ_ONLY_TOOLS.map(|tool| format!("{prefix}{tool}"))).collect()
}

fn policy() -> String {
    format!("[[rule]]\nmcpName = \"brainbox\"\ntoolName = {READ_ONLY_TOOLS:?}\ndecision = \"allow\"\npriority = 100")
}
