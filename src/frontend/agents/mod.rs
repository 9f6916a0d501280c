//! All that brainbox knows about coding agents: their hooks, tools, transcripts and settings.
//!
//! Each client's dialect is translated to `ToolEvent`s, which are checked against the disk and sent to the engine as `ReportKind`s.

pub mod doctor;
mod failure;
mod fields;
#[cfg(test)]
mod fuzz;
pub mod hook;
mod patch;
pub mod picker;
mod places;
mod plugins;
mod prompt;
pub mod setup;
mod shell;
mod tool_event;
mod tools;
pub mod transcripts;
pub mod whereabouts;

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;

use crate::base::platform::habits;
pub use places::shown;
use places::{dir_from, find_program, home};
use shell::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    ClaudeCode,
    Codex,
    GeminiCli,
    Opencode,
    Cursor,
    CopilotCli,
}

impl Agent {
    pub const ALL: [Self; 6] =
        [Self::ClaudeCode, Self::Codex, Self::GeminiCli, Self::Opencode, Self::Cursor, Self::CopilotCli];

    /// Its name on the command line and in the memory.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini-cli",
            Self::Opencode => "opencode",
            Self::Cursor => "cursor",
            Self::CopilotCli => "copilot-cli",
        }
    }

    /// The agent that gives this name to an MCP server, as in `codex-mcp-client`.
    pub fn of_mcp_client(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| name.to_ascii_lowercase().starts_with(agent.name()))
    }

    /// Whether its program is on the `PATH`, or it has been run by this user.
    pub fn is_installed(self) -> bool {
        let programs: &[&str] = match self {
            Self::ClaudeCode => &["claude"],
            Self::Codex => &["codex"],
            Self::GeminiCli => &["gemini"],
            Self::Opencode => &["opencode"],
            Self::Cursor => &["cursor", "cursor-agent"],
            Self::CopilotCli => &["copilot"],
        };
        programs.iter().any(|name| find_program(name).is_some()) || self.user_dir().is_ok_and(|dir| dir.is_dir())
    }

    /// The language of its hooks and of its shell tool. On Windows, Claude Code alone has Git Bash run them.
    fn dialect(self) -> Dialect {
        if habits().agents_use_powershell && self != Self::ClaudeCode { Dialect::PowerShell } else { Dialect::Posix }
    }

    /// The folder of the user's own settings.
    fn user_dir(self) -> Result<PathBuf> {
        Ok(match self {
            Self::ClaudeCode => dir_from("CLAUDE_CONFIG_DIR", ".claude")?,
            Self::Codex => dir_from("CODEX_HOME", ".codex")?,
            Self::GeminiCli => dir_from("GEMINI_CLI_HOME", "")?.join(".gemini"),
            Self::Opencode => dir_from("XDG_CONFIG_HOME", ".config")?.join("opencode"),
            Self::Cursor => home()?.join(".cursor"),
            Self::CopilotCli => dir_from("COPILOT_HOME", ".copilot")?,
        })
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A subagent works side by side with its parent, so it is a session of its own.
fn session_name(session: &str, subagent: Option<&str>) -> String {
    subagent.map_or_else(|| session.to_owned(), |subagent| format!("{session}/{subagent}"))
}

/// The session that began this one, or else this one.
pub fn parent_session(name: &str) -> &str {
    name.split_once('/').map_or(name, |(parent, _)| parent)
}
