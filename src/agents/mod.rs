//! All that brainbox knows about coding agents: their hooks, tools, transcripts and settings.
//!
//! Each client's dialect is translated to `Deed`s, which are checked against the disk and sent to the engine as `Act`s.

mod deed;
pub mod doctor;
mod failure;
#[cfg(test)]
mod fuzz;
pub mod hook;
mod patch;
mod prompt;
pub mod setup;
mod shell;
mod tools;
pub mod transcripts;

use std::env;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::Access;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    ClaudeCode,
    Codex,
    GeminiCli,
    Opencode,
    Cursor,
}

impl Agent {
    pub const ALL: [Self; 5] = [Self::ClaudeCode, Self::Codex, Self::GeminiCli, Self::Opencode, Self::Cursor];

    /// Its name on the command line and in the memory.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini-cli",
            Self::Opencode => "opencode",
            Self::Cursor => "cursor",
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
        };
        programs.iter().any(|name| find_program(name).is_some()) || self.user_dir().is_ok_and(|dir| dir.is_dir())
    }

    /// The folder of the user's own settings.
    fn user_dir(self) -> Result<PathBuf> {
        Ok(match self {
            Self::ClaudeCode => dir_from("CLAUDE_CONFIG_DIR", ".claude")?,
            Self::Codex => dir_from("CODEX_HOME", ".codex")?,
            Self::GeminiCli => dir_from("GEMINI_CLI_HOME", "")?.join(".gemini"),
            Self::Opencode => dir_from("XDG_CONFIG_HOME", ".config")?.join("opencode"),
            Self::Cursor => home()?.join(".cursor"),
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

fn home() -> Result<PathBuf> {
    env::home_dir().context("cannot find the home directory: set HOME")
}

/// The folder that `variable` names, or else `usual` in the home directory.
fn dir_from(variable: &str, usual: &str) -> Result<PathBuf> {
    match env::var_os(variable).filter(|dir| !dir.is_empty()) {
        Some(dir) => Ok(dir.into()),
        None => Ok(home()?.join(usual)),
    }
}

/// The file that a shell would run for `name`.
fn find_program(name: &str) -> Option<PathBuf> {
    let can_run = |path: &PathBuf| path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok();
    if name.contains('/') {
        return Some(PathBuf::from(name)).filter(can_run);
    }
    env::split_paths(&env::var_os("PATH")?).map(|dir| dir.join(name)).find(can_run)
}

/// A path for a message: relative to `root` or to `~` where it can be.
pub fn shown(path: &Path, root: Option<&Path>) -> String {
    let in_project = root.and_then(|root| path.strip_prefix(root).ok()).map(Path::to_owned);
    let in_home = || Some(Path::new("~").join(path.strip_prefix(env::home_dir()?).ok()?));
    let short = in_project.or_else(in_home).unwrap_or_else(|| path.to_owned());
    crate::text::printable(short.as_os_str().as_encoded_bytes())
}
