//! Tells whether an agent has brainbox as a plugin, which brings the hooks and the server with no `setup`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Agent;
use super::fields::items;
use super::setup::files::SettingsFile;
use super::setup::{self, SetupScope, json, toml};
use crate::workspace::location::Location;

/// How a plugin's id begins. The rest is the name of the marketplace that it came from.
pub const ID_PREFIX: &str = "brainbox@";

pub struct Plugin {
    /// The settings that name it, or its folder.
    pub place: PathBuf,
    pub is_enabled: bool,
}

/// The plugin as it stands in this workspace, if it is installed.
pub fn installed(agent: Agent, location: &Location) -> Result<Option<Plugin>> {
    match agent {
        Agent::ClaudeCode => of_claude_code(location),
        Agent::Codex => {
            let place = agent.user_dir()?.join("config.toml");
            let switch = toml::plugin_switch(&SettingsFile::text_or_empty(&place), ID_PREFIX);
            Ok(switch.map(|is_enabled| Plugin { place, is_enabled }))
        }
        Agent::GeminiCli => of_gemini_cli(location),
        Agent::Opencode | Agent::Cursor | Agent::CopilotCli => Ok(None),
    }
}

/// The narrowest settings that name it decide.
fn of_claude_code(location: &Location) -> Result<Option<Plugin>> {
    for scope in [SetupScope::Local(location), SetupScope::Shared(location), SetupScope::User] {
        let place = setup::claude_code_settings(scope)?;
        let settings = json::value(&SettingsFile::read_for(scope.location(), &place).unwrap_or_default().text);
        let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
        let switches = plugins.filter(|(id, _)| id.starts_with(ID_PREFIX)).map(|(_, switch)| *switch == true);
        if let Some(is_enabled) = switches.max() {
            return Ok(Some(Plugin { place, is_enabled }));
        }
    }
    Ok(None)
}

/// Each rule is `FOLDER/*`, or `!FOLDER/*` to disable it there, and the last one that fits decides.
fn of_gemini_cli(location: &Location) -> Result<Option<Plugin>> {
    let extensions = Agent::GeminiCli.user_dir()?.join("extensions");
    let place = extensions.join("brainbox");
    if !place.is_dir() {
        return Ok(None);
    }
    let switches = json::value(&SettingsFile::text_or_empty(&extensions.join("extension-enablement.json")));
    let mut rules = items(&switches["brainbox"]["overrides"]).iter().filter_map(|rule| rule.as_str());
    let fits = |rule: &&str| location.cwd.starts_with(Path::new(rule.trim_start_matches('!').trim_end_matches('*')));
    let is_enabled = rules.rfind(fits).is_none_or(|rule| !rule.starts_with('!'));
    Ok(Some(Plugin { place, is_enabled }))
}
